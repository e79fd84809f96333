// What a person can do on the Fill page, by key or by pointer alike.

import { Draft, REVIEW } from "./draft.js";
import { Picker } from "./picker.js";
import { Refusal, Server, newId } from "./server.js";
import { keep, recall } from "./storage.js";

const NEXT_OPEN = "next";

/** Fires "move" on a new place, "change" within one, "status" for messages, and "idle" when a wait is over. */
export class Session extends EventTarget {
  draft = null;
  /** A field id or REVIEW. Null until the draft has loaded. */
  place = null;
  picker = null;
  /** How an example compares with its true values. */
  outcome = null;
  /** By field id, a value that is much likelier than the answer. */
  doubts = {};
  /** What a suggestion rests on, while the person asks for it. */
  why = null;
  unfinished = [];
  queued = 0;
  lastSaved = null;
  k = recall("k", 5);
  /** Waiting for the server. Keys queue up meanwhile. */
  busy = false;
  trouble = null;
  error = null;
  /** Pending while an input method builds a character, which a new screen would throw away. */
  composition = null;

  #server;
  #shownAt = 0;

  constructor(form) {
    super();
    this.form = form;
    this.#server = new Server(form.name, (trouble) => {
      if (trouble === this.trouble) return;
      this.trouble = trouble;
      this.#fire("status");
    });
  }

  open(draftId = newId()) {
    return this.#wait(() => this.#load(draftId));
  }

  tryExample() {
    return this.#wait(async () => {
      const draftId = newId();
      await this.#server.act(draftId, "example");
      await this.#load(draftId, (draft) => draft.opening.at(-1));
    });
  }

  save() {
    return this.#wait(async () => {
      const { id, revision } = this.draft;
      const { record } = await this.#server.act(id, "save", { revision });
      this.draft.dropUnconfirmed();
      this.lastSaved = { draftId: id, record };
      await (this.draft.queued ? this.#claim() : this.#load(newId()));
    });
  }

  takeFromQueue() {
    return this.#wait(() => this.#claim());
  }

  park(note) {
    return this.#wait(async () => {
      await this.#server.exchange(this.draft.id);
      await this.#server.act(this.draft.id, "park", { note });
      await this.#claim();
    });
  }

  /** Asking again for the same value closes the explanation. */
  async explain(value) {
    const why = (this.why = value === undefined || this.why?.value === value ? null : { value });
    this.#fire("change");
    if (!why) return;
    const reasons = await this.#server.why(this.draft.id, this.place, value).catch(({ message }) => ({ message }));
    if (this.why !== why) return;
    Object.assign(why, reasons);
    this.#fire("change");
  }

  discard(draftId) {
    return this.#wait(async () => {
      await this.#server.exchange(draftId);
      await this.#server.act(draftId, "discard");
      new Draft(draftId).dropUnconfirmed();
      await this.#load(draftId === this.draft.id ? newId() : this.draft.id);
    });
  }

  /** Typed text is the person's own, so leaving its screen confirms it. */
  goTo(place) {
    for (const fieldId of this.draft.typedWith(this.place) ?? []) {
      const text = this.draft.textOf(fieldId);
      if (text !== (this.draft.answers[fieldId] ?? "")) this.#record(fieldId, text);
      else this.draft.hold(fieldId, undefined);
    }
    if (!this.draft.typedWith(place)) return this.#wait(() => this.#fetch(place));
    this.#server.exchange(this.draft.id).catch((refusal) => this.#refused(refusal));
    this.#arrive(place);
  }

  back() {
    const before = this.#neighbour(-1);
    if (before !== undefined) this.goTo(before);
    else if (this.lastSaved && this.draft.isBlank) this.open(this.lastSaved.draftId);
  }

  /** A field that has an answer keeps it. */
  skip() {
    if (this.place === REVIEW) return;
    const { draft, place, picker } = this;
    const isNew = !draft.reached(place);
    if (isNew) this.#record(place, picker ? null : draft.textOf(place) || null);
    this.goTo(isNew && picker && (draft.queued || draft.adaptive) ? NEXT_OPEN : this.#neighbour(1));
  }

  confirmText() {
    const { draft, place } = this;
    const run = draft.typedWith(place);
    const next = run.slice(run.indexOf(place) + 1).find((fieldId) => !(draft.queued && draft.reached(fieldId)));
    if (next === undefined) return this.confirmAllText();
    this.#recordText(place);
    this.goTo(next);
  }

  confirmAllText() {
    for (const fieldId of this.draft.typedWith(this.place)) {
      if (fieldId === this.place || !this.draft.reached(fieldId)) this.#recordText(fieldId);
    }
    this.goTo(NEXT_OPEN);
  }

  /** What Enter does in a choice field. */
  confirmChoice() {
    const { rows, cursor, mayConfirm, ticked } = this.picker;
    if (cursor !== null) this.choose(rows[cursor]);
    else if (mayConfirm) this.#settle([...ticked]);
  }

  choose(row) {
    const answer = this.picker.choose(row);
    if (answer) return this.#settle(answer);
    this.draft.hold(this.place, [...this.picker.ticked]);
    this.#fire("change");
  }

  adjustPicker(adjust) {
    adjust(this.picker);
    this.#fire("change");
  }

  setK(k) {
    this.k = k;
    keep("k", k);
    this.adjustPicker((picker) => picker.setK(k));
  }

  complain(message) {
    this.error = message;
    this.#fire("status");
  }

  #neighbour(by) {
    return this.draft.places[this.draft.places.indexOf(this.place) + by];
  }

  #settle(answer) {
    this.#record(this.place, answer);
    this.goTo(NEXT_OPEN);
  }

  #recordText(fieldId) {
    if (this.draft.textOf(fieldId) !== this.draft.answers[fieldId]) this.#record(fieldId, this.draft.textOf(fieldId));
  }

  #record(field, answer) {
    const seconds = field === this.place ? (performance.now() - this.#shownAt) / 1000 : null;
    this.#server.post(this.draft.id, { field, answer, seconds, ...this.picker?.offer });
    this.draft.answers[field] = answer;
    this.draft.hold(field, undefined);
  }

  async #claim() {
    const draftId = newId();
    await this.#server.act(draftId, "claim");
    await this.#load(draftId);
  }

  async #load(draftId, startAt = whereWorkStopped) {
    for (const other of this.#server.undelivered) {
      if (other !== draftId) await this.#server.exchange(other).catch((refusal) => this.complain(refusal.message));
    }
    const reply = await this.#server.exchange(draftId, NEXT_OPEN);
    const draft = new Draft(draftId).update(reply.draft, reply.step?.field);
    Object.assign(this, draft.isBlank ? await this.#server.waitingWork() : { unfinished: [] });
    await this.composition;
    this.draft = draft;
    const place = startAt(draft) ?? NEXT_OPEN;
    if (draft.typedWith(place)) this.#arrive(place);
    else if (place === NEXT_OPEN) this.#present(reply, place);
    else await this.#fetch(place);
  }

  async #fetch(place) {
    const reply = await this.#server.exchange(this.draft.id, place);
    await this.composition;
    const draft = this.draft.update(reply.draft, reply.step?.field);
    const typed = place === NEXT_OPEN ? draft.typedWith(this.place) : null;
    const mistyped = typed?.find((fieldId) => draft.answers[fieldId] !== null && draft.problems[fieldId]);
    if (mistyped === undefined) return this.#present(reply, place);
    this.complain(draft.problems[mistyped]);
    this.#arrive(mistyped);
  }

  #present({ step, outcome, doubts }, asked) {
    const draft = this.draft;
    Object.assign(this, { outcome, doubts });
    if (step) {
      // An answer that no longer fits its parent stays in the record so far, but Enter must not confirm it again.
      const fitting = (labels) => labels?.filter((label) => step.values.includes(label));
      const own = draft.problems[step.field] ? fitting(draft.answers[step.field]) : draft.answers[step.field];
      const carried = fitting(draft.carried[step.field]);
      const kept = draft.problems[step.field] && !own?.length ? undefined : own;
      const ticked = draft.unconfirmed[step.field] ?? kept ?? (carried?.length ? carried : undefined);
      return this.#arrive(step.field, new Picker(draft.fields[step.field], step, ticked, this.k));
    }
    const closing = asked === NEXT_OPEN ? draft.closing.find((fieldId) => !draft.reached(fieldId)) : undefined;
    this.#arrive(closing ?? REVIEW);
  }

  #arrive(place, picker = null) {
    this.place = place;
    this.picker = picker;
    this.why = null;
    this.#shownAt = performance.now();
    this.#fire("move");
  }

  async #wait(work) {
    this.busy = true;
    this.complain(null);
    try {
      await work();
    } catch (refusal) {
      this.#refused(refusal);
      // Show the draft as the server has it. If that is refused too, the first message says why.
      await this.#load(this.draft?.id ?? newId()).catch(() => {});
    } finally {
      this.busy = false;
      this.#fire("status");
      this.#fire("idle");
    }
  }

  #refused(refusal) {
    if (!(refusal instanceof Refusal)) throw refusal;
    for (const { field, answer } of refusal.answers) if (answer !== null) this.draft?.hold(field, answer);
    this.complain(refusal.message);
  }

  #fire(type) {
    this.dispatchEvent(new Event(type));
  }
}

function whereWorkStopped(draft) {
  const unconfirmed = draft.places.find((place) => place in draft.unconfirmed);
  const begun = !draft.queued && draft.choices.some((fieldId) => draft.reached(fieldId));
  if (unconfirmed !== undefined || begun) return unconfirmed;
  return draft.opening.find((fieldId) => !draft.reached(fieldId));
}
