"""Fitting the default model in two steps: a trial model without the held-out records, which then learns those too."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias, TypeVar

import numpy as np

from taskorder.forms.records import Records
from taskorder.models import meaning_training
from taskorder.models.calibration import USUAL_COEFFICIENTS, Cases, best_coefficients, with_temperatures
from taskorder.models.condensing import Condensing, condense
from taskorder.models.default import DefaultModel
from taskorder.models.inputs import Inputs, Reader
from taskorder.models.layout import Layout
from taskorder.models.meaning import Meaning
from taskorder.models.meaning_training import MEANING_RECIPE
from taskorder.models.neural.ancestry import ancestry_of
from taskorder.models.neural.ensemble import Ensemble
from taskorder.models.neural.learner import DEFAULT_RECIPE, TEXTLESS_RECIPE, Hyperparameters
from taskorder.models.neural.network import Network
from taskorder.models.novelty import Novelty
from taskorder.models.precedents import MAX_PRECEDENTS, Precedents
from taskorder.models.text import encoder
from taskorder.models.text.similarity import SimilarityIndex
from taskorder.runtime.arrays import Floats, Ints
from taskorder.runtime.progress import Progress, silent, stage

_YOUNG_TRUST = 2
"""A few records cannot teach how much it means that a text has a value's name, so that counts this many times."""
_Part = TypeVar("_Part")
_Finish: TypeAlias = Callable[[Sequence[int], Progress], _Part]


def fit_default(
    records: Records, seed: int, progress: Progress, earlier: Ints, held_out: Ints
) -> tuple[DefaultModel, _Finish[DefaultModel]]:
    """Return the trial model, whose mistakes calibrate both, and a function from an order to the model to keep."""
    if not _has_codes(records):
        return _fit_default(records, seed, progress, earlier, held_out)
    condensed, condensing = condense(records)
    trial, finish = _fit_default(condensed, seed, stage(progress, 0, 0.8), earlier, held_out)
    named = _with_names(condensing, records, trial, stage(progress, 0.8, 1))
    trial = _widened(trial, named, records.take(earlier))
    return trial, lambda order, report: _widened(finish(order, report), named, records)


def fit_young(records: Records, seed: int, progress: Progress) -> DefaultModel:
    """The model of a form with too few records to hold any out, or with none."""
    if not _has_codes(records):
        return _fit_young(records, seed, progress)
    condensed, condensing = condense(records)
    model = _fit_young(condensed, seed, stage(progress, 0, 0.2))
    return _widened(model, _with_names(condensing, records, model, stage(progress, 0.2, 1)), records)


def _has_codes(records: Records) -> bool:
    return any(field.choices.code_list for field in records.form.choice_fields)


def _with_names(condensing: Condensing, records: Records, model: DefaultModel, progress: Progress) -> Condensing:
    if model.meaning is None:
        return condensing
    names, _ = meaning_training.read_names(records.form, progress)
    return replace(condensing, names=names.astype(np.float16).astype(np.float32))  # as a model file keeps them


def _widened(model: DefaultModel, condensing: Condensing, records: Records) -> DefaultModel:
    """Return the model for the whole form. `records` are those that it learned from."""
    layout = condensing.layout
    novelty = Novelty.learn(layout, layout.encode(records), bool(len(model.reader.text)))
    return replace(model, condensing=condensing, novelty=novelty)


def _fit_default(
    records: Records, seed: int, progress: Progress, earlier: Ints, held_out: Ints
) -> tuple[DefaultModel, _Finish[DefaultModel]]:
    progress(0, "Reading the text")
    layout = Layout.of(records.form)
    reader = Reader.learn(records)
    inputs = reader.read(records.openings())
    answers = layout.encode(records)
    reader = reader.by_relevance(inputs, answers, earlier)
    everything = np.append(earlier, held_out)
    reads_meaning = _reads_meaning(records)

    def model_of(network: Network, rows: Ints) -> DefaultModel:
        latest = rows[::-1][:MAX_PRECEDENTS]
        precedents = Precedents(layout, SimilarityIndex.of(inputs.terms[latest]), answers[latest], USUAL_COEFFICIENTS)
        return DefaultModel(reader, network, precedents, Novelty.learn(layout, answers[rows], bool(len(reader.text))))

    recipe = DEFAULT_RECIPE if len(reader.text) else TEXTLESS_RECIPE
    ensemble = Ensemble(layout, inputs, answers, earlier, seed, recipe, ancestry_of(records.form))
    network = ensemble.fit(stage(progress, 0.1, 0.3 if reads_meaning else 0.9))
    trial = _calibrated(model_of(network, earlier), inputs, Cases.draw(layout, answers, held_out, seed))
    finish_meaning = None
    if reads_meaning:
        latest = everything[-meaning_training.MOST_RECORDS :]
        meaning, finish_meaning = _fit_meaning(
            trial, records.take(latest), inputs.take(latest), len(held_out), seed, stage(progress, 0.3, 1)
        )
        trial = replace(trial, meaning=meaning)

    def finish(order: Sequence[int], report: Progress) -> DefaultModel:
        network = ensemble.fit_further(held_out, order, stage(report, 0, 0.5 if finish_meaning else 1))
        coefficients = trial.precedents.coefficients if trial.precedents else None
        kept = _with_calibration(model_of(network, everything), trial.network.inverse_temperatures, coefficients)
        return replace(kept, meaning=finish_meaning(order, stage(report, 0.5, 1))) if finish_meaning else kept

    return trial, finish


def _fit_young(records: Records, seed: int, progress: Progress) -> DefaultModel:
    ancestry = ancestry_of(records.form)
    layout = Layout.of(records.form)
    reader = Reader.learn(records)
    inputs = reader.read(records.openings())
    answers = layout.encode(records)

    def fit(inputs: Inputs, recipe: Hyperparameters) -> Network:
        return Ensemble(layout, inputs, answers, np.arange(len(records)), seed, recipe, ancestry).fit(silent)

    network = fit(inputs, DEFAULT_RECIPE)
    novelty = Novelty.learn(layout, answers, bool(len(reader.text)))
    model = DefaultModel(reader, replace(network, trust=_YOUNG_TRUST * network.trust), novelty=novelty)
    if not _reads_meaning(records):
        return model
    meaning_reader, own = meaning_training.read_meaning(records, reader.further(inputs), progress)
    return replace(model, meaning=Meaning(meaning_reader, fit(own, MEANING_RECIPE), meaning_training.USUAL_WEIGHT))


def _reads_meaning(records: Records) -> bool:
    name = records.form.settings.encoder
    return bool(name and records.form.evidence_fields and not encoder.problem_with(name))


def _fit_meaning(
    trial: DefaultModel, records: Records, inputs: Inputs, held_out: int, seed: int, progress: Progress
) -> tuple[Meaning, _Finish[Meaning]]:
    """Like `fit_default`, for the part that reads meaning. The last `held_out` of the records are held out."""
    layout = trial.layout
    answers = layout.encode(records)
    everything = np.arange(len(records))
    reader, own = meaning_training.read_meaning(records, trial.reader.further(inputs), stage(progress, 0, 0.7))
    cases = Cases.draw(layout, answers, everything[-held_out:], seed)
    ensemble = Ensemble(layout, own, answers, everything[:-held_out], seed, MEANING_RECIPE, ancestry_of(records.form))
    network, by_meaning = with_temperatures(ensemble.fit(stage(progress, 0.7, 1)), own.take(cases.rows), cases)
    predictions = trial.by_spelling(inputs.take(cases.rows))(cases.evidence)
    by_spelling = np.hstack([predictions(field) for field in range(len(layout))])
    weight = meaning_training.best_weight(network, by_meaning, by_spelling, cases)

    def finish(order: Sequence[int], report: Progress) -> Meaning:
        kept = ensemble.fit_further(everything[-held_out:], order, report)
        return Meaning(reader, replace(kept, inverse_temperatures=network.inverse_temperatures), weight)

    return Meaning(reader, network, weight), finish


def _calibrated(trial: DefaultModel, inputs: Inputs, cases: Cases) -> DefaultModel:
    assert trial.precedents
    own = inputs.take(cases.rows)
    network, probabilities = with_temperatures(trial.network, own, cases)
    some = cases.for_votes
    voters = trial.precedents.voters(own.terms[some])
    coefficients = best_coefficients(voters, cases.evidence[some], cases.truth[some], probabilities[some])
    return _with_calibration(trial, network.inverse_temperatures, coefficients)


def _with_calibration(model: DefaultModel, inverse_temperatures: Floats, coefficients: Floats | None) -> DefaultModel:
    """Without coefficients the precedents are dropped, as their votes do not help."""
    assert model.precedents
    precedents = None if coefficients is None else replace(model.precedents, coefficients=coefficients)
    network = replace(model.network, inverse_temperatures=inverse_temperatures)
    return replace(model, network=network, precedents=precedents)
