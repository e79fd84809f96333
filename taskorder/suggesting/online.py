"""The online layer: correcting the trained model by what it got wrong on the latest records.

In each of a few neighbourhoods of the record at hand, it counts how often each value was given and how often it was
expected. The value's odds are multiplied by their ratio, as far as the gap is more than chance. Each neighbourhood
judges what the ones before it left, so nothing is counted twice.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from taskorder.forms.records import Opening
from taskorder.models.layout import Layout
from taskorder.models.weights import reweighted
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse
from taskorder.suggesting.authors import Authors
from taskorder.suggesting.memory import FIELD_STRIDE, WORD_BUCKETS, Lesson, hashed_words

_LEAST_CHANCE = np.float32(1e-4)
"""Of any value that has been used since training."""
_FIRST_CHANCE = np.float32(4e-3)
"""The same for one that the model does not know."""
_FEWEST_USES, _LITTLE = 3, 0.25
"""Until a new value has so many uses, it gets more than this chance only in texts like its own."""
_FORGOTTEN = 20  # half-lives; smaller weights would only slow the arithmetic
_TINY = np.float32(1e-9)


@dataclass(frozen=True)
class Neighbourhood:
    """A past record's weight is its recency times three likenesses, each from 0 to 1 and raised to a power."""

    half_life: float
    """In records."""
    expectation: int
    """The power of how alike the model's expectations for the two records are."""
    text: int
    answers: int
    """The power of the share of the answers so far that the past record has too."""
    prior: float
    """How many uses of a value it takes to move its odds."""
    readiness: float
    """The prior is scaled by the value's probability to this power. At 1 the neighbours vote, and any value can win."""
    caution: float
    """The larger it is, the further beyond chance a gap must be to count."""
    gain: float


NEIGHBOURHOODS = (  # chosen on validation splits, some with planted changes of habit
    Neighbourhood(60, expectation=1, text=0, answers=0, prior=0.16, readiness=0.2, caution=1.1, gain=1.1),
    Neighbourhood(9, expectation=1, text=0, answers=0, prior=0.44, readiness=0, caution=6, gain=4),
    Neighbourhood(250, expectation=1, text=0, answers=1, prior=0.03, readiness=0.75, caution=0.02, gain=0.12),
    Neighbourhood(500, expectation=0, text=2, answers=2, prior=0.85, readiness=0.95, caution=0.02, gain=4),
)


class _FieldTables:
    """What was given and expected in one field. The matrices are (values + 1, lessons)."""

    def __init__(self, given: Sparse, expected: Sparse, seen: Bools, authors: Authors) -> None:
        count = given.shape[1]
        self.given = given
        self.expected = expected
        self.expected_by_lesson = expected.T
        self.unseen = ~seen
        uses = np.diff(given.indptr)
        self.young = np.flatnonzero(~seen[:-1] & (uses[:-1] > 0) & (uses[:-1] < _FEWEST_USES))
        self.least_chances = np.where(seen, _LEAST_CHANCE, _FIRST_CHANCE) * (uses > 0)
        self.lengths = np.sqrt(np.bincount(expected.indices, expected.data**2, count)).astype(np.float32)
        answered = np.bincount(given.indices, minlength=count) > 0
        self.trust = authors.trust(given, expected, answered)
        records = np.count_nonzero(answered)
        self.maturity = np.float32(records / (records + 1))
        """The first records count in part. A slip among them would have nothing to stand against it."""

    def typical_of_unseen(self, probabilities: Floats) -> Floats:
        """(records, values + 1) Stands in for what was expected of the values that the model does not know."""
        own = probabilities * self.unseen
        means = own.sum(axis=1, keepdims=True) / max(np.count_nonzero(self.unseen), 1)
        return np.asarray(np.minimum(own, np.maximum(means, _FIRST_CHANCE)))

    def expectation_likeness(self, probabilities: Floats) -> Floats:
        """(records, lessons) Cosines. Where the model expected nothing, as of a new field, all records are alike."""
        directions = probabilities / np.sqrt(np.vecdot(probabilities, probabilities))[:, None]
        return _shares((self.expected_by_lesson @ directions.T).T, self.lengths)


class OnlineLayer:
    """It never changes once it is made, so any number of threads may ask it."""

    def __init__(self, layout: Layout, seen: Bools, lessons: Sequence[Lesson]) -> None:
        """`seen` (columns,) marks what the model knows, and `lessons` come oldest first."""
        self._layout = layout
        self._given = self._in_columns([lesson.given for lesson in lessons])
        chances = np.concatenate([lesson.chances for lesson in lessons])
        expected = self._in_columns([lesson.expected for lesson in lessons], chances).T.tocsr()
        given = self._given.T.tocsr()
        authors = Authors([lesson.observation.author for lesson in lessons])
        blocks = map(layout.block, range(len(layout)))
        self._fields = [_FieldTables(given[block], expected[block], seen[block], authors) for block in blocks]
        self._answer_idf = np.log((len(lessons) + 2) / (np.diff(given.indptr) + 1), dtype=np.float32)
        ages = np.arange(len(lessons), dtype=np.float32)[::-1]
        half_lives = [ages / each.half_life for each in NEIGHBOURHOODS]
        self._recency = [np.where(each < _FORGOTTEN, 0.5**each, 0) for each in half_lives]
        words = _listed([lesson.words for lesson in lessons], WORD_BUCKETS)
        uses = np.bincount(words.indices, minlength=WORD_BUCKETS).astype(np.float32)
        self._word_idf = 1 + np.log((len(lessons) + 1) / (uses + 1))
        self._words = self._weighed(words)

    def text_likeness(self, openings: Sequence[Opening]) -> Floats:
        """(records, lessons) Cosines of tf-idf vectors."""
        words = self._weighed(_listed([hashed_words(opening) for opening in openings], WORD_BUCKETS))
        return np.asarray((self._words @ words.T).toarray().T)

    def answer_likeness(self, evidence: Sparse) -> Floats:
        """(records, lessons) The share of each record's answers that a lesson has too. Rare answers count most."""
        weighed = evidence.toarray() * self._answer_idf
        return _shares((self._given @ weighed.T).T, weighed.sum(axis=1, keepdims=True))

    def corrected(self, probabilities: Floats, field: int, by_text: Floats, by_answers: Floats) -> Floats:
        """`probabilities` (records, values + 1) are the model's, and the likenesses come from the two methods above."""
        tables = self._fields[field]
        single = self._layout.single[field]
        if not tables.given.nnz:
            return probabilities
        start: Floats = np.maximum(probabilities, tables.least_chances)
        by_expectation = tables.expectation_likeness(start)
        weights = tables.trust * np.vstack(
            [
                recency * by_expectation**each.expectation * by_text**each.text * by_answers**each.answers
                for each, recency in zip(NEIGHBOURHOODS, self._recency, strict=True)
            ]
        )
        shape = (len(NEIGHBOURHOODS), len(start), -1)
        totals = weights.sum(axis=1).reshape(shape)
        given_counts = (tables.given @ weights.T).T.reshape(shape)
        expected_shares = (tables.expected @ weights.T).T.reshape(shape) / (totals + _TINY)
        expected_shares += tables.typical_of_unseen(start)
        factors = np.ones_like(start)
        for each, total, counts, shares in zip(NEIGHBOURHOODS, totals, given_counts, expected_shares, strict=True):
            now = reweighted(start, factors, single)
            factors *= _factors(each, now, total, counts, total * reweighted(shares, factors, single), single)
        corrected = reweighted(start, factors**tables.maturity, single)
        if len(tables.young) and len(young := tables.young[start[:, tables.young].max(axis=0) < _LITTLE]):
            likeness = np.column_stack([by_text[:, tables.given[[value]].indices].max(axis=1) for value in young])
            corrected[:, young] = np.minimum(corrected[:, young], _LITTLE + likeness**2)
        return corrected

    def _in_columns(self, codes: Sequence[Ints], amounts: Floats | None = None) -> Sparse:
        """(lessons, columns)"""
        layout = self._layout
        listed = np.concatenate(codes)
        positions = np.zeros(layout.field_ids.max() + 1, np.int32)
        positions[layout.field_ids] = np.arange(len(layout))
        fields = positions[listed // FIELD_STRIDE]
        slots = listed & (FIELD_STRIDE - 1)
        columns = np.where(slots, layout.edges[fields] + slots, layout.edges[fields + 1]) - 1
        amounts = np.ones(len(listed), np.float32) if amounts is None else amounts
        return csr_array((amounts, columns, _starts(codes)), shape=(len(codes), layout.width))

    def _weighed(self, words: Sparse) -> Sparse:
        weights = self._word_idf[words.indices]
        lengths = np.sqrt(np.add.reduceat(weights**2, words.indptr[:-1]))
        words.data = weights / np.repeat(lengths, np.diff(words.indptr))
        return words


def _factors(each: Neighbourhood, now: Floats, total: Floats, given: Floats, expected: Floats, single: bool) -> Floats:
    """What one neighbourhood multiplies the odds by. `given` and `expected` are counts among `total` records."""

    def ratio(chance: Floats, given: Floats, expected: Floats) -> Floats:
        prior = each.prior * np.maximum(chance, 1e-6) ** each.readiness
        return np.asarray((prior + given) / (prior + expected))

    ratios = ratio(now, given, expected)
    if not single:
        ratios /= ratio(1 - now, np.maximum(total - given, 0), np.maximum(total - expected, 0))
    variances = expected * np.maximum(1 - expected / (total + _TINY), 0) + 0.3
    gaps = (given - expected) ** 2 / variances
    credit = np.minimum(each.gain * gaps / (gaps + each.caution), 1)
    return np.asarray(ratios**credit).clip(1e-5, 1e5)


def _shares(parts: Floats, wholes: Floats) -> Floats:
    """1 where the whole is nothing."""
    return np.asarray(np.divide(parts, wholes, out=np.ones(parts.shape, np.float32), where=wholes > 0))


def _starts(rows: Sequence[Ints]) -> Ints:
    return np.cumsum([0, *map(len, rows)], dtype=np.int32)


def _listed(rows: Sequence[Ints], width: int) -> Sparse:
    columns = np.concatenate(rows)
    return csr_array((np.ones(len(columns), np.float32), columns, _starts(rows)), shape=(len(rows), width))
