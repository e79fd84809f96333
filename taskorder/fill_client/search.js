// Finding values by what a person types.

// The server sends the keys of listed values. Typed text gets its keys here, and tests hold them to the server's.

// biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts these separators as spaces
const SPACES = /[\p{White_Space}\x1c-\x1f]+/u;
const PLAIN_LETTERS = { æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" };

/** Unicode's case folding, which JavaScript lacks. Going by way of the capital turns ß into ss, and ς into σ. */
function foldLetter(letter) {
  if (letter === "ı") return letter;
  if (/\p{Script=Cherokee}/u.test(letter)) return letter.toUpperCase();
  return letter.toLowerCase().toUpperCase().toLowerCase();
}

/** What two spellings of one value share: all but letter case and spacing. */
export function valueKey(text) {
  const folded = Array.from(text.normalize("NFC"), foldLetter).join("");
  return folded.split(SPACES).filter(Boolean).join(" ");
}

/** What a search compares: the value's key without its accents. */
export const searchKey = (text) =>
  valueKey(text)
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[æœøłđı]/g, (letter) => PLAIN_LETTERS[letter]);

export const wordsOf = (text) => text.split(/[^\p{L}\p{M}\p{N}]+/u).filter(Boolean);

const Match = { SAME: 0, EXACT: 1, PREFIX: 2, WORDS: 3, INSIDE: 4, NEAR: 5 };

export class Search {
  #entries;

  /** `searchKeys` maps labels to their keys, likeliest first, which breaks ties between equal matches. */
  constructor(searchKeys) {
    this.#entries = Array.from(searchKeys, ([label, plain]) => ({ label, plain, words: wordsOf(plain) }));
  }

  hasWordBeginning(text) {
    const plain = searchKey(text);
    return this.#entries.some((entry) => entry.plain.startsWith(plain) || entry.words.some((word) => word.startsWith(plain)));
  }

  /** The matching labels, best first; whether the query is a listed value; whether Enter may take the first unasked. */
  find(text) {
    const plain = searchKey(text);
    const query = { key: valueKey(text), plain, words: plain.split(" ") };
    const found = this.#entries
      .map((entry) => ({ entry, match: matchOf(entry, query) }))
      .filter(({ match }) => match !== null)
      .sort((a, b) => a.match - b.match);
    return {
      labels: found.map(({ entry }) => entry.label),
      listed: found[0]?.match === Match.SAME,
      safe: found.length > 0 && isSafe(found, query.plain),
    };
  }
}

function matchOf(entry, query) {
  if (entry.plain === query.plain) return valueKey(entry.label) === query.key ? Match.SAME : Match.EXACT;
  if (entry.plain.startsWith(query.plain)) return Match.PREFIX;
  if (query.words.every((typed) => entry.words.some((word) => word.startsWith(typed)))) return Match.WORDS;
  if (entry.plain.includes(query.plain)) return Match.INSIDE;
  return isNear(entry, query.plain) ? Match.NEAR : null;
}

/** Half a word stands for the word, but half a code is another code: P-101 is not P-1010. */
function isSafe([{ entry, match }, runnerUp], typed) {
  if (match <= Match.EXACT) return true;
  const rest = entry.plain.slice(typed.length);
  if (!/\d/.test(typed)) return match === Match.WORDS || (match === Match.PREFIX && !/^[+#]/.test(rest));
  if (match === Match.PREFIX) return (/^\d+$/.test(typed) ? /^[ \-–]/ : /^ /).test(rest); // 2 for 2-10
  const alone = !runnerUp || runnerUp.match === Match.NEAR;
  return alone && typed.length > 2 && entry.words.includes(typed); // 1010 for P-1010
}

function isNear(entry, typed) {
  const bare = wordsOf(typed).join("");
  if (bare.length < 3) return false;
  if (entry.words.join("").includes(bare)) return true;
  const slips = typed.length > 7 ? 2 : 1;
  return typed.length > 3 && [entry.plain, ...entry.words].some((text) => slipsToPrefix(typed, text, slips) <= slips);
}

/** The fewest wrong, missing, extra or swapped letters between `typed` and any beginning of `text`. */
export function slipsToPrefix(typed, text, most) {
  const target = text.slice(0, typed.length + most);
  let older = [];
  let above = Array.from({ length: target.length + 1 }, (_, column) => column);
  for (let i = 1; i <= typed.length && Math.min(...above) <= most; i++) {
    const row = [i];
    for (let j = 1; j <= target.length; j++) {
      const swapped = i > 1 && j > 1 && typed[i - 1] === target[j - 2] && typed[i - 2] === target[j - 1];
      const replaced = above[j - 1] + (typed[i - 1] === target[j - 1] ? 0 : 1);
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, replaced, swapped ? older[j - 2] + 1 : Infinity);
    }
    older = above;
    above = row;
  }
  return Math.min(...above);
}
