"""Telling whether a column holds dates, and how they are written. The cells themselves are never changed."""

import re
from collections.abc import Collection

import pandas as pd

from taskorder.form import ISO_DATES

_DAYS = [
    *(mark.join(parts) for mark in "/.-" for parts in (("%Y", "%m", "%d"), ("%d", "%m", "%Y"), ("%m", "%d", "%Y"))),
    *(mark.join(parts) for mark in "/.-" for parts in (("%d", "%m", "%y"), ("%m", "%d", "%y"))),
    *(mark.join(["%d", month, year]) for mark in " -/" for month in ("%b", "%B") for year in ("%Y", "%y")),
    *(f"{month} %d{comma} %Y" for month in ("%b", "%B") for comma in (",", "")),
]
_TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SHAPE = re.compile(r"(\d{1,4}([-/. ])\w{1,9}\2\d{2,4}|[A-Za-z]{3,9} \d\d?,? \d{4})(\b|T)")
_SHARE = 0.95  # a few slips of the hand do not make it text


def looks_like_a_date(cell: str) -> bool:
    return _SHAPE.match(cell) is not None


def date_formats(cells: Collection[str]) -> list[str]:
    """The formats that fit a column's distinct cells best: none if they are not dates, several if ambiguous."""
    sample = sorted(cells)[:: len(cells) // 500 + 1]
    if not sample or sum(map(looks_like_a_date, sample)) < _SHARE * len(sample):
        return []
    iso = sum(bool(_ISO_DAY.match(cell)) for cell in sample) >= _SHARE * len(sample)
    readings: dict[bytes, tuple[float, str]] = {}
    for candidate in [ISO_DATES] if iso else [day + time for day in _DAYS for time in _TIMES]:
        dates = pd.to_datetime(sample, format=candidate, errors="coerce", utc=True)
        readings.setdefault(dates.asi8.tobytes(), (dates.notna().mean(), candidate))
    best = max(share for share, _ in readings.values())
    return [candidate for share, candidate in readings.values() if share == best >= _SHARE]
