"""Rows that sum up the records. Their figures tell, in any language. A word such as Total helps where they do not."""

import math
import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from taskorder.forms.numbers import amount_of, is_number, without_placeholders
from taskorder.runtime.arrays import Floats, Ints
from taskorder.tables.layout.rows import TOTAL, Body, is_coded

_DIGIT = re.compile(r"\d")
_THREE_DECIMALS = re.compile(r"(?<=[.,]\d{3})(?![\d.,])")
_WITH_CENTS = re.compile(r"\d\d[.,]\d\d(?!\d)")
_CLOSING_ROWS = 5
_LONG_COLUMN = 10_000
_FEWEST_COUNTED = 3
_SAMPLE = 200
_TRIED_SUBTOTALS = 30
_MOST_LEVELS = 4
# The evidence that a row needs: one for each term of its sum after the first, and each digit after the second.
_STANDING_OUT, _BARE, _LIKE_A_RECORD = 1, 2, 4


class _Figures:
    """A column's numbers, by row of the grid. They are parsed only once a row might be their sum."""

    def __init__(self, cells: list[str], rows: Ints) -> None:
        self.cells = cells
        self._sample = [cell for row in rows[:: len(rows) // _SAMPLE + 1] if (cell := cells[row].strip())]
        known = without_placeholders(self._sample)
        self.are_numbers = sum(map(is_number, known)) > len(known) / 2

    @cached_property
    def _readings(self) -> list[Floats]:
        """The amounts, and once more with 1.234 as a fraction if the column has such cells."""
        distinct = set(self.cells)
        readings = [{cell: _amount(cell) for cell in distinct}]
        if any(map(_THREE_DECIMALS.search, self._sample)):
            readings.append({cell: _amount(_THREE_DECIMALS.sub("0", cell)) for cell in distinct})
        return [np.fromiter(map(amounts.__getitem__, self.cells), float) for amounts in readings]

    def evidence_of_sum(self, row: int, terms: Ints) -> int | None:
        """Return how unlikely it is that the row's figure is the terms' sum by chance, or None if it is not that."""
        if len(terms) > _LONG_COLUMN and self._is_too_small(row, terms[:_SAMPLE]):
            return None
        for amounts in self._readings:
            figure, parts = amounts[row], amounts[terms]
            count = int(np.count_nonzero(parts))
            if count and math.isclose(parts.sum(), figure, abs_tol=self._rounding(row, count)):
                digits = len(re.sub(r"\D", "", self.cells[row]).strip("0"))
                return 0 if figure in parts else count - 1 + max(digits - 2, 0)
        return None

    def is_count_or_mean(self, row: int, terms: Ints) -> bool:
        filled = [term for term in terms.tolist() if self.cells[term].strip()]
        if len(filled) < _FEWEST_COUNTED:
            return False
        return _amount(self.cells[row]) == len(filled) or (
            self.are_numbers
            and any(
                np.ptp(amounts[filled]) and math.isclose(amounts[filled].mean(), amounts[row], abs_tol=0.005)
                for amounts in self._readings
            )
        )

    def _is_too_small(self, row: int, some: Ints) -> bool:
        """A quick way out for an ordinary last record, so that a long column is not parsed for it."""
        amounts = [_amount(self.cells[term]) for term in some.tolist()]
        return min(amounts) >= 0 and sum(amounts) > 2 * abs(_amount(self.cells[row]))

    def _rounding(self, row: int, count: int) -> float:
        """A spreadsheet adds up before it rounds to cents."""
        return 0.0051 * math.sqrt(count) if _WITH_CENTS.search(self.cells[row]) else 0


def find_totals(body: Body, rows: Ints) -> list[int]:
    """Return the totals among `rows`, which are the body's without its other strays."""
    if not len(rows):
        return []
    columns = [_Figures(cells, rows) for cells in body.grid.columns]
    totals = list(_named_totals(body, rows))
    for _ in range(_MOST_LEVELS):
        if not (level := _subtotals(body, columns, rows, totals)):
            break
        totals += level
    records = np.setdiff1d(rows, totals, assume_unique=True)
    closing = _closing_totals(body, columns, records)
    records = np.setdiff1d(records, closing, assume_unique=True)
    is_on_top = len(records) > 1 and _sums_up(body, columns, int(records[0]), records[1:])
    return [*totals, *closing, *records[:1].tolist() * is_on_top]


def _amount(cell: str) -> float:
    return amount_of(cell.strip()) or 0.0


def _words(body: Body, row: int) -> set[str]:
    return {cell for cell in body.cells(row) if not is_number(cell) and cell != "-"}


def _evidence_needed(body: Body, row: int) -> int | None:
    """Return None for a row that is a record whatever its figures are."""
    lead, words = body.lead_cell(row), _words(body, row)
    if body.lead_is_coded and lead in words:
        if is_coded(lead):
            return None
        if body.is_thin(row) or len(words) < 2:
            return _STANDING_OUT
    if len(words) > 1:
        return _LIKE_A_RECORD if body.is_thin(row) else None
    if TOTAL.fullmatch(body.cells(row)[0]):
        return _STANDING_OUT
    has_a_records_word = any(is_coded(word) or sum(own.count(word) for own in body.grid.columns) > 1 for word in words)
    return _BARE if body.follows_a_blank(row) or not (lead or has_a_records_word) else _LIKE_A_RECORD


def _sums_up(body: Body, columns: list[_Figures], row: int, terms: Ints) -> bool:
    needed = _evidence_needed(body, row)
    if needed is None or not len(terms):
        return False
    if is_number(body.lead_cell(row)) and columns[body.lead].evidence_of_sum(row, terms) is None:
        return False  # it has a number of its own
    own = [column for column in columns if _amount(column.cells[row])]
    found = [column.evidence_of_sum(row, terms) for column in own if column.are_numbers]
    sums = [evidence for evidence in found if evidence is not None]
    # Among many small figures, one may add up by chance.
    return sum(sums) >= needed and len(sums) >= len(own) / (2 if needed == _LIKE_A_RECORD else 4)


def _counts_or_averages(body: Body, columns: list[_Figures], row: int, terms: Ints) -> bool:
    own = [column for column in columns if _amount(column.cells[row])]
    return bool(own and _evidence_needed(body, row)) and all(column.is_count_or_mean(row, terms) for column in own)


def _closing_totals(body: Body, columns: list[_Figures], rows: Ints) -> list[int]:
    """Return those of the last rows that sum up the rest. A row that records follow adds up only by chance."""
    found: list[int] = []
    for row in rows[-_CLOSING_ROWS:].tolist():
        terms = np.setdiff1d(rows[rows < row], found, assume_unique=True)
        is_apart = _evidence_needed(body, row) in (_STANDING_OUT, _BARE)
        # Chance gives a count or a mean more easily, so the row must follow a total or lack the records' code.
        may_count = found or (is_apart and body.lead_is_coded and not is_coded(body.lead_cell(row)))
        if _sums_up(body, columns, row, terms) or (may_count and _counts_or_averages(body, columns, row, terms)):
            found.append(row)
        elif not is_apart:
            found.clear()
    return found


def _subtotals(body: Body, columns: list[_Figures], rows: Ints, totals: list[int]) -> list[int]:
    """Return the rows with few words that sum up the rows since the last such row, if most of them do."""
    records = np.setdiff1d(rows, totals, assume_unique=True)
    numeric = [column for column in columns if column.are_numbers]
    if not numeric or len(records) < 4:
        return []
    figures = sum(np.frombuffer(bytes(map(bool, column.cells)), np.uint8)[records].astype(int) for column in numeric)
    words = body.filled[records] - figures
    usual = np.percentile(words, 75)
    places = np.flatnonzero((figures > 0) & (words < usual) & (words <= max(1, usual / 2))).tolist()
    found: dict[int, int] = {}
    tried = 0
    for before, place in zip([-1, *places], places, strict=False):
        if place == before + 1:
            continue
        row, terms = int(records[place]), records[before + 1 : place]
        own = [column.evidence_of_sum(row, terms) for column in numeric if _amount(column.cells[row])]
        sums = [evidence for evidence in own if evidence is not None]
        if sums and 2 * len(sums) >= len(own):
            found[row] = sum(sums)
        tried += 1
        if tried >= _TRIED_SUBTOTALS and len(found) < tried / 3:
            return []
    are_the_rule = len(found) >= max(2, 2 * tried / 3) and sum(found.values()) >= _LIKE_A_RECORD
    return list(found) if are_the_rule else []


def _named_totals(body: Body, rows: Ints) -> Iterator[int]:
    """Yield thin or outstanding rows that say they are totals. They need not add up, as rows may have been deleted."""
    closing = rows[-3:].tolist()
    thin = rows[body.filled[rows] < body.typical].tolist()
    labels = body.grid.columns[body.lead]
    worded = {label for label in {labels[row] for row in thin} if len(label) < 50 and TOTAL.fullmatch(label)}
    for row in {*closing, *(row for row in thin if labels[row] in worded)}:
        label, *figures = body.cells(row)
        if not TOTAL.fullmatch(label):
            continue
        are_numbers = _words(body, row) == {label}
        if body.lead_is_coded and label == body.lead_cell(row):  # it stands out, so "3 reports" will do as a figure
            if are_numbers or (body.is_thin(row) and all(map(_DIGIT.search, figures))):
                yield row
        elif are_numbers and figures and body.is_thin(row) and (row in closing or "sub" in label.lower()):
            yield row
