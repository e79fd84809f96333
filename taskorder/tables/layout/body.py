"""From a grid to its table: the header, the records, and a note on every row that is neither."""

from array import array
from collections import defaultdict
from collections.abc import Collection
from itertools import compress

import numpy as np

from taskorder.errors import InputError
from taskorder.forms.dates import looks_like_a_date
from taskorder.runtime.arrays import Ints
from taskorder.tables.columns.lists import SEPARATOR
from taskorder.tables.grid import Grid, Mark, RawColumn
from taskorder.tables.layout.headers import Header, find_header
from taskorder.tables.layout.rows import Body
from taskorder.tables.layout.strays import find_strays

_SAMPLE_ROWS = 200


def find_columns(grid: Grid, name: str, names: Collection[str], notes: list[str]) -> list[RawColumn]:
    """The table in a grid, or no columns if it is blank. `names` are expected in the header."""
    notes += grid.notes
    if grid.mark:
        separator = SEPARATOR if grid.mark is Mark.EXPORT else None
        return [
            RawColumn(number, cells[0].strip(), cells[1:], separator=separator, rows=range(1, len(cells)))
            for number, cells in enumerate(grid.columns, 1)
        ]
    filled = np.zeros(len(grid), int)
    for cells in grid.columns:
        filled += np.frombuffer(bytes(map(bool, map(str.strip, cells))), np.uint8)
    used = np.flatnonzero(filled)
    if not len(used):
        return []
    top = [grid.row(row) for row in used[:_SAMPLE_ROWS]]
    gaps = np.flatnonzero(np.diff(used[:_SAMPLE_ROWS]) > 1) + 1
    header = find_header(top, gaps.tolist(), names)
    if header.start and top[0][0] in names and not any(cell in names for row in top[1 : header.end] for cell in row):
        header = Header(0, 1, top[:1])  # a lone column whose cells have the separator, and not a title
    _note_rows(notes, "Skipped above the header", used[: header.start].tolist())
    named_until = header.start + len(header.levels)
    if len(header.levels) > 1:
        _note_rows(notes, "Read together as the header", used[header.start : named_until].tolist())
    _note_rows(notes, "Skipped as units or descriptions of the columns", used[named_until : header.end].tolist())

    keep = np.zeros(len(grid), bool)
    if len(body := used[header.end :]):
        keep[body] = True
        strays = find_strays(Body(grid, body, filled, top[header.start : header.end]), titles=top[: header.start])
        keep[list(strays)] = False
        _note_strays(notes, strays)
    if len(records := np.flatnonzero(keep)):
        if blank := int((filled[used[header.start] : records[-1]] == 0).sum()):
            notes.append(f"Skipped {blank:,} blank {'row' if blank == 1 else 'rows'}.")
        _check_widths(grid, used[header.start : named_until], records, name, notes)

    mask = keep.tolist()
    rows = array("i", records)
    columns = [
        RawColumn(number, title, list(compress(cells, mask)), group, rows=rows)
        for number, ((group, title), cells) in enumerate(zip(header.titles(), grid.columns, strict=True), 1)
    ]
    if any(_is_a_cell_of(column) for column in columns):
        notes.append(f"Row {used[header.start] + 1} was read as the header. If it is a record, add names above it.")
    # A margin, or a separator at the end of each line.
    return [column for column in columns if column.title or any(map(str.strip, column.cells))]


def _is_a_cell_of(column: RawColumn) -> bool:
    """Whether the title looks like one of the column's cells."""
    cells = column.cells[:_SAMPLE_ROWS]
    if looks_like_a_date(column.title):
        return any(map(looks_like_a_date, cells))
    return bool(column.title) and cells.count(column.title) > 1 and len(set(cells) - {""}) > 1


def _check_widths(grid: Grid, header: Ints, records: Ints, name: str, notes: list[str]) -> None:
    widths = np.array(grid.widths)
    width = widths[header].max()
    for row in records[widths[records] > width].tolist():
        if any(column[row].strip() for column in grid.columns[width:]):
            raise InputError(
                f"Row {row + 1} of {name} has {widths[row]} cells, but the header (row {header[0] + 1}) has {width}. "
                "Put quotes around cells that contain the separator, or name the extra columns."
            )
    _note_rows(notes, "Shorter than the header, and filled up with blanks", records[widths[records] < width].tolist())


def _note_strays(notes: list[str], strays: dict[int, str]) -> None:
    rows = defaultdict(list)
    for row, what in sorted(strays.items()):
        rows[what].append(row)
    for what in rows:
        _note_rows(notes, f"Skipped as {what}", rows[what], most=200)


def _note_rows(notes: list[str], what: str, rows: list[int], most: int = 20) -> None:
    if rows:
        more = f" and {len(rows) - most:,} more" if len(rows) > most else ""
        numbers = ", ".join(str(row + 1) for row in rows[:most])
        notes.append(f"{what}: {'row' if len(rows) == 1 else 'rows'} {numbers}{more}.")
