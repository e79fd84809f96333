"""Numbers in a text, and how a column spells them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, Self

from taskorder.forms import numbers
from taskorder.models.typed.notation import Span

_FIGURE = re.compile(r"(?:(?<![\w.,])[.,])?[0-9]+(?:[.,'’][0-9]+)*")
_SPACED = re.compile(r"(?<![0-9.,])[0-9]{1,3}(?:[ \u00a0\u202f][0-9]{3})+(?:[.,][0-9]+)?(?![0-9])")
_WITH_UNITS = re.compile(r"(?P<before>[^0-9]{0,5}?)(?P<figure>[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?)(?P<after>[^0-9]{0,5})")
_TWO_WAYS = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
_DECIMALS = re.compile(r"([.,])(?:[0-9]{1,2}|[0-9]{4,})$|^0([.,])")
_SIGNS = re.compile(r"[-−()]")
_MINUS_BEFORE = re.compile(r"(?<![0-9])[-−(] ?[^\s0-9]{0,3} ?$")
_GROUP_MARKS = ("", ",", ".", " ", "'", "\u00a0")
_MOST_DIGITS = 15
"""A float holds no more."""


@dataclass(frozen=True, kw_only=True)
class Amounts:
    name: Literal["amounts"] = "amounts"
    decimal_mark: str = "."
    group_mark: str = ""
    decimals: int = 0
    """The fewest that are written. Nothing is ever rounded."""
    before: str = ""
    after: str = ""

    @classmethod
    def learn(cls, answers: Sequence[str]) -> Self:
        """Return the spelling that gives most of these answers just as they are."""
        parts = [found for answer in answers if (found := _WITH_UNITS.fullmatch(_SIGNS.sub("", answer)))]
        marks = Counter(found[1] or found[2] for part in parts if (found := _DECIMALS.search(part["figure"])))
        mark = max(".,", key=marks.__getitem__)
        units = Counter((part["before"], part["after"]) for part in parts)
        before, after = max(units, key=units.__getitem__, default=("", ""))
        spellings = [
            cls(decimal_mark=mark, group_mark=group, decimals=decimals, before=before, after=after)
            for decimals, group in product(range(5), _GROUP_MARKS)
            if group != mark
        ]
        keys = {answer: key for answer in answers if (key := spellings[0].key_of(answer))}
        return max(spellings, key=lambda own: sum(own.spell(key, "") == answer for answer, key in keys.items()))

    def key_of(self, answer: str) -> str:
        parts = _WITH_UNITS.fullmatch(answer.strip())
        readings = _readings(parts["figure"]) if parts else {}
        if not parts or not readings:
            return ""
        amount = readings.get(self.decimal_mark, next(iter(readings.values())))
        return numbers.as_decimal(-amount if _SIGNS.search(parts["before"]) or parts["after"] == "-" else amount)

    def spans(self, text: str) -> Iterator[Span]:
        for found in (*_FIGURE.finditer(text), *_SPACED.finditer(text)):
            start, end = found.span()
            has_minus = _MINUS_BEFORE.search(text, max(start - 6, 0), start) or text[end : end + 1] == "-"
            for mark, amount in _readings(found[0]).items():
                traits = (f"decimal mark {mark}",) if mark else ()
                yield Span(start, end, numbers.as_decimal(amount), (*traits, "minus left out") if has_minus else traits)
                if has_minus and amount:
                    yield Span(start, end, numbers.as_decimal(-amount), (*traits, "negative"))

    def spell(self, key: str, written: str) -> str:
        whole, _, fraction = key.removeprefix("-").partition(".")
        fraction = fraction.ljust(self.decimals, "0")
        figure = f"{int(whole):,}".replace(",", self.group_mark) + (self.decimal_mark + fraction if fraction else "")
        return f"{'-' if key.startswith('-') else ''}{self.before}{figure}{self.after}"

    def size_of(self, key: str) -> float:
        return float(key)


def _readings(figure: str) -> dict[str, float]:
    """By the decimal mark that each supposes, which is empty where a figure leaves no doubt.

    >>> _readings("1.234"), _readings("1.234,50")
    ({'.': 1.234, ',': 1234.0}, {'': 1234.5})
    """
    amount = numbers.amount_of(figure) if sum(map(str.isdigit, figure)) <= _MOST_DIGITS else None
    if amount is None or "e" in numbers.as_decimal(amount):
        return {}
    if found := _TWO_WAYS.fullmatch(figure):
        return {found[1]: amount / 1000, ".,".replace(found[1], ""): amount}
    return {"": amount}
