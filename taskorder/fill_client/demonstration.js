// An example that fills itself in, key by key, with a running count of keys against a plain form.

import { REVIEW } from "./draft.js";

const KEY_PAUSE_MS = 160;
const FIELD_PAUSE_MS = 900;

const sameLabels = (one, other) => JSON.stringify([...one].sort()) === JSON.stringify([other].flat().sort());

export class Demonstration {
  isPlaying = false;
  /** The draft that the counts belong to. */
  draftId = null;
  keys = 0;
  lastKey = null;

  #session;
  #press;
  #onChange;
  /** By field id, the keys that its true answer takes without suggestions. */
  #plainKeys = {};

  /** `press` acts on a key as the keyboard would. */
  constructor(session, press, onChange) {
    this.#session = session;
    this.#press = press;
    this.#onChange = onChange;
  }

  get plainKeys() {
    const { draft } = this.#session;
    const done = draft.steps.filter((fieldId) => draft.reached(fieldId) || fieldId in draft.passed);
    return done.reduce((sum, fieldId) => sum + (this.#plainKeys[fieldId] ?? 0), 0);
  }

  /** It ends on the review. Saving is left to the person. */
  async play() {
    const session = this.#session;
    await session.tryExample();
    if (session.error) return;
    Object.assign(this, { isPlaying: true, draftId: session.draft.id, keys: 0, lastKey: null });
    this.#plainKeys = {};
    await this.#pause(FIELD_PAUSE_MS);
    if (this.isPlaying) session.confirmAllText();
    while (await this.#pause(FIELD_PAUSE_MS)) {
      const keys = session.picker || session.completer ? await this.#keysForField() : this.#keysToMistake();
      if (keys.length === 0) break;
      for (const key of keys) if (await this.#pause(KEY_PAUSE_MS)) this.#count(key);
    }
    this.stop();
  }

  stop() {
    if (!this.isPlaying) return;
    this.isPlaying = false;
    this.#onChange();
  }

  #count(key) {
    this.keys += 1;
    this.lastKey = key;
    this.#press(key);
    this.#onChange();
  }

  async #keysForField() {
    const found = await this.#session.exampleKeys();
    this.#plainKeys = found?.plain ?? {};
    return found?.keys ?? [];
  }

  /** On the review, the way up to a passed answer that is wrong. */
  #keysToMistake() {
    const { draft, place, review } = this.#session;
    if (place !== REVIEW || !review.example) return [];
    this.#plainKeys = review.example.plainKeys;
    const { truth } = review.example;
    const isWrong = (fieldId) => fieldId in draft.passed && truth[fieldId] && !sameLabels(draft.passed[fieldId], truth[fieldId]);
    const row = draft.places.findIndex(isWrong);
    return row < 0 ? [] : [...Array(draft.places.length - 1 - row).fill("ArrowUp"), "Enter"];
  }

  /** Whether it is still playing afterwards. */
  async #pause(milliseconds) {
    const session = this.#session;
    if (session.busy) await new Promise((resume) => session.addEventListener("idle", resume, { once: true }));
    this.#onChange();
    await new Promise((resume) => setTimeout(resume, milliseconds));
    return this.isPlaying && session.draft.id === this.draftId;
  }
}
