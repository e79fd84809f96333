"""Trying recipes: training on some records, and predicting others. No model is trained twice."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from taskorder.multilabel.method import decisions
from taskorder.multilabel.method.members import Trained, Trainer, averaged
from taskorder.multilabel.method.metrics import example_f
from taskorder.multilabel.method.recipe import Decision, Learner, Member, Recipe
from taskorder.multilabel.method.sizes import Sizes
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse

TRAINING_SHARE = 0.65
COSTS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)
USUAL_COST: dict[Learner, float] = {"l2": 10.0, "l1": 3.0, "svm": 0.3, "stacked": 0.3}
LEAST_GAIN = 0.001
"""Later ingredients and higher costs take longer, so a smaller gain on validation does not count."""


def split(records: int, in_time_order: bool, seed: int) -> tuple[Ints, Ints]:
    """Positions of the first 65% and the last 35%, or of a seeded sample. Each part keeps its order."""
    positions = np.arange(records) if in_time_order else np.random.default_rng(seed).permutation(records)
    cut = round(TRAINING_SHARE * records)
    return np.sort(positions[:cut]), np.sort(positions[cut:])


@dataclass(frozen=True, eq=False)
class Prediction:
    chosen: Bools
    training_seconds: float
    choosing_seconds: float


class Trials:
    """Predictions for records whose labels it is never told."""

    def __init__(
        self,
        trainer: Trainer,
        features: Sparse,
        keep: Collection[Member] = (),
        on_training: Callable[[], None] = lambda: None,
    ) -> None:
        self.kept: dict[Member, Trained] = {}
        """The models of the members in `keep`. Others are dropped, as they can be large."""
        self.sizes: Sizes | None = None
        """What joint decisions go by, once one has been made. It is the same for every recipe."""
        self._trainer, self._features, self._keep, self._on_training = trainer, features, keep, on_training
        self._probabilities: dict[Member, Floats] = {}
        self._seconds: dict[Member, float] = {}
        self._outcomes: dict[Recipe, Prediction] = {}

    def probabilities(self, recipe: Recipe) -> Floats:
        for member in recipe.members:
            if member not in self._probabilities:
                self._on_training()
                trained = self._trainer.train(member)
                self._probabilities[member] = trained.probabilities(self._features)
                self._seconds[member] = trained.seconds
                if member in self._keep:
                    self.kept[member] = trained
        return averaged(self._probabilities[member] for member in recipe.members)

    def outcome(self, recipe: Recipe) -> Prediction:
        if recipe not in self._outcomes:
            probabilities, start = self.probabilities(recipe), time.perf_counter()
            if recipe.decision.rule == "f_optimal_joint":
                sizes = self.sizes = Sizes.learn(self._trainer.features, self._trainer.truth, self._trainer.solver)
                ready = time.perf_counter()
                chosen = decisions.decide_jointly(recipe.decision, probabilities, sizes, self._features)
            else:
                ready, chosen = start, decisions.decide(recipe.decision, probabilities)
            training = sum(self._seconds[member] for member in recipe.members) + ready - start
            self._outcomes[recipe] = Prediction(chosen, training, time.perf_counter() - ready)
        return self._outcomes[recipe]


@dataclass(frozen=True, eq=False)
class Validation:
    """Trials with the true labels, to choose between recipes."""

    trials: Trials
    truth: Bools

    def score(self, recipe: Recipe) -> float:
        return float(example_f(self.trials.outcome(recipe).chosen, self.truth, recipe.decision.beta).mean())

    def with_best_cost(self, member: Member, decision: Decision) -> Member:
        """One cost for all labels, found by climbing from the learner's usual one."""

        def score(position: int) -> float:
            return self.score(Recipe((replace(member, cost=COSTS[position]),), decision))

        start = best = COSTS.index(USUAL_COST[member.learner])
        for step in (1, -1):
            while 0 <= best + step < len(COSTS) and score(best + step) >= score(best) + LEAST_GAIN:
                best += step
            if best != start:
                break
        return replace(member, cost=COSTS[best])

    def with_best_threshold(self, recipe: Recipe) -> Recipe:
        probabilities = self.trials.probabilities(recipe)
        return replace(recipe, decision=decisions.with_best_threshold(recipe.decision, probabilities, self.truth))
