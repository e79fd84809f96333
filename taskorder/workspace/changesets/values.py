"""Taking values off their lists again when the records that brought them are gone."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from taskorder.changes.change import Act
from taskorder.changes.changeset import Changeset
from taskorder.changes.content import Arrival
from taskorder.changes.record import Selection
from taskorder.forms import edits
from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.store import changesets, cursors
from taskorder.store import forms as stored_forms
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.workspace import Workspace, forms

ByField: TypeAlias = Mapping[int, frozenset[int]]
"""Ids of values, by the id of their field."""


def drop_those_of_undone(workspace: Workspace, form_id: int) -> None:
    """Let the values lapse that only undone changesets brought. An earlier undo may have had to leave some."""

    def lapse(transaction: Transaction, form: Form, unused: ByField) -> Form:
        for changeset in _without_claim(transaction, form_id):  # whoever lists one again has brought it
            known = changeset.details.new_values
            if left := {at: known[at] - unused[at] for at in known.keys() & unused.keys()}:
                details = replace(changeset.details, new_values={at: ids for at, ids in (known | left).items() if ids})
                changesets.update(transaction, replace(changeset, details=details))
        return edits.with_lapsed(form, unused)

    brought: dict[int, frozenset[int]] = defaultdict(frozenset)
    with workspace.reading() as transaction:
        for changeset in _without_claim(transaction, form_id):
            for field_id, value_ids in changeset.details.new_values.items():
                brought[field_id] |= value_ids
    drop_unused(workspace, form_id, brought, lapse)


def credit_with(workspace: Workspace, form_id: int, changeset_id: int, labels: Collection[tuple[int, str]]) -> None:
    """Count values, by field id and label, as brought by a changeset that named them before a later one listed them."""
    if not labels:
        return
    with workspace.writing() as transaction:
        fields = forms.load(workspace, transaction, form_id).form.fields
        if (changeset := changesets.get(transaction, changeset_id)) is None:
            return
        named = {(field_id, fields[field_id].choices.own_id(label)) for field_id, label in labels}
        brought = dict(changeset.details.new_values)
        for other in changesets.with_new_values(transaction, form_id):  # and so none that a lead has added
            for field_id, value_ids in other.details.new_values.items():
                if shared := {value_id for value_id in value_ids if (field_id, value_id) in named}:
                    brought[field_id] = brought.get(field_id, frozenset()) | shared
        changesets.update(transaction, replace(changeset, details=replace(changeset.details, new_values=brought)))


def drop_unused(
    workspace: Workspace,
    form_id: int,
    candidates: ByField,
    drop: Callable[[Transaction, Form, ByField], Form],
    *,
    counts_deleted: bool = False,
) -> None:
    """Have `drop` take out the candidates that no record uses. Only the latest records are read under the lock."""
    if not candidates:
        return
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        cursor = cursors.latest(transaction, form_id)
        unused = candidates
        for deleted in {False, counts_deleted}:
            selection = Selection(arrivals=tuple(Arrival), deleted=deleted)
            unused = _without_used(form, unused, stored_records.all_answers(transaction, form_id, form, selection)[1])
    if not unused:
        return
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        latest = cursors.ids_since(transaction, form_id, cursor, tuple(Arrival), stored_records.LARGEST_ID)
        rows = stored_records.answers_of(transaction, form_id, latest)
        for record in stored_records.in_conflict(transaction, form_id, stored_records.LARGEST_ID):
            rows.append(tuple(map(record.content.pending.outside.get, range(len(form.fields)))))
        stored_forms.save(transaction, form_id, form, drop(transaction, form, _without_used(form, unused, rows)))


def _without_claim(transaction: Transaction, form_id: int) -> list[Changeset]:
    """List the changesets whose values stay only while they are used. An undo lists those that it gives back."""
    found = changesets.with_new_values(transaction, form_id)
    return [changeset for changeset in found if changeset.is_undone or changeset.act is Act.UNDO]


def _without_used(form: Form, candidates: ByField, rows: Sequence[Sequence[Answer]]) -> ByField:
    unused = {}
    for field in (form.fields[field_id] for field_id in candidates):
        answers = {row[field.id] for row in rows if field.id < len(row)}
        used = (field.choices.ids_in(own) or () for answer in answers for own in (answer, field.current(answer)))
        unused[field.id] = candidates[field.id].difference(*used)
    return {field_id: value_ids for field_id, value_ids in unused.items() if value_ids}
