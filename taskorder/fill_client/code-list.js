// A field's official list: its labels, its tree, and a search that stays quick over tens of thousands of codes.

import { searchKey, slipsToPrefix, wordsOf } from "./search.js";

/** The branch that holds the codes without a parent. */
export const TOP = Symbol("top");

export class CodeList {
  offeredCount = 0;

  /** The codes and their search keys, in the list's order. */
  #codes;
  #keys;
  #byCode = new Map();
  #children = new Map([[TOP, []]]);
  /** For each word of a label or of another name, the positions of the codes that have it. */
  #postings = new Map();
  #words;

  /** `rows` are the server's, in the list's order. All the slow work is done here, once for each list. */
  constructor(rows) {
    const entries = rows.map(([code, label, words, definition, parent, isOffered], position) => {
      for (const word of wordsOf(words)) listIn(this.#postings, word).push(position);
      return { code, label, definition, isOffered, position, parent: rows[parent]?.[0] ?? TOP };
    });
    for (const entry of entries) {
      this.#byCode.set(entry.code, entry);
      listIn(this.#children, entry.parent).push(entry.code);
      if (entry.isOffered) this.offeredCount += 1;
    }
    this.#codes = rows.map(([code]) => code);
    this.#keys = this.#codes.map((code) => (/^[!-~]*$/.test(code) ? code.toLowerCase() : searchKey(code)));
    this.#words = [...this.#postings.keys()];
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
    return this.#beginningWith(searchKey(text)).includes(1);
  }

  /** As `Search.find`. The very code comes first, then the matches among `likeliest`, then the rest in list order. */
  find(text, likeliest) {
    const typed = searchKey(text);
    const spelled = this.#matching(typed, wordsOf(typed));
    const isSpelled = spelled.includes(1);
    const matches = isSpelled ? spelled : this.#matching(typed, wordsOf(typed).map((word) => this.#nearest(word)));
    const labels = [];
    const take = (position) => {
      if (matches[position]) labels.push(this.#codes[position]);
      matches[position] = 0;
    };
    const exact = this.#keys.indexOf(typed);
    if (exact >= 0) take(exact);
    for (const code of likeliest) take(this.get(code)?.position);
    for (let position = 0; position < matches.length; position++) take(position);
    // Half a word stands for the word, but half a code is another code.
    const isHalfACode = /\d/.test(typed) && this.#keys.some((key) => key.startsWith(typed));
    return { labels, listed: exact >= 0, safe: exact >= 0 || (isSpelled && !isHalfACode) };
  }

  /** A flag for each code: whether it begins with the text, or has a word or a code for each of the typed words. */
  #matching(typed, typedWords) {
    const [flags = new Uint8Array(this.#keys.length), ...others] = typedWords.map((word) => this.#beginningWith(word));
    for (const other of others) {
      for (let position = 0; position < flags.length; position++) flags[position] &= other[position];
    }
    return typedWords[0] === typed ? flags : this.#flagCodes(typed, flags);
  }

  #beginningWith(typed) {
    const flags = new Uint8Array(this.#keys.length);
    for (const word of this.#words) {
      if (word.startsWith(typed)) for (const position of this.#postings.get(word)) flags[position] = 1;
    }
    return this.#flagCodes(typed, flags);
  }

  #flagCodes(typed, flags) {
    const keys = this.#keys;
    for (let position = 0; position < keys.length; position++) {
      if (keys[position][0] === typed[0] && keys[position].startsWith(typed)) flags[position] = 1;
    }
    return flags;
  }

  /** The word as it is if some label has it, or else one of the list's that is a slip away. */
  #nearest(typed) {
    if (typed.length < 4 || /\d/.test(typed)) return typed;
    const alike = this.#words.filter((word) => word[0] === typed[0]);
    if (alike.some((word) => word.startsWith(typed))) return typed;
    return alike.find((word) => slipsToPrefix(typed, word, 1) <= 1)?.slice(0, typed.length) ?? typed;
  }
}

function listIn(lists, key) {
  if (!lists.has(key)) lists.set(key, []);
  return lists.get(key);
}
