"""Dates whose month is a word in some language, such as `1er janvier 2026`. The words are Babel's."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

LANGUAGES = (
    *("en", "de", "fr", "es", "pt", "it", "nl", "sv", "da", "nb", "fi", "is", "ca", "gl", "ro", "pl", "cs", "sk", "sl"),
    *("hr", "hu", "et", "lv", "lt", "tr", "el", "ru", "uk", "bg", "sr", "id", "ms", "sw", "af", "fil", "cy", "de_AT"),
)

MONTH_DIRECTIVE = "M%m"
"""The month of `in_numbers`, for `strptime`. The letter keeps it from being taken for the day."""

_WORD = r"[^\W\d_]+"
_WORD_OR_NUMBER = re.compile(rf"{_WORD}|\d+")
_CLOCK = re.compile(r"(?<=[\s,])\d\d?:\d\d.*")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|[ºª°])(?!\w)")
_SHAPE = re.compile(r"(?=.*[^\W\d_]{3})\D{0,30}(?:\d\d?\D{1,25}\d\d(?:\d\d)?|\d{4}\D{1,25}\d\d?)\D{0,20}")
_LINKING_WORDS = ("at", "of", "a", "as", "las", "alle", "um", "om", "kl", "klo", "den", "le", "del", "r", "в")
_WIDTHS = ("wide", "abbreviated")
_CONTEXTS = ("format", "stand-alone")


class _Vocabulary(NamedTuple):
    months: dict[str, int]
    fillers: frozenset[str]
    """The other words that a date may have: days of the week, and such as `de` and `um`."""


def has_the_shape(cell: str) -> bool:
    """Tell whether a cell could be such a date, without loading any language."""
    return len(cell) < 80 and _SHAPE.fullmatch(_CLOCK.sub("", cell)) is not None


def in_numbers(cell: str, language: str) -> str | None:
    """Return the cell's day, month, year and time in their own order, or None if it has a word that no date has.

    >>> in_numbers("mardi 1er sept. 2026 à 7:30", "fr")
    '1 M9 2026 7:30'
    """
    vocabulary = _vocabulary(language)
    clock = _CLOCK.search(cell)
    parts = _WORD_OR_NUMBER.findall(_plain(_ORDINAL.sub("", _CLOCK.sub("", cell))))
    # The month is the last word that could be one: in Spanish, `mar` is both Tuesday and March.
    month = next((at for at in reversed(range(len(parts))) if parts[at] in vocabulary.months), None)
    if month is None:
        return None
    parts[month] = f"M{vocabulary.months[parts[month]]}"
    numbers = [part for part in parts if part not in vocabulary.fillers]
    if not all(part.isdecimal() or part == parts[month] for part in numbers):
        return None
    return " ".join([*numbers, clock[0]] if clock else numbers)


def name_of(month: int, language: str) -> str:
    from babel.dates import get_month_names  # slow to load

    return str(get_month_names(locale=language)[month])


@cache
def _vocabulary(language: str) -> _Vocabulary:
    from babel import Locale  # slow to load

    locale = Locale.parse(language)
    months = {}
    fillers = set(_LINKING_WORDS)
    for context in _CONTEXTS:
        for width in _WIDTHS:
            for number, name in locale.months[context][width].items():
                *particles, word = _words(name) or [""]  # Catalan has `de gener`
                months[word] = number
                fillers.update(particles)
            fillers.update(_words(" ".join(locale.days[context][width].values())))
    for pattern in (*locale.date_formats.values(), *locale.datetime_formats.values()):
        fillers.update(_words(" ".join(re.findall("'(.*?)'", str(pattern)))))
    return _Vocabulary(_shortenings(months) | months, frozenset(fillers))


def _shortenings(months: dict[str, int]) -> dict[str, int]:
    """People cut a name after three or four letters, whatever the standard says. `jui` could be two months."""
    starts = {(name[:length], number) for name, number in months.items() for length in (3, 4)}
    written = [start for start, _ in starts]
    return {start: number for start, number in starts if written.count(start) == 1}


def _words(text: str) -> list[str]:
    return re.findall(_WORD, _plain(text))


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
