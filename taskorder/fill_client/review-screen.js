// The whole record before it is saved, and for an example how it compares with the true one.

import { answerView, button, element, fill, nameView, notesView, plural, proposalView, underHeadings } from "./dom.js";
import { isWordy, leavingButtons, setAside } from "./panels.js";
import { valueKey } from "./search.js";

export class ReviewScreen {
  input = null;
  #session;
  #rows;
  #save;
  #question = element("div.question", { role: "alert" });

  constructor(session) {
    const { draft, review } = session;
    const { example } = review;
    const fieldIds = draft.places.slice(0, -1);
    const conflicts = fieldIds.filter((fieldId) => fieldId in draft.conflicts).map((fieldId) => conflictView(session, fieldId));
    const answers = fieldIds.map((fieldId) => row(session, fieldId));
    this.#session = session;
    this.#rows = [...conflicts.flatMap((each) => [...each.querySelectorAll("button")]), ...answers];
    this.#save = button(".primary", "Save", () => session.save(), "Enter");
    this.root = element(
      `section.card.review${example ? ".compared" : ""}`,
      {},
      element("div.title", {}, element("h2", {}, "Review"), element("p", {}, "Click an answer to change it, or reach it with ↑ ↓")),
      conflicts,
      review.duplicates.map((duplicate) => duplicateView(session, duplicate)),
      example && verdict(draft, example),
      example && element("div.heads", {}, ["", "Your answer", "The right answer"].map((head) => element("span", {}, head))),
      element(`div.answers${isWordy(draft) ? ".wordy" : ""}`, {}, underHeadings(draft, fieldIds, (fieldId) => answers[fieldIds.indexOf(fieldId)])),
      setAside(draft),
      notesView(draft, "review"),
      passedNote(draft),
      skippedNote(draft, fieldIds),
      element(
        "div.actions",
        {},
        this.#question,
        button("", "Back", () => session.back(), "←"),
        element("div.links.spacer", {}, draft.hasInput && leavingButtons(session)),
        this.#save,
      ),
    );
  }

  focus() {
    this.#save.focus({ preventScroll: true });
  }

  update() {
    const session = this.#session;
    const text = element("span", {}, session.draft.blind ? "You gave no value in any field." : "This record has no text, and only what was ticked anyway.", " Did you mean to save it?");
    const yes = button("", "Save anyway", () => session.save({ anyway: true }), "Y");
    fill(this.#question, session.questioned && element("div.notice.warning", {}, text, yes));
  }

  get focusedRow() {
    return this.#rows.find((each) => each === each.getRootNode().activeElement);
  }

  moveAmongRows(by) {
    const stops = [...this.#rows, this.#save];
    stops.at((stops.indexOf(this.focusedRow ?? this.#save) + by) % stops.length).focus();
  }
}

const asKeys = (labels) => JSON.stringify(labels === null ? null : [labels].flat().filter(Boolean).map(valueKey).sort());
const agrees = (draft, example, fieldId) => asKeys(draft.answerTo(fieldId)) === asKeys(example.truth[fieldId]);

function row(session, fieldId) {
  const { draft } = session;
  const { example } = session.review;
  const truth = example?.truth[fieldId];
  const answer = draft.shown(fieldId, draft.answerTo(fieldId));
  return element(
    "button.answer",
    { type: "button", onclick: () => session.goTo(fieldId) },
    nameView(draft.fields[fieldId].name),
    draft.nothingToPick.includes(fieldId) ? element("span.absent", {}, "Nothing to pick") : fieldId in draft.passed ? proposalView(answer, "passed") : answerView(answer),
    truth && element(`span.truth.${agrees(draft, example, fieldId) ? "same" : "other"}`, {}, answerView(truth)),
    remark(session, fieldId),
  );
}

function remark({ draft, review }, fieldId) {
  const problem = draft.problems[fieldId];
  if (problem) return element("span.remark.problem", {}, problem);
  const unlisted = review.unlisted[fieldId];
  if (unlisted) return element("span.remark.doubt", {}, `Saving adds “${unlisted.join("”, “")}” to the list.`);
  if (review.strays[fieldId]) return element("span.remark.doubt", {}, review.strays[fieldId]);
  const likelier = review.doubts[fieldId];
  return likelier && element("span.remark.doubt", {}, `Unusual for this record. “${likelier}” is more likely.`);
}

/** Both answers to a field that was changed here and elsewhere. */
function conflictView(session, fieldId) {
  const { draft } = session;
  const option = (caption, answer) =>
    element(
      "button.conflict-side",
      { type: "button", onclick: () => session.settleConflict(fieldId, answer) },
      element("span.eyebrow", {}, caption),
      answerView(draft.shown(fieldId, answer)),
    );
  return element(
    "div.conflict",
    {},
    element("p", {}, element("strong", { dir: "auto" }, draft.fields[fieldId].name), " was changed elsewhere meanwhile. Choose which answer to keep."),
    sidesOf(draft, fieldId).map(([caption, answer]) => option(caption, answer)),
  );
}

/** Each answer with its caption, the person's own first. Between two tabs, that is the one that was given in this. */
function sidesOf(draft, fieldId) {
  const [later, earlier] = [draft.answers[fieldId], draft.conflicts[fieldId]];
  const isFromHere = (answer) => fieldId in draft.givenInThisTab && asKeys(draft.givenInThisTab[fieldId]) === asKeys(answer);
  if (!draft.conflictsOfTabs.includes(fieldId)) {
    return [["Keep mine", later], [draft.recordAuthor ? `Keep the other, last saved by ${draft.recordAuthor}` : "Keep the other", earlier]];
  }
  if (isFromHere(later)) return [["Keep mine", later], ["Keep the other tab's", earlier]];
  if (isFromHere(earlier)) return [["Keep mine", earlier], ["Keep the other tab's", later]];
  return [["Keep the later one", later], ["Keep the earlier one", earlier]];
}

const LIKENESS = { file: "the same file", text: "nearly the same text", answers: "the same or nearly the same typed answers" };

function duplicateView({ form }, { record, likeness }) {
  const address = `/?${new URLSearchParams({ form: form.name, record })}`;
  return element(
    "div.notice.warning.duplicate",
    { role: "alert" },
    element("span", {}, `This may be a duplicate: record ${record} has ${LIKENESS[likeness]}.`),
    element("a", { href: address, target: "_blank" }, `Open record ${record}`),
  );
}

function passedNote(draft) {
  const count = Object.keys(draft.passed).length;
  return count > 0 && element("p.legend", {}, proposalView(["Outlined"], "passed"), `: the form filled in ${plural(count, "answer")} for you. Check, then save.`);
}

function skippedNote(draft, fieldIds) {
  const skipped = fieldIds.filter((fieldId) => draft.answerTo(fieldId) === null && !draft.problems[fieldId] && !draft.nothingToPick.includes(fieldId));
  const names = skipped.map((fieldId) => draft.fields[fieldId].name).join(", ");
  return skipped.length > 0 && element("p.notice.warning", {}, `Skipped, and saved as not answered: ${names}`);
}

function verdict(draft, example) {
  const { values, additions, deletions, effortSaved } = example;
  const matching = draft.steps.filter((fieldId) => agrees(draft, example, fieldId)).length;
  const share = `${Math.abs(Math.round(100 * effortSaved))}%`;
  return element(
    "div.outcome",
    {},
    element("strong", {}, effortSaved < 0 ? `${share} more effort` : `${share} less effort`),
    element(
      "p",
      {},
      `That is compared with having no suggestions. The form found ${values - additions} of ${plural(values, "right answer")}` +
        `${deletions > 0 ? `, and suggested ${plural(deletions, "wrong one")}` : ""}. ` +
        `Your answers are right in ${matching} of ${plural(draft.steps.length, "field")}.`,
    ),
  );
}
