// The record's text beside its fields, with the words behind the current suggestion marked.

import { element, fill } from "./dom.js";
import { valueKey } from "./search.js";

/** Someone who keys faster than this is not reading, so the server is spared the question. */
const PAUSE_MS = 250;
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const WORD = new RegExp(`([${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+(?:\\+\\+|#)?)`, "u");

/** The text in pieces, each with whether it is one of the words. */
export function pieces(text, words) {
  return text.split(WORD).map((piece) => ({ piece, isMarked: words.includes(valueKey(piece.normalize("NFKC"))) }));
}

export class ReadingPane {
  #session;
  #texts = element("div.texts", { tabindex: 0, role: "group", "aria-label": "The record's text" });
  #legend = element("p.legend");
  #draftId = null;
  #wanted = null;
  #timer = null;
  root = element("div.reading", {}, this.#texts, this.#legend);

  constructor(session) {
    this.#session = session;
  }

  /** It is one element for the whole record, so it keeps the size and the place that the person gave it. */
  show() {
    const { draft } = this.#session;
    this.root.hidden = this.#shown.length === 0;
    if (draft.id !== this.#draftId) this.#texts.scrollTop = 0;
    this.#draftId = draft.id;
    this.#wanted = null;
    this.#write([]);
    this.follow();
  }

  /** Mark the words for the suggestion that the person is on. */
  follow() {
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
    const { draft } = this.#session;
    const marked = ({ piece, isMarked }) => (isMarked ? element("mark", {}, piece) : piece);
    const textOf = (id) => [draft.shown(id, draft.answers[id])].flat().join(" · ");
    const paragraphs = this.#shown.map((id) => [
      element("p.eyebrow", { dir: "auto" }, draft.fields[id].name),
      element("p.text", { dir: "auto" }, words.length ? pieces(textOf(id), words).map(marked) : textOf(id)),
    ]);
    fill(this.#texts, paragraphs);
    fill(this.#legend, words.length > 0 && ["Marked words speak for ", element("strong", { dir: "auto" }, this.#session.picker.caption(value))]);
  }
}
