"""Rows of numbers under a word such as Total, and a last row of bare sums."""

import math
import re

from taskorder.forms.numbers import is_number
from taskorder.tables.layout.rows import TOTAL, Body

_DIGIT = re.compile(r"\d")


def find_totals(body: Body) -> list[int]:
    closing = body.rows[body.filled[body.rows] > 1][-3:].tolist()
    thin = body.rows[body.filled[body.rows] < body.typical].tolist()
    labels = body.grid.columns[body.lead]
    worded = {label for label in {labels[row] for row in thin} if len(label) < 50 and TOTAL.fullmatch(label)}
    candidates = {*closing, int(body.rows[-1]), *(row for row in thin if labels[row] in worded)}
    return [row for row in candidates if _is_total(body, row, is_closing=row in closing)]


def _is_total(body: Body, row: int, is_closing: bool) -> bool:
    label, *figures = body.cells(row)
    all_numbers = all(is_number(cell) or cell == "-" for cell in figures)
    if not TOTAL.fullmatch(label):
        is_bare_sum = row == body.rows[-1] and not body.lead_cell(row) and is_number(label)
        return is_bare_sum and all_numbers and _adds_up(body, row)
    if body.lead_is_coded and label == body.lead_cell(row):  # it stands out, so "3 reports" will do as a figure
        return all_numbers or (body.is_thin(row) and all(map(_DIGIT.search, figures)))
    if not all_numbers:
        return False
    if figures and body.is_thin(row):
        return is_closing or "sub" in label.lower()
    return is_closing and _adds_up(body, row)


def _adds_up(body: Body, row: int) -> bool:
    """Whether one of the row's cells is the sum of several above it."""
    above = body.rows[body.rows < row].tolist()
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
