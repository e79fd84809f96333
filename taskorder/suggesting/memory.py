"""The records that were finished since the model was trained.

Each is kept with what the trained model alone expected of it. No lesson depends on another, so a memory is the same
whatever the order in which its records came, and one of them can be replaced or forgotten by itself.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from taskorder.forms.answers import Answer
from taskorder.forms.records import Opening
from taskorder.models.text.words import words_of
from taskorder.runtime.arrays import Floats, Ints

CAPACITY = 1_000
"""How many observations are kept: those with the highest keys."""
LONGEST_TEXT = 10_000
WORD_BUCKETS = 2**16
FIELD_STRIDE = 2**17
"""An answer's code is its field's id times this, plus 0 for "none" or else the value's id plus 1."""
_MOST_WORDS = 150


class StepOutcome(NamedTuple):
    """A person's look at what was offered for one field. An answer that was passed as sure makes no check."""

    field_id: int
    confidence: float
    """The step's, as it was offered."""
    right: bool
    """Whether the answer was exactly what was preselected."""
    weight: float = 1.0
    """1 for a step that had to be asked. For a spot check, 1 divided by the chance that it was picked."""


@dataclass(frozen=True)
class Observation:
    """A finished record. One with no cells stands for a record that was deleted."""

    key: int
    """Higher for a later record. An observation replaces any other with its key."""
    cells: tuple[Answer, ...] = ()
    """By field id, as records are stored."""
    author: str | None = None
    checks: tuple[StepOutcome, ...] = ()


@dataclass(frozen=True, eq=False)
class Lesson:
    """An observation, as arrays that stay true when the form's lists grow."""

    observation: Observation
    text_key: int
    words: Ints
    given: Ints
    """The codes of its answers."""
    expected: Ints
    """The codes of the answers that the trained model found likeliest, each given the answers before it."""
    chances: Floats
    """The probabilities of those."""
    checks: Floats
    """(checks, 4) The observation's."""


def latest(lessons: Iterable[Lesson]) -> tuple[Lesson, ...]:
    """As many as are kept, oldest first. Of two with one key, the second stays."""
    by_key = {lesson.observation.key: lesson for lesson in lessons}
    return tuple(by_key[key] for key in sorted(by_key)[-CAPACITY:])


def hashed_words(opening: Opening) -> Ints:
    """Numbers for an opening's distinct words. They need no vocabulary, so a word counts from its first use."""
    words = words_of(opening.text[:LONGEST_TEXT]) or opening.clues or [""]  # records without text are alike
    first = islice(dict.fromkeys(words), _MOST_WORDS)
    return np.array(sorted({zlib.crc32(word.encode()) % WORD_BUCKETS for word in first}), np.int32)
