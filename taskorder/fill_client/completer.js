// A typed field with suggestions: what stands in its box, and what is listed under it.
// evaluation/keys.py counts keys by the same rules, and both pass tests/fill_client/key_rules.json.

const ROWS = 5;

/** Whether a number such as 1,100 or a date such as 03/04/26 could mean two things. */
export function readsTwoWays(kind, typed) {
  if (kind === "number") return /^\D*[1-9]\d{0,2}[.,]\d{3}\D*$/.test(typed);
  const [, first, second] = /^\s*(\d\d?)\D+(\d\d?)\D+\d+\s*$/.exec(typed) ?? [];
  return first <= 12 && second <= 12 && Number(first) !== Number(second);
}

export class Completer {
  /** What stands in the box, and what Enter records. */
  text;
  /** What the person has typed. Null until they do, and while it is, the box's text is selected. */
  typed = null;
  /** The position of the row that stands in the box, or null. */
  cursor;
  #step;
  #start;

  /** `standing` is the field's answer, or whatever else it starts from in place of the best suggestion. */
  constructor(step, standing, unconfirmed) {
    this.#step = step;
    this.#start = standing ?? step.preselected[0] ?? "";
    this.reset();
    if (unconfirmed !== undefined) this.type(unconfirmed);
  }

  get isTouched() {
    return this.typed !== null || this.text !== this.#start;
  }

  get isSelected() {
    return this.typed === null || this.cursor !== null;
  }

  get isSpotCheck() {
    return this.#step.spotCheck;
  }

  /** Each has a `value`. A suggestion also has its `probability` and, if it stands in a text, its `place`. */
  get rows() {
    const { suggestions, completions } = this.#step;
    if (!this.typed) return suggestions.slice(0, ROWS);
    const beginning = this.typed.toLowerCase();
    const suggested = new Set(suggestions.map(({ value }) => value));
    const earlier = completions.filter((value) => !suggested.has(value)).map((value) => ({ value }));
    return [...suggestions, ...earlier].filter(({ value }) => value.toLowerCase().startsWith(beginning)).slice(0, ROWS);
  }

  /** The suggestion whose place is marked. */
  get current() {
    return this.#step.suggestions.find(({ value }) => value === this.text);
  }

  /** What the server keeps of this step, to learn how often its confidence holds. */
  get offer() {
    const { preselected, confidence, checkWeight } = this.#step;
    return { preselected, ...(checkWeight && { confidence, checkWeight }) };
  }

  /** The suggestion that a position in a field's text is part of. */
  suggestionAt(field, position) {
    return this.#step.suggestions.find(({ place }) => place?.field === field && place.start <= position && position < place.end);
  }

  reset() {
    this.typed = null;
    this.text = this.#start;
    const position = this.rows.findIndex(({ value }) => value === this.text);
    this.cursor = position < 0 ? null : position;
  }

  type(text) {
    this.typed = text;
    this.text = text;
    this.cursor = null;
  }

  /** Above the first row is what was typed. */
  moveCursor(by) {
    const { rows } = this;
    const position = Math.min((this.cursor ?? -1) + by, rows.length - 1);
    if (position >= 0) {
      this.cursor = position;
      this.text = rows[position].value;
    } else if (this.typed !== null) {
      this.type(this.typed);
    } else {
      this.reset();
    }
  }
}
