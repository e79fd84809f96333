"""What an assistant knows besides its model."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from taskorder.forms.form import Form
from taskorder.models.typed.ranker import Rankers
from taskorder.runtime.arrays import Floats, Ints
from taskorder.suggesting.habits import PastAnswers, habits_of, text_key
from taskorder.suggesting.memory import Lesson, latest
from taskorder.suggesting.sureness import MOST_CHECKS, NO_CHECKS, Sureness


@dataclass(frozen=True, eq=False)
class Experience:
    """It never changes: learning makes a new one, and whoever holds the old one is not disturbed."""

    held_out: Floats = field(default_factory=NO_CHECKS.copy)
    """The checks that training made on held-out records."""
    past: PastAnswers | None = None
    lessons: tuple[Lesson, ...] = ()
    """Oldest first. Deleted records keep their places, so that no older record has to be fetched back."""
    rankers: Rankers = field(default_factory=Rankers)
    """What training learned of the typed fields."""

    def with_lessons(self, lessons: Iterable[Lesson]) -> "Experience":
        return replace(self, lessons=latest([*self.lessons, *lessons]))

    @cached_property
    def standing(self) -> list[Lesson]:
        """The lessons of records that were not deleted."""
        return [lesson for lesson in self.lessons if lesson.observation.cells]

    @cached_property
    def sureness(self) -> Sureness:
        return Sureness(np.concatenate([self.held_out, *(lesson.checks for lesson in self.standing)])[-MOST_CHECKS:])

    def habits(self, form: Form, text: str) -> dict[int, list[int]]:
        """By field id, the values that the last records with this very text agree on."""
        if self.past is None and not self.lessons:
            return {}
        key = text_key(text)
        since = [self.standing[at].observation.cells for at in np.flatnonzero(self._text_keys == key)]
        return habits_of(form, key, self.past, since)

    @cached_property
    def _text_keys(self) -> Ints:
        return np.array([lesson.text_key for lesson in self.standing], np.int64)
