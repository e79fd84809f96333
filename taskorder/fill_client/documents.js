// The documents of the open record: what the server has read of each, and how a file gets there.

const POLL_MS = 700;
const MOST_BYTES = 50_000_000;
const KEPT = 4;

/** An answer is the file's digest, a slash, and its name. */
export const fileName = (answer) => answer.slice(answer.indexOf("/") + 1);
export const addressOf = (answer) => `/ui/documents/${encodeURIComponent(answer.split("/")[0])}`;
export const downloadAddress = (answer) => `${addressOf(answer)}/file/${encodeURIComponent(fileName(answer))}`;

/** Returns the answer that names the file, or a `problem`. */
export async function upload(file) {
  if (file.size > MOST_BYTES) return { problem: `${file.name} is larger than 50 MB. Split it, or scan it at a lower resolution.` };
  try {
    const response = await fetch(`/ui/documents?${new URLSearchParams({ name: file.name.toWellFormed() })}`, { method: "POST", body: file });
    const reply = await response.json();
    return response.ok ? { answer: reply.document } : { problem: reply.detail };
  } catch {
    return { problem: `${file.name} did not reach the server. Add it again.` };
  }
}

export class Transcripts {
  #known = new Map();
  #wanted = null;
  #onNews;

  /** `onNews` is told of each reply, and whether it ends a wait for the document's words. */
  constructor(onNews) {
    this.#onNews = onNews;
  }

  /** What is known of a document so far. The last one that was asked for is followed until it has been read. */
  of(answer) {
    const known = this.#known.get(answer);
    if (answer !== this.#wanted) {
      this.#wanted = answer;
      if (answer !== null && !known?.pages.length && !known?.text) this.#follow(answer);
    }
    return known;
  }

  async #follow(answer) {
    for (let hasWaited = false; this.#wanted === answer; hasWaited = true) {
      const sent = await fetchTranscript(answer);
      if (sent) {
        this.#known.set(answer, { ...sent, letters: [...sent.text] }); // the server counts whole characters
        if (this.#known.size > KEPT) this.#known.delete(this.#known.keys().next().value);
        this.#onNews(sent.isJustRead || (hasWaited && !sent.reading));
        if (!sent.reading) return;
      }
      await new Promise((resume) => setTimeout(resume, POLL_MS));
    }
  }
}

/** Null while the server is away. */
async function fetchTranscript(answer) {
  try {
    const response = await fetch(addressOf(answer));
    if (response.ok) return await response.json();
    return [404, 422].includes(response.status) ? { problem: "This record's file is not here.", text: "", pages: [] } : null;
  } catch {
    return null;
  }
}
