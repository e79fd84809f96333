// The record's document beside its fields, with the place of the current suggestion marked.

import { Transcripts, addressOf, downloadAddress, fileName } from "./documents.js";
import { button, element, fill } from "./dom.js";
import { bringMarksIntoSight, markedText, pickedIn, pieces } from "./marked-text.js";
import { PageStack } from "./page-stack.js";

const ZOOMS = [1, 1.35, 1.8, 2.4, 3.2];
const NARROW_PIXELS = 480;

export class DocumentPane {
  #session;
  #transcripts;
  #fieldId = null;
  #answer = null;
  #transcript;
  #marks = {};
  #stack = null;
  #zoom = null;
  /** The words that were picked for the present field. */
  #picked = [];
  #names = element("div.file-names");
  #paging;
  #pageNumber = element("span.page-number");
  #status = element("div.document-status", { role: "status" });
  #scroller = element("div.texts.pages", { tabindex: 0, role: "group", "aria-label": "The record's document", onscroll: () => this.#showPageNumber() });

  constructor(session) {
    this.#session = session;
    this.#transcripts = new Transcripts((isJustRead) => {
      this.#draw();
      if (isJustRead) session.takeUpSuggestions();
    });
    const tool = (sign, label, onclick) => element("button.tool", { type: "button", "aria-label": label, title: label, onclick, onmousedown: (event) => event.preventDefault() }, sign);
    this.#paging = element("span.paging", {}, tool("‹", "Previous page", () => this.turnPage(-1)), this.#pageNumber, tool("›", "Next page", () => this.turnPage(1)));
    const zooming = [tool("−", "Zoom out", () => this.#zoomBy(-1)), tool("+", "Zoom in", () => this.#zoomBy(1))];
    this.root = element("div.document", {}, element("div.tools", {}, this.#names, this.#paging, zooming), this.#status, this.#scroller);
  }

  /** `marks` has a suggestion's `place`, or the `words` that speak for a value. */
  show(marks) {
    const { draft, place } = this.#session;
    this.#marks = marks;
    this.#fieldId = [marks.place?.field, place, this.#fieldId, ...draft.documents].find((fieldId) => draft.documents.includes(fieldId)) ?? null;
    this.root.hidden = this.#fieldId === null;
    this.#draw();
  }

  forgetPicked() {
    this.#picked = [];
  }

  turnPage(by) {
    const sheet = this.#stack?.sheets[this.#pageIndex + by];
    if (sheet) this.#scroller.scrollTop = sheet.offsetTop;
  }

  scrollByScreen(by) {
    this.#scroller.scrollTop += 0.85 * by * this.#scroller.clientHeight;
  }

  get #pageIndex() {
    const { scrollTop, clientHeight, scrollHeight } = this.#scroller;
    const line = scrollTop > 0 && scrollTop + clientHeight >= scrollHeight - 1 ? scrollHeight : scrollTop + clientHeight / 2;
    return Math.max(this.#stack?.sheets.findLastIndex((sheet) => sheet.offsetTop <= line) ?? 0, 0);
  }

  #draw() {
    const answer = this.#session.draft.answers[this.#fieldId] ?? null;
    const transcript = this.#transcripts.of(answer);
    if (answer !== this.#answer || transcript?.reading !== this.#transcript?.reading || transcript?.text !== this.#transcript?.text) this.#build(answer, transcript);
    this.#answer = answer;
    this.#transcript = transcript;
    if (answer === null) return;
    this.#showNames();
    fill(this.#status, statusOf(transcript));
    this.#mark();
    this.#showPageNumber();
  }

  #build(answer, transcript) {
    const hasPictures = transcript && !transcript.isText && (transcript.reading || transcript.pages.length > 0);
    this.#stack = hasPictures ? new PageStack(addressOf(answer), transcript.pages, (words, adds) => this.#pick(words, adds)) : null;
    fill(this.#scroller, this.#stack?.root).hidden = Boolean(transcript?.problem);
    if (answer !== this.#answer) this.#scroller.scrollTo(0, 0);
    this.#zoomBy(0);
  }

  /** Only a suggestion's place is scrolled to. Words that speak for a value may stand anywhere. */
  #mark() {
    const { place, words } = this.#marks;
    const own = place?.field === this.#fieldId ? place : null;
    if (this.#transcript?.isText) {
      const text = element("pre", { onpointerup: () => this.#session.takeWords(pickedIn(text)) }, markedText(this.#transcript.text, { place: own, words }));
      fill(this.#scroller, text);
    } else {
      const speaks = (word) => words?.length > 0 && pieces(this.#written(word), words).some(({ isMarked }) => isMarked);
      const isInPlace = (word) => word.start < own.end && own.start < word.end;
      const isPicked = (word) => this.#picked.includes(word);
      this.#stack?.mark(this.#picked.length > 0 ? isPicked : own ? isInPlace : speaks);
    }
    if (own && this.#picked.length === 0) bringMarksIntoSight(this.#scroller);
  }

  #written({ start, end }) {
    return this.#transcript.letters.slice(start, end).join("");
  }

  /** A finger cannot drag over words, so each tap adds one, or takes it out again. */
  #pick(words, adds) {
    const { draft, place, completer } = this.#session;
    const isOneValue = ["date", "number"].includes(draft.fields[place]?.kind);
    const whole = isOneValue && words.length === 1 && completer?.suggestionAt(this.#fieldId, words[0].end - 1);
    const kept = adds && !whole ? this.#picked : [];
    const changed = [...kept, ...words].filter((word) => kept.includes(word) !== words.includes(word));
    const written = changed.sort((first, second) => first.start - second.start).map((word) => this.#written(word));
    if (this.#session.takeWords(whole ? whole.value : written.join(" "))) this.#picked = whole ? [] : changed;
  }

  #zoomBy(steps) {
    const scroller = this.#scroller;
    const { clientWidth, clientHeight } = scroller;
    if (clientWidth === 0) return;
    this.#zoom = Math.min(Math.max((this.#zoom ?? (clientWidth < NARROW_PIXELS ? 2 : 0)) + steps, 0), ZOOMS.length - 1);
    const across = (scroller.scrollLeft + clientWidth / 2) / scroller.scrollWidth;
    const down = (scroller.scrollTop + clientHeight / 2) / scroller.scrollHeight;
    scroller.style.setProperty("--zoom", ZOOMS[this.#zoom]);
    if (steps === 0) return;
    scroller.scrollTo(across * scroller.scrollWidth - clientWidth / 2, down * scroller.scrollHeight - clientHeight / 2);
    this.#mark();
  }

  #showNames() {
    const { draft } = this.#session;
    const link = (answer) => element("a", { href: downloadAddress(answer), download: "", dir: "auto", title: "Download the file" }, fileName(answer));
    const other = (fieldId) => button(".link", draft.fields[fieldId].name, () => this.#switchTo(fieldId));
    fill(this.#names, draft.documents.map((fieldId) => (fieldId === this.#fieldId ? link(draft.answers[fieldId]) : other(fieldId))));
  }

  #switchTo(fieldId) {
    this.#fieldId = fieldId;
    this.#draw();
  }

  #showPageNumber() {
    const count = this.#transcript?.pages.length ?? 0;
    this.#paging.hidden = count < 2;
    fill(this.#pageNumber, `Page ${this.#pageIndex + 1} of ${count}`);
  }
}

function statusOf(transcript) {
  if (transcript?.problem) return element("p.notice.warning", {}, `${transcript.problem} You can still type this record.`);
  const bar = element("progress", { value: transcript?.progress || null, max: 1 });
  return transcript?.reading && element("p.notice.info", {}, element("span", {}, "Reading the document. You can start typing."), bar);
}
