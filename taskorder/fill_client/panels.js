// What stands around the current screen: messages, the record so far, and other drafts.

import { answerView, button, element, keyCap, nameView, plural, proposalView, underHeadings } from "./dom.js";
import { REVIEW } from "./draft.js";

const DRAFTS_IN_VIEW = 3;
const LONG_NAME = 60;

export function alerts({ trouble, error }) {
  const waiting = `${trouble} Your answers are kept, and will be sent as soon as possible. Keys that you press now wait in this tab, so leave it open.`;
  return [trouble && element("p.notice.warning", {}, waiting), error && element("p.notice.error", {}, error)];
}

const line = (kind, text, ...buttons) => element(`div.notice.${kind}`, {}, element("span", {}, text), buttons);
const saveNews = ({ record, outcome }) => (record === null ? "Your answers are saved beside the first ones." : `Record ${record} ${outcome}.`);
const WHY_BLIND = {
  sample: "This record has no suggestions: your own answers show how often the form is right on this queue.",
  recheck: "Someone has answered this record before. You see neither their answers nor suggestions, so that a lead can compare.",
  timed: "This record has no suggestions, to measure what they save.",
};

/** Whether this is a new record, the one after a Save, or a correction. */
export function standing(session) {
  const { draft, lastSaved } = session;
  const newRecord = button(".link", "New record", () => session.open());
  const takeNext = draft.queued && button(".link", "Take the next", () => session.takeFromQueue());
  if (draft.obstacle) return line("warning", draft.obstacle, takeNext, newRecord);
  if (draft.finishedElsewhere) return line("warning", "Someone else has finished this record. Saving stores your changes as a correction.", takeNext);
  if (draft.record !== null) {
    const text = draft.unsaved ? "has changes that are not saved yet." : "is saved. You can correct it and save again.";
    return line("info", `Record ${draft.record} ${text}`, newRecord);
  }
  const unaided = draft.blind && line("info", WHY_BLIND[draft.blind]);
  if (draft.blind === "recheck") return [lastSaved && line("success", saveNews(lastSaved)), unaided];
  if (draft.queued) {
    const text = `${lastSaved ? saveNews(lastSaved) : ""} This one is from the queue.`;
    return [line("info", text.trim(), parkButton(session)), unaided];
  }
  return [saved(session), draft.isBlank && [welcome(session), queueNews(session)], exampleNews(draft), unaided];
}

/** It stays through the next record, which a quick typist may be in before they look up. */
function saved(session) {
  const { lastSaved, draft } = session;
  const reopen = lastSaved?.record && [button(".link", "Reopen", () => session.open({ record: lastSaved.record })), draft.isBlank && keyCap("←")];
  const news = lastSaved && `${saveNews(lastSaved)}${draft.hasInput ? " The one below is new, and not saved yet." : ""}`;
  return lastSaved && line("success", news, reopen && element("span.reopen", {}, reopen));
}

function welcome(session) {
  const { demo, isLearning, mayMakeForms } = session.form;
  if (!demo) return null;
  const example = button(".primary", "Try an example", () => session.tryExample());
  example.disabled = isLearning;
  const own = mayMakeForms && element("a", { href: "/forms" }, "Use my own spreadsheet");
  return element("div.welcome", {}, element("p", {}, demo), element("div.actions", {}, example, own));
}

const exampleNews = ({ isExample }) =>
  isExample && line("info.example", "This is an example that the form has not seen before. Press Enter to accept a suggestion, or give another answer.");

function queueNews(session) {
  const take = button(".link", "Take the next", () => session.takeFromQueue());
  return session.queued > 0 && line("info", `${plural(session.queued, "record")} in the queue.`, take);
}

export function recordSoFar(session) {
  const { draft, place } = session;
  const here = draft.typedWith(place) ?? [place];
  const row = (fieldId) =>
    element(
      "button.answer",
      { type: "button", "aria-current": here.includes(fieldId) ? "step" : null, onclick: () => session.goTo(fieldId) },
      nameView(draft.fields[fieldId].name),
      standingAnswer(draft, fieldId),
    );
  const hasProposals = Object.keys({ ...draft.passed, ...draft.proposed }).length > 0;
  return [
    stopSwitch(session),
    element("h2.eyebrow", {}, "The record so far"),
    element(`div.answers${isWordy(draft) ? ".wordy" : ""}`, {}, underHeadings(draft, draft.asked, row)),
    setAside(draft),
    hasProposals && legend(draft),
    !draft.isBlank &&
      element(
        "div.links",
        {},
        hasProposals && button(".link", "Accept the rest", () => session.acceptRest(), session.picker ? "End" : "Ctrl+Enter"),
        button(".link", "Go to review", () => session.goTo(REVIEW)),
        leavingButtons(session),
      ),
  ];
}

/** Whole questions need a line of their own. */
export const isWordy = (draft) => draft.asked.some((fieldId) => draft.fields[fieldId].name.length > LONG_NAME);

export function setAside(draft) {
  const row = (fieldId) => element("div.answer", {}, nameView(draft.fields[fieldId].name), answerView(draft.shown(fieldId, draft.answers[fieldId])));
  const explanation = "These no longer apply, and will not be saved. They come back if they apply again.";
  return draft.setAside.length > 0 && element(`div.set-aside${isWordy(draft) ? ".wordy" : ""}`, {}, element("p.section", {}, "Set aside"), element("p.legend", {}, explanation), draft.setAside.map(row));
}

const percent = (share) => `${Math.floor(100 * share)}%`;

/** Out of sight until the form is sure of something. */
function stopSwitch(session) {
  const { draft, onlyInDoubt } = session;
  if (draft.blind || (draft.sureRight === null && !onlyInDoubt) || (draft.isBlank && session.form.demo && !onlyInDoubt)) return null;
  const toggle = element(
    "button.switch",
    { type: "button", role: "switch", "aria-checked": onlyInDoubt, onclick: () => session.setOnlyInDoubt(!onlyInDoubt) },
    element("span.track", { "aria-hidden": true }),
    "Ask me only when unsure",
  );
  return element("div.stops", {}, toggle, element("p.legend", {}, savingText(draft)));
}

function savingText({ sureRight }) {
  if (sureRight === null) return "The form is not sure of anything at present, so it asks every field.";
  return `The form fills in what it is sure of, and you see it all before you save. In past records, ${percent(sureRight)} of such answers were right.`;
}

function standingAnswer(draft, fieldId) {
  if (fieldId in draft.linked) return answerView(draft.linked[fieldId]);
  if (draft.nothingToPick.includes(fieldId)) return element("span.absent", {}, "Nothing to pick");
  if (fieldId in draft.passed) return proposalView(draft.shown(fieldId, draft.passed[fieldId]), "passed");
  if (fieldId in draft.proposed) return proposalView(draft.shown(fieldId, draft.proposed[fieldId]));
  return answerView(draft.shown(fieldId, draft.answers[fieldId]));
}

function legend({ passed }) {
  const hasPassed = Object.keys(passed).length > 0;
  return element("p.legend", {}, proposalView(["Dashed"]), " answers are the form's guesses. ", hasPassed && [proposalView(["Outlined"], "passed"), " ones are filled in for you."]);
}

export const leavingButtons = (session) => [
  button(".link", "Finish later", () => session.open()),
  discardButton(session, session.draft.id),
];

export function unfinished(session) {
  const others = session.unfinished.filter(({ id }) => id !== session.draft.id);
  if (others.length === 0 || !session.draft.isBlank) return null;
  const rows = others.map(({ id, answers, changedAt, record }) =>
    element(
      "div.draft",
      {},
      element("span.text", { dir: "auto" }, record && `Record ${record}: `, Object.values(answers).flat().filter(Boolean).join(" · ")),
      element("span.absent", {}, new Date(changedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })),
      button("", "Resume", () => session.open({ id, record })),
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
