"""Telling whether a cell is a number, and how large. The cells themselves are never changed."""

import math
import re
from collections.abc import Collection

PLACEHOLDERS = {"", "-", "--", "?", "n/a", "#n/a", "na", "nan", "none", "null", "tbd", "unknown", "pending", "missing"}
"""What people write where they have no date or number."""

DECIMAL = re.compile(r"\s*-?(?:\d+\.?\d*|\.\d+)\s*")
"""The one spelling of a number that expressions know."""

_CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[¢-¥֏৳฿\u20a0-\u20c0＄￥￦円元원]|kr\.?|zł|Kč|Rp(?= )|(?<= )(?:Ft|TL|lei|(?:руб|грн|лв)\.?)"
    r"|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|SEK|NOK|DKK|PLN)"
)
_WHOLE = r"\d+|\d{1,3}(?:[,. '’\u00a0\u202f]\d{3})+|\d\d?(?:,\d\d)+,\d{3}"
_DIGITS = rf"(?:(?:{_WHOLE})(?:[.,]\d+)?|[.,]\d+)(?:[eE][-+]?\d+)?"
_AMOUNT = rf"(?:{_CURRENCY}\s?[-−]?)?{_DIGITS}(?:\s?(?:%|{_CURRENCY}))?"
_NUMBER = re.compile(rf"[-+−]? ?{_AMOUNT}|\({_AMOUNT}\)|{_AMOUNT}-")
_FIGURE = re.compile(r"(?P<digits>(?:(?<!r)[.,])?\d(?:[\d.,'’\s]*\d)?)(?P<exponent>[eE][-+]?\d+)?")
_LONGEST = 60
_PADDED = re.compile(r"[^\d.,]*0\d")


def is_number(cell: str) -> bool:
    """
    >>> [is_number(cell) for cell in ("1.234,50 €", "($12.00)", "1e-3", "007", "e5", "1.2.3")]
    [True, True, True, True, False, False]
    """
    return _NUMBER.fullmatch(cell) is not None


def amount_of(cell: str) -> float | None:
    """None if it is no number. A lone mark before three digits, as in 1.234, is taken to group thousands.

    >>> [amount_of(cell) for cell in ("1.234,50 €", "($12.00)", "1,234", "0.125", "1e-3", "n/a")]
    [1234.5, -12.0, 1234.0, 0.125, 0.001, None]
    """
    found = _FIGURE.search(cell) if len(cell) <= _LONGEST and is_number(cell) else None
    if found is None:
        return None
    *groups, last = re.split("[.,]", re.sub(r"[^\d.,]", "", found["digits"]))
    whole = "".join(groups)
    marks = set(found["digits"]) & {".", ","}
    is_grouped = len(last) == 3 and len(marks) == 1 and whole.strip("0") and len(groups[0]) <= 3
    digits = f"{whole}.{last}" if groups and not is_grouped else whole + last
    size = float(digits + (found["exponent"] or ""))
    is_negative = re.search("[-−(]", cell.replace(found[0], ""))
    return (-size if is_negative else size) if math.isfinite(size) else None


def is_rounded_from(cell: str, exact: str) -> bool:
    """Tell whether a cell is a number as a spreadsheet might show it, with fewer decimals or with its currency.

    >>> [is_rounded_from(cell, "33.3333") for cell in ("33.33", "$33.33", "33", "33.4", "34")]
    [True, True, True, False, False]
    """
    shown = amount_of(cell)
    if shown is None or not DECIMAL.fullmatch(exact):
        return False
    decimals = len(as_decimal(shown).partition(".")[2])
    written = re.search(r"[.,](\d{1,2})\D*$", cell)
    return abs(shown - float(exact)) <= 0.500001 / 10.0 ** max(decimals, len(written[1]) if written else 0)


def is_quantity(cell: str) -> bool:
    """A number that is not padded with zeros, as a code such as 007 is."""
    return is_number(cell) and not _PADDED.match(cell)


def without_placeholders(cells: Collection[str]) -> list[str]:
    """A column's distinct cells without such as "n/a", unless those are many of them."""
    known = [cell for cell in cells if len(cell) > 7 or cell.casefold() not in PLACEHOLDERS]
    return known if len(known) > 0.7 * len(cells) else list(cells)


def as_decimal(amount: float) -> str:
    return f"{amount + 0:.15g}"  # adding 0 turns -0 into 0
