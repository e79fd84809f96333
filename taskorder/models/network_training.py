"""Fitting the default model.

Each time a record is seen, a random subset of its fields is revealed and the others are the targets.
So one model serves every order, and every record that is partly filled.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import vstack

from taskorder.arrays import Bools, Floats, Sparse, keep_entries
from taskorder.models import kernels
from taskorder.models.layout import Layout
from taskorder.models.network import CompactWeights, Network, activate
from taskorder.models.text import TextFeatures
from taskorder.progress import Progress, silent
from taskorder.records import Records

_TEXTS_AT_ONCE = 20_000
_UNSEEN_SCORE = -20.0


@dataclass(frozen=True)
class Recipe:
    """One recipe serves every form. It was chosen on validation splits, never on test records."""

    hidden: int = 256
    max_direct: int = 256
    batch: int = 256
    text_rate: float = 0.02
    rate: float = 0.07
    text_dropout: float = 0.5
    hidden_dropout: float = 0.5

    def epochs(self, records: int) -> int:
        """Small tables need many passes, and large ones few."""
        return int(np.clip(round(1500 / records**0.5), 3, 25))

    def batches(self, records: int) -> int:
        """A tiny table is still cut up, or it would get too few steps."""
        return max(records // self.batch, min(records // 8, 5), 1)


DEFAULT_RECIPE = Recipe()


def fit_network(records: Records, seed: int, progress: Progress = silent, recipe: Recipe = DEFAULT_RECIPE) -> Network:
    layout, texts = Layout.of(records.form), records.texts()
    progress(0, "Reading the text")
    features = TextFeatures.learn(texts)
    parts = [
        features.transform(texts[start : start + _TEXTS_AT_ONCE]) for start in range(0, len(texts), _TEXTS_AT_ONCE)
    ]
    inputs, answers = vstack(parts, format="csr"), layout.encode(records)
    rng = np.random.default_rng(seed)
    learner = _Learner(layout, features, answers, recipe, rng)
    epochs = recipe.epochs(len(records))
    for epoch in range(epochs):
        progress(epoch / epochs, "Learning from past records")
        for rows in np.array_split(rng.permutation(len(records)), recipe.batches(len(records))):
            learner.learn(inputs[rows], answers[rows])
    return learner.network()


def random_known(shape: tuple[int, int], rng: np.random.Generator) -> Bools:
    """(records, fields): the fields asked before a random step of a random order."""
    records, fields = shape
    return rng.random(shape).argsort(axis=1) < rng.integers(0, fields, (records, 1))


def measure_sharpness(network: Network, held_out: Records, seed: int) -> Floats:
    """For each field, the factor on its scores that fits held-out records best (temperature scaling)."""
    layout, reading = network.layout, network.read(held_out.texts())
    answers = layout.encode(held_out)
    answered = layout.answered(answers)
    known = random_known((len(held_out), len(layout)), np.random.default_rng(seed))
    sharpness = np.ones(len(layout), np.float32)
    for field in range(len(layout)):
        rows, block = np.flatnonzero(answered[:, field]), layout.block(field)
        evidence = layout.reveal(answers, known & (np.arange(len(layout)) != field))
        seen = network.seen[block]
        if len(rows) and seen.any():
            scores = network.scores(reading[rows], evidence[rows], field)[:, seen]
            sharpness[field] = _best_factor(scores, answers[rows][:, block].toarray()[:, seen], layout.single[field])
    return sharpness


def _best_factor(scores: Floats, truth: Floats, single: bool) -> float:
    def loss(factor: float) -> float:
        probabilities = activate(scores * np.float32(factor), single).clip(1e-7, 1 - 1e-7)
        fit = truth * np.log(probabilities)
        if not single:
            fit += (1 - truth) * np.log1p(-probabilities)
        return float(20 * np.log(factor) ** 2 - fit.sum())  # the first term holds it near 1 on few records

    return float(minimize_scalar(loss, bounds=(0.4, 1.5), options={"xatol": 0.01}).x)


class _Weights:
    """A matrix with its AdaGrad state."""

    def __init__(self, values: Floats, rate: float) -> None:
        self.values = np.atleast_2d(values).astype(np.float32)
        self._squares = np.full_like(self.values, 1e-3)
        self._rate = rate

    def descend(self, gradients: Floats, rows: Bools | None = None) -> None:
        positions = np.arange(len(self.values)) if rows is None else np.flatnonzero(rows)
        kernels.descend(self.values, self._squares, positions, np.atleast_2d(gradients), self._rate)


class _Learner:
    def __init__(
        self, layout: Layout, features: TextFeatures, answers: Sparse, recipe: Recipe, rng: np.random.Generator
    ) -> None:
        self.layout, self.features, self.recipe, self.rng = layout, features, recipe, rng
        counts = answers.sum(axis=0)
        self.seen = counts > 0
        self.direct = np.sort(np.argsort(-counts, kind="stable")[: min(recipe.max_direct, self.seen.sum())])
        self.text_weights = self._input_weights(len(features), spread=0.02)
        self.text_squares = np.full(len(features), 1e-4, np.float32)
        self.answer_weights = _Weights(self._input_weights(layout.width, spread=0.1) * self.seen[:, None], recipe.rate)
        self.hidden_bias = _Weights(np.zeros(recipe.hidden), recipe.rate)
        output_weights = rng.normal(0, 0.05, (layout.width, recipe.hidden)) * self.seen[:, None]
        self.output_weights = _Weights(output_weights, recipe.rate)
        self.output_bias = _Weights(self._prior_scores(counts, answers), recipe.rate)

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

    def learn(self, text: Sparse, answers: Sparse) -> None:
        """One step of gradient descent on a batch."""
        layout, recipe, hidden = self.layout, self.recipe, self.recipe.hidden
        known = random_known((answers.shape[0], len(layout)), self.rng)
        evidence = layout.reveal(answers, known)
        text = keep_entries(text, self.rng.random(text.nnz, np.float32) >= recipe.text_dropout)
        text.data /= 1 - recipe.text_dropout

        sums = text @ self.text_weights + evidence @ self.answer_weights.values
        units = sums[:, :hidden] + self.hidden_bias.values
        gates = (units > 0) & (self.rng.random(units.shape, np.float32) >= recipe.hidden_dropout)
        gates = gates / np.float32(1 - recipe.hidden_dropout)
        units *= gates
        scores = units @ self.output_weights.values.T + self.output_bias.values
        scores[:, self.direct] += sums[:, hidden:]

        blocks = [activate(scores[:, layout.block(field)], single) for field, single in enumerate(layout.single)]
        targets = layout.answered(answers) & ~known
        errors = (np.hstack(blocks) - answers.toarray()) * (targets[:, layout.owner] & self.seen)
        sum_errors = np.hstack([(errors @ self.output_weights.values) * gates, errors.take(self.direct, axis=1)])

        self.output_weights.descend(errors.T @ units)
        self.output_bias.descend(errors.sum(axis=0))
        self.hidden_bias.descend(sum_errors[:, :hidden].sum(axis=0))
        by_answer = evidence.T.tocsr()
        used = np.diff(by_answer.indptr) > 0
        self.answer_weights.descend(by_answer[used] @ sum_errors, used)
        by_term = text.tocsc()
        batch = by_term.indptr.astype(np.int32), by_term.indices.astype(np.int32), by_term.data
        kernels.descend_by_row(self.text_weights, self.text_squares, *batch, sum_errors, recipe.text_rate)

    def network(self) -> Network:
        return Network(
            layout=self.layout,
            features=self.features,
            seen=self.seen,
            direct=self.direct,
            text_weights=CompactWeights.of(self.text_weights),
            answer_weights=self.answer_weights.values,
            hidden_bias=self.hidden_bias.values[0],
            output_weights=self.output_weights.values,
            output_bias=self.output_bias.values[0],
            sharpness=np.ones(len(self.layout), np.float32),
        )
