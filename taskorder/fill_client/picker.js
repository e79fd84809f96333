// The state of one choice field while a person works on it. It knows nothing of the page or the server.

import { Search, searchKey, valueKey } from "./search.js";

const MOST_RESULTS = 50;
const MOST_NUMBERED = 9;

export class Picker {
  query = "";
  /** After "/", digits are typed and not taken as row numbers. */
  typing = false;
  /** The position in `rows` that Enter acts on, or null for the ticked values. */
  cursor = null;
  rows = [];
  /** How many matches are beyond the rows. */
  hidden = 0;

  #step;
  #probabilities;
  #search = null;
  /** Values that were ticked at some time. They stay listed, so that no row jumps. */
  #pinned;

  constructor(field, step, ticked, k) {
    this.field = field;
    this.several = field.kind === "multi";
    this.aided = step.probabilities !== undefined;
    this.unsure = Boolean(step.unsure) && !ticked;
    this.ticked = new Set(ticked ?? step.preselected);
    this.#step = step;
    this.#pinned = new Set([...this.ticked, ...(step.fresh ?? [])]);
    this.#probabilities = new Map(step.probabilities?.map((probability, rank) => [step.values[rank], probability]));
    for (const label of step.fresh ?? []) if (!this.#probabilities.get(label)) this.#probabilities.delete(label);
    this.numbered = step.numbered;
    this.setK(k);
  }

  get valueCount() {
    return this.#step.values.length;
  }

  get searching() {
    return valueKey(this.query) !== "";
  }

  /** Whether Enter may record the ticked values. A required field takes "none" only on purpose, if at all. */
  get mayConfirm() {
    return !this.searching && (this.ticked.size > 0 || !this.field.required);
  }

  /** The value that "Why?" asks about. */
  get explainable() {
    const row = this.rows[this.cursor ?? 0];
    return row?.probability > 0 ? row.label : undefined;
  }

  /** What the person was shown, to be stored with their answer. */
  get offer() {
    if (!this.aided) return { offered: [], preselected: this.#step.withheld };
    const offered = this.#top.map((value) => ({ value, probability: this.#probabilities.get(value) ?? 0 }));
    return { offered, preselected: this.#step.preselected };
  }

  get #top() {
    return this.#step.values.slice(0, this.aided ? this.k : MOST_NUMBERED);
  }

  setK(k) {
    this.k = k;
    this.setQuery(this.query);
  }

  setQuery(query) {
    this.query = query;
    this.typing &&= query !== "";
    this.cursor = null;
    this.hidden = 0;
    if (this.searching) this.#listMatches();
    else this.#listSuggestions();
  }

  /** Above the first row lies "no row", from which Enter confirms the ticks again. */
  moveCursor(by) {
    const stops = this.rows.length + 1;
    const next = ((this.cursor ?? this.rows.length) + by + stops) % stops;
    this.cursor = next === this.rows.length ? null : next;
  }

  /** Act on a row. Returns the answer if that settles the field, else null. */
  choose(row) {
    if (row.kind === "none") return [];
    if (!this.several) return [row.label];
    if (this.wouldUntick(row)) this.ticked.delete(row.label);
    else this.ticked.add(row.label);
    this.#pinned.add(row.label);
    this.#search = null;
    this.setQuery("");
    return null;
  }

  wouldUntick(row) {
    return !this.searching && this.ticked.has(row.label);
  }

  isSelected(row) {
    return row.kind === "none" ? this.ticked.size === 0 && !this.field.required : this.ticked.has(row.label);
  }

  #row(label, number = null) {
    return { kind: "value", label, number, probability: this.#probabilities.get(label) ?? null };
  }

  #listSuggestions() {
    const top = this.#top;
    this.rows = [
      ...top.map((label, rank) => this.#row(label, this.numbered ? rank + 1 : null)),
      ...[...this.#pinned].filter((label) => !top.includes(label)).map((label) => this.#row(label)),
      ...(this.field.mayBeNone ? [{ kind: "none", number: this.numbered ? 0 : null }] : []),
    ];
  }

  /** The listed values, and then those that the person has added. */
  #searchKeys() {
    const { values, searchKeys } = this.#step;
    const keys = new Map(values.map((label, rank) => [label, searchKeys[rank]]));
    for (const label of this.#pinned) if (!keys.has(label)) keys.set(label, searchKey(label));
    return keys;
  }

  #listMatches() {
    this.#search ??= new Search(this.#searchKeys());
    const { labels, listed, safe } = this.#search.find(this.query);
    this.rows = labels.slice(0, MOST_RESULTS).map((label) => this.#row(label));
    this.hidden = labels.length - this.rows.length;
    if (!listed && !this.field.closed) this.rows.push({ kind: "new", label: this.query.trim(), number: null });
    if (safe || (labels.length === 0 && this.rows.length > 0)) this.cursor = 0;
  }
}
