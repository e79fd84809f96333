// One record in progress: what the server has of it, and input that is not confirmed yet.

import { fileName } from "./documents.js";
import { keep, recall } from "./storage.js";

export const REVIEW = "review";

export class Draft {
  fields = [];
  /** The ids of the fields that apply, in order. Then those of them that are typed at the start, and those with suggestions. */
  asked = [];
  opening = [];
  steps = [];
  /** Typed fields that share a screen. */
  runs = [];
  /** The ids of fields that have an answer, but no longer apply. */
  setAside = [];
  /** By place, the form's notes that stand above it. */
  notes = {};
  /** The ids of the fields that are shown, but not asked. */
  context = [];
  /** By field id, each code in sight with its label. */
  captions = {};
  /** By field id. Null is a skipped field, and one that was never reached is absent. */
  answers = {};
  /** By field id: proposals that get no stop, which Save confirms, and those that will get one. */
  passed = {};
  proposed = {};
  /** By field id: answers given elsewhere meanwhile, what keeps the draft unsaved, and the previous record's answers. */
  conflicts = {};
  problems = {};
  carried = {};
  revision = 0;
  unsaved = false;
  queued = false;
  /** It came from the queue, and another person has saved it since. */
  finishedElsewhere = false;
  /** Why it is a blind check, which gets no suggestions: "sample", "recheck" or "timed". */
  blind = null;
  /** Why it cannot be saved at all, such as that its record was deleted. */
  obstacle = null;
  /** The share of the form's sure answers that were right. Null while nothing is sure. */
  sureRight = null;
  /** The ids of the dependent lists that have no value under their parent's answer. */
  nothingToPick = [];
  /** The ids of the conflicts between two tabs on this draft, and by field id what this one answered. */
  conflictsOfTabs = [];
  givenInThisTab = {};
  /** By field id, the answers that the page's address brought. They are stored only with the person's first own. */
  linked = {};

  /** `link` holds the address's pairs of a field's name and a value. */
  constructor(id, record = null, link = []) {
    this.link = link;
    this.id = id;
    this.record = record;
    /** Typed text and ticks, by field id. They outlive a reload, but are no answer. */
    this.unconfirmed = recall(`unconfirmed:${id}`, {});
    /** The answers that stood there when that input began. */
    this.replacing = recall(`replacing:${id}`, {});
  }

  /** The person has accepted all remaining proposals. That outlives a reload. */
  get accepted() {
    this.isAccepted ??= recall(`accepted:${this.id}`, false);
    return this.isAccepted;
  }

  set accepted(isAccepted) {
    this.isAccepted = isAccepted;
    keep(`accepted:${this.id}`, isAccepted || null);
  }

  /** Find the fields that the link names, if this record is still new. Returns the names that are none of them. */
  followLink({ fields, revision, record }) {
    if (revision > 0 || record !== null) this.link = [];
    const named = (name) => fields.find(({ linkName }) => linkName === name);
    const strangers = this.link.filter(([name]) => !named(name)).map(([name]) => `“${name}”`);
    this.link = this.link.filter(([name, value]) => named(name) && value.trim());
    this.linked = {};
    for (const [name, value] of this.link) {
      const { id, kind } = named(name);
      this.linked[id] = { single: [value], multi: [...(this.linked[id] ?? []), ...value.split("|")] }[kind] ?? value;
    }
    return strangers;
  }

  /** Every place that a person can be, in order. */
  get places() {
    return [...this.asked, REVIEW];
  }

  /** The ids of the fields that hold a document. */
  get documents() {
    return [...this.asked, ...this.context].filter((fieldId) => this.fields[fieldId].kind === "document" && this.answers[fieldId]);
  }

  get hasInput() {
    return this.revision > 0 || this.accepted || Object.values(this.unconfirmed).some((input) => input !== "");
  }

  get isBlank() {
    return this.record === null && !this.hasInput;
  }

  /** Take over what the server says. The id changes where another tab has saved this draft. */
  update(described) {
    const isRenamed = described.id !== this.id;
    if (isRenamed) this.#store({}, {});
    Object.assign(this, described);
    if (isRenamed) this.#store(this.unconfirmed, this.replacing);
  }

  reached(fieldId) {
    return fieldId in this.answers;
  }

  /** The answer that saving would store. */
  answerTo(fieldId) {
    return this.passed[fieldId] ?? this.answers[fieldId] ?? null;
  }

  /** An answer as it is shown: each code with its label, and a document by its name. */
  shown(fieldId, answer) {
    if (this.fields[fieldId].kind === "document") return answer && fileName(answer);
    const captions = new Map(Object.entries(this.captions[fieldId] ?? {}));
    return Array.isArray(answer) ? answer.map((value) => captions.get(value) ?? value) : answer;
  }

  /** The answer that the person has seen in a field, and that a new one therefore may replace. */
  seenIn(fieldId) {
    return fieldId in this.replacing ? this.replacing[fieldId] : (this.answers[fieldId] ?? null);
  }

  /** The typed fields that share a screen with this place, or null. */
  typedWith(place) {
    return this.runs.find((run) => run.includes(place)) ?? null;
  }

  textOf(fieldId) {
    return this.unconfirmed[fieldId] ?? this.answers[fieldId] ?? this.linked[fieldId] ?? this.carried[fieldId] ?? "";
  }

  hold(fieldId, input, replaces = this.seenIn(fieldId)) {
    this.unconfirmed[fieldId] = input;
    this.replacing[fieldId] = replaces;
    this.#store(this.unconfirmed, this.replacing);
  }

  release(fieldId) {
    delete this.unconfirmed[fieldId];
    delete this.replacing[fieldId];
    this.#store(this.unconfirmed, this.replacing);
  }

  releaseAll() {
    this.accepted = false;
    for (const fieldId of Object.keys(this.unconfirmed)) this.release(fieldId);
  }

  #store(unconfirmed, replacing) {
    const isEmpty = Object.keys(unconfirmed).length === 0;
    keep(`unconfirmed:${this.id}`, isEmpty ? null : unconfirmed);
    keep(`replacing:${this.id}`, isEmpty ? null : replacing);
  }
}
