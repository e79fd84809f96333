"""The queue of records that wait for a person. A person claims one as a draft, and saving that draft finishes it."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from taskorder.changes.blind_checks import Blind
from taskorder.changes.record import Record
from taskorder.changes.task import Priority, Standing, Task
from taskorder.errors import ConflictError, InputError
from taskorder.store import drafts as stored_drafts
from taskorder.store import records as stored_records
from taskorder.store import tasks
from taskorder.store.checks import rechecks
from taskorder.store.database import Transaction
from taskorder.store.drafts import AnswerRow
from taskorder.store.schema import now
from taskorder.workspace import Workspace, forms
from taskorder.workspace.checks import rechecking
from taskorder.workspace.filling import drafts
from taskorder.workspace.filling.drafts import Key


class Queued(NamedTuple):
    task: Task
    record: Record


def exists(workspace: Workspace, form_id: int) -> bool:
    with workspace.reading() as transaction:
        return tasks.exists(transaction, form_id)


def count(workspace: Workspace, form_id: int, standing: Standing = Standing.WAITING, words: str = "") -> int:
    with workspace.reading() as transaction:
        return tasks.count(transaction, form_id, standing, words)


def count_open(workspace: Workspace, form_id: int) -> int:
    """Count the records that the queue holds: waiting, in work or parked."""
    with workspace.reading() as transaction:
        return sum(
            tasks.count(transaction, form_id, own) for own in (Standing.WAITING, Standing.CLAIMED, Standing.PARKED)
        )


def count_for(workspace: Workspace, form_id: int, person: str | None) -> int:
    """Count what a person could take: waiting records, and saved ones that want a second answer."""
    with workspace.reading() as transaction:
        return tasks.count_for(transaction, form_id, person) + rechecks.count_for(transaction, form_id, person)


def listed(
    workspace: Workspace, form_id: int, standing: Standing, most: int, words: str = "", offset: int = 0
) -> list[Queued]:
    """List records in the order in which they are handed out."""
    with workspace.reading() as transaction:
        return with_records(transaction, form_id, tasks.listed(transaction, form_id, standing, most, words, offset))


def with_records(transaction: Transaction, form_id: int, found: Collection[Task]) -> list[Queued]:
    records = stored_records.with_ids(transaction, form_id, [task.record_id for task in found])
    return [Queued(task, record) for task, record in zip(found, records, strict=True)]


def claim(workspace: Workspace, key: Key) -> bool:
    """Begin a new draft with the next record: the sample's, a recheck, or any other. False if none waits."""
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, key.form_id)
        row = drafts.find(transaction, form, key)
        if row.task_id is not None or row.recheck_id is not None:
            return True
        if row.revision:
            raise InputError("This record has answers already. Start a new record to take one from the queue.")
        task = tasks.next_drawn_for(transaction, key.form_id, key.author)
        if task is None and rechecking.claim(transaction, form.form, row):
            return True
        if (task := task or tasks.next_for(transaction, key.form_id, key.author)) is None:
            return False
        earlier = _earlier_work(transaction, task)
        blind = Blind.SAMPLE if task.drawn is not None else None if earlier else row.blind
        row = stored_drafts.begin_with(transaction, replace(row, task_id=task.id, blind=blind), earlier)
        # One revision more puts it among its holder's unfinished records, even before their first answer.
        stored_drafts.change(transaction, row, revision=row.revision + 1)
        tasks.change(transaction, task.id, draft_id=row.id, holder=key.author, claimed_until=now() + drafts.CLAIM_LASTS)
    return True


def park(workspace: Workspace, key: Key, note: str) -> None:
    """Set a claimed record aside, with its answers so far, until someone puts it back."""
    with workspace.writing() as transaction:
        row = drafts.find(transaction, forms.load(workspace, transaction, key.form_id), key)
        if row.task_id is None or not tasks.change_held(transaction, row.task_id, row.id, note=note):
            raise ConflictError("Only a record that you hold from the queue can be parked. Use Finish later.")
        stored_drafts.change(transaction, row, saved_revision=row.revision)


def put_back(workspace: Workspace, form_id: int, standing: Standing, task_ids: Collection[int]) -> int:
    """Let held, parked or removed records wait again, with their answers so far.

    This and the next three change only those that still have the standing, and return how many that were.
    """
    if standing is Standing.REMOVED:  # whoever held one can go on with it
        return _change(workspace, form_id, standing, task_ids, note=None, removed=False)
    return _change(workspace, form_id, standing, task_ids, note=None, claimed_until=None)


def remove(workspace: Workspace, form_id: int, standing: Standing, task_ids: Collection[int]) -> int:
    """Their ids stay taken, so that the next import does not queue them again."""
    return _change(workspace, form_id, standing, task_ids, removed=True)


def prioritise(
    workspace: Workspace, form_id: int, standing: Standing, task_ids: Collection[int], priority: Priority
) -> int:
    return _change(workspace, form_id, standing, task_ids, priority=priority)


def assign(
    workspace: Workspace, form_id: int, standing: Standing, task_ids: Collection[int], person: str | None
) -> int:
    """Hand them only to that person, and take them from anyone else who holds them. With None, anyone gets them."""
    return _change(workspace, form_id, standing, task_ids, assignee=person)


def _change(workspace: Workspace, form_id: int, standing: Standing, ids: Collection[int], **columns: object) -> int:
    if standing is Standing.DONE:
        raise InputError("These are saved records now. Change them under Saved.")
    with workspace.writing() as transaction:
        changed = tasks.change_all(transaction, form_id, standing, ids, **columns)
        tasks.release_from_others(transaction, ids)
    return changed


def _earlier_work(transaction: Transaction, task: Task) -> list[AnswerRow]:
    """Return the answers of the record's last holder, which carry on. What they skipped is asked again."""
    if task.draft_id is None or (row := stored_drafts.get(transaction, task.draft_id)) is None:
        return []
    log = list(chain(*stored_drafts.log(transaction, row)))
    latest = {logged.field_id: logged.chosen for logged in log}
    return [logged for logged in log if latest[logged.field_id] is not None]
