// A field that holds a document: the ways to give it one.

import { fileName } from "./documents.js";
import { button, element, keyCap, notesView } from "./dom.js";

const ACCEPTED = ".pdf,.png,.jpg,.jpeg,.tif,.tiff,.txt,image/jpeg,image/png";

export class DocumentScreen {
  input = null;
  #chooser;

  constructor(session) {
    const { draft, place } = session;
    const field = draft.fields[place];
    const answer = draft.textOf(place);
    const chooser = (attributes) =>
      element("input", { type: "file", hidden: true, ...attributes, onchange: ({ target }) => target.files[0] && session.attach(target.files[0]) });
    const camera = chooser({ accept: "image/jpeg", capture: "environment" });
    const isHandheld = matchMedia("(pointer: coarse)").matches;
    this.#chooser = chooser({ accept: ACCEPTED });
    const onward = button(answer ? ".primary" : "", answer ? "Continue" : "Go on without one", () => session.confirmText(), "Enter");
    this.root = element(
      "section.card",
      {},
      notesView(draft, place),
      element("div.title", {}, element("h2", { dir: "auto" }, field.name), field.required && element("p", {}, "required")),
      field.help && element("p.help", { dir: "auto" }, field.help),
      element(
        "div.drop-zone",
        {},
        answer ? element("strong", { dir: "auto" }, fileName(answer)) : element("strong", {}, isHandheld ? "Add the document" : "Drop the document here"),
        element("p.help", {}, answer ? "Another file takes its place." : "A PDF, a photo, a scan or a text file. It is read on your own server."),
        element(
          "div.actions",
          {},
          isHandheld && button(answer || session.form.demo ? "" : ".primary", "Take a photo", () => camera.click()),
          button(answer || isHandheld || session.form.demo ? "" : ".primary", ["Choose a file", keyCap("Space")], () => this.chooseFile()),
          answer && button("", "Remove it", () => session.confirmText("")),
        ),
        this.#chooser,
        camera,
      ),
      element("div.actions.at-end", {}, onward),
    );
  }

  /** The card and no button, so that Space and Enter both mean what their labels say. */
  focus() {
    this.root.tabIndex = -1;
    this.root.focus({ preventScroll: true });
  }

  chooseFile() {
    this.#chooser.click();
  }
}
