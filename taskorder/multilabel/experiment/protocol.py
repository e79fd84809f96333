"""The whole experiment: choose a method on validation records, and only then score it on test records."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import count

import numpy as np
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from taskorder.errors import InputError
from taskorder.multilabel.datasets.dataset import Dataset
from taskorder.multilabel.experiment.features import learn_features
from taskorder.multilabel.experiment.ingredients import Ingredient
from taskorder.multilabel.experiment.report import ExperimentReport
from taskorder.multilabel.experiment.scoring import Scoring
from taskorder.multilabel.experiment.search import Search
from taskorder.multilabel.experiment.tagger import Tagger
from taskorder.multilabel.method.linear import Solver
from taskorder.multilabel.method.members import Trainer
from taskorder.multilabel.method.recipe import Decision
from taskorder.multilabel.method.trials import Trials, Validation, split
from taskorder.runtime.arrays import Bools, Floats, Ints
from taskorder.runtime.progress import Progress, silent, stage

FEWEST_RECORDS = 20
_WORTH_PROCESSES = 100_000  # records × labels; for less, starting them takes longer than they save
_MOST_PROCESSES = 8
_USUAL_MODELS = 23, 15  # in validation and in the test, for the progress bar


@dataclass(frozen=True, eq=False)
class Result:
    report: ExperimentReport
    test: Dataset
    """The test records as given, or those that were held out."""
    test_positions: Ints
    """Where each of those stood in its dataset."""
    decision: Decision
    probabilities: Floats
    chosen: Bools
    tagger: Tagger | None
    """The winning model, where the inputs are text."""


def run(
    train: Dataset,
    test: Dataset | None = None,
    *,
    without: Collection[Ingredient] = (),
    seed: int = 0,
    progress: Progress = silent,
) -> Result:
    """Without `test`, 35% of `train` stands in for it."""
    in_time_order = train.oldest_first is not None
    notes = _notes(train, test)
    learned_from, tested_on = _parts(train, test, seed)
    test = train.take(tested_on) if test is None else test
    train = train.take(learned_from)
    large = train.truth.size >= _WORTH_PROCESSES
    solver = Solver(seed, n_jobs=min(cpu_count(), _MOST_PROCESSES) if large else 1)
    with threadpool_limits(1):  # the cores belong to the processes that train
        fit, held = map(train.take, split(len(train), in_time_order, seed))
        on_training = _counter(stage(progress, 0, 0.55), "Choosing a method", _USUAL_MODELS[0])
        features = learn_features(fit, held)
        trials = Trials(Trainer(features.train, fit.truth, solver), features.test, on_training=on_training)
        search = Search(Validation(trials, held.truth), in_time_order, without)
        winner = search.run()

        on_training = _counter(stage(progress, 0.55, 1), "Scoring on the test records", _USUAL_MODELS[1])
        features = learn_features(train, test)
        trials = Trials(Trainer(features.train, train.truth, solver), features.test, winner.recipe.members, on_training)
        report = Scoring(search, trials, test, seed).report(winner, train, features, notes)
    recipe = winner.recipe
    chosen = trials.outcome(recipe).chosen
    members = [trials.kept[member] for member in recipe.members]
    sizes = trials.sizes if recipe.decision.rule == "f_optimal_joint" else None
    tagger = Tagger(features.terms, members, sizes) if features.terms else None
    return Result(report, test, tested_on, recipe.decision, trials.probabilities(recipe), chosen, tagger)


def _parts(train: Dataset, test: Dataset | None, seed: int) -> tuple[Ints, Ints]:
    """The positions of the records to learn from, oldest first, and of those to test on."""
    in_time_order = train.oldest_first is not None
    order = np.arange(len(train)) if train.oldest_first is None else train.oldest_first
    usable = order[train.answered[order]]
    if len(usable) < FEWEST_RECORDS:
        advice = "Add more."
        if len(train) >= FEWEST_RECORDS:
            advice = "The others leave a label's field unanswered. Use only fields that most records answer."
        raise InputError(
            f"The experiment needs at least {FEWEST_RECORDS} records with known labels, and got {len(usable)}. {advice}"
        )
    if not train.truth[usable].any():
        raise InputError("No record has a label, so there is nothing to learn. Check which fields are the labels.")
    if test is None:
        earlier, later = split(len(usable), in_time_order, seed)
        return usable[earlier], usable[later]
    if not test.answered.any():
        raise InputError("No test record has known labels, so there is nothing to score. Test on labelled records.")
    return usable, np.arange(len(test))


def _notes(train: Dataset, test: Dataset | None) -> list[str]:
    datasets = [train] if test is None else [train, test]
    notes = list(dict.fromkeys(note for dataset in datasets for note in dataset.notes))
    if unanswered := sum(int((~dataset.answered).sum()) for dataset in datasets):
        notes.append(f"Records whose labels are not all answered were neither learned from nor scored: {unanswered:,}.")
    return notes


def _counter(progress: Progress, activity: str, usual: int) -> Callable[[], None]:
    """Progress by models begun. Tuning decides how many there will be, so the bar may wait near its end."""
    done = count()

    def begin_one() -> None:
        models = next(done)
        progress(models / max(usual, models + 1), f"{activity}: model {models + 1}")

    progress(0, "Preparing the features")
    return begin_one
