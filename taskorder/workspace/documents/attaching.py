"""Storing the files that a table's cells name."""

from dataclasses import replace

from taskorder.documents.bundles import Bundle
from taskorder.documents.formats import Source
from taskorder.errors import InputError
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.kinds.document import digest_in
from taskorder.forms.records import Records, as_column
from taskorder.tables.documents import shortened
from taskorder.workspace import Workspace
from taskorder.workspace.documents import keeping


def named_by(workspace: Workspace, records: Records, bundle: Bundle | None, *, is_dry_run: bool = False) -> Records:
    """Store the files that a table's cells name, and return its records with references in place of those names.

    A record whose file is missing has no document, and gets a note.
    """
    columns, notes = list(records.columns), list(records.notes)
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
        if problems and len(problems) == len(cells):
            raise InputError(f'No document in "{field.name}" was found. {problems[0]}')
        notes += shortened(problems)
        columns[field.id] = as_column(answers.get(cell, cell) for cell in columns[field.id])
    return replace(records, columns=tuple(columns), notes=tuple(notes))


def _source_of(cell: str, bundle: Bundle | None, field: Field) -> Source:
    if bundle is None:
        raise InputError(f'"{field.name}" names the file {cell}. Put the table and its files into one zip file.')
    return bundle.source(cell.strip())
