// The whole record before it is saved, and for an example how it compares with the true one.

import { answerView, button, element, nameView, plural } from "./dom.js";
import { valueKey } from "./search.js";

export class ReviewScreen {
  input = null;
  #rows;
  #save;

  constructor(session) {
    const { draft, outcome } = session;
    const fieldIds = draft.places.slice(0, -1);
    const skipped = fieldIds.filter((id) => (draft.answers[id] ?? null) === null && !draft.problems[id]).map((id) => draft.fields[id].name);
    this.#rows = fieldIds.map((fieldId) => row(session, fieldId));
    this.#save = button(".primary", "Save", () => session.save(), "Enter");
    this.root = element(
      `section.card.review${outcome ? ".compared" : ""}`,
      {},
      element("div.title", {}, element("h2", {}, "Review"), element("p", {}, "Click an answer to change it, or reach it with ↑ ↓")),
      outcome && verdict(draft, outcome),
      outcome && element("div.heads", {}, ["", "Your answer", "True values"].map((head) => element("span", {}, head))),
      element("div.answers", {}, this.#rows),
      skipped.length > 0 && element("p.notice.warning", {}, `Skipped, and saved as not answered: ${skipped.join(", ")}`),
      element("div.actions", {}, button("", "Back", () => session.back(), "←"), element("span.spacer"), this.#save),
    );
  }

  focus() {
    this.#save.focus({ preventScroll: true });
  }

  get focusedRow() {
    return this.#rows.find((each) => each === each.getRootNode().activeElement);
  }

  moveAmongRows(by) {
    const stops = [...this.#rows, this.#save];
    stops.at((stops.indexOf(this.focusedRow ?? this.#save) + by) % stops.length).focus();
  }
}

const asKeys = (labels) => JSON.stringify(labels?.map(valueKey).sort());
const agrees = (draft, outcome, fieldId) => asKeys(draft.answers[fieldId]) === asKeys(outcome.truth[fieldId]);

function row(session, fieldId) {
  const { draft, outcome } = session;
  const truth = outcome?.truth[fieldId];
  return element(
    "button.answer",
    { type: "button", onclick: () => session.goTo(fieldId) },
    nameView(draft.fields[fieldId].name),
    answerView(draft.answers[fieldId] ?? null),
    truth && element(`span.truth.${agrees(draft, outcome, fieldId) ? "same" : "other"}`, {}, answerView(truth)),
    remark(session, fieldId),
  );
}

function remark({ draft, doubts }, fieldId) {
  const [problem, unlisted, likelier] = [draft.problems[fieldId], draft.unlisted[fieldId], doubts[fieldId]];
  if (problem) return element("span.remark.problem", {}, problem);
  if (unlisted) return element("span.remark.doubt", {}, `Saving adds “${unlisted.join("”, “")}” to the list.`);
  return likelier && element("span.remark.doubt", {}, `Unusual for this record. “${likelier}” is more likely.`);
}

function verdict(draft, outcome) {
  const { values, additions, deletions, effortSaved } = outcome;
  const matching = draft.choices.filter((fieldId) => agrees(draft, outcome, fieldId)).length;
  const share = `${Math.abs(Math.round(100 * effortSaved))}%`;
  return element(
    "div.outcome",
    {},
    element("strong", {}, effortSaved < 0 ? `${share} more effort` : `${share} effort saved`),
    element(
      "p",
      {},
      `The true record has ${plural(values, "value")}. Entering it with suggestions takes adding ${additions} and ` +
        `unticking ${deletions}, where an addition counts double. ` +
        `Your answers match it in ${matching} of ${plural(draft.choices.length, "field")}.`,
    ),
  );
}
