"""Records back out, under the source's headers and in its column order, so that they read back the same.

Each CSV file and workbook bears a `Mark`, so the reader has nothing to guess about its rows or its lists.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from taskorder.errors import InputError
from taskorder.forms.choices import SEPARATOR
from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Column, Records
from taskorder.tables.cells import cell_text, list_text
from taskorder.tables.formats import delimited
from taskorder.tables.formats.formulas import guard
from taskorder.tables.grid import Mark
from taskorder.tables.pieces import Pieces, ValuesInUse, survey
from taskorder.tables.source_layout import SourceLayout, laid_out

PlainCell: TypeAlias = str | int | float | bool | None

_SHORT_NUMBER = re.compile(r"-?[0-9.]{1,15}")
_ISO_DAY = re.compile(r"(19[1-9]|[2-9]\d\d)\d-\d\d-\d\d")  # spreadsheets miscount the days before March 1900


def to_csv(pieces: Pieces, guarded: bool = True) -> Iterator[bytes]:
    """The answer "none" and a field that was not answered are both blank."""
    form, in_use = survey(pieces)
    rows = (row for records in pieces for row in _rows(_as_texts(records, in_use), guarded))
    return _csv([field.name for field in form.fields], rows, Mark.EXPORT, guarded)


def to_source_layout(pieces: Pieces, layout: SourceLayout, guarded: bool = True) -> Iterator[bytes]:
    """A CSV file with the source's own columns and separators."""
    _, in_use = survey(pieces)
    with _whole_characters():
        for number, records in enumerate(pieces):
            header, columns = laid_out(records, layout, in_use)
            titles = [map(guard, row) if guarded else row for row in header if number == 0]
            yield from delimited.write_plainly(chain(titles, _rows(columns, guarded)), layout.delimiter)


def to_xlsx(pieces: Pieces) -> Iterator[bytes]:
    """Like CSV, but numbers and dates are stored as such wherever that keeps their spelling."""
    form, in_use = survey(pieces)
    stored = [_STORED.get(field.kind, str) for field in form.fields]
    by_piece = (zip(*map(map, stored, _as_texts(records, in_use)), strict=True) for records in pieces)
    return _xlsx([field.name for field in form.fields], chain.from_iterable(by_piece), Mark.EXPORT)


def to_json_lines(pieces: Pieces) -> Iterator[bytes]:
    """One object a line. "None" is `[]` and "not answered" is `null`."""
    return (_json_lines(records.answers()) for records in pieces)


WRITERS: dict[str, Callable[[Pieces], Iterator[bytes]]] = {".csv": to_csv, ".xlsx": to_xlsx, ".jsonl": to_json_lines}


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[PlainCell]], guarded: bool = True) -> bytes:
    """Any table, as the content of a file with this path's ending. None and NaN are blank, or `null`."""
    ending = ending_of(path)
    cells = ([None if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in row] for row in rows)
    if repeated := [name for name, count in Counter(header).items() if count > 1]:
        raise InputError(f'Two columns would be called "{repeated[0]}". Rename one.')
    if ending == ".jsonl":
        return _json_lines(dict(zip(header, row, strict=True)) for row in cells)
    if ending == ".xlsx":
        return b"".join(_xlsx(header, cells, Mark.LITERAL))
    texts = (map(cell_text, row) for row in cells)
    return b"".join(_csv(header, (map(guard, row) for row in texts) if guarded else texts, Mark.LITERAL, guarded))


def rows_to_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Any table, header first, with its text guarded."""
    with _whole_characters():
        guarded = ([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
        return b"".join(delimited.write(guarded))


def _rows(columns: Sequence[list[str]], guarded: bool) -> Iterator[tuple[str, ...]]:
    def safe(cells: list[str]) -> Iterator[str]:
        spelled = {cell: guard(cell) for cell in set(cells)}
        return map(spelled.__getitem__, cells)

    return zip(*(map(safe, columns) if guarded else columns), strict=True)


def _as_texts(records: Records, in_use: Mapping[int, ValuesInUse]) -> list[list[str]]:
    return [_as_text(field, records.columns[field.id], in_use[field.id]) for field in records.form.fields]


def _as_text(field: Field, column: Column, in_use: ValuesInUse) -> list[str]:
    """Values are joined by `|`, or written as JSON lists if one of them has a `|` or looks like such a list."""
    if not field.is_choice:
        return [cell or "" for cell in column]
    answers = {cell: list(field.show(cell) or ()) for cell in set(column)}
    needs_json = any(SEPARATOR in value or value.startswith('["') for value in in_use.labels)
    join = list_text if needs_json else SEPARATOR.join
    texts = {cell: join(values) for cell, values in answers.items()}
    return [texts[cell] for cell in column]


def ending_of(path: Path) -> str:
    if (ending := path.suffix.lower() or ".csv") not in WRITERS:
        raise InputError(f"Cannot export to a {ending} file. End the name with {' or '.join(WRITERS)}.")
    return ending


def _csv(header: Sequence[str], rows: Iterable[Iterable[str]], mark: Mark, guards_header: bool) -> Iterator[bytes]:
    with _whole_characters():
        yield from delimited.write(chain([map(guard, header) if guards_header else header], rows), mark)


def _xlsx(header: Sequence[str], rows: Iterable[Sequence[object]], mark: Mark) -> Iterator[bytes]:
    from taskorder.tables.formats import xlsx_writing  # slow to load

    with _whole_characters():
        yield from xlsx_writing.write(header, rows, mark)


def _json_lines(objects: Iterable[object]) -> bytes:
    return "".join(json.dumps(each) + "\n" for each in objects).encode()


@contextmanager
def _whole_characters() -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError as error:
        raise InputError(
            f"A cell has half a character, {error.object[error.start]!a}. Correct it, or export to .jsonl."
        ) from error


def _stored_number(cell: str) -> str | float | Decimal:
    """A Decimal for one with trailing zeros, such as 12.50, which a number format then shows."""
    with suppress(ValueError):
        if _SHORT_NUMBER.fullmatch(cell):
            shortest = cell_text(float(cell))
            if shortest == cell:
                return float(cell)
            if cell.endswith("0") and "." in cell and shortest == cell.rstrip("0").removesuffix("."):
                return Decimal(cell)
    return cell


def _stored_date(cell: str) -> str | date:
    with suppress(ValueError):
        if _ISO_DAY.fullmatch(cell):
            return date.fromisoformat(cell)
    return cell


_STORED: dict[Kind, Callable[[str], object]] = {Kind.NUMBER: _stored_number, Kind.DATE: _stored_date}
