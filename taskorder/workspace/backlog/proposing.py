"""What the form would answer in queued records."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from taskorder.changes.change import Change
from taskorder.changes.record import Record
from taskorder.changes.task import Task
from taskorder.errors import ConflictError
from taskorder.forms.records import Records
from taskorder.store import tasks
from taskorder.store.database import Transaction
from taskorder.suggesting import coding
from taskorder.suggesting.coding import Proposals
from taskorder.suggesting.sureness import Bar
from taskorder.workspace import Workspace, forms, models, queue
from taskorder.workspace.changesets.committing import Hooks
from taskorder.workspace.changesets.deciding import Outcome
from taskorder.workspace.documents import duplicates, texts
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.queue import Queued


class Proposer:
    """A form's model as it is now, for the queued records that nobody has begun."""

    def __init__(self, workspace: Workspace, form_id: int) -> None:
        self._workspace = workspace
        self.stored = forms.get(workspace, form_id)
        assistant = models.current(workspace, self.stored)
        self._suggester, self._order = assistant.suggester, assistant.as_walked
        with workspace.reading() as transaction:
            self.task_ids = tasks.untouched_ids(transaction, form_id)
        step = coding.sample_step(self._suggester, len(self.task_ids))
        self.sample = untouched(workspace, form_id, self.task_ids[::step])
        form = self.stored.form
        self.bar: Bar = coding.bar_for(
            self._suggester, self._order, self.as_records(self.sample), form.settings.precision
        )

    def proposals(self, waiting: Sequence[Queued], up_to: int | None = None) -> list[Proposals]:
        """There is none where a person has turned it down, nor while a record's document has not been read.

        `up_to` is the id of the last field needed.
        """
        order = self._order[: self._order.index(up_to) + 1] if up_to in self._order else self._order
        records = self.as_records(waiting)
        found = coding.propose(self._suggester, order, records, self.bar)
        for position in texts.without_text(records):
            found[position] = {}
        return [
            {field_id: own[field_id] for field_id in own if field_id not in record.content.pending.turned_down}
            for (_, record), own in zip(waiting, found, strict=True)
        ]

    def as_records(self, waiting: Sequence[Queued]) -> Records:
        records = Records.from_rows(self.stored.form, [record.content.answers for _, record in waiting])
        with self._workspace.reading() as transaction:
            return texts.in_records(transaction, records)


def untouched(workspace: Workspace, form_id: int, task_ids: Sequence[int]) -> list[Queued]:
    """Return those of the tasks that still wait, and that nobody has begun."""
    with workspace.reading() as transaction:
        found = [task for task in tasks.with_ids(transaction, form_id, task_ids) if task.is_untouched]
        return queue.with_records(transaction, form_id, found)


def with_duplicate_held(workspace: Workspace, form: StoredForm, record: Record, change: Change) -> Change:
    """Keep a change from finishing a likely duplicate, so that a person meets the review's warning.

    Where only lists are coded, many records are alike, and one more does no harm.
    """
    if not change.finishes or not (form.form.typed_steps or form.form.document_fields):
        return change
    answers = record.content.current(form.form) | dict(change.answers)
    return replace(change, finishes=not duplicates.of(workspace, form, answers, record.id, queued_too=True))


def only_while(is_free: Callable[[Task, Outcome], bool]) -> Hooks:
    """Return the hooks that leave a record alone if, under the lock, its task is no longer free for the change."""

    def refuse_the_rest(transaction: Transaction, outcomes: Sequence[Outcome]) -> None:
        records = {outcome.before.id: outcome for outcome in outcomes if outcome.before}
        current = tasks.of_records(transaction, records)
        for record_id, outcome in records.items():
            if not ((task := current.get(record_id)) and task.is_untouched and is_free(task, outcome)):
                outcome.refuse(ConflictError("Someone else has taken this record meanwhile."))

    return Hooks(before=refuse_the_rest)
