// The open record as the page has it, and keeping that in step with the server. session.js adds what a person can do.

import { Completer } from "./completer.js";
import { Draft, REVIEW } from "./draft.js";
import { Picker } from "./picker.js";
import { Screens } from "./screens.js";
import { Refusal, Server, newId } from "./server.js";
import { recall } from "./storage.js";

export const NEXT = "next";
export const RESUME = "resume";

/** Fires "move" on a new place, "change" within one, "picked" after words of a text, "status" for messages, and "idle" when a wait is over. */
export class OpenRecord extends EventTarget {
  draft = null;
  /** A field id or REVIEW. Null until the draft has loaded. */
  place = null;
  /** The state of a list, or of a typed field with suggestions. */
  picker = null;
  completer = null;
  /** What the review remarks on: doubts, new values, an example's true values. */
  review = null;
  /** Save has asked whether a record without any input is meant. */
  questioned = false;
  /** What a suggestion rests on, while the person asks for it. */
  why = null;
  unfinished = [];
  queued = 0;
  lastSaved = null;
  k = recall("k", 5);
  /** Sure answers are passed. Each person chooses this, for each form. */
  onlyInDoubt;
  /** Waiting for the server. Keys queue up meanwhile. */
  busy = false;
  trouble = null;
  error = null;
  /** Pending while an input method builds a character, which a new screen would throw away. */
  composition = null;
  shownAt = 0;
  /** The keys and clicks since the last answer. */
  presses = 0;

  constructor(form) {
    super();
    this.form = form;
    this.onlyInDoubt = recall(`only-in-doubt:${form.id}`, false);
    this.server = new Server(form.id, (trouble) => {
      if (trouble === this.trouble) return;
      this.trouble = trouble;
      this.fire("status");
    });
    this.screens = new Screens(this.server);
  }

  complain(message) {
    this.error = message;
    this.fire("status");
  }

  passing(draft = this.draft) {
    if (draft.accepted) return "all";
    return this.onlyInDoubt ? "sure" : "none";
  }

  post(field, answer, details) {
    const { draft } = this;
    this.server.post(draft, { field, answer, replaces: draft.seenIn(field), ...details });
    draft.answers[field] = answer;
    draft.givenInThisTab[field] = answer;
    draft.revision += 1;
    draft.release(field);
  }

  deliverMeanwhile() {
    const { draft } = this;
    this.server.deliver(draft).then(
      (reply) => this.#noteObstacle(draft, reply),
      (refusal) => this.#refused(refusal),
    );
  }

  /** The screen may have been prepared before the record was taken from its person. */
  #noteObstacle(draft, reply) {
    if (!reply || reply.draft.obstacle === draft.obstacle) return;
    draft.obstacle = reply.draft.obstacle;
    this.fire("change");
  }

  async load(draft, place = RESUME) {
    for (const other of this.server.undelivered) {
      if (other.id !== draft.id) await this.server.deliver(other).catch((refusal) => this.complain(refusal.message));
    }
    const [held] = place === RESUME ? Object.keys(draft.unconfirmed).map(Number) : [];
    const screen = await this.screens.fetch(draft, held ?? place, this.passing(draft));
    const isFresh = screen.draft.revision === 0 && screen.draft.record === null;
    Object.assign(this, isFresh ? await this.server.waitingWork() : { unfinished: [] });
    await this.composition;
    this.draft = draft;
    const strangers = draft.followLink(screen.draft);
    this.present(screen);
    if (strangers.length > 0) this.complain(`The link names ${strangers.join(", ")}, which this form does not ask. That was left out.`);
  }

  async fetch(place) {
    const left = place === NEXT ? this.draft.typedWith(this.place) : null;
    const screen = await this.screens.fetch(this.draft, place, this.passing());
    await this.composition;
    const { answers, problems } = screen.draft;
    const mistyped = left?.find((fieldId) => answers[fieldId] !== null && problems[fieldId]);
    if (mistyped === undefined) return this.present(screen);
    this.complain(problems[mistyped]);
    const hasSuggestions = screen.draft.steps.includes(mistyped);
    this.present(hasSuggestions ? await this.screens.fetch(this.draft, mistyped, this.passing()) : { draft: screen.draft, place: mistyped });
  }

  present({ draft: described, place, step, typedStep, review }) {
    const { draft } = this;
    draft.update(described);
    this.form.name = described.formName;
    this.review = review;
    const picker = step && new Picker(draft.fields[place], step, startingTicks(draft, step), this.k, draft.unconfirmed[place]);
    const completer = typedStep && new Completer(typedStep, startingText(draft, place), draft.unconfirmed[place]);
    this.arrive(place, picker, completer);
    this.prepareNext();
  }

  /** What the server must know of this screen to say which one follows an answer. */
  get question() {
    return { field: this.place, preselected: (this.picker ?? this.completer)?.offer.preselected, passing: this.passing() };
  }

  prepareNext() {
    const answers = this.picker?.likelyAnswers ?? (this.completer?.text ? [this.completer.text] : []);
    if (answers.length > 0) this.screens.prepare(this.draft, this.question, answers).catch(() => {});
  }

  arrive(place, picker = null, completer = null) {
    this.place = place;
    this.picker = picker;
    this.completer = completer;
    this.why = null;
    this.questioned = false;
    this.shownAt = performance.now();
    this.fire("move");
  }

  async wait(work) {
    this.busy = true;
    this.complain(null);
    try {
      await work();
    } catch (refusal) {
      this.#refused(refusal);
      // Show the draft as the server has it. If that is refused too, the first message says why.
      await this.load(this.draft ?? new Draft(newId()), this.place === REVIEW ? REVIEW : RESUME).catch(() => {});
    } finally {
      this.busy = false;
      this.fire("status");
      this.fire("idle");
    }
  }

  #refused(refusal) {
    if (!(refusal instanceof Refusal)) throw refusal;
    for (const { field, answer, replaces } of refusal.answers) {
      if (answer !== null) this.draft?.hold(field, answer, replaces);
    }
    this.complain(refusal.message);
  }

  fire(type) {
    this.dispatchEvent(new Event(type));
  }
}

/** What is ticked in place of the suggestions: the field's answer, or that of the person's previous record. */
function startingTicks(draft, { field, values, codes }) {
  const listed = (labels) => labels?.filter((label) => codes?.get(label)?.isOffered ?? values.includes(label));
  const own = draft.linked[field] ?? draft.passed[field] ?? draft.answers[field];
  if (own && !draft.problems[field]) return own;
  // An answer that no longer fits its parent stays in the record so far, but Enter must not confirm it again.
  return [listed(own), listed(draft.carried[field])].find((labels) => labels?.length);
}

/** What stands in the box in place of the best suggestion, if anything does. */
const startingText = (draft, fieldId) => draft.linked[fieldId] ?? draft.passed[fieldId]?.join("") ?? draft.answers[fieldId] ?? (draft.carried[fieldId] || null);
