// A field's official list: its labels, its tree, and a search that stays quick over tens of thousands of codes.

import { searchKey, slipsToPrefix, wordsOf } from "./search.js";

/** The branch that holds the codes without a parent. */
export const TOP = Symbol("top");

export class CodeList {
  #entries;
  #byCode = new Map();
  #children = new Map([[TOP, []]]);
  #vocabulary = new Map();
  offeredCount = 0;

  /** `rows` are the server's, in the list's order. All the slow work is done here, once for each list. */
  constructor(rows) {
    this.#entries = rows.map(([code, label, words, definition, parent, isOffered]) => ({
      code,
      label,
      definition,
      isOffered,
      parent: rows[parent]?.[0] ?? TOP,
      key: /^[ -~]*$/.test(code) ? code.toLowerCase() : searchKey(code),
      words: ` ${wordsOf(words).join(" ")}`,
    }));
    for (const entry of this.#entries) {
      this.#byCode.set(entry.code, entry);
      if (!this.#children.has(entry.parent)) this.#children.set(entry.parent, []);
      this.#children.get(entry.parent).push(entry.code);
      if (entry.isOffered) this.offeredCount += 1;
    }
  }

  get(code) {
    return this.#byCode.get(code);
  }

  childrenOf(branch) {
    return this.#children.get(branch) ?? [];
  }

  /** The codes above one, from the top down. */
  ancestorsOf(code) {
    const parent = this.get(code)?.parent ?? TOP;
    return parent === TOP ? [] : [...this.ancestorsOf(parent), parent];
  }

  hasWordBeginning(text) {
    const typed = searchKey(text);
    return this.#entries.some(({ key, words }) => key.startsWith(typed) || words.includes(` ${typed}`));
  }

  /** As `Search.find`. The very code comes first, then the matches among `likeliest`, then the rest in list order. */
  find(text, likeliest) {
    const typed = searchKey(text);
    const exact = this.#entries.find(({ key }) => key === typed);
    const spelled = this.#matching(typed, wordsOf(typed));
    const matches = spelled.length > 0 ? spelled : this.#matching(typed, wordsOf(typed).map((word) => this.#nearest(word)));
    const ranks = new Map(likeliest.map((code, rank) => [code, rank]));
    const others = matches.filter((entry) => entry !== exact);
    const ranked = others.filter(({ code }) => ranks.has(code)).sort((a, b) => ranks.get(a.code) - ranks.get(b.code));
    const unranked = others.filter(({ code }) => !ranks.has(code));
    const labels = [exact ?? [], ranked, unranked].flat().map(({ code }) => code);
    // Half a word stands for the word, but half a code is another code.
    const isHalfACode = /\d/.test(typed) && spelled.some(({ key }) => key.startsWith(typed));
    return { labels, listed: exact !== undefined, safe: exact !== undefined || (spelled.length > 0 && !isHalfACode) };
  }

  #matching(typed, typedWords) {
    const wanted = typedWords.map((word) => ({ word, inLabel: ` ${word}` }));
    const hasAll = ({ key, words }) => wanted.every(({ word, inLabel }) => words.includes(inLabel) || key.startsWith(word));
    return this.#entries.filter((entry) => entry.key.startsWith(typed) || (wanted.length > 0 && hasAll(entry)));
  }

  /** The word as it is if some label has it, or else one of the list's that is a slip away. */
  #nearest(typed) {
    if (typed.length < 4 || /\d/.test(typed)) return typed;
    const alike = this.#wordsBeginningWith(typed[0]);
    if (alike.some((word) => word.startsWith(typed))) return typed;
    return alike.find((word) => slipsToPrefix(typed, word, 1) <= 1)?.slice(0, typed.length) ?? typed;
  }

  #wordsBeginningWith(letter) {
    if (!this.#vocabulary.has(letter)) {
      const found = new Set();
      for (const { words } of this.#entries) {
        for (let at = words.indexOf(` ${letter}`); at >= 0; at = words.indexOf(` ${letter}`, at + 1)) {
          const end = words.indexOf(" ", at + 1);
          found.add(words.slice(at + 1, end < 0 ? undefined : end));
        }
      }
      this.#vocabulary.set(letter, [...found]);
    }
    return this.#vocabulary.get(letter);
  }
}
