"""Finding out whether a column holds dates, and how they are written."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from taskorder.forms import month_names
from taskorder.forms.dates import (
    DAYS,
    ISO_DATES,
    PARTIAL,
    SHAPE,
    first_date,
    is_date,
    is_partial,
    looks_like_a_date,
    moment_of,
    parse,
)
from taskorder.forms.numbers import without_placeholders

_YEAR_FIRST = [mark.join(["%y", "%m", "%d"]) for mark in "/.-"]
_CLOCKS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p", "%H:%M:%S %z"]
_CLOCKS += ["%H.%M", "%H.%M.%S", "%I:%M:%S.%f %p", "%I.%M.%S.%f %p"]
_TIMES = ["", *(gap + clock for gap in (" ", ", ", " at ", ":") for clock in _CLOCKS)]
_ZONE = re.compile(r" (?![AP]M$)(?:[A-Z]{2,5}(?:[-+][\d:]+)?|Uhr)$")
_WORDED_DAYS = ("%d %B %Y", "%B %d %Y", "%Y %B %d", "%Y %d %B", "%d %B %y")
_SHARE = 0.95  # a few slips of the hand do not make it text


@dataclass(frozen=True)
class Dates:
    """How a column's dates are written."""

    formats: tuple[str, ...]
    """One as a rule, several if day, month and year could change places, and none if the cells follow no one format."""

    @property
    def ambiguous(self) -> bool:
        return len(self.formats) > 1

    def format(self, order: str | None) -> str | None:
        start = {"dmy": "%d", "mdy": "%m", "ymd": "%y"}.get(order or "")
        if self.ambiguous:
            return next((each for each in self.formats if start and each.startswith(start)), None)
        return next(iter(self.formats), None)

    def include(self, cell: str) -> bool:
        return looks_like_a_date(first_date(cell)) or any(moment_of(cell, each) for each in self.formats)


def certain_format(cells: Iterable[object]) -> str | None:
    """The format of a column of stored cells, if they are dates and can be read in only one way."""
    written = {cell.strip() for cell in cells if isinstance(cell, str)}
    found = find_dates(without_placeholders(written - {""}))
    return found.format(None) if found else None


def find_dates(cells: Collection[str], is_expected: bool = False) -> Dates | None:
    """Tell how a column's distinct cells are written, if they are dates.

    Codes and numbers look like months and years too. So some cell must name a day, unless the column `is_expected`
    to hold dates.
    """
    sample = _sample(cells)
    if list(map(first_date, sample)) != sample:
        sample = _sample(cells := dict.fromkeys(map(first_date, cells)))
    found = _find_days(cells, sample)
    if found and found.formats:
        return found
    periods = sum(map(is_partial, sample))
    if periods and periods + sum(map(_may_be_a_day, sample)) >= _SHARE * len(sample):
        days = [cell for cell in cells if not is_partial(cell) and _may_be_a_day(cell)]
        return (_find_partial(days, sample) if days or is_expected else None) or found
    return found


def _may_be_a_day(cell: str) -> bool:
    return looks_like_a_date(cell) or month_names.has_the_shape(cell)


def _sample(cells: Collection[str]) -> list[str]:
    some = sorted(islice(cells, 0, None, len(cells) // 20_000 + 1))
    return some[:: len(some) // 500 + 1]


def _find_partial(days: list[str], sample: list[str]) -> Dates | None:
    found = _find_days(days, _sample(days)) if days else Dates((ISO_DATES,))
    formats = [each + PARTIAL for each in found.formats] if found else []
    fitting = [each for each in formats if sum(bool(moment_of(cell, each)) for cell in sample) >= _SHARE * len(sample)]
    return Dates(tuple(fitting)) if fitting else None


def _find_days(cells: Collection[str], sample: list[str]) -> Dates | None:
    found = _find_in_known_spellings(cells, sample)
    return found if found and found.formats else _find_in_any_language(sample) or found


def _find_in_any_language(sample: list[str]) -> Dates | None:
    """If two languages fit and disagree, as Polish and Croatian do on `listopada`, no format is certain."""
    needed = _SHARE * len(sample)
    if not sample or sum(map(month_names.has_the_shape, sample)) < needed:
        return None
    few = sample[:: len(sample) // 20 + 1]
    formats = [
        f"{day}{time} [{language}]"
        for language in month_names.LANGUAGES
        if sum(month_names.in_numbers(cell, language) is not None for cell in few) > len(few) / 2
        for day in _WORDED_DAYS
        for time in ("", *(f" {clock}" for clock in _CLOCKS))
    ]
    fitting = _best(formats, Counter(sample), needed)
    if not fitting:
        return None
    return Dates(tuple(fitting) if len(fitting) == 1 else ())


def _find_in_known_spellings(cells: Collection[str], sample: list[str]) -> Dates | None:
    needed = _SHARE * len(sample)
    if not sample or sum(map(looks_like_a_date, sample)) < needed:
        return None
    if sum(parse(cell, ISO_DATES) is not None for cell in sample) >= needed:
        return Dates((ISO_DATES,))
    shapes = [shape for cell in sample if (shape := SHAPE.fullmatch(cell))]
    written = Counter(shape["day"] for shape in shapes)
    days = _best(DAYS + _YEAR_FIRST if _may_begin_with_years(written) else DAYS, written, needed)
    if len(days) > 1:  # one cell outside the sample may settle it
        every_day = Counter({shape["day"] for cell in cells if (shape := SHAPE.fullmatch(cell))})
        days = _best(days, every_day, _SHARE * len(every_day)) or days
    times = _time_formats(Counter(shape["time"] or "" for shape in shapes), needed)
    if days and times:
        return Dates(tuple(day + times[0] for day in days))
    few = sample[:: len(sample) // 40 + 1]
    return Dates(()) if days or sum(map(is_date, few)) >= _SHARE * len(few) else None


def _time_formats(times: Counter[str], needed: float) -> list[str]:
    named_zone = _ZONE.search(next(iter(times), ""))
    zone = named_zone[0] if named_zone else ""
    formats = [time + zone for time in _TIMES]
    given = Counter({time: count for time, count in times.items() if time})  # a cell may leave its time out
    return _best(formats, times, needed) or _best(formats, given, _SHARE * given.total())


def _may_begin_with_years(days: Collection[str]) -> bool:
    """Nearly any 25-03-10 could be read year first. But a table has fewer years than days of the month."""
    return len({day[:2] for day in days}) < len({day[-2:] for day in days})


def _best(formats: Iterable[str], cells: Counter[str], needed: float) -> list[str]:
    """The formats that fit the most cells, and at least `needed`. Of those that read them alike, the first."""
    readings: dict[tuple[datetime | None, ...], tuple[int, str]] = {}
    for candidate in formats:
        moments = []
        fitting = cells.total()
        for cell, count in cells.items():
            moments.append(parse(cell, candidate))
            if moments[-1] is None:
                fitting -= count
            if fitting < needed:
                break
        else:
            readings.setdefault(tuple(moments), (fitting, candidate))
    most = max((fitting for fitting, _ in readings.values()), default=0)
    return [candidate for fitting, candidate in readings.values() if fitting == most]
