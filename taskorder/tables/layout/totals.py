"""Rows of numbers under a word such as Total, and bare sums, counts and means below the records."""

import math
import re
from itertools import takewhile

import numpy as np

from taskorder.forms.numbers import is_number
from taskorder.tables.layout.rows import TOTAL, Body

_DIGIT = re.compile(r"\d")
_MOST_BARE_ROWS = 5


def find_totals(body: Body) -> list[int]:
    closing = body.rows[body.filled[body.rows] > 1][-3:].tolist()
    thin = body.rows[body.filled[body.rows] < body.typical].tolist()
    labels = body.grid.columns[body.lead]
    worded = {label for label in {labels[row] for row in thin} if len(label) < 50 and TOTAL.fullmatch(label)}
    candidates = {*closing, int(body.rows[-1]), *(row for row in thin if labels[row] in worded)}
    labelled = [row for row in candidates if _is_total(body, row, is_closing=row in closing)]
    return [*labelled, *_bare_totals(body, labelled)]


def _bare_totals(body: Body, labelled: list[int]) -> list[int]:
    """Return those of the last rows that have only numbers, none in the first column, and sum up the records."""
    rows: list[int] = body.rows[~np.isin(body.rows, labelled)].tolist()
    bare = list(takewhile(lambda row: _is_bare(body, row), reversed(rows[-_MOST_BARE_ROWS:])))
    # A record may be bare too, and is then among those that the rows below it sum up.
    for count in range(len(bare), 0, -1):
        records = rows[:-count]
        if all(_adds_up(body, row, records) or _counts_or_averages(body, row, records) for row in bare[:count]):
            return bare[:count]
    return []


def _is_bare(body: Body, row: int) -> bool:
    first, *others = body.cells(row)
    return not body.lead_cell(row) and is_number(first) and all(is_number(cell) or cell == "-" for cell in others)


def _counts_or_averages(body: Body, row: int, above: list[int]) -> bool:
    """Chance could give such a number, so the row must also lack the id or date that the records start with."""
    if len(above) < 3 or not body.lead_is_coded:
        return False
    for column in body.grid.columns:
        if figure := _amount(column[row]):
            cells = [cell for position in above if (cell := column[position].strip())]
            is_mean = cells and math.isclose(sum(map(_amount, cells)) / len(cells), figure, abs_tol=0.005)
            if figure == len(cells) or (is_mean and len(set(cells)) > 1):
                return True
    return False


def _is_total(body: Body, row: int, is_closing: bool) -> bool:
    label, *figures = body.cells(row)
    all_numbers = all(is_number(cell) or cell == "-" for cell in figures)
    if not TOTAL.fullmatch(label):
        return False
    if body.lead_is_coded and label == body.lead_cell(row):  # it stands out, so "3 reports" will do as a figure
        return all_numbers or (body.is_thin(row) and all(map(_DIGIT.search, figures)))
    if not all_numbers:
        return False
    if figures and body.is_thin(row):
        return is_closing or "sub" in label.lower()
    return is_closing and _adds_up(body, row, body.rows[body.rows < row].tolist())


def _adds_up(body: Body, row: int, above: list[int]) -> bool:
    """Whether one of the row's cells is the sum of several above it."""
    fewest = 2 if body.lead_cell(row) else 3
    for column in body.grid.columns:
        if total := _amount(column[row]):
            amounts = [amount for position in above if (amount := _amount(column[position]))]
            if len(amounts) >= fewest and math.isclose(sum(amounts), total):
                return True
    return False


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
