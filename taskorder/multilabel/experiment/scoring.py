"""Scoring a finished search on the test records."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.stats import spearmanr

from taskorder.multilabel.datasets.dataset import Dataset
from taskorder.multilabel.experiment.features import Features
from taskorder.multilabel.experiment.report import (
    Ensemble,
    ExperimentReport,
    Forecast,
    FrequencyBand,
    Point,
    SearchStep,
    described,
)
from taskorder.multilabel.experiment.search import Attempt, Search
from taskorder.multilabel.method.metrics import example_f, macro_f1, micro_f1
from taskorder.multilabel.method.recipe import Recipe
from taskorder.multilabel.method.trials import Trials
from taskorder.runtime.arrays import Bools, Floats
from taskorder.scoring.intervals import ratio_of_sums

_FREQUENCY_EDGES = (0, 1, 10, 30, 100, 300, 1000, np.inf)


@dataclass(frozen=True, eq=False)
class Scoring:
    search: Search
    trials: Trials
    test: Dataset
    seed: int

    def report(self, winner: Attempt, train: Dataset, features: Features, notes: list[str]) -> ExperimentReport:
        search = self.search
        steps = [self._step(attempt) for attempt in search.attempts]
        best = steps[search.attempts.index(winner)]
        estimate = ratio_of_sums(self._scores(winner.recipe), seed=self.seed)
        return ExperimentReport(
            chosen=best.name,
            example_f1=best.example_f1,
            interval=(estimate.low, estimate.high),
            micro_f1=best.micro_f1,
            macro_f1=best.macro_f1,
            training_records=len(train),
            validation_records=len(search.validation.truth),
            test_records=len(self._truth),
            features=features.train.shape[1],
            labels=len(train.labels),
            in_time_order=search.in_time_order,
            steps=steps,
            curves={
                name: [Point(setting, *self._both(recipe)) for setting, recipe in curve.items()]
                for name, curve in search.curves.items()
            },
            ensembles={
                learner: Ensemble([member.top_k for member in recipe.members], *self._both(recipe))
                for learner, recipe in search.ensembles.items()
            },
            by_frequency=self._bands(train.truth, search.attempts[0].recipe, winner.recipe),
            forecast=_forecast(steps, best),
            notes=notes,
        )

    @property
    def _truth(self) -> Bools:
        return self.test.truth[self.test.answered]

    def _chosen(self, recipe: Recipe) -> Bools:
        return self.trials.outcome(recipe).chosen[self.test.answered]

    def _scores(self, recipe: Recipe) -> Floats:
        return example_f(self._chosen(recipe), self._truth)

    def _both(self, recipe: Recipe) -> tuple[float, float]:
        return self.search.validation.score(recipe), float(self._scores(recipe).mean())

    def _step(self, attempt: Attempt) -> SearchStep:
        recipe, rival, outcome = attempt.recipe, attempt.rival, self.trials.outcome(attempt.recipe)
        return SearchStep(
            attempt.ingredient,
            described(recipe),
            recipe.parameters(),
            *self._both(recipe),
            micro_f1=micro_f1(self._chosen(recipe), self._truth),
            macro_f1=macro_f1(self._chosen(recipe), self._truth),
            compared_with=next((other.ingredient for other in self.search.attempts if other.recipe == rival), None),
            gain=ratio_of_sums(self._scores(recipe) - self._scores(rival), seed=self.seed) if rival else None,
            training_seconds=outcome.training_seconds,
            choosing_seconds=outcome.choosing_seconds,
        )

    def _bands(self, training_truth: Bools, plain: Recipe, winner: Recipe) -> list[FrequencyBand]:
        frequency, bands = training_truth.sum(axis=0), []
        for low, high in pairwise(_FREQUENCY_EDGES):
            within = (frequency >= low) & (frequency < high)
            if (truth := self._truth[:, within]).any():
                scores = (micro_f1(self._chosen(recipe)[:, within], truth) for recipe in (plain, winner))
                bands.append(
                    FrequencyBand(int(frequency[within].min()), int(frequency[within].max()), truth.shape[1], *scores)
                )
        return bands


def _forecast(steps: list[SearchStep], chosen: SearchStep) -> Forecast:
    validation, test = np.array([(step.validation_f1, step.example_f1) for step in steps]).T
    correlation = float(spearmanr(validation, test).statistic) if np.ptp(validation) and np.ptp(test) else None
    return Forecast(correlation, float(np.mean(test - validation)), float(test.max() - chosen.example_f1))
