"""Finding the header among a file's first rows. It may stand below titles, and take several rows."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from taskorder.forms.dates import first_date, looks_like_a_date
from taskorder.forms.numbers import PLACEHOLDERS, is_number

Row = list[str]

_DEEPEST = 100
_MOST_LEVELS = 3
_UNNAMED_ANSWERS = {"", "response", "open-ended response"}
FENCE = re.compile(r"```+\w*|~~~+\w*")
PAGE = re.compile(r"(?:page|seite|p[aá]gina) \d+(?: ?(?:of|von|de|sur|/) ?\d+)?", re.IGNORECASE)
CODE = re.compile(r"\S*\d\S*")
_BRACKETED = re.compile(r"\(.*\)|\[[^\"']*\]")


@dataclass(frozen=True)
class Header:
    start: int
    end: int
    """The header is rows[start:end]."""
    levels: list[Row]
    """Those of its rows that hold names, top first. Any others hold units or descriptions."""

    def titles(self) -> list[tuple[str, str]]:
        """Each column's group and title. A group spans the blanks to its right."""
        titles: list[tuple[str, str]] = []
        spanning = [""] * (len(self.levels) - 1)
        for *above, own in zip(*self.levels, strict=True):
            for level, cell in enumerate(above):
                if cell and cell != spanning[level]:
                    spanning[level:] = above[level:]
            path = [cell for cell in dict.fromkeys(spanning if own else above) if cell and cell != own]
            if path and own.casefold() in _UNNAMED_ANSWERS and any(above):
                own = path.pop()
            titles.append((": ".join(path), own))
        return titles


def find_header(rows: list[Row], gaps: list[int], names: Collection[str]) -> Header:
    """`rows` are the first rows that are not blank, trimmed, and `gaps` are those that follow a blank one.

    `names` are expected in the header.
    """
    preamble = _preamble(rows, gaps)
    start = preamble + _first_full_row(rows[preamble:], names)
    levels, end = [rows[start]], start + 1
    if start > preamble and start not in gaps and _groups(rows[start - 1], rows[start]):
        start, levels = start - 1, [rows[start - 1], *levels]
    # Survey tools end their header with a row of JSON objects.
    for position, row in enumerate(rows[end : end + 2], end):
        if len(row) > 1 and all(cell.startswith('{"') for cell in row):
            return Header(start, position + 1, levels)
    while len(levels) < _MOST_LEVELS and end + 1 < len(rows) and _subtitles(levels[-1], rows[end], rows[end + 1 :]):
        levels, end = [*levels, rows[end]], end + 1
    if end + 1 < len(rows) and _units(rows[end], rows[end + 1 :]):
        end += 1
    return Header(start, end, levels)


def is_typed(cell: str) -> bool:
    return is_number(cell) or looks_like_a_date(first_date(cell))


def _filled(row: Row) -> list[int]:
    return [position for position, cell in enumerate(row) if cell]


def _preamble(rows: list[Row], gaps: list[int]) -> int:
    """How many rows come before the table for certain: an opening code fence, or a block such as `Owner:, Kim`."""
    for position, row in enumerate(rows[:-1][:_DEEPEST], 1):
        first, *rest = filter(None, row)
        if not rest and FENCE.fullmatch(first):
            return position
        if rest and not first.endswith(":"):
            break
        if rest and position > 1 and position in gaps and _only_names(rows[position], rows[position + 1 :]):
            return position
    return next(
        (gap for gap in gaps if gap < _DEEPEST and _follows_a_summary(rows[:gap], rows[gap], rows[gap + 1 :])), 0
    )


def _follows_a_summary(above: list[Row], row: Row, below: list[Row]) -> bool:
    """Whether a row after a small table of figures heads another, far longer one."""
    if len(below) < 3 * len(above) or not any(is_typed(cell) for other in above[1:] for cell in other):
        return False
    names = [position for position in _filled(row) if row[position].casefold() not in PLACEHOLDERS]
    is_new = sum(any(row[position] == other[position] for other in above) for position in names) < len(names) / 2
    heads_typed = any(holds_typed(_below(below, position)) for position in names)
    heads_anew = any(is_typed(cell) != is_typed(other) for cell, other in zip(above[-1], below[0], strict=True) if cell)
    return (
        len(names) >= max(2, len(_filled(below[0])))
        and is_new
        and heads_typed
        and heads_anew
        and _only_names(row, below)
    )


def _first_full_row(rows: list[Row], names: Collection[str]) -> int:
    """The first row that is about as full as most. Titles fill one or two cells, or stop short of the table's edge."""
    filled = [_filled(row) for row in rows[:_DEEPEST]]
    named = max(sum(cell in names for cell in row) for row in rows[:_DEEPEST])
    counts = [len(_filled(row)) for row in rows]
    typical = max(median_low([count for count in counts if count > 1] or [1]) if _is_wide(counts) else 1, named)
    full = [position for position, cells in enumerate(filled) if len(cells) > min(2, typical / 2)] or [0]
    edge = median_low(_filled(row)[-1] for row in rows[full[0] :])
    reaching = next((position for position in full if filled[position][-1] >= edge), full[0])
    if _only_names(rows[reaching], rows[reaching + 1 :]):
        return reaching
    first = full[0]
    lacks_one_name = first and filled[first - 1] == filled[first][1:]  # as above a data frame's row numbers
    return first - 1 if lacks_one_name else first


def _is_wide(counts: list[int]) -> bool:
    """Whether rows of several cells are the rule from the first such row on, or that row is clearly a header."""
    first = next((position for position, count in enumerate(counts[:_DEEPEST]) if count > 1), None)
    return first is not None and (counts[first] > 2 or (first + 1 < len(counts) and median_low(counts[first:]) > 1))


def _below(rows: list[Row], position: int) -> list[str]:
    return [row[position] for row in rows if row[position]]


def _only_names(row: Row, below: list[Row]) -> bool:
    others = [other for other in below if other != row]
    return not any(is_typed(row[position]) or row[position] in _below(others, position) for position in _filled(row))


def _groups(row: Row, header: Row) -> bool:
    """Whether a sparse row above the header names groups of its columns."""
    cells = [position for position in _filled(row) if position >= _filled(header)[0]]
    spread = len(cells) > 1 and cells[-1] - cells[0] >= len(cells)
    fills_gaps = not all(header[position] for position in _filled(row)) and len(_filled(row)) > 1
    return (spread or fills_gaps) and not any(
        row[position].endswith(":") or is_typed(row[position]) or _is_page_number(row[position], row)
        for position in cells
    )


def _is_page_number(cell: str, row: Row) -> bool:
    """A survey may group its questions by page, but then it has several."""
    return PAGE.fullmatch(cell) is not None and sum(bool(PAGE.fullmatch(other)) for other in row) == 1


def holds_typed(cells: list[str]) -> bool:
    known = [cell for cell in cells if cell.casefold() not in PLACEHOLDERS]
    return bool(known) and sum(map(is_typed, known)) >= 0.9 * len(known)


def _subtitles(above: Row, row: Row, below: list[Row]) -> bool:
    """Whether a row names the columns that the row above only groups, and is not the first record."""
    spanned = {
        position
        for position, (left, cell) in enumerate(pairwise(above), 1)
        if row[position] and cell in ("", left) and any(above[:position])
    }
    if not spanned:
        return False
    below = [other for other in below if other != row and other != above]
    as_title = as_record = unlike = 0
    for position in _filled(row):
        cell, cells = row[position], _below(below, position)
        if set(cells) == {cell} and spanned & {position, position + 1}:
            as_title += not above[position] and len(cells) < len(below)  # an option, repeated where it is ticked
        elif is_typed(cell) or cell in cells:
            as_record += 1
        elif cell.casefold() not in PLACEHOLDERS:
            as_title += holds_typed(cells)
            unlike += 0 < len(set(cells)) <= len(cells) / 3
    # A record may well have a few values that no other has.
    return (as_title > 0 or (unlike > 3 and len(spanned) > 1)) and as_title + unlike > 5 * as_record


def _units(row: Row, below: list[Row]) -> bool:
    """Whether a row gives the columns' units or descriptions: words above dates and numbers."""
    columns = {position: _below(below, position) for position in _filled(row)}
    if any(is_typed(row[position]) or row[position] in cells for position, cells in columns.items()):
        return False
    for position, cells in columns.items():
        if cells and all(CODE.fullmatch(cell) and not is_typed(cell) for cell in (row[position], *cells)):
            return False  # it has an id like the records'
    words = [position for position in columns if row[position].casefold() not in PLACEHOLDERS]
    if all(row[position] == "-" for position in columns):  # for no unit
        return all(map(holds_typed, columns.values()))
    above_typed = [position for position in words if holds_typed(columns[position])]
    if len(above_typed) != 1:
        return len(above_typed) > 1
    alone = words == above_typed and above_typed != _filled(below[0])[:1]  # in the first column it is a heading
    return alone or all(_BRACKETED.fullmatch(row[position]) for position in words)
