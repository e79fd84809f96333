// A choice field without a page or a server.

import { commandFor } from "../../taskorder/fill_client/commands.js";
import { Picker } from "../../taskorder/fill_client/picker.js";
import { searchKey } from "../../taskorder/fill_client/search.js";

/** A picker over `values`, likeliest first. `field` and `step` replace parts of what the server would send. */
export function pickerOf(values, { field = {}, step = {}, ticked } = {}) {
  const sent = {
    values,
    searchKeys: values.map(searchKey),
    numbered: true,
    probabilities: values.map((_, rank) => 1 / (rank + 2)),
    preselected: [],
  };
  return new Picker({ kind: "single", mayBeNone: true, ...field }, { ...sent, ...step }, ticked, 5);
}

/** Presses keys in a choice field. Returns the answer, null for a skip, or undefined while the field is open. */
export function press(picker, keys) {
  let answer;
  const session = {
    place: 0,
    picker,
    adjustPicker: (adjust) => adjust(picker),
    skip() {
      answer = null;
    },
    choose(row, digit) {
      answer = picker.choose(row, digit) ?? undefined;
    },
    confirmChoice() {
      if (picker.cursor !== null) session.choose(picker.rows[picker.cursor]);
      else if (picker.mayConfirm) answer = [...picker.ticked];
    },
  };
  for (const key of keys) {
    if (answer !== undefined) throw new Error(`The field was settled before the key ${key}.`);
    const command = commandFor(session, null, { key });
    if (command) command();
    else picker.setQuery(picker.query + key);
  }
  return answer;
}
