// Text, dates and numbers: all on one screen, with Enter moving down it.

import { button, element, keyCap, notesView } from "./dom.js";

const HINTS = { date: "Date", number: "Number", id: "Code" };

export class TextScreen {
  #session;
  #inputs = new Map();

  constructor(session) {
    this.#session = session;
    const { draft, form } = session;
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
        form.demo && draft.record === null && !draft.queued && draft.choices.every((id) => !draft.reached(id)) && [
          button("", "Watch an example", () => session.demonstration.play()),
          button("", "Try an example", () => session.tryExample()),
        ],
        button(".primary", "Continue", () => session.confirmAllText()),
      ),
    );
  }

  get input() {
    return this.#inputs.get(this.#session.place);
  }

  focus() {
    for (const input of this.#inputs.values()) fit(input);
    this.input.focus();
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
      placeholder: example ? `As in ${example}` : HINTS[kind],
      "aria-required": required,
      enterkeyhint: "next",
      onfocus: () => {
        if (!session.busy) session.place = id;
      },
      oninput: () => {
        if (!session.busy) session.type(id, input.value);
        fit(input);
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

function fit(input) {
  input.style.height = "auto";
  input.style.height = `${input.scrollHeight + 2}px`;
}
