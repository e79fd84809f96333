"""From a file to a form and its records."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from taskorder.documents.bundles import Bundle, Folder
from taskorder.errors import InputError
from taskorder.forms.records import Records
from taskorder.runtime import files
from taskorder.tables.columns.copied import copied_columns
from taskorder.tables.documents import text_in, with_documents_read
from taskorder.tables.interpreting import Reading, interpret
from taskorder.tables.options import ReadOptions
from taskorder.tables.table import read_table
from taskorder.tables.xlsform import surveys


def read_records(
    path: files.FilePath,
    *,
    text: Iterable[str] | None = None,
    choices: Iterable[str] | None = None,
    ignore: Iterable[str] | None = None,
    separator: str | None = None,
    missing: Iterable[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    date_order: str | None = None,
    codes: Mapping[str, files.FilePath] | None = None,
    id: str | None = None,
    date: str | None = None,
    numbers: Iterable[str] | None = None,
    documents: Iterable[str] | None = None,
    header: int | str | None = None,
    xlsform: files.FilePath | None = None,
    language: str | None = None,
) -> Records:
    """Read a CSV, spreadsheet, JSON or Parquet file, and work out each column's kind.

    text: exactly these columns are text. Others that are not dates, ids or numbers are then choices.
    choices: these columns are picked from a list, whatever they look like.
    ignore: these columns are kept, but never asked or learned from.
    separator: what stands between several values in one cell. Cells are split on this alone.
    missing: cells that mean "not answered". Otherwise a blank is the answer "none".
    encoding: the file's encoding, if it is not UTF-8, Windows-1252 or marked with a BOM.
    sheet: the name of the one sheet to read from a workbook.
    date_order: "dmy", "mdy" or "ymd", for dates such as 03/04/26 that could be read in several ways.
    codes: for a column, the file of its official code list. With this, `path` may hold a header alone.
    id: the one column that tells one record from another, or "none".
    date: the column whose dates order the records. Otherwise that is the fullest date.
    numbers: these columns are numbers, whatever they look like.
    documents: these columns name PDFs, photos, scans or text files, by paths from the table's folder.
    header: the number of the row with the columns' names, from 1, or "none". Otherwise it is looked for.
    xlsform: the XLSForm whose answers the file holds. `path` may also be an XLSForm itself, which has no records.
    language: the language of an XLSForm's labels, by its name or its code.
    """
    options = ReadOptions(
        None if text is None else _listed(text),
        _listed(choices),
        _listed(ignore),
        separator,
        _listed(missing),
        encoding,
        None if sheet is None else str(sheet),
        date_order,
        _code_files(codes),
        id=None if id is None else str(id),
        date=None if date is None else str(date),
        numbers=_listed(numbers),
        documents=_listed(documents),
        header=header,
        xlsform=None if xlsform is None else _path(xlsform),
        language=None if language is None else str(language),
    )
    return read_file(path, options).records


def read_file(path: files.FilePath, options: ReadOptions) -> Reading:
    """Read a table, and the documents that it names. Only for a path that this machine's user gave."""
    folder = Path(_path(path)).parent
    reading = read_content(files.read_bytes(path), Path(path).name, options, Folder(folder))
    return replace(reading, records=with_documents_read(reading.records, folder))


def read_content(content: bytes, file_name: str, options: ReadOptions, bundle: Bundle | None = None) -> Reading:
    """`bundle` has the documents that the table names. A few are read, to tell the other columns' kinds."""
    table = (
        None if options.xlsform else surveys.packed_form(content, file_name) or read_table(content, file_name, options)
    )
    if table is None or table.xlsform:
        return surveys.read(table, content, file_name, options, bundle)
    reading = interpret(table, file_name, options)
    copied = copied_columns(reading.records, partial(text_in, bundle)) if options.text is None else ()
    return interpret(table, file_name, replace(options, copied=copied)) if copied else reading


def _path(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Give the path of a file, not a {type(path).__name__}.")
    return os.fsdecode(path)


def _listed(names: Iterable[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else () if names is None else tuple(map(str, names))


def _code_files(codes: Mapping[str, files.FilePath] | None) -> tuple[tuple[str, str], ...]:
    if codes is None:
        return ()
    if not isinstance(codes, Mapping) or not all(isinstance(path, str | os.PathLike) for path in codes.values()):
        raise InputError('Give each code list by its column and its file, as in codes={"nature": "nature.csv"}.')
    return tuple((str(name), os.fspath(path)) for name, path in codes.items())
