"""Dates and times in expressions. They are texts in ISO's spelling, and count as days since 1970."""

import re
from datetime import UTC, datetime, time, timedelta

EPOCH = datetime.fromisoformat("1970-01-01")
DAY = timedelta(days=1)
_BEGINS_WITH_A_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_CLOCK = re.compile(r"^[0-9](?=:)")
_DIRECTIVE = re.compile("%.")


def moment_in(value: object) -> datetime | None:
    """Read a date or a date-time by the clock that it was written by."""
    try:
        return datetime.fromisoformat(value) if isinstance(value, str) and _BEGINS_WITH_A_DAY.match(value) else None
    except ValueError:
        return None


def has_time(value: object) -> bool:
    return isinstance(value, str) and ":" in value and moment_in(value) is not None


def exact_days(moment: datetime) -> float:
    """Count the days since 1970 in UTC. A time without a zone is this machine's, as that of `now` is."""
    return moment.timestamp() / DAY.total_seconds()


def from_exact_days(days: float) -> datetime:
    return datetime.fromtimestamp(round(days * DAY.total_seconds(), 3), UTC).astimezone()


def share_of_day(text: str) -> float:
    """
    >>> share_of_day("18:00"), share_of_day("2026-03-01T06:00:00+03:00")
    (0.75, 0.25)
    """
    clock = moment.time() if (moment := moment_in(text)) else time.fromisoformat(_CLOCK.sub(r"0\g<0>", text))
    return (datetime.combine(EPOCH, clock.replace(tzinfo=None)) - EPOCH) / DAY


def spelled(moment: datetime) -> str:
    return moment.astimezone().isoformat(timespec="milliseconds")


def now() -> str:
    return spelled(datetime.now(UTC))


def today() -> str:
    return now()[:10]


def formatted(moment: datetime, pattern: str) -> str:
    """Fill in the directives of ODK's `format-date`, which are not quite those of `strftime`."""
    own = {"%n": moment.month, "%e": moment.day, "%h": moment.hour, "%3": f"{moment.microsecond // 1000:03}"}

    def part(directive: re.Match[str]) -> str:
        return moment.strftime(directive[0]) if directive[0][1] in "YymbdaHMS%" else str(own[directive[0]])

    return _DIRECTIVE.sub(part, pattern)
