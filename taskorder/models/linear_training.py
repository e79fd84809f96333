"""Fitting the paper's classifier and the text-only baseline, one value at a time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import hstack
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from taskorder.forms.records import Records
from taskorder.models.layout import Layout
from taskorder.models.liblinear import LibLinear, for_liblinear
from taskorder.models.linear import LinearModel, fit_most_frequent
from taskorder.models.text.features import TextFeatures
from taskorder.models.weights import CompactWeights
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse, keep_entries
from taskorder.runtime.progress import Progress, silent

FOLDS = 5
_FEWEST_EXAMPLES = 3
_HOPELESS_F1 = 0.2
_FLATTEST_SLOPE = 0.1


def fit_text_only(records: Records, seed: int, progress: Progress = silent) -> LinearModel:
    """One-vs-rest logistic regression on the text, as ticket classifiers use."""
    model = fit_most_frequent(records)
    features = TextFeatures.learn(records.texts())
    text = features.transform(records.texts())
    weights = np.zeros((len(features), model.layout.width), np.float32)
    for _, rows, columns in _problems(model.layout, records, progress) if len(features) else ():
        inputs = for_liblinear(text[rows])
        for column, truth in columns:
            weights[:, column], model.bias[column] = LibLinear("l2", 10, seed).fit(inputs, truth)
    return replace(model, features=features, text_weights=CompactWeights.of(weights))


def fit_svm(records: Records, seed: int, progress: Progress = silent) -> LinearModel:
    """One-vs-all linear SVMs on the words and all other fields. Held-out scores give thresholds and probabilities."""
    model = fit_most_frequent(records)
    layout = model.layout
    features = TextFeatures.learn(records.texts(), words_only=True)
    text = features.transform(records.texts())
    answers = layout.encode(records)
    rng = np.random.default_rng(seed)
    weights = np.zeros((len(features) + layout.width, layout.width), np.float32)
    cutoffs = np.full(layout.width, 0.5)
    for field, rows, columns in _problems(layout, records, progress):
        others = keep_entries(answers, (layout.is_value & (layout.owner != field))[answers.indices])
        inputs = for_liblinear(hstack([text, others], format="csr")[rows])
        fold_of = rng.permutation(len(rows)) % FOLDS
        folds = [(held, inputs[~held], inputs[held]) for fold in range(FOLDS) if (held := fold_of == fold).any()]
        for column, truth in columns:
            scores = np.zeros(len(rows))
            for held, training, held_out in folds:
                direction, offset = _separate(training, truth[~held], seed)
                scores[held] = held_out @ direction + offset
            direction, offset = _separate(inputs, truth, seed)
            slope, shift = _platt(scores, truth)
            weights[:, column] = slope * direction
            model.bias[column] = slope * offset + shift
            cutoffs[column] = expit(slope * scut(scores, truth) + shift)
    text_weights, answer_weights = map(CompactWeights.of, np.split(weights, [len(features)]))
    return replace(model, features=features, text_weights=text_weights, answer_weights=answer_weights, cutoffs=cutoffs)


def scut(scores: Floats, truth: Bools) -> float:
    """The threshold with the best F1. If even that is poor, the value stays off: ticking it would only make work.

    >>> scut(np.array([0.9, 0.5, 0.1, -1]), np.array([True, True, False, False]))
    0.3
    """
    by_score = np.argsort(-scores, kind="stable")
    descending = np.append(scores[by_score], scores.min() - 1)
    f1 = 2 * np.cumsum(truth[by_score]) / (np.arange(1, len(truth) + 1) + truth.sum()) * (np.diff(descending) < 0)
    return float(descending[f1.argmax() :][:2].mean() if f1.max() >= _HOPELESS_F1 else max(scores.max(), 0))


def _problems(
    layout: Layout, records: Records, progress: Progress
) -> Iterator[tuple[int, Ints, Iterator[tuple[int, Bools]]]]:
    """Each field, the records that answer it, and the truth of each of its columns that can be learned."""
    answers = layout.encode(records)

    def columns(field: int, block: Sparse) -> Iterator[tuple[int, Bools]]:
        counts, by_value = block.sum(axis=0), block.T.tocsr()
        for value in np.flatnonzero((counts >= _FEWEST_EXAMPLES) & (counts < block.shape[0])):
            progress((layout.edges[field] + value) / layout.width, "Learning from past records")
            yield layout.edges[field] + value, by_value[[value]].toarray()[0] > 0

    for field, answered in enumerate(layout.answered(answers).T):
        rows = np.flatnonzero(answered)
        yield field, rows, columns(field, answers[rows][:, layout.block(field)])


def _separate(inputs: Sparse, truth: Bools, seed: int) -> tuple[Floats, float]:
    if truth.all() or not truth.any():
        return np.zeros(inputs.shape[1]), 1.0 if truth.any() else -1.0
    return LibLinear("svm", 0.5, seed).fit(inputs, truth)


def _platt(scores: Floats, truth: Bools) -> tuple[float, float]:
    """The line from a score to log odds. It must rise, or a threshold on one would not be one on the other."""
    fitted = LogisticRegression(C=100, solver="newton-cholesky").fit(scores[:, None], truth)
    if fitted.coef_[0, 0] < _FLATTEST_SLOPE:
        return _FLATTEST_SLOPE, logit(truth.mean()) - _FLATTEST_SLOPE * scores.mean()
    return fitted.coef_[0, 0], fitted.intercept_[0]
