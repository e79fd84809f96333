"""Fitting the network.

Each time a record is seen, a random subset of its fields is revealed and the others are the targets.
So one model serves every order, and every record that is partly filled.
"""

import math
from dataclasses import dataclass

import numpy as np

from taskorder.models.inputs import Inputs
from taskorder.models.layout import Layout
from taskorder.models.neural import kernels
from taskorder.models.neural.network import Network
from taskorder.models.weights import SCORE_LIMIT, CompactWeights
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse, row_of_each_entry
from taskorder.runtime.progress import Progress, stage

_UNSEEN_SCORE = -20.0
_UNTOUCHED = np.float32(0.025)


@dataclass(frozen=True)
class Hyperparameters:
    """One recipe serves every form. It was chosen on validation splits, never on test records."""

    hidden: int = 256
    max_direct: int = 256
    batch: int = 256
    hidden_term_rate: float = 0.32
    direct_term_rate: float = 0.45
    answer_rate: float = 0.08
    output_rate: float = 0.035
    mention_rate: float = 0.3
    ancestor_rate: float = 0.5
    """How fast a code's ancestors learn, compared with the code itself."""
    term_dropout: float = 0.5
    hidden_dropout: float = 0.5
    most_terms: int = 150
    """For each record, on average. Of long texts more is dropped, which is quicker and no worse."""

    def epochs(self, records: int) -> int:
        """Small tables need many passes, and large ones few."""
        records = max(records, 1)
        return int(np.clip(min(round(1950 / records**0.5), 1_000_000 // records), 2, 30))

    def batches(self, records: int) -> int:
        """A tiny table is still cut up, or it would get too few steps."""
        return max(records // self.batch, min(records // 8, 5), 1)


DEFAULT_RECIPE = Hyperparameters()
TEXTLESS_RECIPE = Hyperparameters(hidden_dropout=0.1)
"""Dropout keeps a network from learning texts by heart. With none to learn, it only blurs."""


def fit_network(
    layout: Layout,
    inputs: Inputs,
    answers: Sparse,
    rows: Ints,
    seed: int,
    progress: Progress,
    recipe: Hyperparameters,
    ancestry: Sparse | None = None,
) -> Network:
    """Learn from the given rows of `inputs` and `answers`."""
    learner = _Learner(layout, inputs.terms.shape[1], answers[rows], recipe, np.random.default_rng(seed), ancestry)
    learner.train(inputs, answers, rows, recipe.epochs(len(rows)), 1, progress)
    return learner.network()


def fit_in_two_steps(
    layout: Layout,
    inputs: Inputs,
    answers: Sparse,
    earlier: Ints,
    later: Ints,
    seed: int,
    progress: Progress,
    recipe: Hyperparameters,
    ancestry: Sparse | None = None,
) -> tuple[Network, Network]:
    """A network of the earlier rows, and the same one after it has gone on to a few later ones."""
    rng = np.random.default_rng(seed)
    learner = _Learner(layout, inputs.terms.shape[1], answers, recipe, rng, ancestry)
    learner.train(inputs, answers, earlier, recipe.epochs(len(earlier)), 1, stage(progress, 0, 0.95))
    first, reminders = learner.network(), rng.choice(earlier, 3 * len(later))
    learner.train(inputs, answers, np.append(later, reminders), 2, 0.5, stage(progress, 0.95, 1))
    return first, learner.network()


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


class _Learner:
    def __init__(
        self,
        layout: Layout,
        features: int,
        answers: Sparse,
        recipe: Hyperparameters,
        rng: np.random.Generator,
        ancestry: Sparse | None,
    ) -> None:
        self.layout, self.recipe, self.rng = layout, recipe, rng
        counts = answers.sum(axis=0)
        self.seen = counts > 0
        self.direct = np.sort(np.argsort(-counts, kind="stable")[: min(recipe.max_direct, self.seen.sum())])
        self.term_weights = self._input_weights(features, spread=0.01)
        self.term_squares = np.full((features, 2), _UNTOUCHED)
        answer_weights = self._input_weights(layout.width, spread=0.1) * self.seen[:, None]
        self.answer_weights = self._by_value(answer_weights, recipe.answer_rate, ancestry)
        self.hidden_bias = _Weights(np.zeros(recipe.hidden), recipe.output_rate)
        output_weights = rng.normal(0, 0.05, (layout.width, recipe.hidden)) * self.seen[:, None]
        self.output_weights = self._by_value(output_weights, recipe.output_rate, ancestry)
        self.output_bias = _Weights(self._prior_scores(counts, answers), recipe.output_rate)
        self.trust = _Weights(np.full(len(layout), 2), recipe.mention_rate)

    def _by_value(self, values: Floats, learning_rate: float, ancestry: Sparse | None) -> _Weights:
        if ancestry is None:
            return _Weights(values, learning_rate)
        return _InheritedWeights(values, learning_rate, ancestry, self.recipe.ancestor_rate)

    def _input_weights(self, rows: int, spread: float) -> Floats:
        hidden = self.recipe.hidden
        weights = np.zeros((rows, hidden + len(self.direct)), np.float32)
        weights[:, :hidden] = self.rng.standard_normal((rows, hidden), np.float32) * spread
        return weights

    def _prior_scores(self, counts: Floats, answers: Sparse) -> Floats:
        """Scores that give each value its share of the records, so training starts from "most used"."""
        owner = self.layout.owner
        share = (counts + 0.1) / (self.layout.answered(answers).sum(axis=0)[owner] + 0.2)
        scores = np.log(np.where(self.layout.single[owner], share, share / (1 - share)))
        return np.where(self.seen, scores, _UNSEEN_SCORE)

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
        self, inputs: Inputs, answers: Sparse, rows: Ints, epochs: int, rate_scale: float, progress: Progress
    ) -> None:
        """`rate_scale` multiplies every learning rate. The rates fall to nothing over the second half."""
        batches = self.recipe.batches(len(rows))
        for epoch in range(epochs if len(rows) else 0):
            for number, batch in enumerate(np.array_split(self.rng.permutation(rows), batches)):
                done = (epoch + number / batches) / epochs
                progress(done, "Learning from past records")
                self.learn(inputs.take(batch), answers[batch], rate_scale * min(1, 2 * (1 - done)))

    def learn(self, inputs: Inputs, answers: Sparse, rate_scale: float) -> None:
        """One step of gradient descent on a batch, with every learning rate multiplied by `rate_scale`."""
        layout, recipe, hidden = self.layout, self.recipe, self.recipe.hidden
        known = random_known((answers.shape[0], len(layout)), self.rng)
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
        self.answer_weights.descend(by_answer[:, used].T @ sum_errors, rate_scale, used)
        energies = np.column_stack([np.vecdot(each, each) for each in (unit_errors, direct_errors)])
        rates = np.array([recipe.hidden_term_rate * rate_scale, recipe.direct_term_rate * rate_scale], np.float32)
        kernels.descend_rows(self.term_weights, self.term_squares, *terms, sum_errors, energies, rates, hidden)

    def network(self) -> Network:
        self.term_weights[self.term_squares[:, 0] == _UNTOUCHED] = 0  # or a term that was never met would add noise
        return Network(
            layout=self.layout,
            seen=self.seen,
            direct=self.direct,
            term_weights=CompactWeights.of(self.term_weights),
            answer_weights=self.answer_weights.values.copy(),
            hidden_bias=self.hidden_bias.values[0].copy(),
            output_weights=self.output_weights.values.copy(),
            output_bias=self.output_bias.values[0].copy(),
            trust=self.trust.values[0].copy(),
            inverse_temperatures=np.ones(len(self.layout), np.float32),
        )


def _arrays(matrix: Sparse) -> tuple[Ints, Ints, Floats]:
    """Always of the same types, so that the kernels are compiled once."""
    return matrix.indptr.astype(np.int32, copy=False), matrix.indices.astype(np.int32, copy=False), matrix.data
