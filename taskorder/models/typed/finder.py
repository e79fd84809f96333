"""Finding a typed field's candidates in one record, each with the features by which it is ranked."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from taskorder.forms.answers import Answer
from taskorder.models.typed import context
from taskorder.models.typed.amounts import Amounts
from taskorder.models.typed.days import Days
from taskorder.models.typed.earlier import EarlierAnswers
from taskorder.models.typed.features import ABSENT, position_of, positions_of
from taskorder.models.typed.known import new_and_known
from taskorder.models.typed.passage import Passage, stems_of
from taskorder.models.typed.phrases import Phrases
from taskorder.models.typed.spans import Spans
from taskorder.runtime.arrays import Bools, Floats, Ints

Notation: TypeAlias = Amounts | Days | Phrases
"""How a field writes its answers, which tells what to look for in a text and how to offer it."""

NO_CANDIDATE = "none of these"
_MOST_SCORED = 400
"""Of more spans than this, only the best by their cues get all their features."""
_SHORTLIST = 40
_SAMPLED = 24
_MOST_RIGHT = 12
_MOST_UNPLACED = 4


class Place(NamedTuple):
    """Where a value stands in a record, in characters of a field's text."""

    field_id: int
    start: int
    end: int


class Sighting(NamedTuple):
    """One reason to offer a value: a place where it stands, or earlier records alone."""

    key: str
    features: Ints
    """Their positions in the table of weights."""
    place: Place | None = None
    written: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Finder:
    notation: Notation
    sources: tuple[int, ...]
    """The ids of the texts that are searched."""
    title: str
    """The field's own name, which a text often has before the answer."""
    earlier: EarlierAnswers = field(default_factory=EarlierAnswers)
    companions: tuple[int, ...] = ()
    """The ids of the fields whose answers may tell this one's, as a supplier tells an address."""
    compared: tuple[int, ...] = ()
    """The ids of the other fields of its kind, such as a subtotal beside a total."""

    def shortlist(self, passages: Mapping[int, Passage], weights: Floats, answer: str | None = None) -> list[Sighting]:
        """Return the likeliest places in a record's texts. Given the key of its answer, add those to learn from."""
        sightings: list[Sighting] = []
        for source, passage in passages.items():
            is_name = passage.has_stem(stems_of(self.title).__contains__)
            is_familiar = passage.has_stem(self.earlier.has_stem) if isinstance(self.notation, Phrases) else None
            for spans in filter(len, self._spans(passage)):
                sightings += self._best(source, passage, spans, is_name, is_familiar, weights, answer)
        return sightings

    def sightings(self, shortlist: Sequence[Sighting], answers: Mapping[int, Answer]) -> list[Sighting]:
        """Return a shortlist with what earlier records and the record's other answers add. The first is for "none"."""
        beside = {at: counts for at in self.companions if (counts := self.earlier.beside(at, answers.get(at)))}
        others = {at: self.notation.key_of(own) for at in self.compared if isinstance(own := answers.get(at), str)}
        usual = [key for counts in beside.values() for key, _ in counts.most_common(_MOST_UNPLACED)]
        placed = dict.fromkeys(sighting.key for sighting in shortlist)
        unplaced = [
            key for key in dict.fromkeys([*usual, *self.earlier.commonest(_MOST_UNPLACED)]) if key not in placed
        ]
        absence = _positions(["not in the text" if shortlist else "without a text"])
        of_values = {key: _positions(self._of_value(key, beside, others)) for key in (*placed, *unplaced)}
        return [
            Sighting("", _positions([NO_CANDIDATE, *(f"none, beside {field_id}" for field_id in beside)])),
            *(
                Sighting(key, np.concatenate([features, of_values[key]]), place, written)
                for key, features, place, written in (*shortlist, *(Sighting(key, absence) for key in unplaced))
            ),
        ]

    def _spans(self, passage: Passage) -> list[Spans]:
        spans = self.notation.spans(passage)
        if not isinstance(self.notation, Phrases):
            return [spans]
        return [self.notation.with_lengths(passage, own) for own in new_and_known(passage, spans, self.earlier)]

    def _best(
        self,
        source: int,
        passage: Passage,
        spans: Spans,
        is_name: Bools,
        is_familiar: Bools | None,
        weights: Floats,
        answer: str | None,
    ) -> Iterator[Sighting]:
        if len(spans) > _MOST_SCORED:
            positions = positions_of({**spans.features, **context.cues(passage, spans, is_name)})
            spans = spans.take(_chosen(weights[positions].sum(axis=1), _MOST_SCORED, spans, passage, answer))
        features = {
            f"in field {source}": np.ones(len(spans), bool),
            **spans.features,
            **context.cues(passage, spans, is_name),
            **context.surroundings(passage, spans, is_name),
            **({} if is_familiar is None else context.contents(passage, spans, is_name, is_familiar)),
        }
        positions = positions_of(features)
        rows = _chosen(weights[positions].sum(axis=1), _SHORTLIST, spans, passage, answer)
        best = spans.take(rows)
        stretches = map(passage.stretches, best.first.tolist(), best.last.tolist())
        for key, own, parts in zip(best.keys_in(passage), positions[rows], stretches, strict=True):
            written = " ".join(passage.text[start:end] for start, end in parts)
            yield Sighting(key, own[own != ABSENT], Place(source, *parts[0]), written)

    def _of_value(self, key: str, beside: Mapping[int, Counter[str]], others: Mapping[int, str]) -> Iterator[str]:
        if count := self.earlier.count(key):
            yield f"given before {count.bit_length()}"
        for field_id, counts in beside.items() if count else ():
            if counts[key]:
                yield f"goes with {field_id}"
                yield f"goes with another answer in {4 * counts[key] // counts.total()}/4 of {min(counts.total(), 3)}"
        for field_id, other in others.items():
            if key == other:
                yield from ("same as another answer", f"same as {field_id}")
            elif other and isinstance(self.notation, Phrases):
                yield from [f"overlaps {field_id}"] * (key in other or other in key)
            elif other:
                is_above = key > other if isinstance(self.notation, Days) else float(key) > float(other)
                yield f"{'above' if is_above else 'below'} {field_id}"


def _positions(names: Iterable[str]) -> Ints:
    return np.fromiter(map(position_of, names), np.int32)


def _chosen(scores: Floats, most: int, spans: Spans, passage: Passage, answer: str | None) -> Ints:
    """Return the rows with the best scores. To learn from, add the best that have the answer, and some of the rest."""
    best = np.sort(np.argpartition(-scores, most)[:most]) if len(scores) > most else np.arange(len(scores))
    if answer is None or len(scores) <= most:
        return best
    right = spans.rows_with(answer, passage)
    right = right[np.argsort(-scores[right], kind="stable")[:_MOST_RIGHT]]
    return np.unique(np.concatenate([best, right, np.linspace(0, len(scores) - 1, _SAMPLED, dtype=int)]))
