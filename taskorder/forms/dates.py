"""The one date parser: whether a column holds dates, how they are written, and the time that a cell stands for."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from taskorder.forms.numbers import without_placeholders

ISO_DATES = "ISO8601"
"""The date format that stands for 2026-12-31 with any time after it. It is pandas' name for them."""

_NAMED_MONTHS = [
    *(
        mark.join(["%d", month, year])
        for mark in (" ", "-", "/", "")
        for month in ("%b", "%B")
        for year in ("%Y", "%y")
    ),
    *(f"{month} %d{comma} %Y" for month in ("%b", "%B", "%b.") for comma in (",", "")),
    *("%d %b, %Y", "%d %B, %Y", "%b %d, %y", "%b-%d-%Y", "%a %d %b %Y", "%a %b %d %Y"),
    *("%d. %B %Y", "%Y-%b-%d", "%a, %d %b %Y", "%A, %d %B %Y", "%A %d %B %Y", "%a, %b %d, %Y", "%A, %B %d, %Y"),
]
_DAYS = [
    *(mark.join(parts) for mark in "/.-" for parts in (("%Y", "%m", "%d"), ("%d", "%m", "%Y"), ("%m", "%d", "%Y"))),
    *(mark.join(parts) for mark in "/.-" for parts in (("%d", "%m", "%y"), ("%m", "%d", "%y"))),
    *("%a %d/%m/%y", "%a %m/%d/%y", "%a %d/%m/%Y", "%a %m/%d/%Y", "%Y. %m. %d.", "%Y.%m.%d.", "%d.%m.%Y."),
    *("%d. %m. %Y", "%Y年%m月%d日", "%Y%m%d", *_NAMED_MONTHS),
]
_YEAR_FIRST = [mark.join(["%y", "%m", "%d"]) for mark in "/.-"]
_CLOCKS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p", "%H:%M:%S %z"]
_CLOCKS += ["%H.%M", "%H.%M.%S", "%I:%M:%S.%f %p", "%I.%M.%S.%f %p"]
_TIMES = ["", *(gap + clock for gap in (" ", ", ", " at ", ":") for clock in _CLOCKS)]
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SHAPE = re.compile(
    r"(?P<day>(?:[A-Za-z]{3,9},? )?"
    r"(?:\d{1,4}(?P<mark>[-/. ]|\. )\w{1,9}(?:(?P=mark)|,? )\d{1,4}\.?"
    r"|\d\d?(?:st|nd|rd|th) [A-Za-z]{3,9},? \d{4}|[A-Za-z]{3,9}\.?[ -]\d\d?(?:st|nd|rd|th)?(?:,? |-)\d\d(?:\d\d)?)"
    r"|\d\d?[A-Za-z]{3}\d{2,4}|\d{4}年\d\d?月\d\d?日|(?:19|20)\d\d[01]\d[0-3]\d)"
    r"(?P<time>(?:[T:]|,? +| at )\d\d?[:.]\d\d.{0,25})?"
)
_ZONE = re.compile(r" (?![AP]M$)(?:[A-Z]{2,5}(?:[-+][\d:]+)?|Uhr)$")
_FLOURISH = re.compile(r"(?<=\d)(?:st|nd|rd|th)|(?<=Sep)t\b")
_SERIAL = re.compile(r"[2-6]\d{4}(\.\d+)?")  # 1954 to 2091
_SERIAL_ZERO = datetime.fromisoformat("1899-12-30")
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


def looks_like_a_date(cell: str) -> bool:
    return bool(_SHAPE.fullmatch(cell) or _parse(cell, ISO_DATES))


def is_date(cell: str) -> bool:
    """Whether the cell is a real day in any of the known spellings."""
    if _parse(cell, ISO_DATES):
        return True
    if not (shape := _SHAPE.fullmatch(cell)):
        return False
    day = _FLOURISH.sub("", shape["day"])
    return any(_parse(day, each) for each in _DAYS)


def moment_of(cell: str, date_format: str) -> datetime | None:
    """A cell as a time in UTC. It may leave out the format's time of day, or be an ISO date instead."""
    cell = cell.strip()
    moment = _parse(cell, date_format) or _parse(cell, day_format(date_format)) or _parse(cell, ISO_DATES)
    if moment is None:
        return None
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        return None


def day_format(date_format: str) -> str:
    """
    >>> day_format("%b %d, %Y at %I:%M %p")
    '%b %d, %Y'
    """
    return re.split(r"(?:,? | at |:)%[HI]", date_format)[0]


def _parse(cell: str, date_format: str) -> datetime | None:
    try:
        if date_format == ISO_DATES:
            return datetime.fromisoformat(cell.removesuffix(" UTC")) if _ISO_DAY.match(cell) else None
        return datetime.strptime(cell, date_format)  # noqa: DTZ007  (most cells name no zone)
    except (ValueError, re.error):  # a settings file may give any format
        return None


def spell(moment: datetime, date_format: str | None) -> str:
    if date_format is None or date_format == ISO_DATES:
        return moment.isoformat(" ").removesuffix(" 00:00:00")
    return moment.strftime(date_format).strip()


def from_serial(cell: str) -> datetime | None:
    """A spreadsheet's count of days, which shows where a date has lost its format.

    >>> from_serial("46115.5").isoformat()
    '2026-04-03T12:00:00'
    """
    return _SERIAL_ZERO + timedelta(seconds=round(float(cell) * 86_400)) if _SERIAL.fullmatch(cell) else None


def certain_format(cells: Iterable[object]) -> str | None:
    """The format of a column of stored cells, if they are dates and can be read in only one way."""
    written = {cell.strip() for cell in cells if isinstance(cell, str)}
    found = find_dates(without_placeholders(written - {""}))
    return found.format(None) if found else None


def find_dates(cells: Collection[str]) -> Dates | None:
    """How a column's distinct cells are written, if they are dates."""
    sample = sorted(cells)[:: len(cells) // 500 + 1]
    needed = _SHARE * len(sample)
    if not sample or sum(map(looks_like_a_date, sample)) < needed:
        return None
    if sum(_parse(cell, ISO_DATES) is not None for cell in sample) >= needed:
        return Dates((ISO_DATES,))
    shapes = [shape for cell in sample if (shape := _SHAPE.fullmatch(cell))]
    written = Counter(shape["day"] for shape in shapes)
    days = _best(_DAYS + _YEAR_FIRST if _may_begin_with_years(written) else _DAYS, written, needed)
    if len(days) > 1:  # one cell outside the sample may settle it
        every_day = Counter({shape["day"] for cell in cells if (shape := _SHAPE.fullmatch(cell))})
        days = _best(days, every_day, _SHARE * len(every_day)) or days
    times = _time_formats(Counter(shape["time"] or "" for shape in shapes), needed)
    if days and times:
        return Dates(tuple(day + times[0] for day in days))
    few = sample[:: len(sample) // 40 + 1]
    return Dates(()) if days or sum(map(is_date, few)) >= _SHARE * len(few) else None


def _time_formats(times: Counter[str], needed: float) -> list[str]:
    named_zone = _ZONE.search(next(iter(times), ""))
    zone = named_zone[0] if named_zone else ""
    return _best([time + zone for time in _TIMES], times, needed)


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
            moments.append(_parse(cell, candidate))
            if moments[-1] is None:
                fitting -= count
            if fitting < needed:
                break
        else:
            readings.setdefault(tuple(moments), (fitting, candidate))
    most = max((fitting for fitting, _ in readings.values()), default=0)
    return [candidate for fitting, candidate in readings.values() if fitting == most]
