"""Dates in a text, and how a column spells them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import lru_cache
from typing import Literal, Self

from taskorder.forms import dates, month_names
from taskorder.models.typed.notation import Span

_DAY = r"[0-9]{1,2}(?:st|nd|rd|th|er|[ºª°])?"
_MONTH = r"[^\W\d_]{3,12}"
_YEAR = r"(?:[0-9]{4}|[0-9]{2})(?![0-9])"
_GAP = r"[\s,./-]{0,3}"
_IN_FIGURES = re.compile(
    r"(?<![0-9])(?:([0-9]{1,4}) ?([-/.年]) ?([0-9]{1,2}) ?(?:\2|月) ?([0-9]{4}|[0-9]{1,2})|[0-9]{8})(?![0-9])"
)
_IN_WORDS = {
    "%d %B": re.compile(rf"(?<![0-9]){_DAY}{_GAP}(?:day\s+)?(?:(?:of|de)\s+)?{_MONTH}{_GAP}(?:del?\s+)?{_YEAR}", re.I),
    "%B %d": re.compile(rf"\b{_MONTH}{_GAP}{_DAY}[\s,./-]{{1,3}}{_YEAR}", re.I),
}
_DAY_OF = re.compile(r"\bday\s+of\b")
_ORDERS = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%Y %m %d", "%y %m %d")}
_YEARS = range(1800, 2200)


@dataclass(frozen=True, kw_only=True)
class Days:
    name: Literal["days"] = "days"
    date_format: str = dates.ISO_DATES
    order: str = "dmy"
    """How a stored answer such as 03/04/26 is read."""
    languages: tuple[str, ...] = ("en",)
    """Those in which the texts name their months."""

    @classmethod
    def learn(cls, date_format: str | None, answers: Sequence[str], texts: Sequence[str]) -> Self:
        """`texts` has one for each answer."""
        readings = [_in_figures(found) for answer in answers if (found := _IN_FIGURES.search(answer))]
        open_to_doubt = [own for own in readings if own.keys() & {"dmy", "mdy"}]
        fitting = Counter(order for own in open_to_doubt for order in own)
        order = max(("dmy", "mdy"), key=fitting.__getitem__)
        # Where nothing tells days from months, ISO would state a guess as a fact. Their order is kept instead.
        is_unsettled = open_to_doubt and fitting["dmy"] == fitting["mdy"]
        days = cls(date_format=date_format or ("%d/%m/%Y" if is_unsettled else dates.ISO_DATES), order=order)
        for answer, text in zip(answers, texts, strict=True):
            if (key := days.key_of(answer)) and (language := days._missing_language(key, text)):
                days = replace(days, languages=(*days.languages, language))
        return days

    def key_of(self, answer: str) -> str:
        if moment := dates.parse(answer.strip(), self.date_format):
            return moment.date().isoformat()
        found = {span.traits[0]: span.key for span in self.spans(answer)}
        return found.get(self.order) or next(iter(found.values()), "")

    def spans(self, text: str) -> Iterator[Span]:
        figures = [(found, _in_figures(found)) for found in _IN_FIGURES.finditer(text)]
        fitting = Counter(order for _, readings in figures for order in readings)
        for found, readings in figures:
            first_orders = {key: order for order, key in reversed(readings.items())}
            for key, order in first_orders.items():
                fits_most = fitting[order] == max(map(fitting.__getitem__, readings))
                is_own = readings.get(self.order, key) == key
                traits = ["in another order"] * (not is_own) + ["unlike the other dates"] * (not fits_most)
                yield Span(*found.span(), key, (self.order if is_own and self.order in readings else order, *traits))
        for pattern, expression in _IN_WORDS.items():
            for found in expression.finditer(text):
                keys = (_in_words(found[0], pattern, language) for language in self.languages)
                if named := next(filter(None, keys), None):
                    yield Span(*found.span(), named, (pattern,))

    def spell(self, key: str, written: str) -> str:
        return dates.spell(datetime.fromisoformat(key), dates.day_format(self.date_format))

    def size_of(self, key: str) -> float:
        return date.fromisoformat(key).toordinal()

    def _missing_language(self, key: str, text: str) -> str | None:
        """Languages are slow to load, so they are tried only on what has the answer's day and year."""
        day = date.fromisoformat(key)
        for pattern, expression in _IN_WORDS.items():
            for written in expression.findall(text):
                if list(map(int, re.findall("[0-9]+", written))) != [day.day, day.year]:
                    continue
                languages = (*self.languages, *month_names.LANGUAGES)
                language = next((own for own in languages if _in_words(written, pattern, own) == key), None)
                return None if language in self.languages else language
        return None


def _in_figures(found: re.Match[str]) -> dict[str, str]:
    """Return the real days that a match could mean, by the order of their parts."""
    whole = found[0]
    if found[1]:
        return _readings(f"{found[1]} {found[3]} {found[4]}")
    return _readings(f"{whole[:4]} {whole[4:6]} {whole[6:]}") | _readings(f"{whole[:2]} {whole[2:4]} {whole[4:]}")


@lru_cache(maxsize=1024)
def _readings(parts: str) -> dict[str, str]:
    return {order: key for order, formats in _ORDERS.items() if (key := _day_in(parts, formats))}


def _in_words(written: str, pattern: str, language: str) -> str | None:
    formats = [f"{pattern} {year} [{language}]" for year in ("%Y", "%y")]
    return _day_in(_DAY_OF.sub("", written.lower()), formats)


def _day_in(written: str, formats: Sequence[str]) -> str | None:
    moment = next(filter(None, (dates.parse(written, date_format) for date_format in formats)), None)
    return moment.date().isoformat() if moment and moment.year in _YEARS else None
