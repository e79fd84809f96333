// Two tabs can have one draft open. Neither may throw away what the other shows.

const PATIENCE_MS = 150;

export class Tabs {
  #channel = new BroadcastChannel("taskorder");

  /** `openDraftId` tells which draft this tab has. */
  constructor(openDraftId) {
    this.#channel.addEventListener("message", ({ data }) => {
      if (data.wanted && data.wanted === openDraftId()) this.#channel.postMessage({ open: data.wanted });
    });
  }

  /** Whether another tab of this browser has the draft open. */
  anotherHas(draftId) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    this.#channel.postMessage({ wanted: draftId });
    return new Promise((resolve) => {
      this.#channel.addEventListener("message", ({ data }) => data.open === draftId && resolve(true), { signal });
      signal.addEventListener("abort", () => resolve(false));
    });
  }
}
