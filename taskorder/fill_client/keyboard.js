// Keys that are pressed while the page waits for the server are queued, and then played in order.
// So the same keys give the same record, however fast they come and however slow the server is.

import { commandFor } from "./commands.js";
import { REVIEW } from "./draft.js";

const REPEATING = ["ArrowUp", "ArrowDown"];
const QUEUED = /^(Enter|Escape|Backspace|Delete|Tab|Home|End|Arrow\w+|Page\w+|.)$/u;

export class Keyboard {
  #session;
  #view;
  #queue = [];
  /** The queue has waited through a lost connection, so its keys were pressed blind. */
  #blind = false;
  #lastWasTyping = false;
  #lastSaved = null;

  constructor(session, view) {
    this.#session = session;
    this.#view = view;
    const listen = (type, handle) => window.addEventListener(type, (event) => this.#isOurs(event) && handle(event), true);
    listen("keydown", (event) => this.#keyDown(event));
    listen("paste", (event) => this.#holdText(event, event.clipboardData.getData("text/plain")));
    listen("beforeinput", (event) => event.inputType === "insertText" && this.#holdText(event, event.data));
    listen("compositionend", (event) => this.#holdText(event, event.data));
    listen("compositionstart", (event) => {
      if (session.busy) session.composition = endOfComposition(event);
    });
    session.addEventListener("status", () => {
      this.#blind ||= session.trouble !== null;
    });
    session.addEventListener("idle", () => this.#play());
  }

  /** Keys belong to the form unless one of Streamlit's own controls has the focus. */
  #isOurs(event) {
    const { root } = this.#view;
    const foreign = event.target.closest?.("input, textarea, select, button, a, [role=listbox]");
    return root.isConnected && (event.composedPath().includes(root) || !foreign);
  }

  #keyDown(event) {
    const control = event.ctrlKey || event.metaKey;
    const shortcut = (control || event.altKey) && !event.getModifierState("AltGraph") && !(control && event.key === "Enter");
    // Option types characters on a Mac, and 229 is a key that an input method has taken.
    if ((shortcut && !isOptionCharacter(event)) || event.isComposing || event.keyCode === 229) return;
    event.stopPropagation(); // Streamlit has single-letter shortcuts
    const press = { key: event.key, shift: event.shiftKey, control, numpad: /^Numpad(\d)$/.exec(event.code)?.[1] };
    if (!QUEUED.test(press.key) && !press.numpad) return;
    const stillTyping = this.#lastWasTyping && this.#view.input?.value;
    if (event.repeat && (this.#session.busy || !(stillTyping || REPEATING.includes(press.key)))) return event.preventDefault();

    if (!event.repeat) this.#session.presses += 1;
    this.#lastWasTyping = false;
    if (this.#session.busy) {
      this.#queue.push(press);
    } else if (usedByControl(event)) {
      return;
    } else if (!this.#run(press)) {
      this.#lastWasTyping = true;
      if (press.key !== "Tab") this.#view.input?.focus();
      if (this.#keyOf(press) === press.key) return; // the browser types it
      this.#type(press);
    }
    event.preventDefault();
  }

  #holdText(event, text) {
    if (this.#session.busy) {
      event.preventDefault();
      if (text) this.#queue.push({ text });
    } else if (event.type === "paste") {
      this.#view.input?.focus();
    }
  }

  /** With Num Lock off the numpad sends arrows, which would move where the person means to pick. */
  #keyOf({ key, numpad }) {
    return this.#session.picker && numpad ? numpad : key;
  }

  #run(press) {
    const command = commandFor(this.#session, this.#view, { ...press, key: this.#keyOf(press) });
    command?.();
    return command !== undefined;
  }

  #play() {
    const session = this.#session;
    // An Enter that came before the next record was in sight was meant for the one that has just been saved.
    if (session.lastSaved !== this.#lastSaved) while (this.#queue[0]?.key === "Enter") this.#queue.shift();
    this.#lastSaved = session.lastSaved;
    while (this.#queue.length && !session.busy) {
      if (session.error || (this.#blind && session.place === REVIEW)) {
        // These keys were meant for a page that the person never saw.
        const cause = session.error ?? "The connection is back. Check the record, then save it.";
        session.complain(`${cause} ${unusedKeysNote(this.#queue.splice(0))}`);
      } else {
        const press = this.#queue.shift();
        if (press.text !== undefined || !this.#run(press)) this.#type(press);
      }
    }
    if (!session.busy) this.#blind = false;
  }

  /** What the browser would have done with the key. */
  #type(press) {
    const input = this.#view.input;
    const key = this.#keyOf(press);
    if (!input) return;
    if (key === "Tab") return this.#view.focusTextBeside(press.shift ? -1 : 1);
    const { value, selectionStart: start, selectionEnd: end } = input;
    const before = start - ([...value.slice(0, start)].at(-1)?.length ?? 0);
    const after = end + ([...value.slice(end)][0]?.length ?? 0);
    const caret = { ArrowLeft: before, ArrowRight: after, Home: 0, End: value.length }[key];
    if (caret !== undefined) return input.setSelectionRange(caret, caret);
    const text = press.text ?? (key === "Enter" ? "\n" : [...key].length === 1 ? key : undefined);
    if (text !== undefined) input.setRangeText(text, start, end, "end");
    else if (key === "Backspace") input.setRangeText("", start === end ? before : start, end, "end");
    else if (key === "Delete") input.setRangeText("", start, start === end ? after : end, "end");
    input.dispatchEvent(new Event("input"));
  }
}

function unusedKeysNote(presses) {
  const typed = presses.map(({ key, text }) => text ?? ([...key].length === 1 ? key : " ")).join("").trim();
  return typed ? `What you typed meanwhile was not used: “${typed}”` : "The keys that you pressed meanwhile were not used.";
}

const endOfComposition = (start) =>
  new Promise((ended) => {
    for (const type of ["compositionend", "blur"]) start.composedPath()[0].addEventListener(type, ended, { once: true });
  });

const isOptionCharacter = (event) => /Mac|iPad/.test(navigator.platform) && !event.ctrlKey && !event.metaKey;

/** A button or a slider that was reached with Tab works as it does on any page. */
function usedByControl(event) {
  const control = event.composedPath()[0];
  if (control.matches?.(".texts")) return /^(Arrow|Page|Home|End| $)/.test(event.key); // these scroll the text
  if (control.matches?.("[type=checkbox]")) return event.key === " ";
  if (control.matches?.("[type=range]")) return event.key.startsWith("Arrow");
  return control.matches?.("button, summary") && ["Enter", " "].includes(event.key);
}
