"""Letting similar past records vote.

A network smooths over the records of one series, which are worded alike and coded alike. So each of the nearest
records gets a weight, from how like its text is and how well it agrees with the answers so far, and the
network's own probabilities have the weight 1.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from taskorder.models.archive import Parts, nested, sparse_from, sparse_parts, within
from taskorder.models.layout import Layout
from taskorder.models.text.similarity import SimilarityIndex
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse, row_of_each_entry

VOTERS = 30
MAX_PRECEDENTS = 60_000
_NONE_BIT = 63


@dataclass(frozen=True, eq=False)
class Precedents:
    layout: Layout
    index: SimilarityIndex
    answers: Sparse
    """(precedents, columns)"""
    coefficients: Floats
    """A voter's log weight is these times its `Voters.traits`."""

    def voters(self, terms: Sparse) -> "Voters":
        rows, similarities = self.index.nearest(terms, VOTERS)
        return Voters(self, rows, similarities, self._signatures.take(rows, axis=1))

    @cached_property
    def _signatures(self) -> NDArray[np.uint64]:
        return _signatures_of(self.answers, self.layout)

    def to_parts(self) -> Parts:
        matrices = nested("postings", sparse_parts(self.index.postings)) | nested("answers", sparse_parts(self.answers))
        return matrices | {"coefficients": self.coefficients}

    @classmethod
    def from_parts(cls, layout: Layout, parts: Parts) -> "Precedents":
        index = SimilarityIndex(sparse_from(within("postings", parts)))
        return cls(layout, index, sparse_from(within("answers", parts)), parts["coefficients"])


@dataclass(frozen=True, eq=False)
class Voters:
    """The precedents nearest to each of some records. Arrays end in (records, voters)."""

    precedents: Precedents
    rows: Ints
    similarities: Floats
    signatures: NDArray[np.uint64]
    """(fields, records, voters)"""

    @cached_property
    def takes_part(self) -> Bools:
        """(fields, records, voters) Whether the voter answers the field."""
        return np.not_equal(self.signatures, 0)

    def traits(self, evidence: Sparse) -> Floats:
        """(traits, records, voters) Those of its text, then how many known answers it shares, and how many not."""
        known = _signatures_of(evidence, self.precedents.layout)[:, :, None]
        shared = np.bitwise_count(self.signatures & (known & ~np.uint64(1 << _NONE_BIT)))
        differing = np.bitwise_count(self.signatures ^ known) * ((known != 0) & self.takes_part)
        counts = [each.sum(axis=0, dtype=np.uint16) for each in (shared, differing)]
        return np.concatenate([self._text_traits, np.log1p(counts, dtype=np.float32)])

    @cached_property
    def _text_traits(self) -> Floats:
        best = self.similarities.max(axis=1, keepdims=True)
        rivals = np.log1p((self.similarities > 0.9 * best).sum(axis=1, keepdims=True), dtype=np.float32)
        return np.stack(np.broadcast_arrays(np.float32(1), self.similarities - 1, self.similarities - best, rivals))

    def weights(self, traits: Floats, coefficients: Floats) -> Floats:
        return np.asarray(np.exp(np.tensordot(coefficients, traits, 1).clip(-30, 5)) * (self.similarities > 0))

    def vote(self, weights: Floats, probabilities: Floats, field: int) -> Floats:
        """The network's probabilities for a field, mixed with the answers of the voters that have one."""
        voters, cells = self._ballots[field]
        votes = np.bincount(cells, weights.take(voters), probabilities.size).reshape(probabilities.shape)
        totals = 1 + np.vecdot(weights, self.takes_part[field])[:, None]
        return np.asarray((probabilities + votes.astype(np.float32)) / totals)

    @cached_property
    def _ballots(self) -> list[tuple[Ints, Ints]]:
        """For each field, each vote's place in the flat (records, voters), and in the flat (records, values + 1)."""
        layout, answers = self.precedents.layout, self.precedents.answers[self.rows.ravel()]
        voters, fields = row_of_each_entry(answers), layout.owner[answers.indices]
        cells = voters // VOTERS * (layout.sizes[fields] + 1) + answers.indices - layout.edges[fields]
        by_field = (np.flatnonzero(fields == field) for field in range(len(layout)))
        return [(voters[own], cells[own]) for own in by_field]


def _signatures_of(answers: Sparse, layout: Layout) -> NDArray[np.uint64]:
    """(fields, records) Each answer as a set of bits, which compare quickly. In a long list some values share one."""
    fields = layout.owner[answers.indices]
    bits = np.where(layout.is_value[answers.indices], (answers.indices - layout.edges[fields]) % _NONE_BIT, _NONE_BIT)
    signatures = np.zeros((len(layout), answers.shape[0]), np.uint64)
    np.bitwise_or.at(signatures, (fields, row_of_each_entry(answers)), np.uint64(1) << bits.astype(np.uint64))
    return signatures
