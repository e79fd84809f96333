// Getting the server's screens: with the whole of a long list, and the next one ahead of time.

import { CodeList } from "./code-list.js";

const KEPT_LISTS = 20;

export class Screens {
  #server;
  /** By their digests. */
  #lists = new Map();
  #ahead = null;

  constructor(server) {
    this.#server = server;
  }

  /** Deliver the draft's answers, and get the screen that `show` asks for. */
  async fetch(draft, show, passing) {
    this.#ahead = null;
    return this.#withWholeList(await this.#server.exchange(draft, { show, passing }));
  }

  /** Have the screen ready that follows if the person gives this answer. */
  async prepare(draft, field, answer, passing) {
    const ahead = { question: JSON.stringify([draft.id, field, answer, passing]), screen: null };
    this.#ahead = ahead;
    const screen = await this.#server.peek(draft, "ahead", { field, answer, passing });
    ahead.screen = screen && (await this.#withWholeList(screen));
  }

  /** The screen that was prepared for just this answer, if it has come. */
  takePrepared(draft, field, answer, passing) {
    const ahead = this.#ahead;
    this.#ahead = null;
    return ahead?.question === JSON.stringify([draft.id, field, answer, passing]) ? ahead.screen : null;
  }

  async #withWholeList(screen) {
    const { step } = screen;
    if (!step?.wholeList) return screen;
    const { values, codes, elsewhere } = await this.#list(step.field, step.wholeList);
    Object.assign(step, { codes, elsewhere });
    const ranked = new Set(step.values);
    for (const [label, searchKey] of values) {
      if (ranked.has(label)) continue;
      step.values.push(label);
      step.searchKeys.push(searchKey);
      step.probabilities?.push(0);
    }
    return screen;
  }

  async #list(field, { digest, parentAnswer, sent: withStep }) {
    if (!this.#lists.has(digest)) {
      const sent = withStep ?? (await this.#server.wholeList(field, parentAnswer));
      this.#lists.set(digest, { ...sent, codes: sent.codes.length > 0 ? new CodeList(sent.codes) : null });
    }
    const list = this.#lists.get(digest);
    if (this.#lists.size > KEPT_LISTS) this.#lists.delete(this.#lists.keys().next().value);
    return list;
  }
}
