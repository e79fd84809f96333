// What a person can do on the Fill page, by key or by pointer alike. The server decides which field is next.

import { readsTwoWays } from "./completer.js";
import { fileName, upload } from "./documents.js";
import { Draft, REVIEW } from "./draft.js";
import { NEXT, OpenRecord, RESUME } from "./open-record.js";
import { newId } from "./server.js";
import { keep } from "./storage.js";
import { Tabs } from "./tabs.js";

export class Session extends OpenRecord {
  #tabs = new Tabs(() => this.draft?.id);

  // Whole records

  /** A draft by its id, a saved record to correct, or else a new one, with any `values` that a link gives. */
  open({ id = newId(), record = null, values = [] } = {}) {
    return this.#leave(async () => {
      const draft = new Draft(id, record, values);
      await this.load(draft);
      if (draft.id === id || draft.hasInput) return;
      this.lastSaved = { record: draft.record, outcome: "was saved from this link already" };
      await this.load(new Draft(newId()));
    });
  }

  /** The form, its queue or the record may have changed on another page. */
  refresh() {
    return this.wait(() => this.load(this.draft, this.draft.isBlank ? RESUME : this.place));
  }

  tryExample() {
    return this.#leave(async () => {
      const draft = new Draft(newId());
      await this.server.act(draft, "example");
      await this.load(draft, NEXT);
    });
  }

  takeFromQueue() {
    return this.#leave(() => this.#claim());
  }

  park(note) {
    return this.#leave(async () => {
      await this.server.act(this.draft, "park", { note });
      await this.#claim();
    });
  }

  save({ anyway = false } = {}) {
    const { draft } = this;
    const problems = Object.values(draft.problems);
    if (problems.length > 0) return this.complain(problems.join(" "));
    if (this.review.unconsidered && !anyway) {
      this.questioned = true;
      return this.fire("change");
    }
    return this.wait(async () => {
      const changes = draft.record === null || draft.unsaved;
      for (const [field, answer] of Object.entries(draft.passed)) {
        this.post(Number(field), answer, { passed: true, preselected: answer });
      }
      await this.server.deliver(draft);
      const { record } = await this.server.act(draft, "save", { revision: draft.revision });
      draft.releaseAll();
      this.lastSaved = { record, outcome: changes ? "saved" : "is unchanged" };
      await (draft.queued ? this.#claim() : this.load(new Draft(newId())));
    });
  }

  discard(id) {
    const isOpen = id === this.draft.id;
    const draft = isOpen ? this.draft : new Draft(id);
    return this.wait(async () => {
      await this.server.deliver(draft);
      const isOpenElsewhere = await this.#tabs.anotherHas(id);
      if (!isOpenElsewhere) {
        await this.server.act(draft, "discard");
        draft.releaseAll();
      }
      this.lastSaved = null;
      await this.load(isOpen ? new Draft(newId()) : this.draft);
      if (isOpenElsewhere) this.complain("That record is open in another tab, so it was kept. To drop it, discard it there.");
    });
  }

  /** Keep the person's own answer, or the one that was given elsewhere meanwhile. */
  settleConflict(fieldId, answer) {
    this.post(fieldId, answer, { replaces: this.draft.conflicts[fieldId] });
    this.goTo(REVIEW);
  }

  // Moving

  goTo(place) {
    this.#confirmInput();
    this.#adoptLinked();
    if (this.completer || !this.draft.typedWith(this.place)?.includes(place)) return this.wait(() => this.fetch(place));
    this.deliverMeanwhile();
    this.arrive(place);
  }

  back() {
    const before = this.#neighbour(-1);
    if (before !== undefined) this.goTo(before);
    else if (this.lastSaved?.record && this.draft.isBlank) this.open({ record: this.lastSaved.record });
  }

  /** A field that has an answer, or a proposal that was passed, keeps it. */
  skip() {
    if (this.place === REVIEW) return;
    const { draft, place } = this;
    const after = this.#neighbour(1);
    const isOpen = !draft.reached(place) && !(place in draft.passed);
    if (isOpen && this.picker && !(place in draft.unconfirmed)) return this.#settle(null);
    this.#confirmInput();
    if (isOpen && !draft.reached(place)) this.#record(place, null);
    this.goTo(isOpen && !draft.typedWith(place)?.includes(after) ? NEXT : after);
  }

  /** Take what is ticked here and every later proposal, and go to the review. */
  acceptRest() {
    if (this.place === REVIEW || this.draft.blind) return;
    const { draft, place, picker, completer } = this;
    // The person has looked at this one, so it is theirs.
    const seen = picker ? picker.mayConfirm && !picker.unsure && [...picker.ticked] : completer?.text;
    if (seen && !draft.reached(place) && !(place in draft.unconfirmed)) this.#record(place, seen);
    draft.accepted = true;
    this.goTo(REVIEW);
  }

  setOnlyInDoubt(isOn) {
    this.onlyInDoubt = isOn;
    keep(`only-in-doubt:${this.form.id}`, isOn);
    if (this.picker || this.completer) this.goTo(NEXT);
    else this.refresh();
  }

  // Answering

  type(fieldId, text) {
    this.completer?.type(text);
    this.draft.hold(fieldId, text);
    this.fire("change");
  }

  adjustCompleter(adjust) {
    adjust();
    if (this.completer.isTouched) this.draft.hold(this.place, this.completer.text);
    else this.draft.release(this.place);
    this.fire("change");
    this.prepareNext();
  }

  /** Put words of the record's text or document into the field, as that stores them. Returns whether it takes any. */
  takeWords(written) {
    const { draft, place } = this;
    if (!written || this.busy || place === REVIEW || draft.fields[place].kind === "document") return false;
    this.wait(async () => {
      if (this.picker) this.adjustPicker((picker) => picker.setQuery(written));
      else this.type(place, (await this.server.peek(draft, "respelled", { field: place, value: written })) ?? written);
      this.fire("picked");
    });
    return true;
  }

  /** The field that a dropped file goes to: this one, or the first without a document, or else the first. */
  get fieldForFile() {
    const { draft, place } = this;
    const fieldIds = draft?.asked.filter((fieldId) => draft.fields[fieldId].kind === "document") ?? [];
    return fieldIds.includes(place) ? place : (fieldIds.find((fieldId) => !draft.answers[fieldId]) ?? fieldIds[0]);
  }

  attach(file) {
    const fieldId = this.fieldForFile;
    const standing = this.draft.answers[fieldId];
    const advice = "The other answers stay as they are. For another record, save or leave this one first.";
    if (standing && !confirm(`Replace this record's document ${fileName(standing)} with ${file.name}? ${advice}`)) return;
    this.#confirmInput();
    return this.wait(async () => {
      const { answer, problem } = await upload(file);
      if (problem) return this.complain(problem);
      this.post(fieldId, answer, {});
      await this.fetch(fieldId === this.place ? RESUME : this.place);
    });
  }

  /** A document's words have come, or the form has finished learning. What a person has typed meanwhile stays in its box. */
  takeUpSuggestions() {
    if (this.busy) this.addEventListener("idle", () => this.takeUpSuggestions(), { once: true });
    else if (!this.draft?.hasInput && !this.picker?.query) this.refresh();
    else if (this.completer || (Object.keys(this.draft.unconfirmed).length === 0 && !this.picker?.query)) this.wait(() => this.fetch(this.place));
  }

  /** A screen with one field may name its answer, as a click on a suggestion does. */
  confirmText(text = this.completer?.text) {
    const { draft, place } = this;
    const isTypedFigure = text && text === this.completer?.typed && ["date", "number"].includes(draft.fields[place].kind);
    if (isTypedFigure) return this.wait(() => this.#settleAsStored(text));
    if (text !== undefined) return this.#settle(text);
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
    this.goTo(NEXT);
  }

  /** What Enter does in a choice field. */
  confirmChoice() {
    const { rows, cursor, mayConfirm, ticked } = this.picker;
    if (cursor !== null) this.choose(rows[cursor]);
    else if (mayConfirm) this.#settle([...ticked]);
  }

  choose(row, digit) {
    const answer = this.picker.choose(row, digit);
    if (answer) this.#settle(answer);
    else this.#showPicker();
  }

  adjustPicker(adjust) {
    adjust(this.picker);
    this.#showPicker();
  }

  setK(k) {
    this.k = k;
    keep("k", k);
    this.adjustPicker((picker) => picker.setK(k));
  }

  /** Asking again for the same value closes the explanation. */
  async explain(value) {
    const why = value === undefined || this.why?.value === value ? null : { value };
    this.why = why;
    this.fire("change");
    if (!why) return;
    const reasons = await this.server.peek(this.draft, "why", { field: this.place, value });
    if (this.why !== why) return;
    Object.assign(why, reasons ?? { message: "The server could not say. Try again." });
    this.fire("change");
  }

  wordsBehind(value) {
    return this.server.peek(this.draft, "words", { field: this.place, value });
  }

  #neighbour(by) {
    return this.draft.places[this.draft.places.indexOf(this.place) + by];
  }

  #showPicker() {
    if (this.picker.touched) this.draft.hold(this.place, [...this.picker.ticked]);
    else this.draft.release(this.place);
    this.fire("change");
    this.prepareNext();
  }

  /** A figure gets its column's spelling. Where that could change its meaning, the person sees it first. */
  async #settleAsStored(typed) {
    const { draft, place } = this;
    const stored = (await this.server.peek(draft, "as-stored", { field: place, value: typed })) ?? typed;
    if (stored !== typed && readsTwoWays(draft.fields[place].kind, typed)) {
      this.type(place, stored);
      return this.complain(`“${typed}” can be read in two ways, and was read as ${stored}. Press Enter if that is right.`);
    }
    this.#record(place, stored);
    this.#adoptLinked();
    await this.fetch(NEXT);
  }

  #settle(answer) {
    const prepared = this.draft.link.length === 0 && this.screens.takePrepared(this.draft, this.question, answer);
    this.#record(this.place, answer);
    if (!prepared || (this.completer && prepared.draft.problems[this.place])) return this.goTo(NEXT);
    this.deliverMeanwhile();
    this.complain(null);
    this.present(prepared);
  }

  /** Typed text and changed ticks are the person's own, so leaving their screen confirms them. */
  #confirmInput() {
    const { draft, place } = this;
    if (this.picker && place in draft.unconfirmed) this.#record(place, draft.unconfirmed[place]);
    for (const fieldId of draft?.typedWith(place) ?? []) {
      if (this.completer && !(fieldId in draft.unconfirmed)) continue;
      if (draft.textOf(fieldId) !== (draft.answers[fieldId] ?? "")) this.#record(fieldId, draft.textOf(fieldId));
      else draft.release(fieldId);
    }
  }

  #adoptLinked() {
    const { draft } = this;
    const untouched = Object.entries(draft.linked).filter(([fieldId]) => !draft.reached(fieldId) && !(fieldId in draft.unconfirmed));
    for (const [fieldId, answer] of untouched) this.post(Number(fieldId), answer, {});
    Object.assign(draft, { link: [], linked: {} });
  }

  #recordText(fieldId) {
    if (this.draft.textOf(fieldId) !== this.draft.answers[fieldId]) this.#record(fieldId, this.draft.textOf(fieldId));
  }

  #record(field, answer) {
    const seconds = field === this.place ? (performance.now() - this.shownAt) / 1000 : null;
    const keys = seconds === null ? null : this.presses;
    if (keys !== null) this.presses = 0;
    this.post(field, answer, { seconds, keys, ...(this.picker ?? this.completer)?.offer });
  }

  /** Go on to another record. What was typed in this one stays, among the unfinished ones. */
  #leave(work) {
    if (this.draft?.hasInput) {
      this.#confirmInput();
      this.#adoptLinked();
    }
    return this.wait(async () => {
      if (this.draft) await this.server.deliver(this.draft);
      this.lastSaved = null;
      await work();
    });
  }

  async #claim() {
    const draft = new Draft(newId());
    await this.server.act(draft, "claim");
    await this.load(draft);
  }
}
