// Keeps the page in step with the session.

import { ChoiceScreen } from "./choice-screen.js";
import { DocumentScreen } from "./document-screen.js";
import { element, fill } from "./dom.js";
import { REVIEW } from "./draft.js";
import * as panels from "./panels.js";
import { ReadingPane } from "./reading-pane.js";
import { ReviewScreen } from "./review-screen.js";
import { SuggestedScreen } from "./suggested-screen.js";
import { TextScreen } from "./text-screen.js";

const REACTION_MS = 250;

export class View {
  #session;
  #screen = null;
  #alerts = element("div.alerts", { role: "alert" });
  #standing = element("div.standing", { role: "status" });
  #reading;
  #main = element("div.main");
  #aside = element("aside");

  constructor(session) {
    this.#session = session;
    this.#reading = new ReadingPane(session);
    const columns = element("div.columns", {}, this.#reading.root, this.#main, this.#aside);
    this.root = element("div.fill", { "aria-busy": true }, this.#alerts, this.#standing, columns);
    this.root.addEventListener("click", (event) => this.#isBlind(event) && event.stopPropagation(), true);
    this.root.addEventListener("pointerdown", () => {
      session.presses += 1;
    });
    session.addEventListener("move", () => this.#showPlace());
    session.addEventListener("change", () => {
      this.#screen.update?.();
      this.#reading.follow();
    });
    session.addEventListener("status", () => this.#showStatus());
    session.addEventListener("picked", () => this.focus());
    this.#acceptFiles();
  }

  /** Where typing goes, if anywhere. */
  get input() {
    return this.#screen?.input ?? null;
  }

  focus() {
    this.#screen?.focus();
  }

  focusTextBeside(by) {
    this.#screen.focusBeside?.(by);
  }

  moveAmongRows(by) {
    this.#screen.moveAmongRows(by);
  }

  pressFocusedRow() {
    const row = this.#screen.focusedRow;
    row?.click();
    return row !== undefined;
  }

  chooseFile() {
    this.#screen.chooseFile();
  }

  scrollDocument(by) {
    this.#reading.document.scrollByScreen(by);
  }

  /** A click during a wait, or the second half of a double click, would land on a screen that nobody has seen. */
  #isBlind(click) {
    return this.#session.busy || (click.detail > 1 && performance.now() - this.#session.shownAt < REACTION_MS);
  }

  /** A file may be dropped or pasted anywhere on the page. A browser would otherwise open it in the form's place. */
  #acceptFiles() {
    const session = this.#session;
    const isWelcome = (transfer) => this.root.isConnected && transfer?.types.includes("Files") && session.fieldForFile !== undefined;
    const listen = (type, handle) =>
      window.addEventListener(type, (event) => {
        const transfer = event.dataTransfer ?? event.clipboardData;
        const isCopiedText = type === "paste" && transfer?.types.includes("text/plain"); // office programs add a picture of it
        if (!isWelcome(transfer) || isCopiedText) return;
        event.preventDefault();
        this.root.classList.toggle("dropping", type === "dragover");
        handle?.(transfer.files);
      });
    const attach = (files) => {
      if (files.length > 1) session.complain("A record takes one file at a time. To add many, use Records → Queue.");
      else if (!session.busy) session.attach(files[0]);
    };
    listen("dragover");
    listen("dragleave");
    listen("drop", attach);
    listen("paste", attach);
  }

  #showPlace() {
    const session = this.#session;
    const reviewing = session.place === REVIEW;
    // Moving down the text fields keeps their screen, so that a tablet's keyboard stays up.
    if (this.#screen?.run !== session.draft.typedWith(session.place)) {
      this.#screen = new (screenFor(session))(session);
      fill(this.#standing, panels.standing(session));
      fill(this.#main, this.#screen.root, panels.unfinished(session));
    }
    this.root.classList.toggle("with-document", session.draft.documents.length > 0);
    this.#reading.show();
    fill(this.#aside, !reviewing && panels.recordSoFar(session));
    this.#centreCurrentRow();
    this.focus();
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  /** A long record scrolls by itself. */
  #centreCurrentRow() {
    const row = this.#aside.querySelector("[aria-current]");
    if (row) row.parentElement.scrollTop = row.offsetTop - row.parentElement.clientHeight / 3;
  }

  #showStatus() {
    this.root.setAttribute("aria-busy", this.#session.busy);
    fill(this.#alerts, panels.alerts(this.#session));
  }
}

function screenFor({ place, picker, completer, draft }) {
  if (place === REVIEW) return ReviewScreen;
  if (picker) return ChoiceScreen;
  if (completer) return SuggestedScreen;
  return draft.fields[place].kind === "document" ? DocumentScreen : TextScreen;
}
