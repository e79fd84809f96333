// Plain text with marks in it, and the words that a person picks there.

import { element } from "./dom.js";
import { valueKey } from "./search.js";

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const WORD = new RegExp(`([${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+(?:\\+\\+|#)?)`, "u");

/** The text in pieces, each with whether it is one of the words. */
export function pieces(text, words) {
  return text.split(WORD).map((piece) => ({ piece, isMarked: words.includes(valueKey(piece.normalize("NFKC"))) }));
}

/** The text with a suggestion's `place` marked, or else the `words` that speak for a value. */
export function markedText(text, { place, words }) {
  if (place) {
    const letters = [...text]; // the server counts whole characters
    const part = (start, end) => letters.slice(start, end).join("");
    return [part(0, place.start), element("mark", {}, part(place.start, place.end)), part(place.end)];
  }
  return words?.length ? pieces(text, words).map(({ piece, isMarked }) => (isMarked ? element("mark", {}, piece) : piece)) : text;
}

/** What was just selected in a paragraph or, after a click, the word there. */
export function pickedIn(paragraph) {
  const selection = paragraph.getRootNode().getSelection?.() ?? document.getSelection();
  if (selection.rangeCount === 0 || !paragraph.contains(selection.anchorNode)) return "";
  if (selection.toString()) return selection.toString().trim();
  const before = selection.getRangeAt(0).cloneRange();
  before.setStart(paragraph, 0);
  const { length } = before.toString();
  const text = paragraph.textContent;
  return text.slice(0, length).split(/\s/).at(-1) + text.slice(length).split(/\s/, 1)[0];
}

/** Scroll a pane, and never the page, so that its marks are in sight. */
export function bringMarksIntoSight(pane) {
  const boxes = [...pane.querySelectorAll("mark")].map((mark) => mark.getBoundingClientRect());
  if (boxes.length === 0) return;
  const frame = pane.getBoundingClientRect();
  const [top, left] = ["top", "left"].map((edge) => Math.min(...boxes.map((box) => box[edge])));
  const [bottom, right] = ["bottom", "right"].map((edge) => Math.max(...boxes.map((box) => box[edge])));
  const margin = Math.min(frame.height / 5, 40);
  if (top < frame.top + margin || bottom > frame.bottom - margin) pane.scrollTop += top - frame.top - Math.max(frame.height - (bottom - top), 0) / 2;
  if (left < frame.left || right > frame.right) pane.scrollLeft += left - frame.left - Math.max(frame.width - (right - left), 0) / 2;
}
