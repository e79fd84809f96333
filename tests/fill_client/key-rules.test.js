// JavaScript's side of key_rules.json. test_key_rules.py is Python's.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";

import { commandFor } from "../../taskorder/fill_client/commands.js";
import { Completer } from "../../taskorder/fill_client/completer.js";
import { searchKey, valueKey } from "../../taskorder/fill_client/search.js";
import { pickerOf, press } from "./support.js";

const cases = JSON.parse(readFileSync(new URL("key_rules.json", import.meta.url), "utf8"));

for (const spelling of cases.spellings) {
  test(`the keys of ${spelling.text}`, () => {
    assert.equal(valueKey(spelling.text), spelling.valueKey);
    assert.equal(searchKey(spelling.text), spelling.searchKey);
  });
}

function pickerFor({ list, kind, ticked, need = "optional" }) {
  const { values, numbered } = cases.lists[list];
  const field = { kind, required: need !== "optional", mayBeNone: need !== "required" };
  if (ticked !== null) return pickerOf(values, { field, step: { numbered, preselected: ticked } });
  return pickerOf([...values].sort(), { field, step: { numbered, probabilities: undefined } });
}

for (const entry of cases.entries) {
  test(entry.rule, () => {
    const skipped = entry.need === "required" && entry.answer.length === 0;
    assert.deepEqual(press(pickerFor(entry), entry.keys.split(" ")), skipped ? null : entry.answer);
  });
}

for (const { rule, answer, isPreselected, keys } of cases.typed.entries) {
  test(rule, () => {
    const { suggestions, completions } = cases.typed;
    const step = { suggestions: suggestions.slice(0, 5).map((value) => ({ value })), completions, preselected: isPreselected ? [suggestions[0]] : [] };
    const completer = new Completer(step, null);
    const recorded = [];
    const session = { place: 0, completer, adjustCompleter: (adjust) => adjust(), confirmText: () => recorded.push(completer.text.toLowerCase()) };
    for (const key of keys.split(" ")) {
      const command = commandFor(session, null, { key });
      if (command) command();
      else completer.type((completer.isSelected ? "" : completer.text) + (key === "Delete" ? "" : key));
    }
    assert.deepEqual(recorded, [answer.toLowerCase()]);
  });
}
