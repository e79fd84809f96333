"""Telling ids from other columns whose cells all differ: row numbers, amounts and times of day.

A later file updates the records that have its ids, so a column in doubt is no id.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Collection
from itertools import filterfalse, islice, pairwise
from statistics import median_low

_ROW_NUMBER = re.compile(
    r"(?:[#№(\[第]|(?i:n[or°º]?\.|n[°º]))?\s?(?:\d{1,9}|\d{1,3}(?:[,.]\d{3})+)(?:\.0|[.)\]°º行番])?"
)
_NAMELESS = re.compile(r"[\W\d]*|(?i:unnamed: |column )\d+")
_CLOCK = re.compile(r"\d\d?[:：h時时][0-5]\d(?:[:：分][0-5]\d(?:[.,]\d+)?)?(?:[-+]\d\d:?\d\d)?")
_BARE_CLOCK = re.compile(r"(?:[01]?\d|2[0-4])[0-5]\d(?:[0-5]\d)?")
_MEASURE = re.compile(r"\D{0,3}\d[\d,.']*[.,]\d\d|\d[\d,.']*(?:[^\W\dA-Z]{1,3}|[A-Z][a-z]{1,2}|[,.]-)")
_FIGURES = re.compile(r"[\d\s,.'-]")
_DIGIT = re.compile(r"\d")
_NUMBERING_TITLE = re.compile(r"(?i)(?:(?<![a-z])(?:no|nr|num)\.?|number|nummer|[#№号])$")
_AMOUNT_TITLE = re.compile(
    r"(?i)(?<![a-z])(?:amount|total|sum|price|cost|salary|revenue|balance|betrag|montant|bedrag|import[eo]|valor|kwota"
    r"|сумма)s?\b|[金総总][額额]|금액"
)
_TIME_TITLE = re.compile(r"(?i)time|hhmm|zeit|tijd|heure|(?<![a-z])(?:h?ora|tid)(?![a-z])|время|時|时")
_LATEST_START = 10
"""A count of rows starts no later than this, though its first rows were deleted."""
_TOO_LONG_FOR_AN_AMOUNT = 10**8
_TELLING_REPEATS = 20


def nearly_all(fits: Callable[[str], object], cells: Collection[str], at_least: float) -> Collection[str]:
    """Return the cells that fit, or none if they are too few. It stops as soon as that is plain."""
    spare = math.floor(len(cells) - at_least)
    misfits = set(islice(filterfalse(fits, cells), max(spare + 1, 0)))
    return [cell for cell in cells if cell not in misfits] if len(misfits) <= spare else []


def count_rows(cells: Collection[str], title: str) -> bool:
    """Tell whether distinct cells, in the file's order, are the numbers of its rows, some of which may be gone.

    >>> count_rows(["5.", "4.", "2.", "1."], "Lfd. Nr."), count_rows(["501", "502", "503"], "Ticket")
    (True, False)
    """
    found = nearly_all(_ROW_NUMBER.fullmatch, cells, at_least=max(2, 0.95 * len(cells)))
    if not found:
        return False
    numbers = [_digits_of(cell.removesuffix(".0")) for cell in found]
    step = _usual_step(numbers)
    if _NAMELESS.fullmatch(title) and _are_in_order(numbers):  # what a filter has left of a table's index
        return min(numbers) <= _LATEST_START * step
    return min(numbers) <= _LATEST_START and step <= 2


def are_codes(cells: Collection[str], title: str) -> bool:
    """Tell whether distinct cells, in the file's order, look like ids."""
    if _AMOUNT_TITLE.search(title) and not _NUMBERING_TITLE.search(title):
        return False
    if all(map(_is_time_of_day, cells)) or _are_measures(cells):
        return False
    if any(" " in cell for cell in cells):
        return _are_running_numbers(cells)
    if all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return not _are_bare_times(cells, title) and _are_serial_numbers(cells, title)
    return all(map(_DIGIT.search, cells))


def _is_time_of_day(cell: str) -> bool:
    """A few letters may stand beside it, as in 9:15 PM, and so may a second time."""
    rest, times = _CLOCK.subn("", cell)
    return times > 0 and len(rest) <= 10 and not re.search(r"\d", rest)


def _are_bare_times(cells: Collection[str], title: str) -> bool:
    """Without a time's title, it takes many cells that span hours and never show a 60th minute."""
    if not all(map(_BARE_CLOCK.fullmatch, cells)):
        return False
    hours = {cell[:-2] for cell in cells if len(cell) <= 4}
    return bool(_TIME_TITLE.search(title)) or (len(cells) >= 10 and len(hours) >= 4)


def _are_measures(cells: Collection[str]) -> bool:
    """Tell whether the cells are figures with one unit or currency, even one that we cannot read."""
    marks = (_FIGURES.sub("", cell) for cell in cells)
    mark = next(marks)
    is_currency = any(unicodedata.category(letter) == "Sc" for letter in mark)
    return (is_currency or all(map(_MEASURE.fullmatch, cells))) and all(other == mark for other in marks)


def _are_running_numbers(cells: Collection[str]) -> bool:
    """Tell whether cells such as `WO 1001` or `7 101` differ only in their digits, which mostly count on by one."""
    shape = re.sub(r"\d+", "0", next(iter(cells)))
    if "0" not in shape or shape != shape.upper() or not shape.isascii():
        return False
    if not all(len(cell) < 30 and re.sub(r"\d+", "0", cell) == shape for cell in cells):
        return False
    return _usual_step(list(map(_digits_of, cells))) == 1


def _are_serial_numbers(cells: Collection[str], title: str) -> bool:
    """Numbers that are handed out lie close together, or are long or padded. Amounts spread, and are often round."""
    numbers = list(map(int, cells))
    lowest, highest = min(numbers), max(numbers)
    if _usual_step(numbers) == 1:
        return True
    is_one_length, is_in_order = len(set(map(len, cells))) == 1, _are_in_order(numbers)
    if not (is_one_length or is_in_order):
        return False
    if _NUMBERING_TITLE.search(title) or (is_one_length and any(cell.startswith("0") for cell in cells)):
        return True
    if lowest >= _TOO_LONG_FOR_AN_AMOUNT:
        return len(str(lowest)) > 12 or math.gcd(*numbers) % 100 > 0
    if math.gcd(*(number - lowest for number in numbers)) > 1:
        return False
    repeats_by_chance = len(numbers) ** 2 / (2 * (highest - lowest))
    return highest < 1.2 * lowest or (is_in_order and repeats_by_chance >= _TELLING_REPEATS)


def _digits_of(cell: str) -> int:
    return int(re.sub(r"\D", "", cell))


def _usual_step(numbers: list[int]) -> int:
    return median_low(later - earlier for earlier, later in pairwise(sorted(numbers)))


def _are_in_order(numbers: list[int]) -> bool:
    return numbers in (sorted(numbers), sorted(numbers, reverse=True))
