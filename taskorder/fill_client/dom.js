// Building elements. Strings always become text nodes, so users' text is never read as markup.

/** `element("p.hint", { title: "…", onclick }, "text", child)`. Children that are false or null are left out. */
export function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined) made.setAttribute(name, value);
  }
  return fill(made, ...children);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return parent;
}

export const keyCap = (text) => element("kbd", { "aria-hidden": "true" }, text);

export const button = (selector, label, onclick, key = null) =>
  element(`button${selector}`, { type: "button", onclick }, label, key && keyCap(key));

export const plural = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share) => (share < 0.005 ? "<1%" : share > 0.995 ? ">99%" : `${Math.round(100 * share)}%`);

export function positionView({ steps }, place) {
  const position = steps.indexOf(place) + 1;
  return [
    element("p.eyebrow", {}, `Field ${position} of ${steps.length}`),
    element("progress", { value: position - 1, max: steps.length, "aria-hidden": true }),
  ];
}

/** The key "?" does the same, so this is for the pointer alone. */
export function whyButton(explain) {
  const onclick = (event) => {
    event.stopPropagation();
    explain();
  };
  return element("span.ask", { "aria-hidden": true, title: "Why is this suggested? (key: ?)", onclick }, "Why?");
}

export const SPOT_CHECK = "the form is sure here, and asks now and then to test itself";

const HINTS = { date: "Date", number: "Number", id: "Code" };
export const typingHint = ({ kind, example }) => (example ? `As in ${example}` : HINTS[kind]);

export function fitToText(input) {
  input.style.height = "auto";
  input.style.height = `${input.scrollHeight + 2}px`;
}

/** A long name may break after an underscore. */
export const nameView = (name) =>
  element("span.name", { dir: "auto" }, name.split(/(?<=_)/).map((part, at) => [at > 0 && element("wbr"), part]));

/** A row for each field, under the heading of each section that begins. */
export const underHeadings = (draft, fieldIds, row) =>
  fieldIds.map((fieldId, at) => {
    const { section } = draft.fields[fieldId];
    const begins = section !== (draft.fields[fieldIds[at - 1]]?.section ?? "");
    return [begins && element("p.section", { dir: "auto" }, section), row(fieldId)];
  });

export const notesView = (draft, place) => (draft.notes[place] ?? []).map((text) => element("p.notice.info", { dir: "auto" }, text));

/** An answer in any of its states. */
export function answerView(answer, unreached = "") {
  if (answer === undefined) return element("span.absent", {}, unreached);
  if (answer === null) return element("span.skipped", {}, "Skipped");
  if (answer.length === 0) return element("span.absent", {}, Array.isArray(answer) ? "None" : "Blank");
  if (typeof answer === "string") return element("span.text", { dir: "auto" }, answer);
  return element("span.chips", {}, answer.map((label) => element("span.chip", { dir: "auto" }, label)));
}

/** An answer that no person has confirmed. Its look differs in more than colour, and a screen reader is told. */
export function proposalView(labels, state = "proposed") {
  const chips = labels.length ? labels.map((label) => element("span.chip", { dir: "auto" }, label)) : element("span.chip.none", {}, "None");
  return element(`span.chips.proposal.${state}`, {}, chips);
}
