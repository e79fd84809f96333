"""The queue of partly filled records. A person claims one as a draft, and saving that draft completes it."""

from taskorder.errors import ConflictError, InputError
from taskorder.ordering import rules
from taskorder.store import drafts as stored_drafts
from taskorder.store import queue as stored
from taskorder.store.queue import Item as Item
from taskorder.store.queue import Standing as Standing
from taskorder.store.schema import now
from taskorder.workspace import Workspace, drafts
from taskorder.workspace.drafts import Key


def count(workspace: Workspace, form_id: int, standing: Standing = Standing.WAITING) -> int:
    with workspace.reading() as transaction:
        return stored.count(transaction, form_id, standing)


def oldest(workspace: Workspace, form_id: int, standing: Standing, most: int) -> list[Item]:
    with workspace.reading() as transaction:
        return stored.oldest(transaction, form_id, standing, most)


def claim(workspace: Workspace, key: Key) -> bool:
    """Begin a new draft with the record that has waited longest. False if none waits."""
    with workspace.writing() as transaction:
        row, form = drafts.find_or_begin(workspace, transaction, key, store=False)
        if row.queue_id is not None:
            return True
        if row.revision:
            raise InputError("This record has answers already. Start a new record to take one from the queue.")
        if not (waiting := stored.oldest(transaction, key.form_id, Standing.WAITING, 1)):
            return False
        item, (row, _) = waiting[0], drafts.find_or_begin(workspace, transaction, key)
        parents_first = [field.id for field in form.form.fields if not field.is_choice] + rules.mended(form.form, [])
        given = dict(enumerate(item.given))
        earlier = stored_drafts.standing_answers(transaction, item.draft_id) if item.draft_id else {}
        for layer in ({at: given.get(at) for at in parents_first}, earlier):  # an earlier holder's work carries on
            row = stored_drafts.append_given(
                transaction, row, {at: each for at, each in layer.items() if each is not None}
            )
        stored_drafts.change(transaction, row, queue_id=item.id, saved_revision=row.revision)
        until = now() + drafts.CLAIM_LASTS
        return stored.change(
            transaction, item.id, item.draft_id, draft_id=row.id, holder=key.author, claimed_until=until
        )


def park(workspace: Workspace, key: Key, note: str) -> None:
    """Set a claimed record aside, with its answers so far, until someone puts it back."""
    with workspace.writing() as transaction:
        row, _ = drafts.find_or_begin(workspace, transaction, key, store=False)
        if row.queue_id is None or not stored.change(transaction, row.queue_id, row.id, note=note):
            raise ConflictError("Only a record that you hold from the queue can be parked. Use Finish later.")
        stored_drafts.change(transaction, row, saved_revision=row.revision)


def put_back(workspace: Workspace, item: Item) -> None:
    with workspace.writing() as transaction:
        stored.change(transaction, item.id, item.draft_id, note=None, claimed_until=None)
