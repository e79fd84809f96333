"""The rankers of a form's typed fields, as they are used, taught and stored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from taskorder.forms.answers import Answer
from taskorder.forms.kinds import Kind
from taskorder.models.typed.days import Days
from taskorder.models.typed.earlier import Tally
from taskorder.models.typed.features import TABLE_SIZE
from taskorder.models.typed.finder import Finder, Place, Sighting
from taskorder.models.typed.fitting import FEWEST_TO_TEST, USUAL_SHARPNESS, Example, Spreads, fitted
from taskorder.models.typed.passage import passage_of
from taskorder.models.typed.phrases import LONGEST_PHRASE, Phrases
from taskorder.models.typed.priors import prior_weights
from taskorder.runtime.arrays import Floats

SAMPLE = 40
"""How many answers show a column's spelling."""
_SMALLEST_WEIGHT = 0.003
_MOST_SHORTLISTS = 256
"""Enough for the records that training replays in one order after another."""
_DATED_BY_TEXTS = 10
_DATED_BY_CHARACTERS = 10_000
_YOUNG_FREEDOM = 1.6
"""How much further Saves move the weights of an untrained ranker than a training would."""
_HALF_SETTLED = 6
"""After this many training records, a Save moves the weights that all layouts share half as far, in variance."""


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
    kind: Kind
    """The field's when it was trained."""
    weights: dict[int, float] | None = None
    """By position, without those near 0. None stands for the priors."""
    records: int = 0
    """How many they were fitted to."""
    sample: tuple[str, ...] = ()
    """Some answers, latest first."""

    @cached_property
    def table(self) -> Floats:
        if self.weights is None:
            return prior_weights("ids" if self.kind is Kind.ID else self.finder.notation.name)
        table = np.zeros(TABLE_SIZE, np.float32)
        table[list(self.weights)] = list(self.weights.values())
        return table

    def with_table(self, table: Floats) -> "Ranker":
        kept = np.flatnonzero(abs(table) >= _SMALLEST_WEIGHT)
        return replace(self, weights=dict(zip(kept.tolist(), table[kept].astype(float).round(3).tolist(), strict=True)))

    def rank(self, texts: Mapping[int, str], answers: Mapping[int, Answer]) -> list[Candidate]:
        """Return all candidates, best first. What their probabilities leave is the chance of another answer."""
        sightings = self.finder.sightings(self._shortlist(texts), answers)
        sharpness = 1 if self.records >= FEWEST_TO_TEST else USUAL_SHARPNESS
        chances = softmax(sharpness * Example.of(sightings, "").scores(self.table).astype(float))
        best: dict[str, Sighting] = {}
        totals: dict[str, float] = {}
        for at in np.argsort(-chances, kind="stable").tolist():
            if key := sightings[at].key:
                best.setdefault(key, sightings[at])
                totals[key] = totals.get(key, 0) + float(chances[at])
        return [
            Candidate(self.spell(key, best[key].written), min(totals[key], 1), best[key].place)
            for key in sorted(totals, key=totals.__getitem__, reverse=True)
        ]

    def spell(self, key: str, written: str) -> str:
        """Return a value as the field stores it, given how a text has it."""
        usual = self.finder.earlier.spelling(key) if isinstance(self.finder.notation, Phrases) else None
        return usual or self.finder.notation.spell(key, written)

    def example(self, texts: Mapping[int, str], answer: str) -> Example:
        """Return what a finished record can teach of where its answer stands."""
        key = self.dated_like(texts.values()).finder.notation.key_of(answer)
        shortlist = self.finder.shortlist({at: passage_of(text) for at, text in texts.items()}, self.table, key)
        return Example.of(self.finder.sightings(shortlist, {}), key)

    def tally(self, records: Sequence[tuple[str, Mapping[int, Answer]]], times: int = 1) -> Tally:
        """Count answers, each with its record's others. An id never comes again, and a date will soon be past."""
        if self.kind in (Kind.ID, Kind.DATE):
            return Tally()
        keyed = (
            (key, answer, {at: others.get(at) for at in self.finder.companions})
            for answer, others in records
            if len(answer) <= 2 * LONGEST_PHRASE and (key := self.finder.notation.key_of(answer))
        )
        return Tally.of(keyed, times)

    def knowing(self, records: Sequence[tuple[str, Mapping[int, Answer]]]) -> "Ranker":
        """Return it with these answers among the earlier ones, and spelling as they do. They come oldest first."""
        sample = (*(answer for answer, _ in reversed(records[-SAMPLE:])), *self.sample)[:SAMPLE]
        spelling = replace(self, finder=replace(self.finder, notation=self.finder.notation.spelling_like(sample)))
        earlier = self.finder.earlier.plus(spelling.tally(records))
        return replace(self, finder=replace(spelling.finder, earlier=earlier), sample=sample)

    def dated_like(self, texts: Iterable[str]) -> "Ranker":
        """Return it reading 03/04/26 as the first few of these texts do, unless the answers have shown how."""
        notation = self.finder.notation
        if not isinstance(notation, Days) or notation.order:
            return self
        notation = notation.spelling_like([text[:_DATED_BY_CHARACTERS] for text in islice(texts, _DATED_BY_TEXTS)])
        return replace(self, finder=replace(self.finder, notation=notation))

    def corrected(self, examples: Sequence[Example]) -> "Ranker":
        """Return it with its weights moved towards these examples, above all those of their layouts."""
        general, wording, layout = Spreads()
        freedom = _YOUNG_FREEDOM * (_HALF_SETTLED / (_HALF_SETTLED + self.records)) ** 0.5
        spreads = Spreads(general * freedom, wording * freedom**0.5, layout * _YOUNG_FREEDOM)
        return self.with_table(fitted(examples, self.table, spreads))

    def _shortlist(self, texts: Mapping[int, str]) -> list[Sighting]:
        """It is kept, as it does not depend on the answers that change from step to step."""
        kept, key = self._shortlists, hash(tuple(texts.items()))
        if (shortlist := kept.get(key)) is None:
            if len(kept) >= _MOST_SHORTLISTS:
                kept.clear()
            passages = {source: passage_of(text) for source, text in texts.items()}
            shortlist = kept[key] = self.finder.shortlist(passages, self.table)
        return shortlist

    @cached_property
    def _shortlists(self) -> dict[int, list[Sighting]]:
        return {}


@dataclass(frozen=True, eq=False)
class Rankers:
    by_field: dict[int, Ranker] = field(default_factory=dict)
    """By id, for the fields where suggestions save keys, or may do so while there are too few records to tell."""
    sources: tuple[int, ...] = ()
    """The ids of the texts that are only ever read: documents, the longest text, and any too long to suggest."""
    declined: tuple[int, ...] = ()
    """The ids of the fields where the records showed that suggestions save too little."""
