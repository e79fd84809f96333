"""Reading a matrix from LOLIB's format (its size, then its rows) or from CSV or a workbook, with or without names."""

import csv
import io
import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import dropwhile

import numpy as np

from taskorder.errors import InputError, counted, quoted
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
_MOST_NAMED = 30


@dataclass(frozen=True, eq=False)
class NamedMatrix:
    weights: Floats
    names: list[str]
    """Row numbers from 0, where the file has no names."""
    is_named: bool
    notes: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        """A sentence on how many items were read, and their names."""
        items = counted(len(self.names), "item")
        return f"Read {items}: {quoted(self.names, _MOST_NAMED)}." if self.is_named else f"Read {items} without names."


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
    """Read a square table. It may have one more row or column, if that sums up the others."""
    try:
        names, cells, notes = _split(rows, file_name)
        matrix = replace(_numbers(cells, names, file_name), notes=notes)
    except InputError:
        if found := _without_totals(rows, file_name):
            return found
        raise
    return _without_a_total_item(matrix, cells, file_name)


def _split(rows: list[list[str]], file_name: str) -> tuple[list[str] | None, list[list[str]], tuple[str, ...]]:
    """Return the items' names if there are any, the rows without them, and a note if the names were in doubt."""
    header, body = rows[0], rows[1:]
    across, down = header[1:], [row[0] for row in body]
    inner = [row[1:] for row in body]
    if body and not _NUMBER.fullmatch(header[0]) and len(across) == len(down):
        is_mirrored = list(map(value_key, across)) == list(map(value_key, down))
        if _are_words(across) and not is_mirrored:
            raise InputError(f"The rows of {file_name} must have the same names as its columns, in the same order.")
        if is_mirrored and not all(map(_NUMBER.fullmatch, across)):
            return across, inner, ()
        # Numbers there may as well be the first item's, as they are in any symmetric matrix.
        if is_mirrored and header[0] not in _diagonal(inner) and len(set(across)) == len(across):
            return across, inner, ()
        if is_mirrored and len(across) > 2 and _count_up(across):
            note = "The first row and column were read as the items' numbers. If they are an item, put 0 in the corner."
            return across, inner, (note,)
    if len(header) == len(body) and (_are_words(header) or _count_up(header)):
        has_names_too = list(map(value_key, header)) == list(map(value_key, down)) and len(body[0]) > len(header)
        return header, inner if has_names_too else body, ()
    firsts = [header[0], *down]
    if len(header) > 1 and (_are_words(firsts) or (len(header) == len(rows) + 1 and _count_up(firsts))):
        return firsts, [across, *inner], ()
    return None, rows, ()


def _are_words(cells: list[str]) -> bool:
    return all(cells) and not any(map(_NUMBER.fullmatch, cells))


def _count_up(cells: list[str]) -> bool:
    return any(cells == [str(first + step) for step in range(len(cells))] for first in (0, 1))


def _diagonal(cells: list[list[str]]) -> list[str]:
    return ["".join(row[place : place + 1]) for place, row in enumerate(cells)]


def _values(cells: list[str]) -> Floats:
    return np.array([float(cell) if _NUMBER.fullmatch(cell) else 0 for cell in cells])


def _are_sums(figures: Floats, sums: Floats, diagonal: list[str]) -> bool:
    """Tell whether the figures are the sums, with the diagonal or without."""
    candidates = (sums, sums + _values(diagonal))
    return len(figures) == len(sums) and any(figures) and any(np.allclose(figures, own, 1e-3, 0) for own in candidates)


def _without_totals(rows: list[list[str]], file_name: str) -> NamedMatrix | None:
    """Return the matrix that is left without a last row or a last column of sums, or both."""
    width = max(map(len, rows))
    for has_row, has_column in ((True, False), (False, True), (True, True)):
        above, edge = rows[: len(rows) - has_row], width - has_column
        if len(above) < 2 or edge < 2:
            continue
        matrix = None
        with suppress(InputError):
            names, cells, notes = _split([row[:edge] for row in above], file_name)
            matrix = _numbers(cells, names, file_name)
        if matrix is None:
            continue
        size, diagonal = len(cells), _diagonal(cells)
        below, beside = rows[-1][:edge][-size:], ["".join(row[edge:]) for row in above[-size:]]
        row_fits = not has_row or _are_sums(_values(below), matrix.weights.sum(axis=0), diagonal)
        if row_fits and (not has_column or _are_sums(_values(beside), matrix.weights.sum(axis=1), diagonal)):
            skipped = " and ".join(["row"] * has_row + ["column"] * has_column)
            return replace(matrix, notes=(*notes, f"Skipped as totals: the last {skipped}."))
        if not has_column and matrix.is_named and _are_words(rows[-1][:1]):
            raise InputError(
                f'The last row of {file_name}, "{rows[-1][0][:40]}", has no column, and is not the sum of the other '
                "rows. Delete it, or give it a column."
            )
    return None


def _without_a_total_item(matrix: NamedMatrix, cells: list[list[str]], file_name: str) -> NamedMatrix:
    """Totals on both sides leave a table square. An item may add up by chance, so their corner must agree."""
    *diagonal, corner = _diagonal(cells)
    inner, below, beside = matrix.weights[:-1, :-1], matrix.weights[-1, :-1], matrix.weights[:-1, -1]
    if not (_are_sums(below, inner.sum(axis=0), diagonal) and _are_sums(beside, inner.sum(axis=1), diagonal)):
        return matrix
    if corner not in diagonal and (not corner or np.isclose(_values([corner])[0], below.sum(), 1e-3, 0)):
        note = "Skipped as totals: the last row and column."
        return NamedMatrix(as_weights(inner), matrix.names[:-1], matrix.is_named, (*matrix.notes, note))
    last = f'"{matrix.names[-1]}"' if matrix.is_named else "The last item"
    note = f"{last} is the sum of the others, and was read as an item. If it is a total, delete it from {file_name}."
    return replace(matrix, notes=(*matrix.notes, note))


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
