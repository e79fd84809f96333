"""The one date parser: whether a cell is a date, the time that it stands for, and how a time is spelled.

A date format is one for `strptime`, or `ISO_DATES`. It may go on with the language of its months, as in
`%d %B %Y [fr]`, and then with `[partial]` if a cell may be a month or a year alone.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from taskorder.forms import month_names

ISO_DATES = "ISO8601"
"""The date format that stands for 2026-12-31 with any time after it. It is pandas' name for them."""
EXAMPLE = datetime.fromisoformat("2026-12-31")
"""A date to show a format by. Its day cannot be taken for a month."""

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
DAYS = [
    *(mark.join(parts) for mark in "/.-" for parts in (("%Y", "%m", "%d"), ("%d", "%m", "%Y"), ("%m", "%d", "%Y"))),
    *(mark.join(parts) for mark in "/.-" for parts in (("%d", "%m", "%y"), ("%m", "%d", "%y"))),
    *("%a %d/%m/%y", "%a %m/%d/%y", "%a %d/%m/%Y", "%a %m/%d/%Y", "%Y. %m. %d.", "%Y.%m.%d.", "%d.%m.%Y."),
    *("%d. %m. %Y", "%Y年%m月%d日", "%Y%m%d", *_NAMED_MONTHS),
]
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
SHAPE = re.compile(
    r"(?P<day>(?:[A-Za-z]{3,9},? )?"
    r"(?:\d{1,4}(?P<mark>[-/. ]|\. )\w{1,9}(?:(?P=mark)|,? )\d{1,4}\.?"
    r"|\d\d?(?:st|nd|rd|th) [A-Za-z]{3,9},? \d{4}|[A-Za-z]{3,9}\.?[ -]\d\d?(?:st|nd|rd|th)?(?:,? |-)\d\d(?:\d\d)?)"
    r"|\d\d?[A-Za-z]{3}\d{2,4}|\d{4}年\d\d?月\d\d?日|(?:19|20)\d\d[01]\d[0-3]\d)"
    r"(?P<time>(?:[T:]|,? +| at )\d\d?[:.]\d\d.{0,25})?"
)
_FLOURISH = re.compile(r"(?<=\d)(?:st|nd|rd|th)|(?<=Sep)t\b|(?<=SEP)T\b")
PARTIAL = " [partial]"
_LANGUAGE = re.compile(rf" \[({'|'.join(month_names.LANGUAGES)})\]$")
_MONTHS = ("%Y", "%Y-%m", "%Y/%m", "%m/%Y", "%m.%Y", "%m-%Y", "%b %Y", "%B %Y", "%b-%Y", "%Y年%m月")
_MONTH_OR_YEAR = re.compile(r"(?:\d\d?[-/.]|\D{3,20}[ -])?(?:1[5-9]|20)\d\d(?:[-/年]\d\d?月?)?")
_LINK = re.compile(r"(?<=[\d.]),? \(?(?![AaPp][Mm]\b)(?=[^\W\d_])|(?<=\d [AaPp][Mm]),? \(?(?=[^\W\d_])")
_LINKING_WORD = re.compile(r"[^\W\d_]+[.:]? ")
_MOST_LINKING_WORDS = 3
_SERIAL = re.compile(r"[2-6]\d{4}(\.\d+)?")  # 1954 to 2091
_SERIAL_ZERO = datetime.fromisoformat("1899-12-30")
_SERIAL_ZERO_1904 = datetime.fromisoformat("1904-01-01")


def looks_like_a_date(cell: str) -> bool:
    return bool(SHAPE.fullmatch(cell) or parse(cell, ISO_DATES))


def first_date(cell: str) -> str:
    """Return the first of two dates that a few words link, and any other cell as it is.

    >>> first_date("03/02/2026 as of 03/01/2026"), first_date("03/02/2026 pump leaks")
    ('03/02/2026', '03/02/2026 pump leaks')
    """
    for link in _LINK.finditer(cell) if 15 < len(cell) < 80 else ():
        first, rest = cell[: link.start()], cell[link.end() :].removesuffix(")")
        for _ in range(_MOST_LINKING_WORDS):
            if not (word := _LINKING_WORD.match(rest)):
                break
            if looks_like_a_date(rest := rest[word.end() :]) and looks_like_a_date(first):
                return first
    return cell


def is_date(cell: str) -> bool:
    """Whether the cell is a real day in any of the known spellings."""
    cell = first_date(cell)
    if parse(cell, ISO_DATES):
        return True
    if not (shape := SHAPE.fullmatch(cell)):
        return False
    return any(parse(shape["day"], each) for each in DAYS)


def moment_of(cell: str, date_format: str) -> datetime | None:
    """A cell as a time in UTC. It may leave out the format's time of day, or be an ISO date instead."""
    cell = first_date(cell.strip())
    full = date_format.removesuffix(PARTIAL)
    moment = parse(cell, full) or parse(cell, day_format(full)) or parse(cell, ISO_DATES)
    if moment is None and full != date_format:
        moment = _start_of_period(cell, _pattern_and_language(full)[1])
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
    pattern, language = _pattern_and_language(date_format)
    day = re.split(r"(?:,? | at |:)%[HI]", pattern)[0]
    return f"{day} [{language}]" if language else day


def is_partial(cell: str) -> bool:
    """Tell whether a cell is written like a month or a year alone."""
    return _MONTH_OR_YEAR.fullmatch(cell) is not None


def _pattern_and_language(date_format: str) -> tuple[str, str | None]:
    full = date_format.removesuffix(PARTIAL)
    language = _LANGUAGE.search(full) if full.endswith("]") else None
    return (full[: language.start()], language[1]) if language else (full, None)


def parse(cell: str, date_format: str) -> datetime | None:
    """Read a cell in exactly this format, which allows no partial dates."""
    try:
        if date_format == ISO_DATES:
            return datetime.fromisoformat(cell.removesuffix(" UTC")) if _ISO_DAY.match(cell) else None
        pattern, language = _pattern_and_language(date_format)
        if language:
            cell = month_names.in_numbers(cell, language) or ""
            pattern = pattern.replace("%B", month_names.MONTH_DIRECTIVE)
        elif "%b" in pattern or "%B" in pattern:
            cell = _FLOURISH.sub("", cell)
        return datetime.strptime(cell, pattern)  # noqa: DTZ007  (most cells name no zone)
    except (ValueError, re.error):  # a settings file may give any format
        return None


def _start_of_period(cell: str, language: str | None) -> datetime | None:
    """Return the first day of a cell that is a month or a year alone."""
    if not is_partial(cell):
        return None
    formats = (*_MONTHS, f"%B %Y [{language}]") if language else _MONTHS
    return next(filter(None, (parse(cell, each) for each in formats)), None)


def spell(moment: datetime, date_format: str | None) -> str:
    pattern, language = _pattern_and_language(date_format or ISO_DATES)
    if pattern == ISO_DATES:
        return moment.isoformat(" ").removesuffix(" 00:00:00")
    if language:
        pattern = pattern.replace("%B", month_names.name_of(moment.month, language))
    return moment.strftime(pattern).strip()


def from_serial(cell: str, from_1904: bool = False) -> datetime | None:
    """A spreadsheet's count of days, which shows where a date has lost its format.

    >>> from_serial("46115.5").isoformat()
    '2026-04-03T12:00:00'
    """
    zero = _SERIAL_ZERO_1904 if from_1904 else _SERIAL_ZERO
    return zero + timedelta(seconds=round(float(cell) * 86_400)) if _SERIAL.fullmatch(cell) else None


@dataclass(frozen=True, kw_only=True)
class Calendar:
    """What only a date field has."""

    date_format: str | None = None
    """How a date field's cells are written, as for `strptime`. None where that is not certain."""
    dates_records: bool = False
    """Whether this date orders the records, though another may come before it."""

    def moment(self, text: str) -> datetime | None:
        """Return an answer as a time in UTC. None if it is no date, or the format is not certain."""
        return moment_of(text, self.date_format) if self.date_format else None
