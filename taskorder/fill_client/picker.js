// The state of one choice field while a person works on it. It knows nothing of the page or the server.

import { TOP } from "./code-list.js";
import { Search, searchKey, valueKey } from "./search.js";

const MOST_RESULTS = 50;
const MOST_PREPARED = 5;
const MOST_NUMBERED = 9;
const LEAST_SUGGESTED = 0.05;
const FIRST_BROWSED = 200;
const NONE_WORDS = ["0", "none"];

export class Picker {
  query = "";
  /** After "/", digits are typed and not taken as row numbers. */
  typing = false;
  /** The position in `rows` that Enter acts on, or null for the ticked values. */
  cursor = null;
  rows = [];
  /** How many values, or matches, are beyond the rows. */
  hidden = 0;
  /** The person has changed the ticks. */
  touched;
  /** The field's official list, if it has one. */
  codes;
  /** While the person browses that list, the code whose children are the rows, or TOP. */
  branch = null;
  /** What there is to say of the typed name, where the field knows it but does not offer it. */
  note = null;

  #step;
  #probabilities;
  #search = null;
  /** Values that were ticked at some time. They stay listed, so that no row jumps. */
  #pinned;
  /** The other values in alphabetical order, once the person asks for them, and how many are listed. */
  #others = [];
  #browsed = 0;
  #results = MOST_RESULTS;
  /** The last key, if it was a digit that toggled a row: it may turn out to begin a word, such as 3d. */
  #digit = null;

  /** `ticked` stands in for the preselected values, and `held` are ticks that the person left unconfirmed. */
  constructor(field, step, ticked, k, held) {
    this.field = field;
    this.several = field.kind === "multi";
    this.aided = step.probabilities !== undefined;
    this.unsure = Boolean(step.unsure) && !ticked && !held;
    this.touched = held !== undefined;
    this.ticked = new Set(held ?? ticked ?? step.preselected);
    this.#step = step;
    this.codes = step.codes ?? null;
    this.#pinned = new Set([...this.ticked, ...(step.fresh ?? [])]);
    this.#probabilities = new Map(step.probabilities?.map((probability, rank) => [step.values[rank], probability]));
    for (const label of step.fresh ?? []) if (!this.#probabilities.get(label)) this.#probabilities.delete(label);
    this.numbered = step.numbered;
    this.isSpotCheck = Boolean(step.spotCheck);
    this.setK(k);
  }

  /** Every listed value, likeliest first. */
  get values() {
    return this.#step.values;
  }

  get valueCount() {
    return this.codes?.offeredCount ?? this.#step.values.length;
  }

  get browsing() {
    return this.#browsed > 0 || this.branch !== null;
  }

  get searching() {
    return valueKey(this.query) !== "";
  }

  /** Whether Enter may record the ticked values. A required field takes "none" only on purpose, if at all. */
  get mayConfirm() {
    return !this.searching && (this.ticked.size > 0 || !this.field.required);
  }

  /** The row that the person is on: the one under the cursor, or else the first that is ticked, or else the first. */
  get currentRow() {
    if (this.cursor !== null || this.searching) return this.rows[this.cursor ?? 0];
    return this.rows.find(({ label }) => this.ticked.has(label)) ?? this.rows[0];
  }

  /** A value as it is shown: a code with its label. */
  caption(label) {
    if (this.field.hidesCodes) return this.codes?.get(label)?.label || label;
    return `${label} ${this.codes?.get(label)?.label ?? ""}`.trimEnd();
  }

  /** The value that "Why?" asks about. */
  get explainable() {
    const row = this.rows[this.cursor ?? 0];
    return row?.probability > 0 ? row.label : undefined;
  }

  /** That value, unless it is only the first of several that are all unlikely. */
  get currentSuggestion() {
    const isOffered = this.cursor !== null || this.rows[0]?.probability >= LEAST_SUGGESTED;
    return isOffered ? this.explainable : undefined;
  }

  /** The answers that the next key may well give, likeliest first. Null is a skip. */
  get likelyAnswers() {
    const confirmed = this.mayConfirm ? [[...this.ticked]] : [];
    const answerOf = (row) => (row?.kind === "none" ? [[]] : row?.kind === "value" && !this.several ? [[row.label]] : []);
    if (this.cursor !== null || this.searching) return [...answerOf(this.rows[this.cursor]), ...confirmed];
    const inSight = [...this.rows.slice(0, MOST_PREPARED), ...this.#noneRow()];
    return [...confirmed, ...(this.touched || !this.aided ? [] : [...inSight.flatMap(answerOf), null])];
  }

  /** What the person was shown, to be stored with their answer. */
  get offer() {
    if (!this.aided) return {};
    const { confidence, checkWeight } = this.#step;
    const check = checkWeight && { confidence, checkWeight };
    const offered = this.#top.map((value) => ({ value, probability: this.#probabilities.get(value) ?? 0 }));
    return { offered, preselected: this.#step.preselected, ...check };
  }

  get #top() {
    return this.#step.values.slice(0, this.aided ? this.k : MOST_NUMBERED);
  }

  setK(k) {
    this.k = k;
    this.setQuery(this.query);
  }

  setQuery(query) {
    this.query = this.#withDigit(query);
    this.typing &&= query !== "";
    this.cursor = null;
    this.branch = null;
    this.#results = MOST_RESULTS;
    this.#list();
  }

  /** List what lies directly under a code, or at the top, with the cursor on `code` or else on the first. */
  browse(branch, code) {
    const children = this.codes.childrenOf(branch);
    const position = Math.max(children.indexOf(code), 0);
    Object.assign(this, { branch, query: "", typing: false, note: null });
    this.#results = position + FIRST_BROWSED;
    this.#list();
    this.cursor = this.rows.findIndex(({ label }) => label === children[position]);
  }

  /** Show a row among its siblings. Without one, the tree opens at its top. */
  browseAround(row) {
    this.browse(this.codes.get(row?.label)?.parent ?? TOP, row?.label);
  }

  browseUp() {
    if (this.branch === TOP) this.setQuery("");
    else this.browse(this.codes.get(this.branch).parent, this.branch);
  }

  /** List more of the values, or of the matches, for someone with only a mouse or a finger. */
  showMore() {
    if (this.searching || this.branch !== null) {
      this.#results *= 2;
    } else if (this.codes) {
      this.browse(TOP);
    } else {
      const listed = new Set(this.rows.map((row) => row.label));
      if (!this.browsing) this.#others = this.#step.values.filter((label) => !listed.has(label)).sort(alphabetically);
      this.#browsed = Math.max(2 * this.#browsed, FIRST_BROWSED);
    }
    this.#list();
  }

  hasWordBeginning(text) {
    return (this.codes ?? this.#index).hasWordBeginning(text);
  }

  /** Above the first row lies "no row", from which Enter confirms the ticks again. */
  moveCursor(by) {
    const stops = this.rows.length + 1;
    const next = ((this.cursor ?? this.rows.length) + by + stops) % stops;
    this.cursor = next === this.rows.length ? null : next;
  }

  /** Act on a row. Returns the answer if that settles the field, else null. `digit` is the key that picked it. */
  choose(row, digit) {
    if (row.kind === "none") return [];
    if (row.kind === "up" || row.kind === "heading") {
      if (row.kind === "up") this.browseUp();
      else this.browse(row.label);
      return null;
    }
    if (!this.several) return [row.label];
    const wasTouched = this.touched;
    if (this.wouldUntick(row) || !this.ticked.has(row.label)) this.#toggle(row.label);
    this.touched = true;
    this.unsure = false;
    if (row.kind === "new") this.#search = null;
    this.#pinned.add(row.label);
    if (this.branch === null) this.setQuery("");
    this.#digit = digit ? { key: digit, label: row.label, wasTouched, isTyped: false } : null;
    return null;
  }

  wouldUntick(row) {
    return !this.searching && this.ticked.has(row.label);
  }

  isSelected(row) {
    return row.kind === "none" ? this.ticked.size === 0 && !this.field.required && !this.unsure && (this.aided || this.touched) : this.ticked.has(row.label);
  }

  #row(label, number = null) {
    const opens = Boolean(this.codes?.childrenOf(label).length);
    const kind = opens && !this.codes.get(label).isOffered ? "heading" : "value";
    return { kind, label, number, opens, probability: this.#probabilities.get(label) ?? null };
  }

  #noneRow(number = null) {
    return this.field.mayBeNone ? [{ kind: "none", number }] : [];
  }

  #toggle(label) {
    if (!this.ticked.delete(label)) this.ticked.add(label);
  }

  /** While the digit and the letters after it begin a word of the list, it is part of the search and ticks nothing. */
  #withDigit(query) {
    const digit = this.#digit;
    if (!digit) return query;
    const letters = digit.isTyped ? query.slice(1) : query;
    const isTyped = letters !== "" && !this.typing && this.hasWordBeginning(digit.key + letters);
    const isCleared = digit.isTyped && letters === "";
    if (isTyped !== digit.isTyped && !isCleared) {
      this.#toggle(digit.label);
      this.touched = !isTyped || digit.wasTouched;
    }
    this.#digit = isTyped ? { ...digit, isTyped } : null;
    return isTyped ? digit.key + letters : letters;
  }

  #list() {
    this.note = null;
    if (this.searching) this.#listMatches();
    else if (this.branch === null) this.#listSuggestions();
    else this.#listBranch();
  }

  #listBranch() {
    const children = this.codes.childrenOf(this.branch);
    this.rows = [{ kind: "up", number: null }, ...children.slice(0, this.#results).map((code) => this.#row(code))];
    this.hidden = Math.max(children.length - this.#results, 0);
  }

  #listSuggestions() {
    const top = this.#top;
    const others = this.#others.slice(0, this.#browsed).filter((label) => !top.includes(label));
    const pinned = [...this.#pinned].filter((label) => !top.includes(label) && !others.includes(label));
    this.rows = [
      ...top.map((label, rank) => this.#row(label, this.numbered ? rank + 1 : null)),
      ...pinned.map((label) => this.#row(label)),
      ...this.#noneRow(this.numbered ? 0 : null),
      ...others.map((label) => this.#row(label)),
    ];
    const listed = pinned.filter((label) => this.#step.values.includes(label));
    this.hidden = this.valueCount - top.length - listed.length - others.length;
  }

  get #index() {
    this.#search ??= new Search(this.#searchKeys());
    return this.#search;
  }

  /** The listed values, and then those that the person has added. */
  #searchKeys() {
    const { values, searchKeys } = this.#step;
    const keys = new Map(values.map((label, rank) => [label, searchKeys[rank]]));
    for (const label of this.#pinned) if (!keys.has(label)) keys.set(label, searchKey(label));
    return keys;
  }

  #listMatches() {
    const typed = valueKey(this.query);
    const { labels, listed, safe } = this.#find(typed);
    const meansNone = !listed && NONE_WORDS.includes(typed);
    const matches = labels.slice(0, this.#results).map((label) => this.#row(label));
    this.hidden = labels.length - matches.length;
    if (meansNone) this.rows = [...this.#noneRow(), ...matches];
    else this.rows = [...matches, ...("none".startsWith(typed) && !listed ? this.#noneRow() : [])];
    const isClear = meansNone ? this.field.mayBeNone : safe || labels.length === 0;
    if (!listed && !this.field.closed && typed !== "none") this.rows.push({ kind: "new", label: this.query.trim(), number: null });
    if (isClear && this.rows.length > 0) this.cursor = 0;
  }

  /** An old name leads to its value. A retired value, or another parent's, is never taken unasked or for a new one. */
  #find(typed) {
    const found = this.codes ? this.codes.find(this.query, this.#step.values) : this.#index.find(this.query);
    const known = !found.listed && this.#step.elsewhere?.find(([key]) => key === typed);
    if (!known) return found;
    const [, note, value, fits] = known;
    this.note = note;
    const others = found.labels.filter((label) => label !== value);
    return { labels: value === null ? others : [value, ...others], listed: true, safe: fits };
  }
}

const alphabetically = new Intl.Collator(undefined, { numeric: true }).compare;
