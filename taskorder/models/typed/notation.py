"""How a typed field writes its answers, which tells what to look for in a text and how to offer it."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol


class Span(NamedTuple):
    """A stretch of a text that could be an answer."""

    start: int
    end: int
    key: str
    """What all spellings of its value share."""
    traits: tuple[str, ...] = ()
    """How it was found and read."""


class Notation(Protocol):
    def key_of(self, answer: str) -> str:
        """Return what all spellings of a stored answer share. It is empty for a blank."""

    def spans(self, text: str) -> Iterator[Span]:
        """Find what could be an answer. A stretch that can be read in two ways comes twice."""

    def spell(self, key: str, written: str) -> str:
        """Return a value as the field stores it, given how a text has it."""

    def size_of(self, key: str) -> float | None:
        """Return the number by which values compare, if they do."""
