"""Records back out, under the source's headers and in its column order, so that they read back the same."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from taskorder.errors import InputError
from taskorder.forms.form import Field, Kind
from taskorder.forms.records import Cell, Column, Records
from taskorder.tables.cells import cell_text, list_text
from taskorder.tables.columns import lists
from taskorder.tables.columns.kinds import Profile, guess_kind
from taskorder.tables.formats import delimited
from taskorder.tables.formats.formulas import guard
from taskorder.tables.options import ReadOptions
from taskorder.tables.table import read_table

PlainCell: TypeAlias = str | int | float | bool | None

_SHORT_NUMBER = re.compile(r"-?[0-9.]{1,15}")
_ISO_DAY = re.compile(r"(19[1-9]|[2-9]\d\d)\d-\d\d-\d\d")  # spreadsheets miscount the days before March 1900


def to_csv(records: Records) -> bytes:
    """ "None" and "not answered" are both blank."""
    fields = records.form.fields
    columns = list(map(spreadsheet_cells, fields, records.columns))
    return _csv([field.name for field in fields], columns, [field.kind is Kind.NUMBER for field in fields])


def to_xlsx(records: Records) -> bytes:
    """Like CSV, but numbers and dates are stored as such wherever that keeps their spelling."""
    fields = records.form.fields
    columns = (
        map(_STORED.get(field.kind, str), spreadsheet_cells(field, records.columns[field.id])) for field in fields
    )
    return _xlsx([field.name for field in fields], zip(*columns, strict=True))


def to_json_lines(records: Records) -> bytes:
    """One object a line. "None" is `[]` and "not answered" is `null`."""
    return _json_lines(records.answers())


WRITERS: dict[str, Callable[[Records], bytes]] = {".csv": to_csv, ".xlsx": to_xlsx, ".jsonl": to_json_lines}


def writer_for(path: Path) -> Callable[[Records], bytes]:
    return WRITERS[_ending(path)]


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[PlainCell]]) -> bytes:
    """Any table, as the content of a file with this path's ending. None and NaN are blank, or `null`."""
    ending = _ending(path)
    cells = ([None if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in row] for row in rows)
    if repeated := [name for name, count in Counter(header).items() if count > 1]:
        raise InputError(f'Two columns would be called "{repeated[0]}". Rename one.')
    if ending == ".jsonl":
        return _json_lines(dict(zip(header, row, strict=True)) for row in cells)
    if ending == ".xlsx":
        return _xlsx(header, cells)
    columns = [list(map(cell_text, column[1:])) for column in zip(header, *cells, strict=True)]
    return _csv(header, columns, [True] * len(header))


def rows_to_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Any table, header first, with its text guarded."""
    with _whole_characters():
        return delimited.write([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def spreadsheet_cells(field: Field, column: Column) -> list[str]:
    """A field's cells as text. Values are joined by `|`, or written as JSON lists if that would be misread."""
    if not field.is_choice:
        return [cell or "" for cell in column]
    uses = Counter(column)
    values = {cell: [field.values[value_id] for value_id in cell or ()] for cell in uses}
    join = lists.SEPARATOR.join if _reads_back_when_joined(field, values, uses) else list_text
    texts = {cell: join(values[cell]) for cell in uses}
    return [texts[cell] for cell in column]


def _reads_back_when_joined(field: Field, values: dict[Cell, list[str]], uses: Counter[Cell]) -> bool:
    """Whether the reader finds the same values, both when it guesses the field's kind and when it is told."""
    joined = {cell: lists.SEPARATOR.join(labels).strip() for cell, labels in values.items() if labels}
    counts = Counter({text: uses[cell] for cell, text in joined.items()})
    guessed, told = Profile(counts), Profile(counts, forced=field.kind)
    if any(profile.split(text) != values[cell] for profile in (guessed, told) for cell, text in joined.items()):
        return False
    return field.kind is Kind.SINGLE or guess_kind(guessed, may_be_text=True).kind is Kind.SINGLE


def _ending(path: Path) -> str:
    if (ending := path.suffix.lower() or ".csv") not in WRITERS:
        raise InputError(f"Cannot export to a {ending} file. End the name with {' or '.join(WRITERS)}.")
    return ending


def _csv(header: Sequence[str], columns: list[list[str]], are_numbers: list[bool]) -> bytes:
    """An ordinary file, unless reading it would take a record for a total, say. Then it is marked as literal."""
    guarded = []
    for column, number in zip(columns, are_numbers, strict=True):
        texts = {cell: guard(cell, number) for cell in set(column)}
        guarded.append([texts[cell] for cell in column])

    def write(literal: bool) -> bytes:
        with _whole_characters():
            return delimited.write(chain([map(guard, header)], zip(*guarded, strict=True)), literal)

    content = write(literal=False)
    with suppress(InputError):
        read = read_table(content, "export.csv", ReadOptions()).columns
        if [(name, column.cells) for name, column in read.items()] == list(zip(header, columns, strict=True)):
            return content
    return write(literal=True)


def _xlsx(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    from taskorder.tables.formats import xlsx_writing  # slow to load

    with _whole_characters():
        return xlsx_writing.write(header, rows)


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
