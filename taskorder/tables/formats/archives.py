"""Zip files: a workbook is one, and survey tools pack their CSV file in one."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import PurePosixPath

from taskorder.documents.formats import is_named_as_document
from taskorder.errors import InputError, quoted
from taskorder.runtime import files
from taskorder.tables.formats.workbooks import damaged

ZIP = b"PK\x03\x04"
_TABLES = {".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xls", ".ods"}
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}


def unzipped(content: bytes, name: str, notes: list[str], nested: bool = False) -> tuple[bytes, str]:
    """The content and name of the one table in a zip file. A workbook or any other file stays as it is."""
    if not content.startswith(ZIP):
        return content, name
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # A workbook that understates its size runs into the limits of the process that reads it.
            files.check_size(sum(part.file_size for part in archive.infolist()), name)
            tables = list(filter(_is_a_table, archive.namelist()))
            tables = [table for table in tables if not table.lower().endswith(".txt")] or tables  # not a README.txt
            if nested or not _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                return content, name
            if not tables and any(map(is_named_as_document, archive.namelist())):
                raise InputError(f"{name} holds documents, and no table. Add it to a form's queue as documents.")
            if not tables:
                return content, name
            if len(tables) > 1:
                raise InputError(f"{name} holds several files: {quoted(tables)}. Unpack it, and choose one.")
            part = archive.getinfo(tables[0])
            if part.flag_bits & 1:
                raise InputError(f"{name} is locked with a password. Unpack it first.")
            with archive.open(part) as file:
                table = file.read(part.file_size + 1)  # no further than it states
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError) as error:
        raise damaged(name) from error
    notes.append(f'Read "{part.filename}" from the zip file.')
    return unzipped(table, PurePosixPath(part.filename).name, notes, nested=True)  # to check a workbook's size


def _is_a_table(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix.lower() in _TABLES and not path.name.startswith(".")  # macOS adds a hidden twin


def has_a_table(names: Iterable[str]) -> bool:
    """Tell whether a zip file with these files is a table's. A text file is taken for a document."""
    return any(_is_a_table(name) and not is_named_as_document(name) for name in names)
