"""The rankers of a form's typed fields, as they are used and stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.models.typed.finder import Finder, Place
from taskorder.models.typed.passage import Passage


class Candidate(NamedTuple):
    value: str
    """As the field stores it."""
    probability: float
    place: Place | None
    """The likeliest of its places. None for an earlier record's answer that no text has."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranker:
    """A softmax over a record's sightings. A value's probability is the sum over its own."""

    finder: Finder
    weights: dict[str, float]
    """By trait."""
    kind: str
    date_format: str | None
    """The field's when it was trained, like the kind."""

    def fits(self, target: Field) -> bool:
        """Tell whether its candidates are still spelled as the field wants them."""
        return (target.kind, target.calendar.date_format) == (self.kind, self.date_format)

    def rank(self, passages: Mapping[int, Passage], answers: Mapping[int, Answer]) -> list[Candidate]:
        """Return all candidates, best first. What their probabilities leave is the chance of another answer."""
        sightings = self.finder.sightings(passages, answers)
        chances = softmax([sum(map(self.weights.get, sighting.traits, repeat(0.0))) for sighting in sightings])
        found: dict[str, Candidate] = {}
        for at in np.argsort(-chances, kind="stable").tolist():
            key, place, _ = sightings[at]
            if key in found:
                found[key] = found[key]._replace(probability=min(found[key].probability + float(chances[at]), 1))
            elif key:
                written = passages[place.field_id].text[place.start : place.end] if place else ""
                value = self.finder.earlier.spellings.get(key) if self.finder.notation.name == "phrases" else None
                found[key] = Candidate(value or self.finder.notation.spell(key, written), float(chances[at]), place)
        return sorted(found.values(), key=lambda candidate: -candidate.probability)


@dataclass(frozen=True, eq=False)
class Rankers:
    by_field: dict[int, Ranker] = field(default_factory=dict)
    """By id, for the fields where held-out records showed that suggestions save keys."""
    sources: tuple[int, ...] = ()
    """The ids of the texts that are only ever read: the longest, and any that is too long to suggest."""
