"""The queue of partly filled records. A person claims one as a draft, and saving that draft completes it."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain

from taskorder.errors import ConflictError, InputError
from taskorder.store import drafts as stored_drafts
from taskorder.store import queue as stored
from taskorder.store.database import Transaction
from taskorder.store.drafts import Chosen
from taskorder.store.queue import Item as Item
from taskorder.store.queue import Priority as Priority
from taskorder.store.queue import Standing as Standing
from taskorder.store.schema import now
from taskorder.workspace import Workspace, forms
from taskorder.workspace.filling import drafts
from taskorder.workspace.filling.drafts import Draft, Key

CLAIM_LOST = (
    "This record went back to the queue, and someone else has taken it. Your answers are kept in this draft; "
    "discard it when you no longer need them."
)
REMOVED = (
    "This record was removed from the queue. Your answers are kept in this draft. To save them, have it put back "
    "under Records → Queue."
)


def exists(workspace: Workspace, form_id: int) -> bool:
    with workspace.reading() as transaction:
        return stored.exists(transaction, form_id)


def count(workspace: Workspace, form_id: int, standing: Standing = Standing.WAITING, words: str = "") -> int:
    with workspace.reading() as transaction:
        return stored.count(transaction, form_id, standing, words)


def count_for(workspace: Workspace, form_id: int, person: str | None) -> int:
    with workspace.reading() as transaction:
        return stored.count_for(transaction, form_id, person)


def listed(
    workspace: Workspace, form_id: int, standing: Standing, most: int, words: str = "", offset: int = 0
) -> list[Item]:
    """In the order in which they are handed out."""
    with workspace.reading() as transaction:
        return stored.listed(transaction, form_id, standing, most, words, offset)


def claim(workspace: Workspace, key: Key) -> bool:
    """Begin a new draft with the record whose turn it is. False if none waits."""
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, key.form_id)
        row = drafts.find(transaction, form, key)
        if row.queue_id is not None:
            return True
        if row.revision:
            raise InputError("This record has answers already. Start a new record to take one from the queue.")
        if (item := stored.next_for(transaction, key.form_id, key.author)) is None:
            return False
        row = replace(row, queue_id=item.id, unaided=row.unaided and not item.unseen)
        row = stored_drafts.begin_with(transaction, row, item.settled | _earlier_work(transaction, item))
        # One revision more puts it among its holder's unfinished records, even before their first answer.
        stored_drafts.change(transaction, row, revision=row.revision + 1)
        until = now() + drafts.CLAIM_LASTS
        return stored.change(
            transaction, item.id, item.draft_id, draft_id=row.id, holder=key.author, claimed_until=until
        )


def park(workspace: Workspace, key: Key, note: str) -> None:
    """Set a claimed record aside, with its answers so far, until someone puts it back."""
    with workspace.writing() as transaction:
        row = drafts.find(transaction, forms.load(workspace, transaction, key.form_id), key)
        if row.queue_id is None or not stored.change(transaction, row.queue_id, row.id, note=note):
            raise ConflictError("Only a record that you hold from the queue can be parked. Use Finish later.")
        stored_drafts.change(transaction, row, saved_revision=row.revision)


def put_back(workspace: Workspace, form_id: int, standing: Standing, item_ids: Collection[int]) -> int:
    """Let held, parked or removed records wait again, with their answers so far.

    This and the next three change only those that still have the standing, and give how many that were.
    """
    return _change(workspace, form_id, standing, item_ids, note=None, claimed_until=None, done=False, removed=False)


def remove(workspace: Workspace, form_id: int, standing: Standing, item_ids: Collection[int]) -> int:
    """Their ids stay taken, so that the next import does not queue them again."""
    return _change(workspace, form_id, standing, item_ids, done=True, removed=True)


def prioritise(
    workspace: Workspace, form_id: int, standing: Standing, item_ids: Collection[int], priority: Priority
) -> int:
    return _change(workspace, form_id, standing, item_ids, priority=priority)


def assign(
    workspace: Workspace, form_id: int, standing: Standing, item_ids: Collection[int], person: str | None
) -> int:
    """Only that person is handed them. With None, anyone is."""
    return _change(workspace, form_id, standing, item_ids, assignee=person)


def loss_notice(draft: Draft) -> str | None:
    """For a draft whose queued record has passed to someone else or was removed, the words that say so."""
    item = draft.queued
    if draft.row.queue_id is None or draft.record:
        return None
    if item is None or item.removed:
        return REMOVED
    return None if item.draft_id == draft.row.id else CLAIM_LOST


def _change(workspace: Workspace, form_id: int, standing: Standing, ids: Collection[int], **columns: object) -> int:
    if standing is Standing.DONE:
        raise InputError("These are saved records now. Change them under Saved.")
    with workspace.writing() as transaction:
        return stored.change_all(transaction, form_id, standing, ids, **columns)


def _earlier_work(transaction: Transaction, item: Item) -> dict[int, Chosen]:
    """The answers of the record's last holder, which carry on."""
    if item.draft_id is None or (row := stored_drafts.get(transaction, item.draft_id)) is None:
        return {}
    latest = {each.field_id: each.chosen for each in chain(*stored_drafts.log(transaction, row))}
    return {field_id: chosen for field_id, chosen in latest.items() if chosen is not None}
