// One record in progress: what the server has of it, and input that is not confirmed yet.

import { keep, recall } from "./storage.js";

export const REVIEW = "review";

export class Draft {
  fields = [];
  /** Field ids, in three runs: typed fields, choice fields, and typed fields that are asked last. */
  opening = [];
  choices = [];
  closing = [];
  /** By field id. Null is a skipped field, and one that was never reached is absent. */
  answers = {};
  revision = 0;
  unsaved = false;
  record = null;
  queued = false;
  adaptive = false;
  unaided = false;
  /** By field id: what keeps the draft from being saved, its new values, and what the previous record had. */
  problems = {};
  unlisted = {};
  carried = {};

  constructor(id) {
    this.id = id;
    /** Typed text and ticks, by field id. They outlive a reload, but are no answer. */
    this.unconfirmed = recall(`unconfirmed:${id}`, {});
  }

  /** Every place that a person can be, in order. */
  get places() {
    return [...this.opening, ...this.choices, ...this.closing, REVIEW];
  }

  get isBlank() {
    return [...Object.values(this.answers), ...Object.values(this.unconfirmed)].every((answer) => !answer);
  }

  /** Take over what the server says. An adaptive order lists fields as they came, then the one that is `next`. */
  update(described, next) {
    const earlier = this.choices;
    Object.assign(this, described);
    if (!this.adaptive) return this;
    const asked = [...earlier, ...this.choices].filter((fieldId) => this.reached(fieldId));
    this.choices = [...new Set([...asked, ...(next === undefined ? [] : [next]), ...this.choices])];
    return this;
  }

  reached(fieldId) {
    return fieldId in this.answers;
  }

  /** The typed fields that share a screen with this place, or null. */
  typedWith(place) {
    return [this.opening, this.closing].find((run) => run.includes(place)) ?? null;
  }

  textOf(fieldId) {
    return this.unconfirmed[fieldId] ?? this.answers[fieldId] ?? this.carried[fieldId] ?? "";
  }

  /** Undefined lets go of it. */
  hold(fieldId, input) {
    if (input === undefined) delete this.unconfirmed[fieldId];
    else this.unconfirmed[fieldId] = input;
    keep(`unconfirmed:${this.id}`, Object.keys(this.unconfirmed).length ? this.unconfirmed : null);
  }

  dropUnconfirmed() {
    for (const fieldId of Object.keys(this.unconfirmed)) this.hold(fieldId, undefined);
  }
}
