"""Telling from the codes alone which stands under which."""

import re
from collections.abc import Collection, Sequence
from itertools import combinations
from typing import NamedTuple

LONGEST_CODE = 30
_RANGE = re.compile(r"([A-Za-z]*\d+)[-–]([A-Za-z]*\d+)")
_MOST_RANGES = 1_000


class _Range(NamedTuple):
    first: str
    last: str

    def covers(self, other: "_Range") -> bool:
        size = len(self.first)
        return len(other.first) >= size and self.first <= other.first[:size] and other.last[:size] <= self.last


def parents_by_beginning(codes: Sequence[str]) -> list[str]:
    """Give each code the longest other one that it begins with, or the narrowest range that it lies in.

    In an outline, only whole numbers count.

    >>> parents_by_beginning(["A", "A01", "A01.1", "A01.12", "B2"])
    ['', 'A', 'A01', 'A01.1', '']
    >>> parents_by_beginning(["1", "1.1", "1.10", "10"])
    ['', '1', '1', '']
    >>> parents_by_beginning(["31-33", "311", "3111", "321", "42"])
    ['', '31-33', '311', '31-33', '']
    """
    known = set(codes)
    is_outline = "1.1" in known
    ranges = _ranges(known)

    def parent(code: str) -> str:
        own = ranges.get(code) or _Range(code, code)
        ends = range(min(len(own.first) - 1, LONGEST_CODE), 0, -1)
        beginnings = (
            code[:end] for end in ends if (not is_outline or code[end] == ".") and own.last[:end] == code[:end]
        )
        beginning = next(filter(known.__contains__, beginnings), "")
        around = (name for name, span in ranges.items() if len(span.first) > len(beginning) and span.covers(own))
        return next((name for name in around if name != code), beginning)

    return list(map(parent, codes))


def _ranges(codes: Collection[str]) -> dict[str, _Range]:
    """Return the codes that span others, inner ones first. There are none if any such code cannot be meant so."""
    matches = {code: found for code in codes if (found := _RANGE.fullmatch(code)) and len(found[1]) == len(found[2])}
    ranges = {code: _Range(found[1], found[2]) for code, found in matches.items()}
    if len(ranges) > min(len(codes) / 2, _MOST_RANGES):
        return {}
    if any(span.first >= span.last or (span.first.isdecimal() and span.first in codes) for span in ranges.values()):
        return {}
    for one, other in combinations(sorted(ranges.values()), 2):
        if one.first < other.first <= one.last < other.last and len(one.first) == len(other.first):
            return {}
    inner_first = sorted(
        sorted(ranges, key=lambda code: ranges[code].last), key=lambda code: ranges[code].first, reverse=True
    )
    return {code: ranges[code] for code in inner_first}
