"""Gradient descent on one network.

Each time a record is seen, some of its fields are revealed and the others are the targets.
So one model serves every order, and every record that is partly filled.
"""

import math
from dataclasses import dataclass

import numpy as np

from taskorder.models.inputs import Inputs
from taskorder.models.layout import Layout
from taskorder.models.neural import kernels
from taskorder.models.weights import SCORE_LIMIT
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse, row_of_each_entry
from taskorder.runtime.progress import Progress

_UNSEEN_SCORE = -20.0
_FIRST_SQUARES = np.float32(0.025)


@dataclass(frozen=True)
class Hyperparameters:
    """One recipe serves every form. It was chosen on validation splits, never on test records."""

    hidden: int = 128
    max_direct: int = 256
    batch: int = 512
    hidden_term_rate: float = 0.32
    direct_term_rate: float = 0.6
    answer_rate: float = 0.08
    output_rate: float = 0.035
    mention_rate: float = 0.3
    ancestor_rate: float = 0.5
    """How fast a code's ancestors learn, compared with the code itself."""
    term_dropout: float = 0.45
    hidden_dropout: float = 0.12
    most_terms: int = 150
    """For each record, on average. Of long texts more is dropped, which is quicker and no worse."""
    later_rate: float = 1.5
    """A factor on every rate while the records that come later are learned."""
    patience: float = 1
    """A factor on the number of passes."""
    share_in_order: float = 0.6
    """Once the order is known, so many records reveal their fields in it. The rest keep other orders working."""

    def epochs(self, records: int) -> int:
        """Small tables need many passes, and large ones few."""
        records = max(records, 1)
        return int(np.clip(max(round(self.patience * min(780 / records**0.5, 12)), 8_000 // records), 2, 30))

    def batches(self, rows: int, distinct: int) -> int:
        """How many to cut some passes over `distinct` records into. A tiny table is cut up too, for enough steps."""
        return max(rows // min(self.batch, max(distinct // 5, 8)), 1)


DEFAULT_RECIPE = Hyperparameters()
TEXTLESS_RECIPE = Hyperparameters(patience=3, later_rate=0.5, share_in_order=0)
"""Without a text a pass costs little, and rare combinations of answers are all that there is to learn."""


def random_known(shape: tuple[int, int], rng: np.random.Generator) -> Bools:
    """(records, fields): the fields asked before a random step of a random order."""
    records, fields = shape
    return rng.random(shape).argsort(axis=1) < rng.integers(0, fields, (records, 1))


class _Weights:
    """A matrix with its AdaGrad state."""

    def __init__(self, values: Floats, learning_rate: float) -> None:
        self.values = np.atleast_2d(values).astype(np.float32)
        self._squares = np.full_like(self.values, 1e-3)
        self._learning_rate = learning_rate

    def descend(self, gradients: Floats, rate_scale: float, rows: Bools | None = None) -> None:
        positions = np.arange(len(self.values)) if rows is None else np.flatnonzero(rows)
        gradients = np.atleast_2d(gradients).astype(np.float32, copy=False)
        kernels.descend(self.values, self._squares, positions, gradients, self._learning_rate * rate_scale)


class _InheritedWeights(_Weights):
    """Each row is the sum of its own weights and its ancestors', so what one code learns moves its relatives too."""

    def __init__(self, values: Floats, learning_rate: float, ancestry: Sparse, ancestor_rate: float) -> None:
        super().__init__(values, learning_rate)
        self._ancestry = ancestry[:, np.unique(ancestry.indices)]
        steps = np.zeros((self._ancestry.shape[1], self.values.shape[1]))
        self._steps = _Weights(steps, learning_rate * ancestor_rate)

    def descend(self, gradients: Floats, rate_scale: float, rows: Bools | None = None) -> None:
        super().descend(gradients, rate_scale, rows)
        below = self._ancestry if rows is None else self._ancestry[rows]
        self._steps.values[:] = 0
        self._steps.descend(below.T @ gradients, rate_scale)
        self.values += self._ancestry @ self._steps.values


class Learner:
    def __init__(
        self,
        layout: Layout,
        features: int,
        answers: Sparse,
        direct: Ints,
        recipe: Hyperparameters,
        rng: np.random.Generator,
        ancestry: Sparse | None,
    ) -> None:
        """`answers` are those of the first records that it will learn from."""
        self.layout, self.direct, self.recipe, self.rng = layout, direct, recipe, rng
        self.seen = answers.sum(axis=0) > 0
        self.term_weights = np.zeros((features, recipe.hidden + len(direct)), np.float32)
        self.term_squares = np.full((features, 2), _FIRST_SQUARES)
        answer_weights = np.pad(self._random_weights(spread=0.1), ((0, 0), (0, len(direct))))
        self.answer_weights = self._by_value(answer_weights, recipe.answer_rate, ancestry)
        self.hidden_bias = _Weights(rng.normal(0, 0.02, recipe.hidden), recipe.output_rate)
        self.output_weights = self._by_value(self._random_weights(spread=0.05), recipe.output_rate, ancestry)
        self.output_bias = _Weights(self._prior_scores(answers), recipe.output_rate)
        self.trust = _Weights(np.full(len(layout), 2), recipe.mention_rate)

    def admit_values(self, answers: Sparse) -> None:
        """Begin to predict the values that these answers use for the first time."""
        is_new = (answers.sum(axis=0) > 0) & ~self.seen
        self.output_bias.values[0, is_new] = self._prior_scores(answers)[is_new]
        self.seen = self.seen | is_new

    def _by_value(self, values: Floats, learning_rate: float, ancestry: Sparse | None) -> _Weights:
        if ancestry is None:
            return _Weights(values, learning_rate)
        return _InheritedWeights(values, learning_rate, ancestry, self.recipe.ancestor_rate)

    def _random_weights(self, spread: float) -> Floats:
        """(columns, hidden)"""
        return np.asarray(self.rng.normal(0, spread, (self.layout.width, self.recipe.hidden)) * self.seen[:, None])

    def _prior_scores(self, answers: Sparse) -> Floats:
        """Scores that give each value its share of the records, so training starts from "most used"."""
        owner, counts = self.layout.owner, answers.sum(axis=0)
        share = (counts + 0.1) / (self.layout.answered(answers).sum(axis=0)[owner] + 0.2)
        scores = np.log(np.where(self.layout.single[owner], share, share / (1 - share)))
        return np.where(counts > 0, scores, _UNSEEN_SCORE)

    def _kept(self, shape: tuple[int, ...], dropout: float) -> Floats:
        """0 for what is dropped, and for the rest a factor that makes up for it."""
        draws = self.rng.bit_generator.random_raw(math.prod(shape) // 4 + 1).view(np.uint16)[: math.prod(shape)]
        return (draws.reshape(shape) >= int(dropout * 2**16)) * np.float32(1 / (1 - dropout))

    def _thinned(self, terms: Sparse) -> Sparse:
        dropout = max(self.recipe.term_dropout, 1 - self.recipe.most_terms * terms.shape[0] / max(terms.nnz, 1))
        thinned = terms.copy()
        thinned.data *= self._kept((terms.nnz,), dropout)
        thinned.eliminate_zeros()
        return thinned

    def train(
        self, inputs: Inputs, answers: Sparse, rows: Ints, rate_scale: float, progress: Progress, ranks: Ints | None
    ) -> None:
        """Learn from the rows in turn. `rate_scale` multiplies every rate, and falls to nothing over the second half.

        `ranks` (fields,) has each field's place in the order, if that is known.
        """
        batches = np.array_split(rows, self.recipe.batches(len(rows), distinct=len(np.unique(rows))))
        for number, batch in enumerate(batches if len(rows) else ()):
            done = number / len(batches)
            progress(done, "Learning from past records")
            known = random_known((len(batch), len(self.layout)), self.rng)
            if ranks is not None:
                in_order = self.rng.random(len(batch)) < self.recipe.share_in_order
                known[in_order] = ranks < known[in_order].sum(axis=1, keepdims=True)
            self.learn(inputs.take(batch), answers[batch], known, rate_scale * min(1, 2 * (1 - done)))

    def learn(self, inputs: Inputs, answers: Sparse, known: Bools, rate_scale: float) -> None:
        """One step of gradient descent on a batch, whose fields are revealed where `known` (records, fields) says."""
        layout, recipe, hidden = self.layout, self.recipe, self.recipe.hidden
        evidence, truth = layout.reveal(answers, known), layout.reveal(answers, ~known)
        terms, by_answer = _arrays(self._thinned(inputs.terms).tocsc()), evidence.tocsc()
        named = row_of_each_entry(inputs.mentions), inputs.mentions.indices
        named_fields = layout.owner[inputs.mentions.indices]

        sums = np.zeros((len(known), self.term_weights.shape[1]), np.float32)
        kernels.add_rows(sums, self.answer_weights.values, *_arrays(by_answer))
        kernels.add_rows(sums, self.term_weights, *terms)
        units = sums[:, :hidden] + self.hidden_bias.values
        gates = (units > 0) * self._kept(units.shape, recipe.hidden_dropout)
        units *= gates
        scores = units @ self.output_weights.values.T
        scores += self.output_bias.values
        scores[:, self.direct] += sums[:, hidden:]
        scores[named] += self.trust.values[0, named_fields] * inputs.mentions.data

        errors = np.exp(scores.clip(-SCORE_LIMIT, SCORE_LIMIT, out=scores), out=scores)
        kernels.to_errors(errors, layout.edges, layout.single, layout.answered(truth), *_arrays(truth)[:2])
        errors *= self.seen
        unit_errors, direct_errors = (errors @ self.output_weights.values) * gates, errors.take(self.direct, axis=1)

        self.output_weights.descend(errors.T @ units, rate_scale)
        self.output_bias.descend(errors.sum(axis=0), rate_scale)
        self.hidden_bias.descend(unit_errors.sum(axis=0), rate_scale)
        by_field = np.bincount(named_fields, errors[named] * inputs.mentions.data, len(layout))
        self.trust.descend(by_field.astype(np.float32), rate_scale)
        used, sum_errors = np.diff(by_answer.indptr) > 0, np.hstack([unit_errors, direct_errors])
        answer_gradients = np.zeros((used.sum(), sum_errors.shape[1]), np.float32)
        starts, columns, strengths = _arrays(evidence)
        kernels.add_rows(answer_gradients, sum_errors, starts, used.cumsum(dtype=np.int32)[columns] - 1, strengths)
        self.answer_weights.descend(answer_gradients, rate_scale, used)
        energies = np.column_stack([np.vecdot(part, part) for part in (unit_errors, direct_errors)])
        rates = np.array([recipe.hidden_term_rate * rate_scale, recipe.direct_term_rate * rate_scale], np.float32)
        kernels.descend_rows(self.term_weights, self.term_squares, *terms, sum_errors, energies, rates, hidden)


def _arrays(matrix: Sparse) -> tuple[Ints, Ints, Floats]:
    """Always of the same types, so that the kernels are compiled once."""
    return matrix.indptr.astype(np.int32, copy=False), matrix.indices.astype(np.int32, copy=False), matrix.data
