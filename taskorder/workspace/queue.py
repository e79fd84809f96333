"""The queue of partly filled records. A person claims one as a draft, and saving that draft completes it."""

from dataclasses import replace
from itertools import chain

from taskorder.errors import ConflictError, InputError
from taskorder.store import drafts as stored_drafts
from taskorder.store import queue as stored
from taskorder.store.database import Transaction
from taskorder.store.drafts import Chosen
from taskorder.store.queue import Item as Item
from taskorder.store.queue import Standing as Standing
from taskorder.store.schema import now
from taskorder.workspace import Workspace, drafts, forms
from taskorder.workspace.drafts import Draft, Key

CLAIM_LOST = (
    "This record went back to the queue, and someone else has taken it. Your answers are kept in this draft; "
    "discard it when you no longer need them."
)


def exists(workspace: Workspace, form_id: int) -> bool:
    with workspace.reading() as transaction:
        return stored.exists(transaction, form_id)


def count(workspace: Workspace, form_id: int, standing: Standing = Standing.WAITING) -> int:
    with workspace.reading() as transaction:
        return stored.count(transaction, form_id, standing)


def oldest(workspace: Workspace, form_id: int, standing: Standing, most: int) -> list[Item]:
    with workspace.reading() as transaction:
        return stored.oldest(transaction, form_id, standing, most)


def claim(workspace: Workspace, key: Key) -> bool:
    """Begin a new draft with the record that has waited longest. False if none waits."""
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, key.form_id)
        row = drafts.find(transaction, form, key)
        if row.queue_id is not None:
            return True
        if row.revision:
            raise InputError("This record has answers already. Start a new record to take one from the queue.")
        if not (waiting := stored.oldest(transaction, key.form_id, Standing.WAITING, 1)):
            return False
        item = waiting[0]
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


def put_back(workspace: Workspace, item: Item) -> None:
    with workspace.writing() as transaction:
        stored.change(transaction, item.id, item.draft_id, note=None, claimed_until=None)


def loss_notice(workspace: Workspace, draft: Draft) -> str | None:
    """For a draft whose queued record has passed to someone else, the words that say so."""
    if draft.row.queue_id is None:
        return None
    with workspace.reading() as transaction:
        item = stored.get(transaction, draft.row.queue_id)
    return None if item and item.draft_id == draft.row.id else CLAIM_LOST


def _earlier_work(transaction: Transaction, item: Item) -> dict[int, Chosen]:
    """The answers of the record's last holder, which carry on."""
    if item.draft_id is None or (row := stored_drafts.get(transaction, item.draft_id)) is None:
        return {}
    latest = {each.field_id: each.chosen for each in chain(*stored_drafts.log(transaction, row))}
    return {field_id: chosen for field_id, chosen in latest.items() if chosen is not None}
