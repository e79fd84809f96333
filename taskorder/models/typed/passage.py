"""A text as arrays with an entry for each token, which say what it is and where on its page it stands."""

import re
import threading
from collections.abc import Callable, Hashable, Iterator
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import regex

from taskorder.forms.spelling import letters_of
from taskorder.models.typed.features import hash_of
from taskorder.runtime.arrays import Bools, Ints

_Derived = TypeVar("_Derived")

_TOKEN = regex.compile(r"([\p{L}\p{M}]+|\d+(?:[.,]\d+)*|\S)")
_REPEATS = re.compile(r"(\D)\1+|(9{7})9+")
_STEM = 5
_LINE_STRIDE = 2**21
_ALIGNED = 3
"""By how many characters the starts of two cells in one column may differ."""
_MOST_KEPT_CHARACTERS = 1_500_000
_MOST_KEPT = 256
_letters_of_token = lru_cache(maxsize=2**15)(letters_of)


class Gap(IntEnum):
    NONE = 0
    SPACE = 1
    WIDE = 2
    LINE = 3


def stems_of(text: str) -> set[int]:
    """Return a short text's words as `Passage.stems` has them."""
    return {_described(token)[0] for token in _TOKEN.findall(text) if token[0].isalpha()}


@lru_cache(maxsize=2**15)
def _described(token: str) -> tuple[int, ...]:
    """Return a token's stem, shape, number of letters, class of first character, and code if it is a mark."""
    letters = _letters_of_token(token)
    classes = "".join(
        "9" if sign.isdigit() else "A" if sign.isupper() else "a" if sign.isalpha() else sign for sign in token
    )
    stem = "0" if classes[0] == "9" else letters[:_STEM] or token
    shape = _REPEATS.sub(r"\1\2", classes)
    return hash_of(stem), hash_of(shape), len(letters), "aA9".find(classes[0]), 0 if letters else ord(token[0])


class Passage:
    """Its first and last tokens are blanks on lines of their own, so every real one has neighbours."""

    def __init__(self, text: str) -> None:
        self.text = text
        parts = _TOKEN.split(text)
        edges = np.cumsum([0, 0, *map(len, parts), 0], dtype=np.int32)
        self.starts, self.ends = edges[::2], edges[1::2]
        written = [" ", *parts[1::2], " "]
        numbered = {token: number for number, token in enumerate(dict.fromkeys(written))}
        self._vocabulary = list(numbered)
        self._entries = np.fromiter(map(numbered.__getitem__, written), np.int32, len(written))
        stems, shapes, lengths, classes, marks = np.array(list(map(_described, numbered))).T
        self._stems = stems
        self.stems: Ints = stems[self._entries]
        self.shapes: Ints = shapes[self._entries]
        self.lengths: Ints = lengths.astype(np.int32)[self._entries]
        self.marks: Ints = marks.astype(np.int32)[self._entries]
        self.is_word: Bools = ((classes == 0) | (classes == 1))[self._entries]
        self.is_capitalised: Bools = (classes == 1)[self._entries]
        self.is_figure: Bools = (classes == 2)[self._entries]

        line_starts = np.array([0, *(found.end() for found in re.finditer("\n", text))])
        physical_lines = np.searchsorted(line_starts, self.starts, "right") - 1
        self.columns: Ints = (self.starts - line_starts[physical_lines]).astype(np.int32)
        self.gaps: Ints = np.minimum(self.starts - np.roll(self.ends, 1), Gap.WIDE).astype(np.int8)
        """The gap before each token."""
        self.gaps[1:][np.diff(physical_lines) > 0] = self.gaps[[0, 1, -1]] = Gap.LINE
        self.lines: Ints = np.cumsum(self.gaps == Gap.LINE, dtype=np.int32) - 1
        """Blank lines are not counted."""
        self.line_starts: Ints = np.flatnonzero(self.gaps == Gap.LINE)
        follows_label = (np.roll(self.marks, 1) == ord(":")) & np.roll(~self.is_figure, 2)
        opens_cell = (self.gaps >= Gap.WIDE) | follows_label
        self.cells: Ints = np.cumsum(opens_cell, dtype=np.int32) - 1
        self.cell_starts: Ints = np.append(np.flatnonzero(opens_cell), len(written))
        self._words: Ints = np.concatenate([[0], np.flatnonzero(self.is_word), [len(written) - 1]])
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.stems)

    def derived(self, make: Callable[["Passage"], _Derived]) -> _Derived:
        """Return what a function makes of this passage, which it does only once."""
        if make not in self._derived:
            self._derived[make] = make(self)
        made: _Derived = self._derived[make]
        return made

    def has_mark(self, marks: str) -> Bools:
        return np.isin(self.marks, list(map(ord, marks)))

    def has_stem(self, is_wanted: Callable[[int], bool]) -> Bools:
        return np.fromiter(map(is_wanted, self._stems.tolist()), bool)[self._entries]

    def words_near(self, tokens: Ints, steps: range) -> Ints:
        """Return (tokens, steps) positions of words. Step 0 is the next from a token on, and -1 the last before it."""
        ranks = np.searchsorted(self._words, tokens)[:, None] + np.array(steps)
        return np.asarray(self._words.take(ranks, mode="clip"))

    def over(self, tokens: Ints) -> Ints:
        """Return the token that stands nearest to the middle of each of these, on the line above."""
        above = self._spots[tokens] - 2 * _LINE_STRIDE
        left = np.maximum(np.searchsorted(self._spots, above) - 1, 0)
        return np.asarray(left + (self._spots[left + 1] - above < above - self._spots[left]))

    @cached_property
    def _spots(self) -> Ints:
        """Twice each token's middle, on all lines laid end to end."""
        return 2 * (self.lines.astype(np.int64) * _LINE_STRIDE + self.columns) + self.ends - self.starts

    @cached_property
    def order(self) -> Ints:
        """Every token, and then once more each stack of cells, ended by a blank. Spans are stretches of this.

        So a name that wraps within its column is one span, though another column's words come between its lines.
        """
        starts = self.cell_starts.tolist()
        stacks = (
            [*(at for cell in stack for at in range(starts[cell], starts[cell + 1])), 0] for stack in self._stacks()
        )
        return np.concatenate([np.arange(len(self)), *stacks], dtype=np.int32)

    def _stacks(self) -> Iterator[list[int]]:
        """Yield the cells with words that start in one column of successive lines, if other cells part them."""
        cells = np.unique(self.cells[self.is_word])
        cells = cells[self.marks[self.cell_starts[cells + 1] - 1] != ord(":")]
        firsts = self.cell_starts[cells]
        spots = self.lines[firsts].astype(np.int64) * _LINE_STRIDE + self.columns[firsts]
        nearest = np.searchsorted(spots, spots + _LINE_STRIDE - _ALIGNED).clip(max=len(cells) - 1)
        is_aligned = abs(spots[nearest] - spots - _LINE_STRIDE) <= _ALIGNED
        below = dict(zip(cells[is_aligned].tolist(), cells[nearest[is_aligned]].tolist(), strict=True))
        for top in list(below):
            stack = [top]
            while stack[-1] in below:
                stack.append(below.pop(stack[-1]))
            if stack[-1] - top >= len(stack):
                yield stack

    @cached_property
    def letters(self) -> str:
        """The letters and digits of the tokens in `order`."""
        letters = np.array(list(map(_letters_of_token, self._vocabulary)), object)
        return "".join(letters[self._entries[self.order]].tolist())

    @cached_property
    def letter_starts(self) -> Ints:
        """Where each token of `order` starts in `letters`, and then where the last one ends."""
        return self.running_count(self.lengths)

    def running_count(self, of_tokens: Ints | Bools) -> Ints:
        """Return the sum before each position in `order`, and then the total."""
        return np.append(np.int32(0), np.cumsum(of_tokens[self.order], dtype=np.int32))

    def stretches(self, first: int, last: int) -> list[tuple[int, int]]:
        """Return where a span stands in the text. One in a stack has several parts."""
        if last < len(self):
            return [(int(self.starts[first]), int(self.ends[last]))]
        tokens = self.order[first : last + 1]
        breaks = [0, *(np.flatnonzero(np.diff(tokens) != 1) + 1), len(tokens)]
        return [(int(self.starts[tokens[at]]), int(self.ends[tokens[beyond - 1]])) for at, beyond in pairwise(breaks)]


_kept: dict[str, Passage] = {}
_keeping = threading.Lock()


def passage_of(text: str) -> Passage:
    """Return a text's passage. The latest are kept, as each step of a record asks for them again."""
    passage = _kept.get(text) or Passage(text)
    with _keeping:
        _kept.pop(text, None)
        while _kept and (len(_kept) >= _MOST_KEPT or len(text) + sum(map(len, _kept)) > _MOST_KEPT_CHARACTERS):
            del _kept[next(iter(_kept))]
        _kept[text] = passage
    return passage
