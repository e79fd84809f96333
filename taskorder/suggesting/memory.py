"""The records that were finished since the model was trained.

Each is kept with what the trained model alone expected of it. No lesson depends on another, so a memory is the same
whatever the order in which its records came, and one of them can be replaced or forgotten by itself.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from taskorder.forms.answers import Answer, Document
from taskorder.forms.records import Opening
from taskorder.models.text.words import words_of
from taskorder.models.typed.fitting import Example
from taskorder.runtime.arrays import Floats, Ints

CAPACITY = 1_000
"""How many observations are kept: those with the highest keys."""
LONGEST_TEXT = 10_000
READ_CLOSELY = 50
"""How many of them teach where a typed answer stands. These keep more of their texts."""
LONGEST_READ_CLOSELY = 500_000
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
    texts: dict[int, str] = field(default_factory=dict, hash=False)
    """By field id, the text of each document. A model file needs it, as it has a cell as a plain name."""

    def shortened(self, longest: int) -> "Observation":
        """Return it with no text beyond a length, and with each document's text both in its cell and in `texts`."""
        texts = self.texts | {at: cell.text for at, cell in enumerate(self.cells) if isinstance(cell, Document)}
        texts = {field_id: text[:longest] for field_id, text in texts.items() if self.cells[field_id] is not None}
        cells = (
            Document(str(cell), texts[at]) if at in texts else cell[:longest] if isinstance(cell, str) else cell
            for at, cell in enumerate(self.cells)
        )
        return replace(self, cells=tuple(cells), texts=texts)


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
    answers: dict[int, Answer] = field(default_factory=dict)
    """By field id, the current answers that typed fields count. A form without typed suggestions needs none."""
    examples: dict[int, Example] = field(default_factory=dict)
    """By a typed field's id, its candidates under the trained ranker."""
    is_read_closely: bool = False

    def aged(self) -> "Lesson":
        """Return it as it is kept once it is no longer among the latest."""
        if not self.is_read_closely:
            return self
        return replace(self, observation=self.observation.shortened(LONGEST_TEXT), examples={}, is_read_closely=False)


def latest(lessons: Iterable[Lesson]) -> tuple[Lesson, ...]:
    """As many as are kept, oldest first. Of two with one key, the second stays."""
    by_key = {lesson.observation.key: lesson for lesson in lessons}
    kept = [by_key[key] for key in sorted(by_key)[-CAPACITY:]]
    return (*map(Lesson.aged, kept[:-READ_CLOSELY]), *kept[-READ_CLOSELY:])


def hashed_words(opening: Opening) -> Ints:
    """Numbers for an opening's distinct words. They need no vocabulary, so a word counts from its first use."""
    words = words_of(opening.text[:LONGEST_TEXT]) or opening.clues or [""]  # records without text are alike
    first = islice(dict.fromkeys(words), _MOST_WORDS)
    return np.array(sorted({zlib.crc32(word.encode()) % WORD_BUCKETS for word in first}), np.int32)
