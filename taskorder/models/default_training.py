"""Fitting the default model twice, side by side: once without the held-out records, and once with them."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from threading import Event
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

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
from taskorder.models.neural.network import Network
from taskorder.models.neural.network_training import (
    DEFAULT_RECIPE,
    TEXTLESS_RECIPE,
    Hyperparameters,
    fit_in_two_steps,
    fit_network,
)
from taskorder.models.novelty import Novelty
from taskorder.models.precedents import MAX_PRECEDENTS, Precedents
from taskorder.models.text import encoder
from taskorder.models.text.similarity import SimilarityIndex
from taskorder.runtime.arrays import Floats, Ints
from taskorder.runtime.progress import Progress, silent, stage

ONE_NETWORK_FROM = 45_000
"""From so many records on, the held-out ones are too few to be worth a second training from the start."""
_YOUNG_TRUST = 2
"""A few records cannot teach how much it means that a text has a value's name, so that counts this many times."""
_Result = TypeVar("_Result")


def fit_default(
    records: Records, seed: int, progress: Progress, earlier: Ints, held_out: Ints
) -> tuple[DefaultModel, DefaultModel]:
    """The model to keep, and the trial model, whose mistakes on the held-out records calibrate both."""
    if not _has_codes(records):
        return _fit_default(records, seed, progress, earlier, held_out)
    condensed, condensing = condense(records)
    kept, trial = _fit_default(condensed, seed, stage(progress, 0, 0.8), earlier, held_out)
    condensing = _with_names(condensing, records, kept, stage(progress, 0.8, 1))
    return _widened(kept, condensing, records), _widened(trial, condensing, records.take(earlier))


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
) -> tuple[DefaultModel, DefaultModel]:
    progress(0, "Reading the text")
    layout = Layout.of(records.form)
    reader = Reader.learn(records)
    inputs = reader.read(records.openings())
    answers = layout.encode(records)
    everything = np.append(earlier, held_out)
    recipe = DEFAULT_RECIPE if len(reader.text) else TEXTLESS_RECIPE
    ancestry = ancestry_of(records.form)
    cases = Cases.draw(layout, answers, held_out, seed)
    reads_meaning = _reads_meaning(records)
    learning = stage(progress, 0.1, 0.3 if reads_meaning else 0.9)

    def model_of(network: Network, rows: Ints) -> DefaultModel:
        latest = rows[::-1][:MAX_PRECEDENTS]
        precedents = Precedents(layout, SimilarityIndex.of(inputs.terms[latest]), answers[latest], USUAL_COEFFICIENTS)
        return DefaultModel(reader, network, precedents, Novelty.learn(layout, answers[rows], bool(len(reader.text))))

    def fit(rows: Ints, report: Progress) -> DefaultModel:
        return model_of(fit_network(layout, inputs, answers, rows, seed, report, recipe, ancestry), rows)

    if len(records) >= ONE_NETWORK_FROM:
        first, second = fit_in_two_steps(layout, inputs, answers, earlier, held_out, seed, learning, recipe, ancestry)
        trial = _calibrated(model_of(first, earlier), inputs, cases)
        kept = model_of(second, everything)
    else:
        with _meanwhile(partial(fit, everything)) as other:
            trial = _calibrated(fit(earlier, learning), inputs, cases)
            kept = other.result()
    kept = _with_calibration(
        kept, trial.network.inverse_temperatures, trial.precedents.coefficients if trial.precedents else None
    )
    if not reads_meaning:
        return kept, trial
    latest = everything[-meaning_training.MOST_RECORDS :]
    meanings = _meanings(trial, records.take(latest), inputs.take(latest), len(held_out), seed, stage(progress, 0.3, 1))
    return replace(kept, meaning=meanings[0]), replace(trial, meaning=meanings[1])


def _fit_young(records: Records, seed: int, progress: Progress) -> DefaultModel:
    ancestry = ancestry_of(records.form)
    layout = Layout.of(records.form)
    reader = Reader.learn(records)
    inputs = reader.read(records.openings())
    answers = layout.encode(records)

    def fit(inputs: Inputs, recipe: Hyperparameters) -> Network:
        return fit_network(layout, inputs, answers, np.arange(len(records)), seed, silent, recipe, ancestry)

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


def _meanings(
    trial: DefaultModel, records: Records, inputs: Inputs, held_out: int, seed: int, progress: Progress
) -> tuple[Meaning, Meaning]:
    """Of the model to keep, and of the trial model. The last `held_out` of the records are those that it never saw."""
    layout = trial.layout
    answers = layout.encode(records)
    everything = np.arange(len(records))
    reader, own = meaning_training.read_meaning(records, trial.reader.further(inputs), stage(progress, 0, 0.7))
    cases = Cases.draw(layout, answers, everything[-held_out:], seed)

    def fit(rows: Ints, report: Progress) -> Network:
        return fit_network(layout, own, answers, rows, seed, report, MEANING_RECIPE, ancestry_of(records.form))

    with _meanwhile(partial(fit, everything)) as other:
        network = fit(everything[:-held_out], stage(progress, 0.7, 1))
        network, by_meaning = with_temperatures(network, own.take(cases.rows), cases)
        predictions = trial.by_spelling(inputs.take(cases.rows))(cases.evidence)
        by_spelling = np.hstack([predictions(field) for field in range(len(layout))])
        weight = meaning_training.best_weight(network, by_meaning, by_spelling, cases)
        kept = replace(other.result(), inverse_temperatures=network.inverse_temperatures)
    return Meaning(reader, kept, weight), Meaning(reader, network, weight)


def _calibrated(trial: DefaultModel, inputs: Inputs, cases: Cases) -> DefaultModel:
    assert trial.precedents
    own = inputs.take(cases.rows)
    network, probabilities = with_temperatures(trial.network, own, cases)
    coefficients = best_coefficients(trial.precedents.voters(own.terms), cases.evidence, cases.truth, probabilities)
    return _with_calibration(trial, network.inverse_temperatures, coefficients)


def _with_calibration(model: DefaultModel, inverse_temperatures: Floats, coefficients: Floats | None) -> DefaultModel:
    """Without coefficients the precedents are dropped, as their votes do not help."""
    assert model.precedents
    precedents = None if coefficients is None else replace(model.precedents, coefficients=coefficients)
    network = replace(model.network, inverse_temperatures=inverse_temperatures)
    return replace(model, network=network, precedents=precedents)


@contextmanager
def _meanwhile(work: Callable[[Progress], _Result]) -> Iterator[Future[_Result]]:
    """Work on a second core. It is stopped at its next report if the caller leaves, so that Ctrl-C need not wait."""
    abandoned = Event()

    def stop_if_abandoned(share: float, activity: str) -> None:
        if abandoned.is_set():
            raise InterruptedError

    with threadpool_limits(1), ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(work, stop_if_abandoned)
        finally:
            abandoned.set()
