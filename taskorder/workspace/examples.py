"""Trying an example: a demo record that training did not see, to be filled in and then compared."""

from dataclasses import dataclass

from taskorder.errors import InputError
from taskorder.records import Answer, as_answer
from taskorder.scoring.effort import effort
from taskorder.store import drafts as stored_drafts
from taskorder.store import records as stored_records
from taskorder.store.drafts import AnswerRow
from taskorder.workspace import Workspace, drafts


@dataclass(frozen=True)
class Outcome:
    """What it takes to enter the example's true values, with suggestions."""

    truth: dict[int, Answer]
    values: int
    additions: int
    deletions: int

    @property
    def effort_saved(self) -> float:
        return 1 - effort(self.additions, self.deletions) / max(effort(self.values, 0), 1)


def load_example(workspace: Workspace, form_id: int, draft_id: str) -> None:
    """Begin a new draft with an example's text."""
    with workspace.writing() as transaction:
        row, form = drafts.find_or_begin(workspace, transaction, form_id, draft_id)
        if row.example_id is not None:
            return
        if row.revision:
            raise InputError("This record has answers already. Start a new record to try an example.")
        example = stored_records.next_example(transaction, form_id)
        if example is None:
            raise InputError("This form has no example left to try. Type a record of your own.")
        # The text is not a person's answer, so it does not make the draft one to resume.
        for field in form.fields:
            if field.is_typed and isinstance(text := example.cells[field.id], str):
                row = stored_drafts.append(transaction, row, AnswerRow(f"example-{field.id}", field.id, text))
        stored_drafts.mark_example(transaction, row, example.id)


def outcome(workspace: Workspace, draft: drafts.Draft) -> Outcome | None:
    """Judged by the true values and not by the person's, or pressing Enter throughout would score perfectly."""
    if draft.row.example_id is None:
        return None
    with workspace.reading() as transaction:
        cells = stored_records.get(transaction, draft.row.example_id).cells
    form = draft.form
    truth = {field.id: as_answer(field, cells[field.id]) for field in form.fields}
    entry = drafts.assistant_of(workspace, draft).start({field.name: truth[field.id] for field in form.evidence_fields})
    values = additions = deletions = 0
    while step := entry.next():
        true, ticked = set(truth[form.field(step.field).id] or ()), set(step.preselected)
        values, additions, deletions = (
            values + len(true),
            additions + len(true - ticked),
            deletions + len(ticked - true),
        )
        entry.answer(step.field, true)
    return Outcome({field.id: truth[field.id] for field in form.choice_fields}, values, additions, deletions)
