// A document's pages, one under another: marks on their words, zoom, and picking words with the pointer.

import { element, fill } from "./dom.js";

const GRID = 10_000;
const USUAL_ASPECT = 1.41;
const NEAR_PIXELS = 6;

const share = (part) => `${(100 * part) / GRID}%`;
const asWord = ([start, end, left, top, right, bottom]) => ({ start, end, left, top, right, bottom });

function outline(selector, { left, top, right, bottom }) {
  const made = element(selector);
  Object.assign(made.style, { left: share(left), top: share(top), width: share(right - left), height: share(bottom - top) });
  return made;
}

export class PageStack {
  #pages;
  #onPick;
  #drag = null;

  /** `onPick` gets the words that were clicked or dragged over, and whether they add to the last ones. */
  constructor(address, pages, onPick) {
    this.#onPick = onPick;
    this.#pages = (pages.length ? pages : [{ words: [] }]).map(({ aspect, words }, index) => {
      const page = { words: words.map(asWord), marks: element("div.marks"), pointed: element("div.marks") };
      // Once it has been read, a page may turn out to lie on its side, so the picture is fetched again.
      const source = `${address}/pages/${index + 1}${aspect ? "" : "?unread"}`;
      const picture = element("img", { loading: "lazy", src: source, alt: `Page ${index + 1}`, draggable: false });
      picture.style.aspectRatio = aspect ? 1 / aspect : `auto ${1 / USUAL_ASPECT}`;
      page.sheet = element("div.sheet", this.#pointerHandlers(page), picture, page.marks, page.pointed);
      return page;
    });
    this.root = element("div.sheets", {}, this.#pages.map(({ sheet }) => sheet));
  }

  get sheets() {
    return this.#pages.map(({ sheet }) => sheet);
  }

  /** Mark the words that pass a test. */
  mark(isMarked) {
    for (const { marks, words } of this.#pages) fill(marks, words.filter(isMarked).map((word) => outline("mark", word)));
  }

  #pointerHandlers(page) {
    const reached = (event) => this.#wordsWithin(page, this.#drag ?? event, event);
    const forget = () => {
      this.#drag = null;
      fill(page.pointed);
    };
    return {
      onmousedown: (event) => event.preventDefault(), // the field keeps the focus
      onpointerdown: (event) => {
        if (event.button !== 0) return;
        this.#drag = event;
        page.sheet.setPointerCapture(event.pointerId);
      },
      onpointermove: (event) => fill(page.pointed, reached(event).map((word) => outline("span.pointed", word))),
      onpointerup: (event) => {
        const words = this.#drag ? reached(event) : [];
        forget();
        if (words.length > 0) this.#onPick(words, event.shiftKey || event.pointerType === "touch");
      },
      onpointercancel: forget, // a finger that drags is scrolling
      onpointerleave: forget,
    };
  }

  /** The words in the rectangle between two pointer events or, if those are at one spot, the nearest word. */
  #wordsWithin({ sheet, words }, from, to) {
    const frame = sheet.getBoundingClientRect();
    const [left, right] = [from.clientX, to.clientX].sort((first, second) => first - second);
    const [top, bottom] = [from.clientY, to.clientY].sort((first, second) => first - second);
    const across = (part) => frame.left + (frame.width * part) / GRID;
    const down = (part) => frame.top + (frame.height * part) / GRID;
    const distance = (word) =>
      Math.hypot(Math.max(across(word.left) - right, left - across(word.right), 0), Math.max(down(word.top) - bottom, top - down(word.bottom), 0));
    if (right - left > NEAR_PIXELS || bottom - top > NEAR_PIXELS) {
      // The boxes of close lines overlap, so only the middle half of a word's height counts.
      const middleOf = (word) => ({ ...word, top: (3 * word.top + word.bottom) / 4, bottom: (word.top + 3 * word.bottom) / 4 });
      const within = words.filter((word) => distance(middleOf(word)) === 0);
      return within.length > 0 ? within : words.filter((word) => distance(word) === 0);
    }
    const near = words.filter((word) => distance(word) <= NEAR_PIXELS);
    return near.sort((first, second) => distance(first) - distance(second)).slice(0, 1);
  }
}
