"""Telling whether a cell is a number. The cells themselves are never changed, so 1.234 needs no decision."""

import re
from collections.abc import Collection

PLACEHOLDERS = {"", "-", "--", "?", "n/a", "#n/a", "na", "nan", "none", "null", "tbd", "unknown", "pending", "missing"}
"""What people write where they have no date or number."""

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₽₩₺₪円]|kr\.?|zł|Kč|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|SEK|NOK|DKK|PLN)"
_WHOLE = r"\d+|\d{1,3}(?:[,. '’\u00a0\u202f]\d{3})+|\d\d?(?:,\d\d)+,\d{3}"
_DIGITS = rf"(?:(?:{_WHOLE})(?:[.,]\d+)?|[.,]\d+)(?:[eE][-+]?\d+)?"
_AMOUNT = rf"(?:{_CURRENCY}\s?[-−]?)?{_DIGITS}(?:\s?(?:%|{_CURRENCY}))?"
_NUMBER = re.compile(rf"[-+−]? ?{_AMOUNT}|\({_AMOUNT}\)|{_AMOUNT}-")
_PADDED = re.compile(r"[^\d.,]*0\d")


def is_number(cell: str) -> bool:
    """
    >>> [is_number(cell) for cell in ("1.234,50 €", "($12.00)", "1e-3", "007", "e5", "1.2.3")]
    [True, True, True, True, False, False]
    """
    return _NUMBER.fullmatch(cell) is not None


def is_quantity(cell: str) -> bool:
    """A number that is not padded with zeros, as a code such as 007 is."""
    return is_number(cell) and not _PADDED.match(cell)


def without_placeholders(cells: Collection[str]) -> list[str]:
    """A column's distinct cells without such as "n/a", unless those are many of them."""
    known = [cell for cell in cells if len(cell) > 7 or cell.casefold() not in PLACEHOLDERS]
    return known if len(known) > 0.7 * len(cells) else list(cells)
