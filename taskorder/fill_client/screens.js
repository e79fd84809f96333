// Getting the server's screens: with the whole of a long list, and the likely next ones ahead of time.

import { CodeList } from "./code-list.js";

const KEPT_LISTS = 20;

const subjectOf = (draft, question) => JSON.stringify([draft.id, draft.revision, question]);

export class Screens {
  #server;
  /** By their digests. */
  #lists = new Map();
  /** For the field in sight: the screens that follow some answers, and the answers that are still to be asked about. */
  #ahead = null;

  constructor(server) {
    this.#server = server;
  }

  /** Deliver the draft's answers, and get the screen that `show` asks for. */
  async fetch(draft, show, passing) {
    this.#ahead = null;
    return this.#withWholeList(await this.#server.exchange(draft, { show, passing }));
  }

  /** Have the screens ready that follow these answers. They are fetched one by one, so none holds up a real answer for long. */
  async prepare(draft, question, answers) {
    const subject = subjectOf(draft, question);
    const ahead = this.#ahead?.subject === subject ? this.#ahead : { subject, screens: new Map(), isFetching: false };
    this.#ahead = Object.assign(ahead, { wanted: [...answers] });
    if (ahead.isFetching) return;
    ahead.isFetching = true;
    try {
      while (this.#ahead === ahead && ahead.wanted.length > 0) {
        const answer = ahead.wanted.shift();
        if (ahead.screens.has(JSON.stringify(answer))) continue;
        const screen = await this.#server.peek(draft, "ahead", { ...question, answer });
        if (!screen) return; // the server is crowded or away
        ahead.screens.set(JSON.stringify(answer), await this.#withWholeList(screen));
      }
    } finally {
      ahead.isFetching = false;
    }
  }

  /** The screen that was prepared for just this answer, if it has come. */
  takePrepared(draft, question, answer) {
    const ahead = this.#ahead;
    this.#ahead = null;
    return ahead?.subject === subjectOf(draft, question) && ahead.screens.get(JSON.stringify(answer));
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
