"""Rows below the header that are not records. A row in doubt is a record."""

import math
import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from taskorder.forms.numbers import is_number
from taskorder.runtime.arrays import Ints
from taskorder.tables.grid import Grid
from taskorder.tables.layout.headers import CODE, FENCE, PAGE, Row, is_typed

_TOTAL = re.compile(
    r"\s*(?:(?:grand |sub-? ?)?totals?|sum|summe|gesamt\w*|totaal|totale|итого|合計|合计|average|count:)(?!\w).{0,30}"
    r"|.{1,30} total",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(
    r"[*†‡©¹²³]|# |\[\d\]|\(\d\) |\(?\d+ (?:rows?|records?)\b|page \d"
    r"|end of (?:report|file|data)|copyright|confidential"
    r"|(?:report )?(?:generated|exported|printed|downloaded|(?:last )?updated)(?::| (?:on|at|by|from|\d))"
    r"|(?:(?:foot)?notes?|(?:data )?sources?|applied filters|quelle|hinweis|fuente|fonte|nota) ?:",
    re.IGNORECASE,
)
_RULE = re.compile(r"[:+]?[-=_]{2,}[-+=:]*")
_DIGIT = re.compile(r"\d")
_END_OF_FILE = "\x1a"  # from DOS
_LONGEST_FOOTER = 50


class Body:
    """The rows below a header that are not blank, by their positions in the grid."""

    def __init__(self, grid: Grid, rows: Ints, filled: Ints, header: list[Row]) -> None:
        self.grid, self.rows, self.filled, self.header = grid, rows, filled, header
        self.lead = min(next(place for place, cell in enumerate(row) if cell) for row in header)
        self.typical = float(np.median(filled[rows]))
        self._repeats = list(self._repeated_headers())

    def strays(self, titles: list[Row]) -> dict[int, str]:
        """What each row that is not a record is instead."""
        found = dict.fromkeys(self._repeats, "a repeat of the header")
        lone = self.rows[self.filled[self.rows] == 1].tolist() if self.typical > 1 else []
        found |= {row: "a heading or footnote" for row in lone if self._is_heading(row, titles)}
        found |= dict.fromkeys(self._footer(), "a heading or footnote")
        found |= dict.fromkeys(self._page_lines(), "a heading or footnote")
        found |= dict.fromkeys(self._totals(), "a total")
        found |= dict.fromkeys(self._table_below(), "another table below the records")
        return found | dict.fromkeys(self._decorations(), "a ruled line or code fence")

    def _cells(self, row: int) -> list[str]:
        return list(filter(None, self.grid.row(row)))

    def _decorations(self) -> Iterator[int]:
        """Lines of dashes around the records, and a closing code fence with whatever follows it."""
        for row in {*self.rows[:1].tolist(), *self.rows[-2:].tolist()}:
            cells = self._cells(row)
            if cells == [_END_OF_FILE] or (all(map(_RULE.fullmatch, cells)) and max(map(len, cells)) > 2):
                yield row
        for row in self.rows[-5:].tolist():
            if self.filled[row] == 1 and FENCE.fullmatch(self._cells(row)[0]):
                yield from self.rows[self.rows >= row].tolist()

    def _repeated_headers(self) -> Iterator[int]:
        top = self.header[0]
        first = next(place for place, cell in enumerate(top) if cell)
        key, start = _key(top[first]), self.rows[0]
        spellings = {cell for cell in set(self.grid.columns[first]) if _key(cell) == key}
        for row, cell in enumerate(self.grid.columns[first]):
            if cell in spellings and row >= start:
                for offset, titles in enumerate(self.header[: len(self.grid) - row]):
                    if not _alike(self.grid.row(row + offset), titles):
                        break
                    yield row + offset

    def _page_lines(self) -> Iterator[int]:
        """Thin rows with a page number, next to a repeat of the header or at the very end."""
        edges = np.searchsorted(self.rows, self._repeats)
        near = np.concatenate([edges - 1, edges - 2, [len(self.rows) - 1]]).astype(int)
        for row in self.rows[near[near >= 0]].tolist():
            if self.filled[row] < min(4, self.typical) and any(map(PAGE.fullmatch, self._cells(row))):
                yield row

    def _table_below(self) -> list[int]:
        """Thin rows after a blank one, none of which starts with a code as all the records do."""
        for place in range(len(self.rows) - 1, max(len(self.rows) - _LONGEST_FOOTER, len(self.rows) // 2), -1):
            row = self.rows[place]
            if self.filled[row] > self.typical / 2 or _is_coded(self.grid.columns[self.lead][row].strip()):
                break
            rest = self.rows[place:]
            is_table = len(rest) > 2 and self.filled[rest[-2:]].min() > 1 and not any(map(is_typed, self._cells(row)))
            if is_table and not self.filled[row - 1] and self._start_with_codes(self.rows[:place]):
                return list(map(int, rest))
        return []

    @cached_property
    def _lead_is_coded(self) -> bool:
        return self._start_with_codes(self.rows)

    def _start_with_codes(self, rows: Ints) -> bool:
        """Whether records start with a date, number or code, so that words there stand out."""
        rows = rows[self.filled[rows] > 1]
        cells = [self.grid.columns[self.lead][row].strip() for row in rows[:: len(rows) // 200 + 1]]
        others = [cell for cell in cells if cell != self.header[0][self.lead] and not _TOTAL.fullmatch(cell)]
        return len(others) > 1 and sum(map(_is_coded, others)) >= 0.95 * len(others)

    def _is_heading(self, row: int, titles: list[Row]) -> bool:
        cell = self.grid.columns[self.lead][row].strip()
        if not cell or _is_coded(cell):
            return False
        return self._lead_is_coded or any(cell == title[self.lead] for title in titles)

    def _footer(self) -> list[int]:
        """The last thin rows, from one on that is worded like a footnote or set apart by a blank row."""
        footer: list[int] = []
        if self.typical <= 1:
            return footer
        width, thin = self.grid.widths[self.rows[0]], []
        for row in self.rows[:0:-1][:_LONGEST_FOOTER].tolist():
            first, *rest = self._cells(row)
            labelled = len(rest) == 1 and first.endswith(":")
            worded = _FOOTNOTE.match(first) and (not rest or labelled or self.grid.widths[row] != width)
            if not worded and not labelled and (rest or _is_coded(first)):
                break
            thin.append(row)
            if worded or (not self.filled[row - 1] and self._is_unbroken(row)):
                footer = thin.copy()
        return footer

    def _is_unbroken(self, end: int) -> bool:
        """Whether the rows before `end` have no blank among them, and none with a single cell."""
        rows = self.rows[self.rows < end]
        return bool(self.filled[rows[0] : rows[-1] + 1].min() > 1)

    def _totals(self) -> Iterator[int]:
        """Rows of numbers under a word such as Total, and a last row of bare sums."""
        last = self.rows[self.filled[self.rows] > 1][-3:].tolist()
        labels = self.grid.columns[self.lead]
        thin = self.rows[self.filled[self.rows] < self.typical].tolist()
        worded = {cell for cell in {labels[row] for row in thin} if len(cell) < 50 and _TOTAL.fullmatch(cell)}
        for row in {*last, *self.rows[-1:].tolist(), *(row for row in thin if labels[row] in worded)}:
            label, *numbers = self._cells(row)
            stands_out = self._lead_is_coded and label == labels[row].strip()
            worded_figures = stands_out and self.filled[row] < self.typical and all(map(_DIGIT.search, numbers))
            if not worded_figures and not all(is_number(cell) or cell == "-" for cell in numbers):
                continue
            if _TOTAL.fullmatch(label):
                is_bare = bool(numbers) and self.filled[row] < self.typical
                is_last = row in last and (is_bare or self._adds_up(row))
                if stands_out or is_last or (is_bare and "sub" in label.lower()):
                    yield row
            elif row == self.rows[-1] and not labels[row].strip() and is_number(label) and self._adds_up(row):
                yield row

    def _adds_up(self, row: int) -> bool:
        """Whether one of the row's cells is the sum of several above it."""
        above = self.rows[self.rows < row].tolist()
        for column in self.grid.columns:
            if total := _amount(column[row]):
                amounts = [amount for position in above if (amount := _amount(column[position]))]
                if len(amounts) > 1 + (not self.grid.row(row)[self.lead]) and math.isclose(sum(amounts), total):
                    return True
        return False


def _is_coded(cell: str) -> bool:
    return is_typed(cell) or CODE.fullmatch(cell) is not None


def _key(cell: str) -> str:
    return cell.strip(' \t"\ufeff').casefold()  # files that were joined end to end have a BOM inside


def _alike(row: Row, titles: Row) -> bool:
    """Headers that were typed again differ a little, as by a footnote's mark."""
    pairs = [(_key(cell), _key(title)) for cell, title in zip(row, titles, strict=True) if cell or title]
    same = sum(cell == title for cell, title in pairs)
    return same >= 0.75 * len(pairs) and all(cell[:3] == title[:3] for cell, title in pairs)


def _amount(cell: str) -> float:
    """A number's size, taking a last mark before one or two digits, or a lone point, for the decimal one."""
    if not is_number(cell := cell.strip()):
        return 0
    digits = re.sub(r"[^-\d.,]", "", cell)
    digits = digits.replace(".", "").replace(",", ".") if re.search(r",\d\d?$", digits) else digits.replace(",", "")
    try:
        return float(digits)
    except ValueError:
        return 0
