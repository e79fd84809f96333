"""Storing the files that a table's cells name."""

from dataclasses import replace

from taskorder.documents.bundles import Bundle
from taskorder.documents.formats import Source
from taskorder.errors import InputError
from taskorder.forms import edits
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.kinds.document import digest_in
from taskorder.forms.records import Column, Records, as_column
from taskorder.tables.documents import shortened
from taskorder.workspace import Workspace
from taskorder.workspace.documents import keeping

_NAMES = " (file name)"


def named_by(workspace: Workspace, records: Records, bundle: Bundle | None, *, is_dry_run: bool = False) -> Records:
    """Store the files that a table's cells name, and return its records with references in place of those names.

    A record whose file is missing has no document, and gets a note.
    """
    columns, notes = list(records.columns), list(records.notes)
    form = records.form
    for field in records.form.document_fields:
        cells = [cell for cell in dict.fromkeys(columns[field.id]) if cell and cell.strip()]
        stored = keeping.states(workspace, set(filter(None, map(digest_in, cells))))
        answers: dict[Answer, Answer] = {}
        problems = []
        for cell in (cell for cell in cells if digest_in(cell) not in stored):
            try:
                answers[cell] = keeping.add(workspace, _source_of(cell, bundle, field), is_dry_run=is_dry_run)
            except InputError as error:
                answers[cell] = None
                problems.append(str(error))
        if problems and form.xlsform:  # a survey's answers often come without its photos
            lacking = {cell for cell, reference in answers.items() if reference is None}
            form = _with_names_kept(form, columns, field, lacking)
            notes.append(f'The names of the files that "{field.name}" lacks are kept in "{field.name}{_NAMES}".')
        elif problems and len(problems) == len(cells):
            raise InputError(f'No document in "{field.name}" was found. {problems[0]}')
        notes += shortened(problems)
        columns[field.id] = as_column(answers.get(cell, cell) for cell in columns[field.id])
    return replace(records, form=form, columns=tuple(columns), notes=tuple(notes))


def _with_names_kept(form: Form, columns: list[Column], field: Field, lacking: set[Answer]) -> Form:
    """Put the names of the missing files into a column of their own, which `columns` gains unless it has it."""
    name = field.name + _NAMES
    if not form.has_field(name):
        form = edits.add_field(form, name, Kind.IGNORED)
        columns.append(as_column([None] * len(columns[field.id])))
    own = form.field(name).id
    pairs = zip(columns[field.id], columns[own], strict=True)
    columns[own] = as_column(cell if cell in lacking else kept for cell, kept in pairs)
    return form


def _source_of(cell: str, bundle: Bundle | None, field: Field) -> Source:
    if bundle is None:
        raise InputError(f'"{field.name}" names the file {cell}. Put the table and its files into one zip file.')
    return bundle.source(cell.strip())
