"""Edits of a field that must look at the stored answers first. Each is one transaction, whatever it changes."""

from collections.abc import Callable
from dataclasses import replace

from taskorder.changes.record import Selection
from taskorder.forms import dependent_lists, edits
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.store import cursors
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.workspace import Workspace, forms, identity


def save(workspace: Workspace, form_id: int, field_id: int, change: Callable[[Field], Field]) -> None:
    """Apply a change to a field as it is now. It may name another kind, or another parent.

    The stored answers must survive a new kind, and tell what goes with what under a new parent.
    """
    with workspace.reading() as transaction:
        seen = forms.load(workspace, transaction, form_id).form
        cursor = cursors.latest(transaction, form_id)
        old = seen.fields[field_id]
        wished = change(old)
        is_of_another_kind = wished.kind is not old.kind
        stored = _stored_answers(transaction, form_id, seen, field_id) if is_of_another_kind else set()
        parent = wished.choices.parent
        has_another_parent = parent != old.choices.parent
        under = _belonging(transaction, form_id, seen, field_id, parent) if has_another_parent else {}

    def edited(form: Form) -> Form:
        current = form.fields[field_id]
        changed = replace(change(current), kind=current.kind).with_choices(parent=current.choices.parent)
        form = form.with_field(changed)
        if has_another_parent:
            form = edits.with_parent(form, field_id, parent, under)
        return (
            form.with_field(edits.with_kind(form.fields[field_id], wished.kind, stored)) if is_of_another_kind else form
        )

    def has_new_answers(transaction: Transaction) -> bool:
        """Only the latest records are read under the lock."""
        latest = cursors.ids_since(transaction, form_id, cursor, Selection().arrivals, stored_records.LARGEST_ID)
        known = len(stored)
        stored.update(
            row[field_id] for row in stored_records.answers_of(transaction, form_id, latest) if field_id < len(row)
        )
        return len(stored) > known

    forms.edit(workspace, form_id, edited, is_outdated=has_new_answers if is_of_another_kind else None)
    if is_of_another_kind:
        identity.ensure_indexed(workspace, form_id)


def set_kind(workspace: Workspace, form_id: int, field_id: int, kind: Kind) -> None:
    save(workspace, form_id, field_id, lambda field: replace(field, kind=kind))


def set_parent(workspace: Workspace, form_id: int, field_id: int, parent_id: int | None) -> None:
    save(workspace, form_id, field_id, lambda field: field.with_choices(parent=parent_id))


def _stored_answers(transaction: Transaction, form_id: int, form: Form, field_id: int) -> set[Answer]:
    selections = (Selection(deleted=deleted) for deleted in (False, True))
    rows = (
        row for selection in selections for row in stored_records.all_answers(transaction, form_id, form, selection)[1]
    )
    return {row[field_id] for row in rows if field_id < len(row)}


def _belonging(
    transaction: Transaction, form_id: int, form: Form, field_id: int, parent_id: int | None
) -> dict[int, frozenset[int]]:
    if parent_id is None:
        return {}
    _, rows = stored_records.all_answers(transaction, form_id, form, Selection())
    unmerged = replace(form, fields=tuple(field.with_choices(merged={}) for field in form.fields))
    return dependent_lists.belonging(Records.from_rows(unmerged, rows), form.fields[parent_id], form.fields[field_id])
