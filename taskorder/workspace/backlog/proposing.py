"""What the form would answer in queued records."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from taskorder.changes.change import Change
from taskorder.changes.record import Record
from taskorder.changes.task import Task
from taskorder.errors import ConflictError
from taskorder.forms.records import Records
from taskorder.store import tasks
from taskorder.store.database import Transaction
from taskorder.suggesting.backlog import coding
from taskorder.suggesting.backlog.proposal import Proposals
from taskorder.team.job import Job, State
from taskorder.workspace import Workspace, forms, jobs, models, queue
from taskorder.workspace.changesets.committing import Hooks
from taskorder.workspace.changesets.deciding import Outcome
from taskorder.workspace.documents import duplicates, texts
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.queue import Queued

_Item = TypeVar("_Item")


class Proposer:
    """A form's model as it is now, for the queued records that nobody has begun."""

    def __init__(self, workspace: Workspace, form_id: int) -> None:
        self._workspace = workspace
        self.stored = forms.get(workspace, form_id)
        assistant = models.current(workspace, self.stored)
        self._suggester, self._order = assistant.suggester, assistant.as_walked
        with workspace.reading() as transaction:
            self.task_ids = tasks.untouched_ids(transaction, form_id)

    def proposals(self, waiting: Sequence[Queued], up_to: int | None = None) -> list[Proposals]:
        """There is none where a person has turned it down, nor while a record's document has not been read.

        `up_to` is the id of the last field needed.
        """
        order = self._order[: self._order.index(up_to) + 1] if up_to in self._order else self._order
        records = self.as_records(waiting)
        found = coding.propose(self._suggester, order, records, self.stored.form.settings.precision)
        for position in texts.without_text(records):
            found[position] = {}
        return [
            {field_id: own[field_id] for field_id in own if field_id not in record.content.pending.turned_down}
            for (_, record), own in zip(waiting, found, strict=True)
        ]

    def blanks(self, record: Record) -> int:
        """Count the open fields that get suggestions."""
        return sum(field.is_asked and record.content.answer(field.id) is None for field in self.stored.form.step_fields)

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


def job_of(workspace: Workspace, form_id: int) -> Job | None:
    """Return the latest drawing, run or ranking. They share a key, so only one goes on at a time."""
    return jobs.find(workspace, _key(form_id))


def start(workspace: Workspace, form_id: int, task: jobs.Task, **arguments: Any) -> None:
    if (job := job_of(workspace, form_id)) and job.state is State.RUNNING:
        raise ConflictError("Someone has just started work on this queue. Try again when that has ended.")
    jobs.ensure(workspace, _key(form_id), task, again=True, form_id=form_id, **arguments)


def in_pieces(whole: Sequence[_Item], size: int) -> Iterator[Sequence[_Item]]:
    return (whole[start : start + size] for start in range(0, len(whole), size))


def _key(form_id: int) -> str:
    return f"coding:{form_id}"
