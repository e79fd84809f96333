"""A form's saved records."""

from collections.abc import Collection
from dataclasses import dataclass

from taskorder.records import Records
from taskorder.store import records as stored
from taskorder.store.records import Origin as Origin
from taskorder.store.records import RecordRow
from taskorder.workspace import Workspace, forms

EVERY = tuple(Origin)
ENTERED = (Origin.ENTERED,)
LEARNED_FROM = (Origin.IMPORTED, Origin.ENTERED)


@dataclass(frozen=True)
class Page:
    rows: list[RecordRow]
    records: Records
    """The rows' cells, with the form that names their values."""


def count(workspace: Workspace, form_id: int, origins: Collection[Origin]) -> int:
    with workspace.reading() as transaction:
        return stored.count(transaction, form_id, origins)


def load(workspace: Workspace, form_id: int, origins: Collection[Origin]) -> Records:
    """Oldest first."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        return Records.from_rows(form, stored.all_cells(transaction, form_id, origins))


def newest(workspace: Workspace, form_id: int, origins: Collection[Origin], skip: int, most: int) -> Page:
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        rows = stored.newest(transaction, form_id, origins, skip, most)
    return Page(rows, Records.from_rows(form, [row.cells for row in rows]))
