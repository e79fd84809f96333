// One typed field with suggestions. The best stands in the box, so Enter takes it and typing replaces it.

import { SPOT_CHECK, button, element, fill, fitToText, keyCap, notesView, percent, positionView, typingHint, whyButton } from "./dom.js";
import { explanation } from "./why.js";

export class SuggestedScreen {
  #session;
  #completer;
  #list;
  #why = element("div.why", { "aria-live": "polite" });
  #verdict = element("p.verdict", { id: "verdict" });

  constructor(session) {
    const { draft, completer, place } = session;
    const field = draft.fields[place];
    this.#session = session;
    this.#completer = completer;
    this.#list = element("div.options", {
      id: "options",
      role: "listbox",
      "aria-label": "Suggestions",
      onmousedown: (event) => event.preventDefault(), // the box keeps the focus
    });
    this.input = element("textarea.answer-box", {
      id: `field-${place}`,
      rows: 1,
      dir: "auto",
      role: "combobox",
      placeholder: typingHint(field),
      "aria-label": field.name,
      "aria-required": field.required,
      "aria-controls": "options",
      "aria-autocomplete": "list",
      "aria-describedby": "verdict",
      enterkeyhint: "next",
      spellcheck: false,
      oninput: () => session.busy || session.type(place, this.input.value),
    });
    const remarks = [field.required && "required", completer.isSpotCheck && SPOT_CHECK].filter(Boolean).join(" · ");
    this.root = element(
      "section.card.suggested",
      {},
      element("div.position", {}, positionView(draft, place)),
      field.section && element("p.section", { dir: "auto" }, field.section),
      notesView(draft, place),
      element("div.title", {}, element("h2", { dir: "auto" }, field.name), element("p", {}, remarks)),
      field.help && element("p.help", { dir: "auto" }, field.help),
      this.input,
      this.#list,
      this.#why,
      this.#verdict,
      element(
        "div.actions",
        {},
        button("", "Back", () => session.back(), "PgUp"),
        button("", draft.answerTo(place) ? "Next" : "Skip: I don't know", () => session.skip(), "PgDn"),
        element("span.spacer"),
        button(".primary", "Confirm", () => session.confirmText(), "Enter"),
      ),
    );
  }

  focus() {
    // On a phone, focus would raise a keyboard over the suggestions and the document.
    if (!matchMedia("(pointer: coarse)").matches || this.#completer.rows.length === 0) this.input.focus({ preventScroll: true });
    this.update();
  }

  update() {
    const completer = this.#completer;
    if (this.input.value !== completer.text) this.input.value = completer.text;
    if (completer.isSelected) this.input.setSelectionRange(0, this.input.value.length);
    fitToText(this.input);
    const rows = completer.rows.map((row, position) => this.#option(row, position));
    fill(this.#list, rows).hidden = rows.length === 0;
    this.input.setAttribute("aria-expanded", rows.length > 0);
    if (completer.cursor === null) this.input.removeAttribute("aria-activedescendant");
    else this.input.setAttribute("aria-activedescendant", rows[completer.cursor].id);
    fill(this.#why, explanation(this.#session));
    fill(this.#verdict, this.#advice(rows.length));
  }

  #option({ value, probability }, position) {
    const session = this.#session;
    const isSuggested = probability !== undefined;
    return element(
      "div.option",
      { id: `option-${position}`, role: "option", "aria-selected": position === this.#completer.cursor, onclick: () => session.confirmText(value) },
      element("span.label", { dir: "auto" }, value),
      isSuggested && whyButton(() => session.explain(value)),
      isSuggested && element("span.bar", { "aria-hidden": true }, element("span", { style: `width: ${100 * probability}%` })),
      isSuggested ? element("span.share", {}, percent(probability)) : element("span.absent", {}, "used before"),
    );
  }

  #advice(rowCount) {
    const { text, cursor, typed } = this.#completer;
    const more = rowCount > (cursor ?? -1) + 1 && [keyCap("↓"), cursor === null ? " takes a suggestion. " : " takes the next. "];
    const orPick = this.#session.draft.documents.length > 0 ? ", or pick its words in the document" : "";
    if (text === "") return [keyCap("Enter"), " leaves it blank. ", more, `Type the answer${orPick}.`];
    return [keyCap("Enter"), " confirms this. ", more, !typed && `Type another${orPick}.`];
  }
}
