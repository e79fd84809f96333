"""A form's records as they leave the workspace."""

import pickle
import weakref
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

from taskorder.changes.changeset import Changeset
from taskorder.changes.record import Selection
from taskorder.errors import InputError, StorageError
from taskorder.forms.answers import Answer
from taskorder.forms.choices import Choices
from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.kinds.document import digest_in
from taskorder.forms.records import Column, Records, as_column
from taskorder.runtime import files, plain
from taskorder.store import forms as stored_forms
from taskorder.store import records as stored
from taskorder.store.records import Exported
from taskorder.tables import writing
from taskorder.tables.coded_fields import for_export
from taskorder.tables.options import AUDIT_PREFIX, CODED_COLUMN
from taskorder.tables.pieces import Pieces
from taskorder.tables.source_layout import SourceLayout
from taskorder.workspace import Workspace, forms
from taskorder.workspace.backlog import runs
from taskorder.workspace.backlog.runs import MachineAnswers
from taskorder.workspace.documents import keeping

ROWS_AT_ONCE = 2_000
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


class Table:
    """A form's records as they were at one moment, oldest first. They wait in a temporary file, and come in pieces.

    If any has answers that no one has looked at, one more column names those fields.
    """

    def __init__(self, workspace: Workspace, form_id: int, selection: Selection, *, with_audit: bool = False) -> None:
        """with_audit: further columns say who saved each record and when, and what a coding run had filled in."""
        self._with_audit = with_audit
        self._file = files.scratch()
        weakref.finalize(self, self._file.close)
        self._starts: list[int] = []
        self._count = 0
        self._has_coded = False
        self._ever_coded: set[int] = set()
        with workspace.reading() as transaction:
            self.form = forms.load(workspace, transaction, form_id).form
            for rows in stored.in_pieces(transaction, form_id, self.form, selection, ROWS_AT_ONCE):
                self._keep(rows, runs.latest(workspace, [row.id for row in rows]) if with_audit else {})
        if not self._starts:
            self._keep([], {})

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Records]:
        for start in self._starts:
            self._file.seek(start)
            yield self._records(*pickle.load(self._file))  # what `_keep` wrote, in a file that nobody else can open

    def _keep(self, rows: list[Exported], by_machine: Mapping[int, MachineAnswers]) -> None:
        self._starts.append(self._file.tell())
        columns = Records.from_rows(self.form, [row.answers for row in rows]).columns
        further = [row._replace(answers=()) for row in rows] if self._with_audit else []
        try:
            pickle.dump((columns, [tuple(row.coded) for row in rows], further, by_machine), self._file)
        except OSError as error:
            raise StorageError(f"Cannot export: {error.strerror}. Check that the temporary folder has room.") from error
        self._count += len(rows)
        self._has_coded |= any(row.coded for row in rows)
        self._ever_coded.update(field_id for own in by_machine.values() for field_id in own.answers)

    def _records(
        self,
        columns: tuple[Column, ...],
        coded: list[Answer],
        rows: list[Exported],
        by_machine: Mapping[int, MachineAnswers],
    ) -> Records:
        records = Records(self.form, columns)
        if self._has_coded:
            marks = Choices(values=tuple(field.name for field in self.form.fields))
            records = _with_column(records, CODED_COLUMN, coded, Kind.MULTI, marks)
        coded_fields = [self.form.fields[field_id] for field_id in sorted(self._ever_coded)]
        for title, cells in _audit(rows, by_machine, coded_fields).items() if self._with_audit else ():
            records = _with_column(records, AUDIT_PREFIX + title, cells, Kind.IGNORED, Choices())
        return records


@dataclass(frozen=True)
class _AsWished:
    pieces: Pieces
    wishes: Wishes

    def __iter__(self) -> Iterator[Records]:
        for records in self.pieces:
            chosen = for_export(records, self.wishes.labels)
            audit = [field.name for field in chosen.form.fields if field.name.startswith(AUDIT_PREFIX)]
            yield _with_only(chosen, [*self.wishes.columns, *audit]) if self.wishes.columns else chosen


def written(workspace: Workspace, form_id: int, table: Pieces, ending: str, wishes: Wishes) -> Iterator[bytes]:
    """The content of a file with this ending. An error can come after any of its chunks."""
    if ending == ".zip":
        return _zipped(workspace, form_id, table, wishes)
    chosen = _AsWished(table, wishes)
    if not wishes.like_source:
        return writing.to_csv(chosen, wishes.guarded) if ending == ".csv" else writing.WRITERS[ending](chosen)
    if ending != ".csv":
        raise InputError("The source's layout is written as CSV. End the file's name with .csv.")
    if (layout := source_layout(workspace, form_id)) is None:
        raise InputError("This form does not know its source's layout yet. It learns that from the next file imported.")
    return writing.to_source_layout(chosen, layout, wishes.guarded)


def _zipped(workspace: Workspace, form_id: int, table: Pieces, wishes: Wishes) -> Iterator[bytes]:
    """Pack the table as CSV, and each document at the path that its cell names, so that the zip can be imported."""
    references = {
        answer: digest_in(answer)
        for records in table
        for field in records.form.document_fields
        if not wishes.columns or field.name in wishes.columns
        for answer in records.columns[field.id]
    }
    stored_ones = keeping.states(workspace, set(filter(None, references.values())))
    with files.scratch() as packed:
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            with archive.open(_TABLE_IN_A_ZIP, "w") as member:
                member.writelines(written(workspace, form_id, table, ".csv", wishes))
            for reference, digest in references.items():
                if digest in stored_ones:
                    archive.writestr(reference, keeping.original(workspace, digest).content, zipfile.ZIP_STORED)
                if packed.tell() > files.MAX_BYTES:
                    raise InputError(
                        f"These documents are more than {files.MAX_BYTES // 10**6:,} MB. Export fewer records."
                    )
        yield from files.chunks_of(packed)


def _audit(
    rows: Sequence[Exported], by_machine: Mapping[int, MachineAnswers], coded_fields: Sequence[Field]
) -> dict[str, list[str | None]]:
    machine = [by_machine.get(row.id) for row in rows]
    columns: dict[str, list[str | None]] = {
        "record": [str(row.id) for row in rows],
        "saved by": [row.author for row in rows],
        "saved at": [row.saved_at.isoformat(timespec="seconds") for row in rows],
        "coding run": [_named(own.run) if own else None for own in machine],
    }
    for field in coded_fields:
        coded = [own.answers.get(field.id) if own else None for own in machine]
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
