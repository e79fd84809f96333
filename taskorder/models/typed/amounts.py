"""Numbers in a text, and how a column spells them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Literal

import numpy as np

from taskorder.forms import numbers
from taskorder.models.typed.passage import Passage
from taskorder.models.typed.spans import Reading, Spans

_FIGURE = re.compile(r"(?:(?<![\w.,])[.,])?[0-9]+(?:[.,'’][0-9]+)*")
_SPACED = re.compile(r"(?<![0-9.,])[0-9]{1,3}(?:[ \u00a0\u202f][0-9]{3})+(?:[.,][0-9]+)?(?![0-9])")
_WITH_UNITS = re.compile(r"(?P<before>[^0-9]{0,5}?)(?P<figure>[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?)(?P<after>[^0-9]{0,5})")
_TWO_WAYS = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
_DECIMALS = re.compile(r"([.,])([0-9]{1,2}|[0-9]{4,})$")
_AFTER_THE_FIGURE = re.compile(r"[^0-9]+$")
_SIGNS = re.compile(r"[-−()]")
_MINUS_BEFORE = re.compile(r"(?<![0-9])[-−(] ?[^\s0-9]{0,3} ?$")
_GROUP_MARKS = ("", ",", ".", " ", "'", "\u00a0")
_MOST_DIGITS = 15
"""A float holds no more."""
_MOST_SUMMED = 40


@dataclass(frozen=True, kw_only=True)
class Amounts:
    name: Literal["amounts"] = "amounts"
    decimal_mark: str = "."
    group_mark: str = ""
    decimals: int | None = None
    """The fewest that are written, or None for as many as the text has. Nothing is ever rounded."""
    before: str = ""
    after: str = ""

    def spelling_like(self, answers: Sequence[str]) -> "Amounts":
        """Return the spelling that gives most of these answers just as they are."""
        parts = [found for answer in answers if (found := _WITH_UNITS.fullmatch(_SIGNS.sub("", answer)))]
        if not parts:
            return self
        mark = _decimal_mark([part["figure"] for part in parts])
        [((before, after), _)] = Counter((part["before"], part["after"]) for part in parts).most_common(1)
        spellings = [
            Amounts(decimal_mark=mark, group_mark=group, decimals=decimals, before=before, after=after)
            for decimals, group in product(reversed(range(5)), _GROUP_MARKS)  # 1.25 alone speaks for two decimals
            if group != mark
        ]
        keys = [(answer, key) for answer in answers if (key := spellings[0].key_of(answer))]
        return max(spellings, key=lambda spelling: sum(spelling.spell(key, "") == answer for answer, key in keys))

    def key_of(self, answer: str) -> str:
        """Return the number in its standard spelling, or a blank if it is none."""
        parts = _WITH_UNITS.fullmatch(answer.strip())
        amounts = _amounts(parts["figure"]) if parts else {}
        if not parts or not amounts:
            return ""
        amount = amounts.get(self.decimal_mark, next(iter(amounts.values())))
        return numbers.as_decimal(-amount if _SIGNS.search(parts["before"]) or parts["after"] == "-" else amount)

    def key_in(self, written: str) -> str:
        """Return the key of the one number among some words of a document, which has its own decimal mark."""
        figures = _SPACED.findall(written) or _FIGURE.findall(written)
        if len(figures) != 1 or not (amounts := _amounts(figures[0])):
            return ""
        amount = max(amounts.values())  # a lone mark before three digits mostly groups thousands
        is_negative = _MINUS_BEFORE.search(written.partition(figures[0])[0]) or written.rstrip().endswith("-")
        return numbers.as_decimal(-amount if is_negative else amount)

    def spans(self, passage: Passage) -> Spans:
        return passage.derived(_spans)

    def spell(self, key: str, written: str) -> str:
        whole, _, fraction = key.removeprefix("-").partition(".")
        as_written = len(found[2]) if (found := _DECIMALS.search(_AFTER_THE_FIGURE.sub("", written))) else 0
        fraction = fraction.ljust(as_written if self.decimals is None else self.decimals, "0")
        figure = f"{int(whole):,}".replace(",", self.group_mark) + (self.decimal_mark + fraction if fraction else "")
        return f"{'-' if key.startswith('-') else ''}{self.before}{figure}{self.after}"


def _spans(passage: Passage) -> Spans:
    spans = Spans.of(passage, _readings(passage.text))
    sizes = np.array(spans.keys, float)
    # Bare digits are mostly counts and codes, which add up by chance.
    summed = np.unique(sizes[(sizes > 0) & ~spans.features.get("bare digits", np.False_)])[-_MOST_SUMMED:]
    sums = np.add.outer(summed, summed)[np.triu_indices(len(summed), 1)]
    further = {
        "sum of two others": np.isin(sizes.round(4), sums.round(4)),
        "whole digits": np.log10(abs(sizes) + 0.1).clip(-1).astype(int) + (sizes != 0),
    }
    return replace(spans, features={**spans.features, **further})


def _readings(text: str) -> Iterator[Reading]:
    figures = [*_FIGURE.finditer(text), *_SPACED.finditer(text)]
    usual_mark = _decimal_mark([found[0] for found in figures])
    for found in figures:
        start, end = found.span()
        has_minus = text[end : end + 1] == "-" or _MINUS_BEFORE.search(text, max(start - 6, 0), start)
        for mark, amount in _amounts(found[0]).items():
            features = ("another decimal mark",) if mark not in ("", usual_mark) else _manner(found[0])
            yield Reading(start, end, numbers.as_decimal(amount), amount, features, str(features))
            if has_minus and amount:
                yield Reading(start, end, numbers.as_decimal(-amount), -amount, (*features, "negative"), "negative")


@lru_cache(maxsize=4096)
def _manner(figure: str) -> tuple[str, ...]:
    if figure.isdigit():
        return ("bare digits",)
    return ("grouped by spaces",) if " " in figure and not _DECIMALS.search(figure) else ()


def _decimal_mark(figures: Sequence[str]) -> str:
    """Return the one that most figures show beyond doubt, and else the point."""
    marks = Counter(found[1] for figure in figures if (found := _DECIMALS.search(figure)) and _amounts(figure))
    return max(".,", key=marks.__getitem__)


@lru_cache(maxsize=4096)
def _amounts(figure: str) -> dict[str, float]:
    """Return what a figure could mean, by the decimal mark that this supposes. That is blank if there is no doubt.

    >>> _amounts("1.234"), _amounts("1.234,50")
    ({'.': 1.234, ',': 1234.0}, {'': 1234.5})
    """
    amount = numbers.amount_of(figure) if sum(map(str.isdigit, figure)) <= _MOST_DIGITS else None
    if amount is None or "e" in numbers.as_decimal(amount):
        return {}
    if found := _TWO_WAYS.fullmatch(figure):
        return {found[1]: amount / 1000, ".,".replace(found[1], ""): amount}
    return {"": amount}
