"""From a grid to its table: the header, the records, and a note on every row that is neither."""

from array import array
from collections import defaultdict
from itertools import compress

import numpy as np

from taskorder.errors import InputError, quoted
from taskorder.forms.choices import SEPARATOR
from taskorder.forms.dates import looks_like_a_date
from taskorder.forms.numbers import PLACEHOLDERS
from taskorder.runtime.arrays import Ints
from taskorder.tables.grid import Grid, Mark, RawColumn
from taskorder.tables.layout.headers import Header, Row, find_header, holds_typed, is_typed
from taskorder.tables.layout.rows import Body
from taskorder.tables.layout.strays import find_strays
from taskorder.tables.options import ReadOptions

_SAMPLE_ROWS = 200


def find_columns(grid: Grid, name: str, options: ReadOptions, notes: list[str]) -> list[RawColumn]:
    """The table in a grid, or no columns if it is blank."""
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
    header = _stated_header(grid, used, options, name) if options.header else _guessed_header(grid, used, options)
    _note_rows(notes, "Skipped above the header", used[: header.start].tolist())
    named_until = min(header.start + len(header.levels), header.end)
    if len(header.levels) > 1:
        _note_rows(notes, "Read together as the header", used[header.start : named_until].tolist())
    _note_rows(notes, "Skipped as units or descriptions of the columns", used[named_until : header.end].tolist())

    keep = np.zeros(len(grid), bool)
    if len(body := used[header.end :]):
        keep[body] = True
        heading = list(map(grid.row, used[header.start : header.end])) or header.levels
        strays = find_strays(Body(grid, body, filled, heading), titles=list(map(grid.row, used[: header.start])))
        keep[list(strays)] = False
        _note_strays(notes, strays)
    if len(records := np.flatnonzero(keep)):
        if blank := int((filled[used[header.start] : records[-1]] == 0).sum()):
            notes.append(f"Skipped {blank:,} blank {'row' if blank == 1 else 'rows'}.")
        _check_widths(grid, used[header.start : named_until], records, name, notes)

    mask = keep.tolist()
    rows = array("i", records)
    columns = [
        RawColumn(
            number,
            title,
            list(compress(cells, mask)),
            group,
            unanswered=_positions(grid.uncalculated.get(number - 1), records),
            rows=rows,
            counts_from_1904=grid.counts_from_1904,
        )
        for number, ((group, title), cells) in enumerate(zip(header.titles(), grid.columns, strict=True), 1)
    ]
    if options.header is None and _may_lack_a_header(columns):
        notes.append(
            f"Row {used[header.start] + 1} was read as the header. "
            "If it is a record, add names above it, or set the option header to none."
        )
    _note_unseen(notes, grid, columns, records)
    # A margin, or a separator at the end of each line.
    return [column for column in columns if column.title or any(map(str.strip, column.cells))]


def _guessed_header(grid: Grid, used: Ints, options: ReadOptions) -> Header:
    names = options.names
    top = [grid.row(row) for row in used[:_SAMPLE_ROWS]]
    gaps = np.flatnonzero(np.diff(used[:_SAMPLE_ROWS]) > 1) + 1
    header = find_header(top, gaps.tolist(), names)
    if header.start and top[0][0] in names and not any(cell in names for row in top[1 : header.end] for cell in row):
        return Header(0, 1, top[:1])  # a lone column whose cells have the separator, and not a title
    return header


def _stated_header(grid: Grid, used: Ints, options: ReadOptions, name: str) -> Header:
    if not isinstance(options.header, int):
        return Header(0, 0, [_numbered_titles(grid)])
    row = options.header - 1
    if row not in used:
        raise InputError(
            f"Row {options.header:,} of {name} is blank, so it cannot be the header. "
            f"Give the option header a row from {used[0] + 1:,} to {used[-1] + 1:,} that has the columns' names."
        )
    start = int(np.searchsorted(used, row))
    return Header(start, start + 1, [grid.row(row)])


def _numbered_titles(grid: Grid) -> Row:
    return [f"column {number}" if any(map(str.strip, cells)) else "" for number, cells in enumerate(grid.columns, 1)]


def _positions(rows: set[int] | None, records: Ints) -> list[int]:
    """Return the places that these rows of the grid have among the records."""
    positions: list[int] = np.flatnonzero(np.isin(records, list(rows))).tolist() if rows else []
    return positions


def _note_unseen(notes: list[str], grid: Grid, columns: list[RawColumn], records: Ints) -> None:
    """Tell of what a person who opens the workbook would see otherwise."""
    if uncalculated := [column.title for column in columns if column.unanswered]:
        notes.append(
            f"Formulas in {quoted(uncalculated)} have no stored result, and count as not answered. "
            "To get their results, open the file in a spreadsheet program and save it."
        )
    hidden_rows = records[_positions(grid.hidden_rows, records)].tolist()
    _note_rows(notes, "Hidden or filtered out in the workbook, but read", hidden_rows)
    if hidden := [column.title for column in columns if column.title and column.number - 1 in grid.hidden_columns]:
        notes.append(
            f"Hidden in the workbook, but read: {quoted(hidden)}. To leave a column out, name it in the option ignore."
        )


def _may_lack_a_header(columns: list[RawColumn]) -> bool:
    """Tell whether a title looks like its column's cells, and no word above dates or numbers speaks against it."""
    samples = [(column.title, column.cells[:_SAMPLE_ROWS]) for column in columns if column.title]
    if any(looks_like_a_date(title) and any(map(looks_like_a_date, cells)) for title, cells in samples):
        return True
    recurs = any(cells.count(title) > 1 and len(set(cells) - {""}) > 1 for title, cells in samples)
    return recurs and not any(_is_a_word(title) and holds_typed(cells) for title, cells in samples)


def _is_a_word(title: str) -> bool:
    return title.casefold() not in PLACEHOLDERS and not is_typed(title)


def _check_widths(grid: Grid, header: Ints, records: Ints, name: str, notes: list[str]) -> None:
    widths = np.array(grid.widths)
    if len(header):
        width = widths[header].max()
        expected = f"the header (row {header[0] + 1}) has {width}"
    else:
        width = np.bincount(widths[records]).argmax()
        expected = f"most rows have {width}"
    for row in records[widths[records] > width].tolist():
        if any(column[row].strip() for column in grid.columns[width:]):
            raise InputError(
                f"Row {row + 1} of {name} has {widths[row]} cells, but {expected}. "
                "Put quotes around cells that contain the separator, or name the extra columns."
            )
    while width and not any(map(str.strip, grid.columns[width - 1])):
        width -= 1  # a separator at the end of the header names no column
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
