"""What was read from a document."""

from dataclasses import dataclass
from typing import NamedTuple

GRID = 10_000
"""A word's box is given in this many parts of its page's width and height."""


class Word(NamedTuple):
    start: int
    end: int
    """Its place in the transcript's text."""
    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True)
class Page:
    aspect: float
    """Its height over its width."""
    words: tuple[Word, ...]
    quarter_turns: int = 0
    """How often it is turned anticlockwise to stand upright. The aspect and the boxes are those of the turned page."""


@dataclass(frozen=True)
class Transcript:
    text: str
    """Laid out with spaces, so that words which stand above each other on the page do so here."""
    pages: tuple[Page, ...] = ()
    """A text file has none."""
