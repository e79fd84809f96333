"""Finding records by their ids."""

from taskorder.changes.record import Record
from taskorder.store import forms as stored_forms
from taskorder.store import keys
from taskorder.store import records as stored_records
from taskorder.store.upkeep import indexing
from taskorder.workspace import Workspace, forms


def ensure_indexed(workspace: Workspace, form_id: int) -> None:
    """Bring the form's keys and search text up to date, piece by piece. Mostly they are."""
    while not (form := forms.get(workspace, form_id)).row.indexed:
        last_id: int | None = 0
        while last_id is not None:
            with workspace.database.writing_piece() as transaction:
                current = forms.load(workspace, transaction, form_id).form
                last_id = indexing.index_records(transaction, form_id, current, last_id)
        with workspace.writing() as transaction:
            current, count = forms.load(workspace, transaction, form_id).form, len(form.form.fields)
            if keys.grounds(current, count) == keys.grounds(form.form, count):
                stored_forms.change(transaction, form_id, indexed=True)


def holder_of(workspace: Workspace, form_id: int, written: str) -> Record | None:
    """Return the record that has this id, unless it is deleted."""
    with workspace.reading() as transaction:
        found = stored_records.with_keys(transaction, form_id, [keys.id_key(form_id, written.strip())])
    return next((holder for holder, *_ in found.values() if not holder.content.deleted), None)
