// Text, dates and numbers: all on one screen, with Enter moving down it.

import { button, element, fitToText, keyCap, notesView, typingHint } from "./dom.js";

export class TextScreen {
  #session;
  #inputs = new Map();

  constructor(session) {
    this.#session = session;
    const { draft } = session;
    this.run = draft.typedWith(session.place);
    this.root = element(
      "section.card",
      {},
      element("p.eyebrow", { dir: "auto" }, heading(draft, this.run)),
      this.run.map((fieldId) => this.#field(draft.fields[fieldId])),
      element(
        "div.actions",
        {},
        element("p.keys", {}, keyCap("Enter"), " next ", keyCap("Shift+Enter"), " new line"),
        button(".primary", "Continue", () => session.confirmAllText()),
      ),
    );
  }

  get input() {
    return this.#inputs.get(this.#session.place);
  }

  focus() {
    for (const input of this.#inputs.values()) fitToText(input);
    this.input.focus();
  }

  /** Words that were picked in the document arrive this way. */
  update() {
    const text = this.#session.draft.textOf(this.#session.place);
    if (this.input.value === text) return;
    this.input.value = text;
    fitToText(this.input);
  }

  focusBeside(by) {
    this.#inputs.get(this.run[this.run.indexOf(this.#session.place) + by])?.focus();
  }

  #field({ id, name, kind, example, help, required }) {
    const session = this.#session;
    const input = element("textarea", {
      id: `field-${id}`,
      rows: 1,
      dir: "auto",
      placeholder: typingHint({ kind, example }),
      "aria-required": required,
      enterkeyhint: "next",
      onfocus: () => {
        if (!session.busy) session.place = id;
      },
      oninput: () => {
        if (!session.busy) session.type(id, input.value);
        fitToText(input);
      },
    });
    input.value = session.draft.textOf(id);
    input.classList.toggle("short", kind !== "text");
    this.#inputs.set(id, input);
    const title = element("div.title", {}, element("label", { for: input.id, dir: "auto" }, name), required && element("p", {}, "required"));
    return element("div.typed", {}, notesView(session.draft, id), title, help && element("p.help", { dir: "auto" }, help), input);
  }
}

function heading(draft, [first, ...others]) {
  if (draft.opening.includes(first)) return "Start with what you know";
  return draft.fields[first].section || ((others.at(-1) ?? first) === draft.asked.at(-1) ? "To finish" : "Next");
}
