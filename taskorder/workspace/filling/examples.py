"""Trying an example: a demo record that training did not see, to be filled in and then compared."""

from dataclasses import dataclass, replace

from taskorder.errors import InputError
from taskorder.forms.answers import Answer
from taskorder.forms.kinds.document import digest_in
from taskorder.ordering import rules
from taskorder.scoring.metrics import score
from taskorder.scoring.replay import Replayer
from taskorder.store import drafts as stored_drafts
from taskorder.store import records as stored_records
from taskorder.store.drafts import AnswerRow
from taskorder.workspace import Workspace, forms, records
from taskorder.workspace.documents import reading
from taskorder.workspace.filling import drafts, walking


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
        form = forms.load(workspace, transaction, key.form_id)
        row = drafts.find(transaction, form, key)
        if row.example_id is not None:
            return
        if row.revision:
            raise InputError("This record has answers already. Start a new record to try an example.")
        example = stored_records.next_example(transaction, form.id)
        if example is None:
            raise InputError("This form has no example left to try. Type a record of your own.")
        texts = [
            AnswerRow(token=f"given-{field.id}", field_id=field.id, chosen=answer)
            for field in form.form.fields
            if field.is_typed
            and field.id not in form.form.typed_steps
            and isinstance(answer := example.content.answer(field.id), str)
        ]
        stored_drafts.begin_with(transaction, replace(row, example_id=example.id, blind=None), texts)
    for field in form.form.document_fields:  # training has not read it, and the first suggestion needs its words
        if digest := digest_in(example.content.answer(field.id)):
            reading.await_document(workspace, digest)


def verdict(workspace: Workspace, draft: drafts.Draft) -> ExampleVerdict | None:
    """Judged by the true values and not by the person's, or pressing Enter throughout would score perfectly."""
    if draft.row.example_id is None:
        return None
    example = records.with_ids(workspace, draft.stored.id, [draft.row.example_id])
    suggester = walking.assistant_of(workspace, draft).suggester
    truth = example.rows[0].content.current(draft.form)
    replayer = Replayer(suggester.model, example.records, suggester.experience.rankers)
    replay = replayer.replay(rules.to_positions(draft.form, draft.order))
    values, hits, ticks = (int(counts.sum()) for counts in (replay.true, replay.hits, replay.preselected))
    chosen = {field.id: truth[field.id] for field in draft.form.step_fields}
    return ExampleVerdict(chosen, values, values - hits, ticks - hits, score(replay))
