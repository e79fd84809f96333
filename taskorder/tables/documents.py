"""The documents that a table names by their paths."""

from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from pathlib import Path

from taskorder.documents.bundles import Bundle, Zip
from taskorder.documents.formats import is_named_as_document
from taskorder.documents.reader import read_path, text_of
from taskorder.errors import InputError, counted
from taskorder.forms.answers import Answer
from taskorder.forms.records import Records, as_column

_MOST_NOTES = 10
_SAMPLE = 100


def with_documents_read(records: Records, folder: Path) -> Records:
    """Return the records with their documents' text. One that cannot be read gets a note, and its record stays."""
    columns, notes = list(records.columns), list(records.notes)
    for field in records.form.document_fields:
        read: dict[Answer, Answer] = {}
        problems = []
        for cell in dict.fromkeys(columns[field.id]):
            try:
                if cell and cell.strip():
                    read[cell] = read_path(cell.strip().replace("\\", "/"), folder)
            except InputError as error:
                problems.append(str(error))
        if problems and not read and not records.form.xlsform:  # a survey's answers often come without its photos
            raise InputError(f'No document in "{field.name}" could be read. {problems[0]}')
        notes += shortened(problems)
        columns[field.id] = as_column(read.get(cell, cell) for cell in columns[field.id])
    return replace(records, columns=tuple(columns), notes=tuple(notes))


def text_in(bundle: Bundle | None, cell: str) -> str:
    """Return the text of the document that a cell names, or a blank if that cannot be had."""
    try:
        return text_of(bundle.source(cell.strip())) if bundle else ""
    except InputError:
        return ""


def columns_naming(packed: Zip, records: Records, settled: Collection[str]) -> list[str]:
    """Return the columns in which most cells name a document in the zip file, apart from the `settled` ones."""
    found = []
    for field in (field for field in records.form.fields if field.name not in settled):
        typed = islice(filter(None, records.columns[field.id]), _SAMPLE)
        cells = list(field.choices.values[:_SAMPLE] if field.is_choice else typed)
        if sum(is_named_as_document(cell.strip()) and bool(packed.find(cell)) for cell in cells) > len(cells) / 2:
            found.append(field.name)
    return found


def shortened(problems: list[str]) -> list[str]:
    """Return the first few problems with documents, and how many more there are."""
    more = len(problems) - _MOST_NOTES
    return problems[:_MOST_NOTES] + [f"{counted(more, 'more document')} could not be read."] * (more > 0)
