// What stands around the current screen: messages, the record so far, and other drafts.

import { answerView, button, element, nameView, plural } from "./dom.js";
import { REVIEW } from "./draft.js";

const DRAFTS_IN_VIEW = 3;

export function alerts({ trouble, error }) {
  const waiting = `${trouble} Your answers are kept, and will be sent as soon as possible.`;
  return [trouble && element("p.notice.warning", {}, waiting), error && element("p.notice.error", {}, error)];
}

const line = (kind, text, ...buttons) => element(`div.notice.${kind}`, {}, element("span", {}, text), buttons);

/** Whether this is a new record, the one after a Save, or a correction. */
export function standing(session) {
  const { draft, lastSaved } = session;
  if (draft.record !== null) {
    const text = draft.unsaved ? "has changes that are not saved yet." : "is saved. You can correct it and save again.";
    return line("info", `Record ${draft.record} ${text}`, button(".link", "New record", () => session.open()));
  }
  const saved = lastSaved && `Record ${lastSaved.record} saved. `;
  const unaided = draft.unaided ? "This record has no suggestions, to measure what they save." : "";
  if (draft.queued) return line("info", `${saved ?? ""}This one is from the queue. ${unaided}`, parkButton(session));
  const next = session.queued > 0 && draft.isBlank && line("info", `${plural(session.queued, "record")} in the queue.`, button(".link", "Take the next", () => session.takeFromQueue()));
  return [draft.isBlank && greeting(session), next, unaided && line("info", unaided)];
}

function greeting(session) {
  const { lastSaved, form } = session;
  if (!lastSaved) return form.demo && line("info", `${form.demo} Type a record of your own, or try an example.`);
  return line("success", `Record ${lastSaved.record} saved.`, button(".link", "Reopen", () => session.open(lastSaved.draftId), "←"));
}

/** The text stays in view while the choices are made from it. */
export function context({ draft }) {
  const texts = draft.opening.filter((id) => draft.fields[id].kind === "text" && draft.answers[id]);
  return texts.length > 0 && element("div.context", {}, texts.map((id) => element("p", { dir: "auto" }, draft.answers[id])));
}

export function recordSoFar(session) {
  const { draft, place } = session;
  const here = draft.typedWith(place) ?? [place];
  const row = (fieldId) =>
    element(
      "button.answer",
      { type: "button", "aria-current": here.includes(fieldId) ? "step" : null, onclick: () => session.goTo(fieldId) },
      nameView(draft.fields[fieldId].name),
      answerView(draft.answers[fieldId]),
    );
  return [
    element("p.eyebrow", {}, "The record so far"),
    element("div.answers", {}, draft.places.slice(0, -1).map(row)),
    !draft.isBlank &&
      element(
        "div.links",
        {},
        button(".link", "Go to review", () => session.goTo(REVIEW)),
        button(".link", "Finish later", () => session.open()),
        discardButton(session, draft.id),
      ),
  ];
}

export function unfinished(session) {
  const others = session.unfinished.filter(({ id }) => id !== session.draft.id);
  if (others.length === 0 || !session.draft.isBlank) return null;
  const rows = others.map(({ id, answers, changedAt, record }) =>
    element(
      "div.draft",
      {},
      element("span.text", { dir: "auto" }, record && `Record ${record}: `, Object.values(answers).flat().filter(Boolean).join(" · ")),
      element("span.absent", {}, new Date(changedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })),
      button("", "Resume", () => session.open(id)),
      discardButton(session, id),
    ),
  );
  const more = rows.splice(DRAFTS_IN_VIEW);
  return element(
    "section.unfinished",
    {},
    element("p.eyebrow", {}, plural(others.length, "unfinished record")),
    rows,
    more.length > 0 && element("details", {}, element("summary", {}, `${more.length} more`), more),
  );
}

const parkButton = (session) =>
  button(".link", "Park", () => {
    const note = prompt("Why does this record have to wait?");
    if (note !== null) session.park(note.slice(0, 2000));
  });

const discardButton = (session, draftId) =>
  button(".link", "Discard", () => confirm("Discard the answers that are not saved?") && session.discard(draftId));
