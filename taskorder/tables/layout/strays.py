"""Rows below the header that are not records. A row in doubt is a record."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from taskorder.tables.layout.headers import FENCE, PAGE, Row, is_typed
from taskorder.tables.layout.rows import Body, first_filled, is_coded
from taskorder.tables.layout.tallies import find_tallies
from taskorder.tables.layout.totals import find_totals

_FOOTNOTE = re.compile(
    r"[*†‡©¹²³]|# |\[\d\]|\(\d\) |\(?\d+ (?:rows?|records?)\b|page \d"
    r"|end of (?:report|file|data)|copyright|confidential"
    r"|(?:report )?(?:generated|exported|printed|downloaded|(?:last )?updated)(?::| (?:on|at|by|from|\d))"
    r"|(?:(?:foot)?notes?|(?:data )?sources?|applied filters|quelle|hinweis|fuente|fonte|nota) ?:",
    re.IGNORECASE,
)
_RULE = re.compile(r"[:+]?[-=_]{2,}[-+=:]*")
_END_OF_FILE = "\x1a"  # from DOS
_LONGEST_FOOTER = 50


def find_strays(body: Body, titles: list[Row]) -> dict[int, str]:
    """What each row that is not a record is instead. `titles` are the rows above the header."""
    repeats = list(_repeated_headers(body))
    found = {
        "a repeat of the header": repeats,
        "a heading or footnote": [*_headings(body, titles), *_footer(body), *_page_lines(body, repeats)],
        "another table below the records": _table_below(body),
        "a ruled line or code fence": list(_decorations(body)),
    }
    for what, find in (("counts below the records", find_tallies), ("a total", find_totals)):
        found[what] = find(body, np.setdiff1d(body.rows, list(chain(*found.values())), assume_unique=True))
    return {row: what for what, rows in found.items() for row in rows}


def _repeated_headers(body: Body) -> Iterator[int]:
    place = first_filled(body.header[0])
    key = _key(body.header[0][place])
    column = body.grid.columns[place]
    spellings = {cell for cell in set(column) if _key(cell) == key}
    starts = [row for row, cell in enumerate(column) if cell in spellings and row >= body.rows[0]]
    for start in starts:
        for row, titles in zip(range(start, len(body.grid)), body.header, strict=False):
            if not _alike(body.grid.row(row), titles):
                break
            yield row


def _headings(body: Body, titles: list[Row]) -> Iterator[int]:
    """Lone words where the records have a code, and repeats of a title."""
    if body.typical <= 1:
        return
    known = {title[body.lead] for title in titles}
    for row in body.rows[body.filled[body.rows] == 1].tolist():
        cell = body.lead_cell(row)
        if cell and not is_coded(cell) and (body.lead_is_coded or cell in known):
            yield row


def _footer(body: Body) -> list[int]:
    """The last thin rows, from one on that is worded like a footnote or set apart by a blank row."""
    if body.typical <= 1:
        return []
    last_rows: list[int] = body.rows[1:][-_LONGEST_FOOTER:].tolist()
    start = len(last_rows)
    for place, row in reversed(list(enumerate(last_rows))):
        if _is_footnote(body, row):
            start = place
        elif not _could_be_a_remark(body.cells(row)):
            break
        elif _is_set_apart(body, row):
            start = place
    return last_rows[start:]


def _is_footnote(body: Body, row: int) -> bool:
    """Whether the row is worded like a footnote, and is not shaped like a record."""
    cells = body.cells(row)
    has_another_width = body.grid.widths[row] != body.grid.widths[body.rows[0]]
    return bool(_FOOTNOTE.match(cells[0])) and (len(cells) == 1 or _is_labelled(cells) or has_another_width)


def _could_be_a_remark(cells: list[str]) -> bool:
    return not is_coded(cells[0]) if len(cells) == 1 else _is_labelled(cells)


def _is_labelled(cells: list[str]) -> bool:
    """Whether the cells are a pair such as `Owner:` and `Kim`."""
    return len(cells) == 2 and cells[0].endswith(":")


def _is_set_apart(body: Body, row: int) -> bool:
    """Whether the row follows the first blank one, and every row before that has several cells."""
    above = body.rows[body.rows < row]
    return body.follows_a_blank(row) and bool(body.filled[above[0] : above[-1] + 1].min() > 1)


def _page_lines(body: Body, repeats: list[int]) -> Iterator[int]:
    """Thin rows with a page number, just above a repeat of the header or at the very end."""
    edges = np.searchsorted(body.rows, repeats)
    near = np.concatenate([edges - 1, edges - 2, [len(body.rows) - 1]]).astype(int)
    for row in body.rows[near[near >= 0]].tolist():
        if body.filled[row] < min(4, body.typical) and any(map(PAGE.fullmatch, body.cells(row))):
            yield row


def _table_below(body: Body) -> list[int]:
    """Thin rows after a blank one, none of which starts with a code as all the records do."""
    if body.filled[body.rows[-2:]].min() < 2:
        return []
    highest = max(len(body.rows) - _LONGEST_FOOTER, len(body.rows) // 2)
    for place in range(len(body.rows) - 1, highest, -1):
        row = body.rows[place]
        if body.filled[row] > body.typical / 2 or is_coded(body.lead_cell(row)):
            break
        table: list[int] = body.rows[place:].tolist()
        could_be_a_header = body.follows_a_blank(row) and not any(map(is_typed, body.cells(row)))
        if could_be_a_header and len(table) > 2 and body.start_with_codes(body.rows[:place]):
            return table
    return []


def _decorations(body: Body) -> Iterator[int]:
    """Lines of dashes around the records, and a closing code fence with whatever follows it."""
    for row in {*body.rows[:1].tolist(), *body.rows[-2:].tolist()}:
        cells = body.cells(row)
        is_ruled = all(map(_RULE.fullmatch, cells)) and max(map(len, cells)) > 2
        if is_ruled or cells == [_END_OF_FILE]:
            yield row
    for row in body.rows[-5:].tolist():
        if body.filled[row] == 1 and FENCE.fullmatch(body.cells(row)[0]):
            yield from body.rows[body.rows >= row].tolist()


def _key(cell: str) -> str:
    return cell.strip(' \t"\ufeff').casefold()  # files that were joined end to end have a BOM inside


def _alike(row: Row, titles: Row) -> bool:
    """Headers that were typed again differ a little, as by a footnote's mark."""
    pairs = [(_key(cell), _key(title)) for cell, title in zip(row, titles, strict=True) if cell or title]
    same = sum(cell == title for cell, title in pairs)
    return same >= 0.75 * len(pairs) and all(cell[:3] == title[:3] for cell, title in pairs)
