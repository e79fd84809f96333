"""Names, codes and other short texts inside a longer one, and how a column spells them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import median_low
from typing import Literal, TypeAlias

import numpy as np

from taskorder.forms.spelling import letters_of
from taskorder.models.typed.features import step_of
from taskorder.models.typed.passage import Gap, Passage
from taskorder.models.typed.spans import Spans
from taskorder.runtime.arrays import Bools, Ints

_Runs: TypeAlias = tuple[Ints, Ints]
"""First and last tokens."""

LONGEST_PHRASE = 200
_ENOUGH_TO_TELL = 30
_NEARLY_ALL = 0.9
LONGEST_PARTICLE = 3
"""Such as the "of" or "van" within a name."""


def _runs(opens: Bools, closes: Bools, most: int, breaks: Bools) -> _Runs:
    """Return the runs from each opening token to its next few closing ones, in which no later token is a break."""
    firsts, lasts, parts = np.flatnonzero(opens), np.flatnonzero(closes), np.cumsum(breaks)
    following = np.searchsorted(lasts, firsts)[:, None] + np.arange(most)
    rows, columns = np.nonzero(following < len(lasts))
    first, last = firsts[rows], lasts[following[rows, columns]]
    is_whole = parts[first] == parts[last]
    return first[is_whole], last[is_whole]


def _next(flags: Bools) -> Bools:
    return np.roll(flags, -1)


def _previous(flags: Bools) -> Bools:
    return np.roll(flags, 1)


def _lines(passage: Passage) -> _Runs:
    opens = passage.gaps == Gap.LINE
    return _runs(opens | _previous(passage.has_mark(":")), _next(opens), 6, passage.has_mark(" "))


def _cells(passage: Passage) -> _Runs:
    is_mark, after_gap = passage.has_mark(':;,|()"“”#'), passage.gaps >= Gap.WIDE
    opens = ~is_mark & (after_gap | _previous(is_mark))
    closes = (~is_mark & _next(after_gap | is_mark)) | passage.has_mark(")")
    return _runs(opens, closes, 4, passage.gaps == Gap.LINE)


def _stacked_cells(passage: Passage) -> _Runs:
    tokens = passage.order[len(passage) - 1 :]
    opens = np.diff(passage.cells[tokens], prepend=-1) != 0
    first, last = _runs(opens & (tokens > 0), _next(opens) & (tokens > 0), 5, tokens == 0)
    has_two = passage.cells[tokens[first]] != passage.cells[tokens[last]]
    return first[has_two] + len(passage) - 1, last[has_two] + len(passage) - 1


def _names(passage: Passage) -> _Runs:
    is_part, is_apart = passage.is_capitalised | passage.is_figure, passage.gaps > Gap.NONE
    joins = is_part | passage.has_mark(".,&'’-/()") | (passage.is_word & (passage.lengths <= LONGEST_PARTICLE))
    opens = is_part & (is_apart | _previous(~passage.has_mark("'’.") & (passage.marks > 0)))
    closes = is_part & _next(is_apart | (passage.marks > 0))
    return _runs(opens, closes, 8, ~joins)


def _codes(passage: Passage) -> _Runs:
    is_part = passage.marks == 0
    breaks = (passage.gaps > Gap.NONE) | ~(is_part | passage.has_mark("-/.@+_"))
    first, last = _runs(is_part, is_part, 7, breaks)
    signs = passage.running_count(passage.is_figure | passage.has_mark("@"))
    is_code = signs[last + 1] > signs[first]
    return first[is_code], last[is_code]


def _words(passage: Passage) -> _Runs:
    is_part, is_apart = passage.marks == 0, passage.gaps > Gap.NONE
    opens, closes = is_part & (is_apart | _previous(~is_part)), is_part & _next(is_apart | ~is_part)
    return _runs(opens, closes, 3, passage.has_mark(",;:") | (passage.gaps == Gap.WIDE))


_CUTS: dict[str, Callable[[Passage], _Runs]] = {
    "lines": _lines,
    "cells": _cells,
    "stacked cells": _stacked_cells,
    "codes": _codes,
    "names": _names,
    "words": _words,
}
"""The ways to cut a text up."""


def _all_spans(passage: Passage) -> Spans:
    runs = [cut(passage) for cut in _CUTS.values()]
    stride = len(passage.order)
    codes, rows = np.unique(np.concatenate([first * stride + last for first, last in runs]), return_inverse=True)
    is_cut = np.zeros((len(_CUTS), len(codes)), bool)
    is_cut[np.repeat(np.arange(len(_CUTS)), [len(first) for first, _ in runs]), rows] = True
    first, last = np.array(np.divmod(codes, stride), np.int32)
    spans = Spans(first, last, dict(zip(_CUTS, is_cut, strict=True)))
    return spans.take(np.flatnonzero((first > 0) & (last != len(passage) - 1)))


@dataclass(frozen=True, kw_only=True)
class Phrases:
    name: Literal["phrases"] = "phrases"
    cuts: tuple[str, ...] = tuple(_CUTS)
    shortest: int = 1
    longest: int = LONGEST_PHRASE
    usual: int = 0
    """In letters and digits, like the two before. It is 0 until there are answers."""
    in_capitals: bool = False
    space: str = " "
    has_commas: bool = False
    """Whether nearly all answers have one, as addresses do where their lines were joined."""

    def narrowed_to(self, answers: Sequence[str], passages: Sequence[Sequence[Passage]]) -> "Phrases":
        """Return it with only the cuts and lengths that these answers need, if they are enough to tell."""
        if len(answers) < _ENOUGH_TO_TELL:
            return self
        keys = list(map(letters_of, answers))
        # Runs of any words are so many that they are kept only where nothing else will do.
        needs_words = any(_cuts_that_find(key, own) == {"words"} for key, own in zip(keys, passages, strict=True))
        cuts = [cut for cut in _CUTS if needs_words or cut != "words"]
        lengths = [len(key) for key in keys if key] or [1]
        return replace(self, cuts=tuple(cuts), shortest=max(min(lengths) // 2, 1), longest=2 * max(lengths))

    def spelling_like(self, answers: Sequence[str]) -> "Phrases":
        """Return it with the capitals, the mark between words and the length that these answers have."""
        worded = [answer for answer in answers if answer.upper() != answer.lower()]
        has_underscores = sum("_" in answer for answer in answers) > 4 * sum(" " in answer for answer in answers)
        return replace(
            self,
            usual=median_low([len(letters_of(answer)) for answer in answers] or [0]),
            in_capitals=len(worded) > 2 and sum(map(str.isupper, worded)) >= _NEARLY_ALL * len(worded),
            space="_" if has_underscores else " ",
            has_commas=bool(answers) and sum(", " in answer for answer in answers) >= _NEARLY_ALL * len(answers),
        )

    def key_of(self, answer: str) -> str:
        return letters_of(answer[: 4 * LONGEST_PHRASE])

    def spans(self, passage: Passage) -> Spans:
        spans = passage.derived(_all_spans)
        lengths = spans.lengths_in(passage)
        is_cut = np.any([spans.features[cut] for cut in self.cuts], axis=0)
        return spans.take(np.flatnonzero(is_cut & (self.shortest <= lengths) & (lengths <= self.longest)))

    def with_lengths(self, passage: Passage, spans: Spans) -> Spans:
        """Return spans with features for their length, and for how unusual that is."""
        lengths = spans.lengths_in(passage)
        features = {**spans.features, "letters": step_of(lengths)}
        if self.usual:
            features["length unusual by"] = (4 * abs(np.log(lengths.clip(1) / self.usual))).astype(int).clip(max=5)
        return replace(spans, features=features)

    def spell(self, key: str, written: str) -> str:
        lines = [line for line in map(str.strip, written.strip(",;: \n").splitlines()) if line]
        spelling = self.space.join((", " if self.has_commas and "," not in written else " ").join(lines).split())
        return spelling.upper() if self.in_capitals else spelling


def _cuts_that_find(key: str, passages: Sequence[Passage]) -> set[str]:
    cuts = set()
    for passage in passages:
        spans = passage.derived(_all_spans)
        rows = spans.rows_with(key, passage)
        cuts |= {cut for cut in _CUTS if spans.features[cut][rows].any()}
    return cuts
