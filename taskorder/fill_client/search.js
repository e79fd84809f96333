// Finding values by what a person types.

/** What two spellings of one value share. The server's `value_key` has the last word. */
export const valueKey = (text) => text.normalize("NFC").toLowerCase().trim().split(/\s+/).join(" ");

const withoutAccents = (key) =>
  key
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[ßæœøłđı]/g, (letter) => ({ ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" })[letter]);

const wordsOf = (text) => text.split(/[^\p{L}\p{M}\p{N}]+/u).filter(Boolean);

const Match = { SAME: 0, EXACT: 1, PREFIX: 2, WORDS: 3, INSIDE: 4, NEAR: 5 };

export class Search {
  #entries;

  /** `labels` come likeliest first, which breaks ties between equal matches. */
  constructor(labels) {
    this.#entries = labels.map((label) => {
      const key = valueKey(label);
      const plain = withoutAccents(key);
      return { label, key, plain, words: wordsOf(plain) };
    });
  }

  /** The matching labels, best first; whether the query is a listed value; whether Enter may take the first unasked. */
  find(text) {
    const key = valueKey(text);
    const query = { key, plain: withoutAccents(key), words: withoutAccents(key).split(" ") };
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
  if (entry.key === query.key) return Match.SAME;
  if (entry.plain === query.plain) return Match.EXACT;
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
function slipsToPrefix(typed, text, most) {
  const target = text.slice(0, typed.length + most);
  let [older, above] = [[], Array.from({ length: target.length + 1 }, (_, column) => column)];
  for (let i = 1; i <= typed.length && Math.min(...above) <= most; i++) {
    const row = [i];
    for (let j = 1; j <= target.length; j++) {
      const swapped = i > 1 && j > 1 && typed[i - 1] === target[j - 2] && typed[i - 2] === target[j - 1];
      const replaced = above[j - 1] + (typed[i - 1] === target[j - 1] ? 0 : 1);
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, replaced, swapped ? older[j - 2] + 1 : Infinity);
    }
    [older, above] = [above, row];
  }
  return Math.min(...above);
}
