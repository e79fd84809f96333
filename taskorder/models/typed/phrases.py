"""Names, codes and other short texts inside a longer one."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Literal, Self, TypeAlias

import regex

from taskorder.forms.spelling import search_key
from taskorder.models.typed.notation import Span

_Stretches: TypeAlias = Iterator[tuple[int, int]]

_NO_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_CELL = re.compile(r'[^\s:;,|()"“”](?:[^\s:;,|()"“”]| (?=[^\s:;,|()"“”]))*')
_CODE = re.compile(r"\w+(?:[-/.@+]\w+)*")
_CODE_PART = re.compile(r"[^\W_]+")
_CAPITALISED = regex.compile(r"(?<![\w'’-])[\p{Lu}\d](?:[\w&'’/-]|\.(?=\w))*")
_WITHIN_A_NAME = re.compile(r"[.,]{0,2}\s(?:(?:[a-z]{1,3}|&)\s){0,2}")
_FEWEST_FOUND = 0.01
_ENOUGH_TO_TELL = 50


def letters_of(text: str) -> str:
    """
    >>> letters_of("Café Nord, S.A.")
    'cafenordsa'
    """
    return _NO_LETTER.sub("", search_key(text))


def _runs(parts: Sequence[re.Match[str]], most: int, joins: Callable[[int, int], object]) -> _Stretches:
    """Yield each part alone and with the next ones, as long as the gap between two `joins` them."""
    for first, part in enumerate(parts):
        end = part.end()
        yield part.start(), end
        for following in parts[first + 1 : first + most]:
            if not joins(end, following.start()):
                break
            end = following.end()
            yield part.start(), end


def _lines(text: str) -> _Stretches:
    return _runs(list(_LINE.finditer(text)), 6, lambda end, start: True)


def _cells(text: str) -> _Stretches:
    return _runs(list(_CELL.finditer(text)), 4, lambda end, start: "\n" not in text[end:start])


def _names(text: str) -> _Stretches:
    parts: list[re.Match[str]] = list(_CAPITALISED.finditer(text))  # type: ignore[arg-type]  # the two are alike
    return _runs(parts, 7, lambda end, start: _WITHIN_A_NAME.fullmatch(text, end, start))


def _codes(text: str) -> _Stretches:
    for code in _CODE.finditer(text):
        if not code[0].isalpha():
            yield code.span()
            yield from (part.span() for part in _CODE_PART.finditer(text, *code.span()) if not part[0].isalpha())


def _words(text: str) -> _Stretches:
    return _runs(list(_CODE.finditer(text)), 3, lambda end, start: text[end:start] == " ")


_CUTS: dict[str, Callable[[str], _Stretches]] = {
    "lines": _lines,
    "cells": _cells,
    "codes": _codes,
    "names": _names,
    "words": _words,
}
"""The ways to cut a text up. Those that give the fewest pieces come first."""


@dataclass(frozen=True, kw_only=True)
class Phrases:
    name: Literal["phrases"] = "phrases"
    cuts: tuple[str, ...] = ()
    shortest: int = 1
    usual: int = 1
    longest: int = 0
    """In letters and digits, like the two before."""
    in_capitals: bool = False

    @classmethod
    def learn(cls, answers: Sequence[str], texts: Sequence[str]) -> Self:
        """Return the fewest cuts that find these answers in their texts."""
        keys = list(map(letters_of, answers))
        finding = [_cuts_that_find(key, text) for key, text in zip(keys, texts, strict=True)]
        # A few answers cannot show which cuts are needless, so each that finds one is kept, but for the last resort.
        useful = {cut for own in finding for cut in own if cut != "words"} if len(answers) < _ENOUGH_TO_TELL else set()
        cuts = sorted(useful)
        finding = [own for own in finding if useful.isdisjoint(own)]
        while counts := Counter(cut for own in finding for cut in own):
            best = max(_CUTS, key=counts.__getitem__)
            if counts[best] < _FEWEST_FOUND * len(answers):
                break
            cuts.append(best)
            finding = [own for own in finding if best not in own]
        lengths = [len(key) for key in keys if key] or [1]
        in_capitals = not any(letter.islower() for answer in answers for letter in answer)
        return cls(
            cuts=tuple(cuts),
            shortest=max(min(lengths) // 2, 1),
            usual=median_low(lengths),
            longest=2 * max(lengths),
            in_capitals=in_capitals,
        )

    def key_of(self, answer: str) -> str:
        return letters_of(answer)

    def spans(self, text: str) -> Iterator[Span]:
        found: dict[tuple[int, int], dict[str, None]] = defaultdict(dict)
        for cut in self.cuts:
            for start, end in _CUTS[cut](text):
                if self.shortest <= end - start <= 2 * self.longest:
                    found[start, end][f"cut into {cut}"] = None
        for (start, end), traits in sorted(found.items()):
            if self.shortest <= len(key := letters_of(text[start:end])) <= self.longest:
                yield Span(start, end, key, tuple(traits))

    def spell(self, key: str, written: str) -> str:
        spelling = " ".join(written.split()).strip(",;: ")
        return spelling.upper() if self.in_capitals else spelling

    def size_of(self, key: str) -> None:
        return None


def _cuts_that_find(key: str, text: str) -> list[str]:
    if not key or key not in letters_of(text):
        return []
    return [
        name
        for name, cut in _CUTS.items()
        if any(
            len(key) <= end - start <= 2 * len(key) + 2 and letters_of(text[start:end]) == key
            for start, end in cut(text)
        )
    ]
