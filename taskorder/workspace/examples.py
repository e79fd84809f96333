"""Trying an example: a demo record that training did not see, to be filled in and then compared."""

from dataclasses import dataclass

from taskorder.assistant import suggester_of
from taskorder.errors import InputError
from taskorder.forms.records import Answer
from taskorder.ordering import rules
from taskorder.scoring.metrics import score
from taskorder.scoring.replay import Replayer
from taskorder.store import drafts as stored_drafts
from taskorder.store import records as stored_records
from taskorder.workspace import Workspace, answers, drafts, records


@dataclass(frozen=True)
class ExampleVerdict:
    """What it takes to enter the example's true values, with suggestions."""

    truth: dict[int, Answer]
    values: int
    additions: int
    deletions: int
    effort_saved: float


def load_example(workspace: Workspace, key: drafts.Key) -> None:
    """Begin a new draft with an example's text."""
    with workspace.writing() as transaction:
        row, form = drafts.find_or_begin(workspace, transaction, key)
        if row.example_id is not None:
            return
        if row.revision:
            raise InputError("This record has answers already. Start a new record to try an example.")
        example = stored_records.next_example(transaction, form.id)
        if example is None:
            raise InputError("This form has no example left to try. Type a record of your own.")
        texts = {
            at: cell for at, cell in enumerate(example.cells) if isinstance(cell, str) and form.form.fields[at].is_typed
        }
        row = stored_drafts.append_given(transaction, row, texts)
        # The text is not a person's answer, so it does not make the draft one to resume.
        stored_drafts.change(transaction, row, example_id=example.id, saved_revision=row.revision, unaided=False)


def outcome(workspace: Workspace, draft: drafts.Draft) -> ExampleVerdict | None:
    """Judged by the true values and not by the person's, or pressing Enter throughout would score perfectly."""
    if draft.row.example_id is None:
        return None
    example = records.with_ids(workspace, draft.stored.id, [draft.row.example_id])
    model, truth = (
        suggester_of(drafts.assistant_of(workspace, draft)).model,
        answers.from_cells(draft.form, example.rows[0].cells),
    )
    replay = Replayer(model, example.records).replay(rules.to_positions(draft.form, draft.order))
    values, hits, ticks = (int(counts.sum()) for counts in (replay.true, replay.hits, replay.preselected))
    chosen = {field.id: truth[field.id] for field in draft.form.choice_fields}
    return ExampleVerdict(chosen, values, values - hits, ticks - hits, score(replay))
