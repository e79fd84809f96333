"""The method as a scikit-learn estimator."""

# ruff: noqa: N803  (scikit-learn calls the features X)

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from taskorder.multilabel.arguments import ArgumentError, as_top_k, check_settings, checked_truth, several
from taskorder.multilabel.method import decisions
from taskorder.multilabel.method.linear import Solver
from taskorder.multilabel.method.members import Trainer, averaged
from taskorder.multilabel.method.metrics import example_f
from taskorder.multilabel.method.recipe import Decision, Learner, Member, Recipe, Rule, TopK
from taskorder.multilabel.method.sizes import Sizes
from taskorder.multilabel.method.trials import Trials, Validation, split
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse


class MultilabelClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A linear model for each label, and for each record the set of labels with the highest expected F-measure.

    X is (records, features), dense or sparse; each row is scaled to unit length. y is (records, labels), of 0 and 1.

    learner: "l2" or "l1" (logistic regression), "svm" (calibrated), or "stacked" (the SVM, with a second stage that
        learns which labels go together). A list blends them.
    cost: LibLinear's C for all labels, or a dict by learner. None tunes it on 35% of the records.
    top_k: the count (int) or share (float) of features to keep, by χ²max. A list averages a model for each.
    power: features are raised to this power, keeping their sign.
    recent: train on this share of the rows, the last ones.
    half_life: a row's weight halves with each such share of the rows that comes after it.
    decision: "f_optimal", "f_optimal_joint" (which does not assume independent labels), or "threshold".
    threshold: for that decision. None tunes it.
    at_least_one: never predict an empty set. None does so if every training record has a label.
    beta: how many times as much recall counts as precision.
    in_time_order: the rows are oldest first, so tuning holds out the last ones and not a sample.
    n_jobs: how many processes share the labels.

    After `fit`, `parameters_` holds the settings with every None decided.

    >>> model = MultilabelClassifier(cost=10).fit([[1, 0], [0, 1], [1, 1]] * 5, [[1, 0], [0, 1], [1, 1]] * 5)
    >>> model.predict([[3, 0], [2, 2]]).tolist()
    [[1, 0], [1, 1]]
    """

    def __init__(
        self,
        learner: Learner | Sequence[Learner] = "l2",
        *,
        cost: float | Mapping[Learner, float] | None = None,
        top_k: TopK | Sequence[TopK] = None,
        power: float = 1.0,
        recent: float = 1.0,
        half_life: float | None = None,
        decision: Rule = "f_optimal",
        threshold: float | None = 0.5,
        at_least_one: bool | None = None,
        beta: float = 1.0,
        in_time_order: bool = False,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.learner = learner
        self.cost = cost
        self.top_k = top_k
        self.power = power
        self.recent = recent
        self.half_life = half_life
        self.decision = decision
        self.threshold = threshold
        self.at_least_one = at_least_one
        self.beta = beta
        self.in_time_order = in_time_order
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        check_settings(self.get_params())
        features = self._features(X, reset=True)
        truth = checked_truth(y, features.shape[0])
        solver = Solver(self._seed(), self.n_jobs)
        recipe, trainer = self._recipe(features, truth, solver), Trainer(features, truth, solver)
        self._members = [trainer.train(member) for member in recipe.members]
        self._decision = recipe.decision
        self._sizes = Sizes.learn(features, truth, solver) if self.decision == "f_optimal_joint" else None
        self.parameters_ = recipe.parameters()
        self.classes_ = np.arange(truth.shape[1])
        return self

    def predict_proba(self, X: Any) -> Floats:
        """(records, labels)"""
        check_is_fitted(self)
        return self._probabilities(self._features(X))

    def predict(self, X: Any) -> Ints:
        """(records, labels), of 0 and 1."""
        check_is_fitted(self)
        features = self._features(X)
        probabilities = self._probabilities(features)
        if self._sizes:
            return decisions.decide_jointly(self._decision, probabilities, self._sizes, features).astype(int)
        return decisions.decide(self._decision, probabilities).astype(int)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The example-based F-measure."""
        chosen = self.predict(X) == 1
        truth = checked_truth(y, len(chosen))
        if truth.shape != chosen.shape:
            raise ArgumentError(f"y has {truth.shape[1]} labels. Give the {chosen.shape[1]} that `fit` was given.")
        return float(np.average(example_f(chosen, truth, self._decision.beta), weights=sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.classifier_tags.multi_label = tags.target_tags.multi_output = True
        tags.target_tags.single_output = tags.classifier_tags.multi_class = False
        return tags

    def _features(self, X: Any, reset: bool = False) -> Sparse:
        try:
            features = csr_array(validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float32))
        except ValueError as error:
            raise ArgumentError(f"X must be a table of finite numbers; vectorise text first. {error}") from error
        if not features.has_canonical_format:
            features = features.copy()
            features.sum_duplicates()
        return features

    def _probabilities(self, features: Sparse) -> Floats:
        return averaged(member.probabilities(features) for member in self._members)

    def _seed(self) -> int:
        try:
            drawn = check_random_state(self.random_state).randint(2**31 - 1)
        except ValueError as error:
            raise ArgumentError(f"random_state must be a seed from 0 or None, not {self.random_state!r}.") from error
        return int(self.random_state if isinstance(self.random_state, int | np.integer) else drawn)

    def _recipe(self, features: Sparse, truth: Bools, solver: Solver) -> Recipe:
        @cache
        def validation() -> Validation:
            fit, held = split(len(truth), self.in_time_order, solver.seed)
            if not len(held):
                raise ArgumentError("One sample is too few to tune on. Give more records, or a cost and a threshold.")
            return Validation(Trials(Trainer(features[fit], truth[fit], solver), features[held]), truth[held])

        at_least_one = bool(truth.any(axis=1).all() if self.at_least_one is None else self.at_least_one)
        decision = Decision("f_optimal", at_least_one, beta=self.beta)
        views = list(dict.fromkeys(map(as_top_k, several(self.top_k))))
        members = []
        for learner in dict.fromkeys(several(self.learner)):
            member = Member(learner, top_k=views[-1], power=self.power, recent=self.recent, half_life=self.half_life)
            cost = self.cost[learner] if isinstance(self.cost, Mapping) else self.cost
            cost = cost or validation().with_best_cost(member, decision).cost
            members += [replace(member, cost=float(cost), top_k=top_k) for top_k in views]
        recipe = Recipe(tuple(members), replace(decision, rule=self.decision))
        if self.decision != "threshold":
            return recipe
        return recipe.deciding(threshold=self.threshold) if self.threshold else validation().with_best_threshold(recipe)
