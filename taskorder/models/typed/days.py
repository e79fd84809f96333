"""Dates in a text, and how a column spells them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import lru_cache
from typing import Literal

import numpy as np

from taskorder.forms import dates, month_names
from taskorder.models.typed.features import paired
from taskorder.models.typed.passage import Passage
from taskorder.models.typed.spans import Reading, Spans
from taskorder.runtime.arrays import Bools

_DAY = r"(?P<day>[0-9]{1,2})(?: ?(?:st|nd|rd|th|er|[ºª°]))?"
_MONTH = r"(?P<month>[^\W\d_]{3,12})"
_END = r"(?:(?![0-9]|:[0-9])|(?=[0-9]{2}:[0-9]))"
"""OCR may leave no space between a date and its time."""
_YEAR = rf"(?P<year>[0-9]{{4}}|[0-9]{{2}}){_END}"
_GAP = r"(?:\s*\n\s*|[ ,./_\u00a0-]){0,3}+"
_IN_FIGURES = re.compile(
    rf"(?<![0-9])(?:([0-9]{{1,4}}) ?([-/.年]) ?([0-9]{{1,2}}) ?(?:\2|月) ?([0-9]{{4}}|[0-9]{{1,2}})|[0-9]{{8}}){_END}"
)
# Both look ahead, as a match that turns out to have no month must not use up the start of a real date.
_IN_WORDS = (
    re.compile(rf"(?<![0-9])(?=({_DAY}{_GAP}(?:day\s+)?(?:(?:of|de)\s+)?{_MONTH}{_GAP}(?:del?\s+)?{_YEAR}))", re.I),
    re.compile(rf"\b(?=({_MONTH}{_GAP}{_DAY}(?![0-9]){_GAP}{_YEAR}))", re.I),
)
_YEARS = range(1800, 2200)
_FIRST_SHORT_YEAR = 69
"""As for `strptime`, 69 is 1969 and 68 is 2068."""


@dataclass(frozen=True, kw_only=True)
class Days:
    name: Literal["days"] = "days"
    date_format: str = dates.ISO_DATES
    order: str = ""
    """How the column's answers show that 03/04/26 is to be read: "dmy", "mdy", or blank if they do not."""

    def spelling_like(self, answers: Sequence[str]) -> "Days":
        """Return it with the order of day and month that its format, or else these answers, show."""
        examples = [self.spell(dates.EXAMPLE.date().isoformat(), "")], answers
        for written in examples:
            fitting = Counter(order for own in written for found in _IN_FIGURES.finditer(own) for order in _days(found))
            if fitting["dmy"] != fitting["mdy"]:
                return replace(self, order=max(("dmy", "mdy"), key=fitting.__getitem__))
        return self

    def key_of(self, answer: str) -> str:
        """Return the day in ISO's spelling, or a blank if it is none."""
        if moment := dates.parse(answer.strip(), self.date_format):
            return moment.date().isoformat()
        readings = list(_readings(answer))
        in_order = (reading for reading in readings if f"read as {self.order}" in reading.features)
        return next((reading.key for reading in (*in_order, *readings)), "")

    def spans(self, passage: Passage) -> Spans:
        spans = passage.derived(_spans)
        if (in_order := spans.features.get(f"read as {self.order}")) is None:
            return spans
        is_rival = np.isin(spans.first, spans.first[in_order.astype(bool)]) & ~in_order
        return replace(spans, features={**spans.features, "in another order": is_rival})

    def spell(self, key: str, written: str) -> str:
        return dates.spell(datetime.fromisoformat(key), dates.day_format(self.date_format))


def date_tokens(passage: Passage) -> Bools:
    """Mark the tokens that are most likely part of a date."""
    spans = passage.derived(_spans)
    is_likely = ~spans.features.get("seldom a date", np.zeros(len(spans), bool))
    edges = np.bincount(spans.first[is_likely], minlength=len(passage))
    return np.cumsum(edges - np.bincount(spans.last[is_likely] + 1, minlength=len(passage))) > 0


def _spans(passage: Passage) -> Spans:
    spans = Spans.of(passage, _readings(passage.text))
    days = np.array(spans.keys, "datetime64[D]")
    # A period is a date, a dash or a word, and a later date.
    following = np.searchsorted(spans.first, spans.last + 2).clip(max=len(spans) - 1)
    opens = (spans.first[following] == spans.last + 2) & (days[following] > days)
    closes = np.isin(spans.first, spans.first[following[opens]])
    role = opens + 2 * closes
    link = passage.stems[np.where(closes, spans.first - 1, spans.last + 1)] * (role > 0)
    features = {
        "half decade": days.astype("datetime64[Y]").astype(int) // 5 + _YEARS.start,
        "role in a period": role,
        "role and link:": paired(role, link),
        "role and order:": paired(role, (np.cumsum(opens) > 1).astype(int)),
    }
    return replace(spans, features={**spans.features, **features})


def _readings(text: str) -> Iterator[Reading]:
    figures = [(found, _days(found)) for found in _IN_FIGURES.finditer(text)]
    fitting = Counter(order for found, days in figures if found[1] for order in days)
    for found, days in figures:
        for day in dict.fromkeys(days.values()):
            orders = [order for order in days if days[order] == day]
            features = [f"read as {order}" for order in orders]
            if max(map(fitting.__getitem__, orders)) < max(map(fitting.__getitem__, days)):
                features.append("unlike the other dates")
            if not found[1] or (orders == ["ymd"] and len(found[1]) < 4):
                features.append("seldom a date")
            yield _reading(found.span(), day, features)
    for found in (found for expression in _IN_WORDS for found in expression.finditer(text)):
        month, language = _month(found["month"])
        if month and (named := _day(found["year"], month, found["day"])):
            features = [f"month in {language}", *["seldom a date"] * (language != "en" and len(found["year"]) < 4)]
            yield _reading(found.span(1), named, features)


def _reading(stretch: tuple[int, int], day: date, features: list[str]) -> Reading:
    is_doubtful = "seldom a date" in features or "unlike the other dates" in features
    return Reading(*stretch, day.isoformat(), day.toordinal(), tuple(features), "doubtful" if is_doubtful else "")


def _days(found: re.Match[str]) -> dict[str, date]:
    """Return the real days that figures could mean, by the order of their parts."""
    whole = found[0]
    first, second, third = (found[1], found[3], found[4]) if found[1] else (whole[:2], whole[2:4], whole[4:])
    year_first = (first, second, third) if found[1] else (whole[:4], whole[4:6], whole[6:])
    days = {"dmy": _day(third, second, first), "mdy": _day(third, first, second), "ymd": _day(*year_first)}
    return {order: day for order, day in days.items() if day}


def _day(year: str, month: str, day: str) -> date | None:
    number = int(year) if len(year) != 2 else int(year) + (1900 if int(year) >= _FIRST_SHORT_YEAR else 2000)
    with suppress(ValueError):
        return date(number, int(month), int(day)) if number in _YEARS else None
    return None


@lru_cache(maxsize=4096)
def _month(word: str) -> tuple[str, str]:
    """Return the number of the month that a word names, and the first language in which it does, or blanks."""
    for language in month_names.LANGUAGES:
        if named := month_names.in_numbers(word, language):
            return named.removeprefix("M"), language
    return "", ""
