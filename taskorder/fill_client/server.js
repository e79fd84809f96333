// Talking to api/drafts.py. Requests that change something go one at a time, and are sent again until answered.

import { keep, namesUnder, recall } from "./storage.js";

const PATIENCE_MS = 15_000;
const SIGNED_OUT = 401; // the answers wait in the browser for the next sign-in

export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** The server said no, and sending it again would not help. */
export class Refusal extends Error {
  /** Answers that were not stored. */
  answers = [];
}

/** A `draft` is anything with the draft's `id` and the `record` that it corrects. */
export class Server {
  #formId;
  #onTrouble;
  #last = Promise.resolve();
  /** Answers that are not acknowledged yet, by draft id. They are in the browser's storage too. */
  #outboxes = new Map();

  /** `onTrouble` gets a message while the server cannot be reached, and null once it can. */
  constructor(formId, onTrouble) {
    this.#formId = formId;
    this.#onTrouble = onTrouble;
    for (const name of namesUnder(this.#outboxName(""))) {
      const outbox = recall(name, null);
      if (outbox) this.#outboxes.set(outbox.id, outbox);
    }
  }

  /** Drafts with answers that an earlier visit could not deliver. */
  get undelivered() {
    return [...this.#outboxes.values()];
  }

  post(draft, answer) {
    this.#setOutbox(draft, [...this.#unsent(draft), { token: newId(), ...answer }]);
  }

  /** Deliver what was posted, and get the screen that `wishes` ask for. */
  exchange({ id, record }, wishes) {
    const draft = { id, record };
    return this.#inTurn(async () => {
      const answers = this.#unsent(draft);
      if (!wishes && answers.length === 0) return null;
      try {
        return await this.#request(this.#draftUrl(draft), { answers, ...wishes });
      } catch (refusal) {
        throw Object.assign(refusal, { answers });
      } finally {
        this.#setOutbox(draft, this.#unsent(draft).slice(answers.length));
      }
    });
  }

  deliver(draft) {
    return this.exchange(draft, null);
  }

  act(draft, action, body = {}) {
    return this.#inTurn(() => this.#request(this.#draftUrl(draft, `/${action}`), body));
  }

  /** A question that changes nothing. No answer waits behind it, and it gives null if it fails. */
  async peek(draft, question, body) {
    await this.#last;
    const { status, content } = await attempt(this.#draftUrl(draft, `/${question}`), body);
    return status === 200 ? content : null;
  }

  /** Unfinished drafts, and how many records are in the queue. */
  waitingWork() {
    return this.#inTurn(() => this.#request(`/ui/drafts?form=${this.#formId}`));
  }

  wholeList(field, parentAnswer) {
    return this.#request(`/ui/values?form=${this.#formId}`, { field, answer: parentAnswer });
  }

  #draftUrl({ id, record }, action = "") {
    const query = new URLSearchParams({ form: this.#formId, ...(record !== null && { record }) });
    return `/ui/drafts/${id}${action}?${query}`;
  }

  #outboxName(draftId) {
    return `unsent:${this.#formId}:${draftId}`;
  }

  #unsent({ id }) {
    return this.#outboxes.get(id)?.answers ?? [];
  }

  #setOutbox({ id, record }, answers) {
    if (answers.length) this.#outboxes.set(id, { id, record, answers });
    else this.#outboxes.delete(id);
    keep(this.#outboxName(id), this.#outboxes.get(id) ?? null);
  }

  #inTurn(work) {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  async #request(url, body) {
    for (let pause = 100; ; pause = Math.min(2 * pause, 1000)) {
      const { status, content } = await attempt(url, body);
      const detail = typeof content?.detail === "string" ? content.detail : null;
      if (status < 500 && status !== SIGNED_OUT) {
        this.#onTrouble(null);
        if (status === 200) return content;
        throw new Refusal(detail ?? "The server could not use this request. Reload the page.");
      }
      this.#onTrouble(status === SIGNED_OUT ? "You are signed out." : (detail ?? "The server is not answering."));
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }
}

async function attempt(url, body) {
  const sending = body && { method: "POST", headers: { "content-type": "application/json" }, body: asJson(body) };
  try {
    const response = await fetch(url, { ...sending, signal: AbortSignal.timeout(PATIENCE_MS) });
    return { status: response.status, content: await response.json() };
  } catch {
    return { status: 503, content: null };
  }
}

// Half of a surrogate pair is no character, and cannot be stored.
const asJson = (body) => JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value);
