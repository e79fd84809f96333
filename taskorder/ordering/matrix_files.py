"""Reading a matrix from LOLIB's format (its size, then its rows) or from CSV or a workbook, with or without names."""

import csv
import io
import math
import re
from dataclasses import dataclass
from itertools import dropwhile

import numpy as np

from taskorder.errors import InputError
from taskorder.forms.spelling import value_key
from taskorder.ordering.lop import as_weights
from taskorder.ordering.solution import MAX_ITEMS
from taskorder.runtime.arrays import Floats
from taskorder.runtime.decoding import decode
from taskorder.tables.formats.workbooks import read_workbook
from taskorder.tables.table import WORKBOOK_STARTS

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_MAX_LENGTH = 60 * MAX_ITEMS**2


@dataclass(frozen=True, eq=False)
class NamedMatrix:
    weights: Floats
    names: list[str]
    """Row numbers from 0, where the file has no names."""
    is_named: bool


def read_matrix(content: bytes, file_name: str) -> NamedMatrix:
    if len(content) > _MAX_LENGTH:
        raise InputError(f"{file_name} is too large to be a matrix of up to {MAX_ITEMS} items.")
    if content.startswith(WORKBOOK_STARTS):
        rows = _trimmed(_sheet_rows(content, file_name), file_name)
    else:
        text = decode(content, file_name, None, [])
        rows = _rows(text, _delimiter(text), file_name)
    sized = next((at for at, row in enumerate(rows[:2]) if len(row) == 1 and row[0].isdecimal()), None)
    if sized is not None and len(rows) > sized + 1:
        return _lolib(int(rows[sized][0][:9]), [cell for row in rows[sized + 1 :] for cell in row if cell], file_name)
    while len(rows) > 1 and len(rows[0]) == 1 < len(rows[-1]):  # a title
        rows = rows[1:]
    return _table(rows, file_name)


def _sheet_rows(content: bytes, file_name: str) -> list[list[str]]:
    grids = [grid for grid in read_workbook(content, file_name, None).grids.values() if any(map(any, grid.columns))]
    if len(grids) > 1:
        raise InputError(f"{file_name} has {len(grids)} sheets with cells. Save a copy with just the matrix's sheet.")
    columns = (column for grid in grids for column in dropwhile(lambda cells: not any(cells), grid.columns))
    return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]


def _trimmed(rows: list[list[str]], file_name: str) -> list[list[str]]:
    """Without blank rows, and without blanks at the end of a row."""
    for row in rows:
        while row and not row[-1]:
            row.pop()
    if not any(rows):
        raise InputError(f"{file_name} is empty. It needs a square table of numbers.")
    return list(filter(None, rows))


def _delimiter(text: str) -> str | None:
    """None for spaces. Commas come last, however evenly they cut: with no header, `0,0;1,5` has decimal ones."""
    line_ends = text.strip().count("\n")
    return next((mark for mark in "\t;," if text.count(mark) > line_ends / 2), None)


def _rows(text: str, delimiter: str | None, file_name: str) -> list[list[str]]:
    try:
        file = io.StringIO(text, newline=None)
        lines = csv.reader(file, delimiter=delimiter) if delimiter else map(str.split, file)
        rows = [[cell.strip() for cell in line] for line in lines]
    except csv.Error as error:
        raise InputError(f"{file_name} cannot be read as CSV ({error}). Save the matrix again.") from error
    rows = _trimmed(rows, file_name)
    if delimiter != ";":
        return rows
    # Beside semicolons, a comma can only be a decimal mark, and a point may then stand between thousands.
    if grouped := next((cell for row in rows for cell in row if _THOUSANDS.fullmatch(cell)), None):
        has_points = any(
            "." in cell and _NUMBER.fullmatch(cell) and not _THOUSANDS.fullmatch(cell) for row in rows for cell in row
        )
        if not has_points:
            raise InputError(f'"{grouped}" in {file_name} could be a decimal or thousands. Write it without the point.')
    return [list(map(_with_point, row)) for row in rows]


def _with_point(cell: str) -> str:
    return cell.replace(",", ".") if _NUMBER.fullmatch(cell.replace(",", ".")) else cell


def _lolib(size: int, cells: list[str], file_name: str) -> NamedMatrix:
    if len(cells) != size**2:
        raise InputError(
            f"{file_name} gives its size as {size}, so {size**2:,} numbers must follow, but {len(cells):,} do. "
            "Check that the file is complete."
        )
    return _numbers([cells[start : start + size] for start in range(0, size**2, size)], None, file_name)


def _table(rows: list[list[str]], file_name: str) -> NamedMatrix:
    def has_words(cells: list[str]) -> bool:
        return all(cells) and not any(map(_NUMBER.fullmatch, cells))

    header, body = rows[0], rows[1:]
    numbered = [str(number) for number in range(len(body))]
    mirrored = [value_key(row[0]) for row in body] == list(map(value_key, header[1:]))
    has_corner = bool(body) and len(header) == len(rows) and not _NUMBER.fullmatch(header[0])
    if has_corner and (mirrored or has_words(header[1:])):
        if not mirrored:
            raise InputError(f"The rows of {file_name} must have the same names as its columns, in the same order.")
        return _numbers([row[1:] for row in body], header[1:], file_name)
    if len(header) == len(body) and (has_words(header) or header == numbered):
        return _numbers(body, header, file_name)
    if has_words([row[0] for row in rows]) and len(header) > 1:
        return _numbers([row[1:] for row in rows], [row[0] for row in rows], file_name)
    return _numbers(rows, None, file_name)


def _numbers(rows: list[list[str]], names: list[str] | None, file_name: str) -> NamedMatrix:
    if len(rows) > MAX_ITEMS:
        raise InputError(f"{file_name} has {len(rows):,} rows. The limit is {MAX_ITEMS}.")
    weights = np.zeros((len(rows), len(rows)))
    for i, row in enumerate(rows):
        if len(row) != len(rows) and not (i == len(row) == len(rows) - 1):  # the diagonal may be blank
            raise InputError(
                f"The matrix in {file_name} must be square, but it has {len(rows)} rows, and row {i + 1} has "
                f"{len(row)} {'entry' if len(row) == 1 else 'entries'}. Give each row one number for each item."
            )
        for j, cell in enumerate(row):
            if i != j and not (_NUMBER.fullmatch(cell) and math.isfinite(float(cell))):
                raise InputError(
                    f'Row {i + 1}, column {j + 1} of the matrix in {file_name} is "{cell[:40]}". Write a plain '
                    "number such as -1234.5, and 0 where there is no preference."
                )
            weights[i, j] = float(cell) if i != j else 0
    return NamedMatrix(as_weights(weights), names or [str(number) for number in range(len(rows))], bool(names))
