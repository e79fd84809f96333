"""A form's records as they leave the workspace."""

from itertools import chain, count

from taskorder.forms.form import Field, Kind
from taskorder.forms.records import Records, as_column
from taskorder.store import records as stored
from taskorder.store.searching import Selection
from taskorder.workspace import Workspace, forms

CODED_COLUMN = "coded automatically"


def table(workspace: Workspace, form_id: int, selection: Selection) -> Records:
    """Oldest first. If any has answers that no one has looked at, one more column names those fields."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        ids, rows = stored.all_cells(transaction, form_id, form, selection)
        coded = stored.coded_fields(transaction, form_id, form, selection)
    records = Records.from_rows(form, rows)
    if not coded:
        return records
    names = tuple(field.name for field in form.fields)
    wishes = chain([CODED_COLUMN], (f"{CODED_COLUMN} {number}" for number in count(2)))
    mark = Field(len(names), next(each for each in wishes if each not in names), Kind.MULTI, names)
    column = as_column(tuple(coded.get(record_id, ())) for record_id in ids)
    return Records(form.with_field(mark), (*records.columns, column))
