"""A form's records as they leave the workspace."""

import io
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, count

from taskorder.changes.changeset import Changeset
from taskorder.changes.record import Selection
from taskorder.errors import InputError
from taskorder.forms.answers import Answer
from taskorder.forms.choices import Choices
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.kinds.document import digest_in
from taskorder.forms.records import Records, as_column
from taskorder.runtime import files, plain
from taskorder.store import forms as stored_forms
from taskorder.store import records as stored
from taskorder.tables import writing
from taskorder.tables.coded_fields import for_export
from taskorder.tables.options import AUDIT_PREFIX, CODED_COLUMN
from taskorder.tables.source_layout import SourceLayout
from taskorder.workspace import Workspace, forms
from taskorder.workspace.backlog import runs
from taskorder.workspace.documents import keeping

_TABLE_IN_A_ZIP = "records.csv"
_NONE = "(none)"


@dataclass(frozen=True)
class Wishes:
    columns: Sequence[str] = ()
    """The names of the fields to write, in this order. Without any, all are written."""
    labels: bool = False
    like_source: bool = False
    guarded: bool = True
    """Whether a CSV cell that a spreadsheet would run as a formula gets an apostrophe."""


def source_layout(workspace: Workspace, form_id: int) -> SourceLayout | None:
    with workspace.reading() as transaction:
        layout = stored_forms.layout_of(transaction, form_id)
    return None if layout is None else plain.load(SourceLayout, layout)


def written(workspace: Workspace, form_id: int, records: Records, ending: str, wishes: Wishes) -> bytes:
    """The content of a file with this ending, for records from `table`."""
    if ending == ".zip":
        return _zipped(workspace, form_id, records, wishes)
    chosen = for_export(records, wishes.labels)
    if wishes.columns:
        audit = [field.name for field in chosen.form.fields if field.name.startswith(AUDIT_PREFIX)]
        chosen = _with_only(chosen, [*wishes.columns, *audit])
    if not wishes.like_source:
        return writing.to_csv(chosen, wishes.guarded) if ending == ".csv" else writing.WRITERS[ending](chosen)
    if ending != ".csv":
        raise InputError("The source's layout is written as CSV. End the file's name with .csv.")
    if (layout := source_layout(workspace, form_id)) is None:
        raise InputError("This form does not know its source's layout yet. It learns that from the next file imported.")
    return writing.to_source_layout(chosen, layout, wishes.guarded)


def _zipped(workspace: Workspace, form_id: int, records: Records, wishes: Wishes) -> bytes:
    """Pack the table as CSV, and each document at the path that its cell names, so that the zip can be imported."""
    fields = [field for field in records.form.document_fields if not wishes.columns or field.name in wishes.columns]
    references = {answer: digest_in(answer) for field in fields for answer in records.columns[field.id]}
    stored_ones = keeping.states(workspace, set(filter(None, references.values())))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        content = written(workspace, form_id, records, ".csv", wishes)
        archive.writestr(_TABLE_IN_A_ZIP, content, zipfile.ZIP_DEFLATED)
        for reference, digest in references.items():
            if digest in stored_ones:
                archive.writestr(reference, keeping.original(workspace, digest).content)
            if packed.tell() > files.MAX_BYTES:
                raise InputError(
                    f"These documents are more than {files.MAX_BYTES // 10**6:,} MB. Export fewer records."
                )
    return packed.getvalue()


def table(workspace: Workspace, form_id: int, selection: Selection, *, with_audit: bool = False) -> Records:
    """Oldest first. If any has answers that no one has looked at, one more column names those fields.

    with_audit: further columns say who saved each record and when, and what a coding run had filled in.
    """
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        ids, rows = stored.all_answers(transaction, form_id, form, selection)
        coded = stored.coded_fields(transaction, form_id, form, selection)
        saves = stored.last_saves(transaction, ids) if with_audit else {}
    records = Records.from_rows(form, rows)
    if coded:
        marks = Choices(values=tuple(field.name for field in form.fields))
        records = _with_column(records, CODED_COLUMN, (tuple(coded.get(at, ())) for at in ids), Kind.MULTI, marks)
    for title, cells in _audit(workspace, form, ids, saves).items() if with_audit else ():
        records = _with_column(records, AUDIT_PREFIX + title, cells, Kind.IGNORED, Choices())
    return records


def _audit(
    workspace: Workspace, form: Form, ids: Sequence[int], saves: Mapping[int, tuple[str | None, datetime]]
) -> dict[str, list[str | None]]:
    machine = runs.latest(workspace, ids)
    columns: dict[str, list[str | None]] = {
        "record": list(map(str, ids)),
        "saved by": [saves[at][0] for at in ids],
        "saved at": [saves[at][1].isoformat(timespec="seconds") for at in ids],
        "coding run": [_named(machine[at].run) if at in machine else None for at in ids],
    }
    for field in (form.fields[at] for at in sorted({at for own in machine.values() for at in own.answers})):
        coded = [machine[at].answers.get(field.id) if at in machine else None for at in ids]
        shown = (field.show(own.answer) if own else None for own in coded)
        columns[f"{field.name} as coded"] = ["|".join(own) or _NONE if isinstance(own, list) else own for own in shown]
        columns[f"{field.name} confidence"] = [str(own.confidence) if own and own.confidence else None for own in coded]
    return columns


def _named(run: Changeset) -> str:
    return f"{run.id} (undone)" if run.is_undone else str(run.id)


def _with_column(records: Records, title: str, cells: Iterable[Answer], kind: Kind, choices: Choices) -> Records:
    form = records.form
    wishes = chain([title], (f"{title} {number}" for number in count(2)))
    field = Field(len(form.fields), next(wish for wish in wishes if not form.has_field(wish)), kind, choices=choices)
    return Records(form.with_field(field), (*records.columns, as_column(cells)))


def _with_only(records: Records, names: Sequence[str]) -> Records:
    kept = [records.form.field(name) for name in dict.fromkeys(names)]
    fields = tuple(replace(field, id=position) for position, field in enumerate(kept))
    return Records(replace(records.form, fields=fields), tuple(records.columns[field.id] for field in kept))
