// The record's text and document beside its fields, with the words behind the current suggestion marked.

import { DocumentPane } from "./document-pane.js";
import { element, fill } from "./dom.js";
import { bringMarksIntoSight, markedText, pickedIn } from "./marked-text.js";

/** Someone who keys faster than this is not reading, so the server is spared the question. */
const PAUSE_MS = 250;

export class ReadingPane {
  #session;
  #texts = element("div.texts", { tabindex: 0, role: "group", "aria-label": "The record's text" });
  #legend = element("p.legend");
  #draftId = null;
  #wanted = null;
  #timer = null;

  constructor(session) {
    this.#session = session;
    this.document = new DocumentPane(session);
    this.root = element("div.reading", {}, this.document.root, this.#texts, this.#legend);
  }

  /** It is one element for the whole record, so it keeps the size and the place that the person gave it. */
  show() {
    const { draft } = this.#session;
    this.#texts.hidden = this.#shown.length === 0;
    this.root.hidden = this.#texts.hidden && draft.documents.length === 0;
    this.document.forgetPicked();
    if (draft.id !== this.#draftId) this.#texts.scrollTop = 0;
    this.#draftId = draft.id;
    this.#wanted = null;
    clearTimeout(this.#timer);
    this.#write([]);
    this.follow();
  }

  /** Mark the words for the suggestion that the person is on. */
  follow() {
    const { completer } = this.#session;
    if (completer) {
      if (completer.isSelected) this.document.forgetPicked();
      this.#wanted = null;
      return this.#write([]);
    }
    const value = this.#session.picker?.currentSuggestion;
    if (this.#wanted?.value === value) return;
    const wanted = { value };
    this.#wanted = wanted;
    clearTimeout(this.#timer);
    if (this.#legend.hasChildNodes()) this.#write([]);
    if (value === undefined || this.root.hidden) return;
    this.#timer = setTimeout(async () => {
      const words = await this.#session.wordsBehind(value);
      if (this.#wanted === wanted) this.#write(words ?? [], value);
    }, PAUSE_MS);
  }

  get #shown() {
    const { draft, place } = this.#session;
    const typed = draft.opening.includes(place) ? [] : draft.opening.filter((id) => draft.fields[id].kind === "text");
    return [...draft.context, ...typed].filter((id) => draft.answers[id]?.length);
  }

  #write(words, value) {
    const session = this.#session;
    const { draft } = session;
    const place = session.completer?.current?.place;
    const textOf = (id) => [draft.shown(id, draft.answers[id])].flat().join(" · ");
    // Elsewhere a person selects text to copy it.
    const onpointerup = ({ currentTarget }) => session.completer && session.takeWords(pickedIn(currentTarget));
    const paragraphs = this.#shown.map((id) => [
      element("p.eyebrow", { dir: "auto" }, draft.fields[id].name),
      element("p.text", { dir: "auto", onpointerup }, markedText(textOf(id), { place: place?.field === id ? place : null, words })),
    ]);
    fill(this.#texts, paragraphs);
    if (place) bringMarksIntoSight(this.#texts);
    this.document.show({ place, words });
    fill(this.#legend, words.length > 0 && ["The marked words point to ", element("strong", { dir: "auto" }, this.#session.picker.caption(value))]);
  }
}
