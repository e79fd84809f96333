// Talking to api/drafts.py. Requests go one at a time, and each is sent again until it is answered.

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

export class Server {
  #form;
  #onTrouble;
  #last = Promise.resolve();
  /** Answers that are not acknowledged yet, by draft. They are in the browser's storage too. */
  #outboxes = new Map();

  /** `onTrouble` gets a message while the server cannot be reached, and null once it can. */
  constructor(form, onTrouble) {
    this.#form = form;
    this.#onTrouble = onTrouble;
    for (const name of namesUnder(this.#outboxName(""))) {
      this.#outboxes.set(name.slice(this.#outboxName("").length), recall(name, []));
    }
  }

  /** Drafts with answers that an earlier visit could not deliver. */
  get undelivered() {
    return [...this.#outboxes.keys()];
  }

  post(draftId, answer) {
    this.#setOutbox(draftId, [...(this.#outboxes.get(draftId) ?? []), { token: newId(), ...answer }]);
  }

  /** Deliver what was posted, and get the draft with the suggestions that `show` asks for. */
  exchange(draftId, show = null) {
    return this.#inTurn(async () => {
      const answers = this.#outboxes.get(draftId) ?? [];
      try {
        return await this.#request(`/${draftId}`, { answers, show });
      } catch (refusal) {
        throw Object.assign(refusal, { answers });
      } finally {
        this.#setOutbox(draftId, (this.#outboxes.get(draftId) ?? []).slice(answers.length));
      }
    });
  }

  act(draftId, action, body = {}) {
    return this.#inTurn(() => this.#request(`/${draftId}/${action}`, body));
  }

  /** Unfinished drafts, and how many records are in the queue. */
  waitingWork() {
    return this.#inTurn(() => this.#request(""));
  }

  /** It changes nothing, so answers need not wait behind it. */
  why(draftId, field, value) {
    return this.#request(`/${draftId}/why`, { field, value });
  }

  #outboxName(draftId) {
    return `outbox:${encodeURIComponent(this.#form)}:${draftId}`;
  }

  #setOutbox(draftId, answers) {
    if (answers.length) this.#outboxes.set(draftId, answers);
    else this.#outboxes.delete(draftId);
    keep(this.#outboxName(draftId), answers.length ? answers : null);
  }

  #inTurn(work) {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  async #request(path, body) {
    const url = `/ui/drafts${path}?${new URLSearchParams({ form: this.#form })}`;
    const sending = body && { method: "POST", headers: { "content-type": "application/json" }, body: asJson(body) };
    for (let pause = 100; ; pause = Math.min(2 * pause, 1000)) {
      const { status, content } = await attempt(url, sending);
      const detail = typeof content?.detail === "string" ? content.detail : null;
      if (status < 500 && status !== SIGNED_OUT) {
        this.#onTrouble(null);
        if (status === 200) return content;
        throw new Refusal(detail ?? "The server could not use this request. Reload the page.");
      }
      this.#onTrouble(status === SIGNED_OUT ? "You are signed out." : detail ?? "The server is not answering.");
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }
}

async function attempt(url, sending) {
  try {
    const response = await fetch(url, { ...sending, signal: AbortSignal.timeout(PATIENCE_MS) });
    return { status: response.status, content: await response.json() };
  } catch {
    return { status: 503, content: null };
  }
}

// Half of a surrogate pair is no character, and cannot be stored.
const asJson = (body) => JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value);
