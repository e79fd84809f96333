"""A text cut into words and lines, and what stands around a stretch of it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import accumulate

import regex

from taskorder.models.typed.phrases import letters_of

LONGEST_TEXT = 60_000
"""In characters. Nothing later in a text is offered."""
_TOKEN = regex.compile(r"[\p{L}\p{M}]+|\d+(?:[.,]\d+)*|\S")
_REPEATS = re.compile(r"(\D)\1+")
_LONG_FIGURE = re.compile(r"9{7,}")
_NEAR = 12
"""In tokens."""


def shape_of(written: str) -> str:
    """
    >>> shape_of("Inv-20431")
    'Aa-99999'
    """
    classes = (
        "9" if sign.isdigit() else "A" if sign.isupper() else "a" if sign.isalpha() else sign for sign in written
    )
    return _LONG_FIGURE.sub("9999999", _REPEATS.sub(r"\1", "".join(classes)))


def step_of(count: int) -> int:
    """Return a count in steps that widen as it grows."""
    return count if count < 6 else 3 + count.bit_length()


class Passage:
    def __init__(self, text: str) -> None:
        self.text = text[:LONGEST_TEXT]
        found = list(_TOKEN.finditer(self.text))
        self._starts = [token.start() for token in found]
        self._ends = [token.end() for token in found]
        self._written = [token[0] for token in found]
        self._tokens = ["0" if token[0].isdigit() else token.casefold() for token in self._written]
        gaps = (self.text[end:start] for end, start in zip([0, *self._ends], self._starts, strict=False))
        self._line_starts = [at for at, gap in enumerate(gaps) if at == 0 or "\n" in gap] + [len(found)]
        self._before: dict[int, list[str]] = {}
        self._after: dict[int, list[str]] = {}

    @cached_property
    def letters(self) -> str:
        return "".join(self.words)

    @cached_property
    def words(self) -> list[str]:
        """The letters and digits of each token."""
        plain = {token: letters_of(token) for token in set(self._written)}
        return [plain[token] for token in self._written]

    @cached_property
    def _letter_starts(self) -> list[int]:
        return list(accumulate(map(len, self.words), initial=0))

    def stretch_of(self, first: int, beyond: int) -> tuple[int, int, bool]:
        """Return the whole tokens that cover these positions in `letters`, and whether they cover no more."""
        edges = self._letter_starts
        first, beyond = min(max(first, 0), edges[-1] - 1), min(max(beyond, 1), edges[-1])
        opening, closing = bisect_right(edges, first) - 1, bisect_left(edges, beyond)
        return self._starts[opening], self._ends[closing - 1], (edges[opening], edges[closing]) == (first, beyond)

    def label_before(self, start: int) -> str:
        """Return the last few words before a position, on its line or else on the one above."""
        at = self._token_at(start)
        line = self._line_of(at)
        return " ".join((self._words_in(line, beyond=at) or self._words_in(line - 1))[-3:])

    def is_named_before(self, start: int, name: Collection[str]) -> bool:
        return any(word in name for word in self.label_before(start).split())

    def before(self, start: int) -> list[str]:
        """Return the traits of a stretch that starts here."""
        if start not in self._before:
            at = self._token_at(start)
            line = self._line_of(at)
            opens = at == self._line_starts[line]
            previous = ["\n"] if opens else self._tokens[max(at - 2, self._line_starts[line]) : at]
            left = self._words_in(line, beyond=at)[-6:]
            label = self.label_before(start)
            self._before[start] = [
                f"line {step_of(line)}",
                f"tenth {10 * start // len(self.text)}",
                f"gap before {'line' if opens else self.text[self._ends[at - 1] : start][:2]!r}",
                f"shape before {shape_of(self._written[at - 1]) if at else ''}",
                f"first shape {shape_of(self._written[at])}",
                f"after: {previous[-1]}",
                f"after two: {' '.join(previous)}",
                f"after word: {' '.join(left[-1:])}",
                f"label: {label}",
                f"label under heading: {self._heading} / {label}",
                *_each("left", left),
                *_each("above", self._words_in(line - 1)[-6:]),
                *_each("shortly after", list(filter(str.isalpha, self._tokens[max(at - _NEAR, 0) : at]))[-5:]),
            ]
        return self._before[start]

    def after(self, end: int) -> list[str]:
        """Return the traits of a stretch that ends here."""
        if end not in self._after:
            at = self._token_at(end - 1) + 1
            line = self._line_of(at - 1)
            closes = at == self._line_starts[line + 1]
            self._after[end] = [
                f"gap after {'line' if closes else self.text[end : self._starts[at]][:2]!r}",
                f"shape after {shape_of(''.join(self._written[at : at + 1]))}",
                f"last shape {shape_of(self._written[at - 1])}",
                f"before: {' '.join(self._tokens[at : at + 1])}",
                f"before two: {' '.join(self._tokens[at : at + 2])}",
                *_each("right", self._words_in(line, first=at)[:4]),
                *_each("below", self._words_in(line + 1)[:4]),
            ]
        return self._after[end]

    def words_between(self, start: int, end: int) -> list[str]:
        return list(filter(str.isalpha, self._tokens[self._token_at(start) : self._token_at(end - 1) + 1]))

    def outer_lines(self, start: int, end: int) -> tuple[list[str], list[str]]:
        """Return a stretch's words on its first line, and those on its last."""
        first, last = self._token_at(start), self._token_at(end - 1)
        top_ends = min(self._line_starts[self._line_of(first) + 1], last + 1)
        return self._words_in(self._line_of(first), first, top_ends), self._words_in(
            self._line_of(last), first, last + 1
        )

    def neighbours(self, start: int, end: int) -> tuple[list[str], list[str]]:
        """Return the nearest words on each side of a stretch: on its own line, or else on the next one."""
        first, last = self._token_at(start), self._token_at(end - 1)
        top, bottom = self._line_of(first), self._line_of(last)
        before = self._words_in(top, beyond=first) or self._words_in(top - 1)
        after = self._words_in(bottom, first=last + 1) or self._words_in(bottom + 1)
        return before[-3:], after[:3]

    def inside(self, start: int, end: int) -> list[str]:
        """Return the traits of a phrase's own words."""
        first, last = self._token_at(start), self._token_at(end - 1)
        tokens = self._tokens[first : last + 1]
        words = list(filter(str.isalpha, tokens)) or [""]
        return [
            f"lines {self._line_of(last) - self._line_of(first)}",
            *(f"over {count} lines" for count in range(self._line_of(last) - self._line_of(first))),
            *["has a label"] * (":" in tokens),
            f"words {step_of(len(words))}",
            f"figures {step_of(tokens.count('0'))}",
            f"brackets open {tokens.count('(') != tokens.count(')')}",
            *["cuts a name short at its start"] * self._are_one_name(first - 1),
            *["cuts a name short at its end"] * self._are_one_name(last),
            f"first word: {words[0]}",
            f"last word: {words[-1]}",
            *_each("has", tokens),
        ]

    @cached_property
    def _heading(self) -> str:
        """Texts that begin alike mostly have one sender, and so one layout."""
        return " ".join(self._words_in(0)[:3])

    def _are_one_name(self, token: int) -> bool:
        """Tell whether this token and the next are capitalised words with one space between them."""
        pair = self._written[token : token + 2] if token >= 0 else []
        are_capitalised = len(pair) == 2 and all(word[0].isupper() for word in pair)
        return are_capitalised and self.text[self._ends[token] : self._starts[token + 1]] == " "

    def _token_at(self, position: int) -> int:
        return max(bisect_right(self._starts, position) - 1, 0)

    def _line_of(self, token: int) -> int:
        return bisect_right(self._line_starts, token) - 1

    def _words_in(self, line: int, first: int = 0, beyond: int | None = None) -> list[str]:
        """Of a long line, only those next to `beyond` if that is given, and else those at its start."""
        if not 0 <= line < len(self._line_starts) - 1:
            return []
        first = max(first, self._line_starts[line], 0 if beyond is None else beyond - 2 * _NEAR)
        beyond = min(self._line_starts[line + 1], first + 2 * _NEAR) if beyond is None else beyond
        return list(filter(str.isalpha, self._tokens[first:beyond]))


def _each(where: str, words: Sequence[str]) -> list[str]:
    return [f"{where}: {word}" for word in dict.fromkeys(words)]
