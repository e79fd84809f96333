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
from taskorder.models.calibration import USUAL_COEFFICIENTS, best_coefficients, best_inverse_temperature, caught_up
from taskorder.models.default import DefaultModel
from taskorder.models.inputs import Inputs, Reader
from taskorder.models.layout import Layout
from taskorder.models.network import Network
from taskorder.models.network_training import (
    DEFAULT_RECIPE,
    TEXTLESS_RECIPE,
    fit_in_two_steps,
    fit_network,
    random_known,
)
from taskorder.models.precedents import MAX_PRECEDENTS, Precedents
from taskorder.models.text.similarity import SimilarityIndex
from taskorder.runtime.arrays import Floats, Ints, Sparse
from taskorder.runtime.progress import Progress, stage

ONE_NETWORK_FROM = 45_000
"""From so many records on, the held-out ones are too few to be worth a second training from the start."""
_CALIBRATION_CASES = 3_000
_Result = TypeVar("_Result")


def fit_default(
    records: Records, seed: int, progress: Progress, earlier: Ints, held_out: Ints
) -> tuple[DefaultModel, DefaultModel]:
    """The model to keep, and the trial model, whose mistakes on the held-out records calibrate both."""
    progress(0, "Reading the text")
    layout = Layout.of(records.form)
    reader = Reader.learn(records)
    inputs = reader.read(records.openings())
    answers = layout.encode(records)
    everything = np.append(earlier, held_out)
    recipe = DEFAULT_RECIPE if len(reader.text) else TEXTLESS_RECIPE
    cases = np.repeat(held_out, np.clip(_CALIBRATION_CASES // len(held_out), 1, 3))
    learning = stage(progress, 0.1, 0.9)

    def precedents(rows: Ints) -> Precedents:
        latest = rows[::-1][:MAX_PRECEDENTS]
        return Precedents(layout, SimilarityIndex.of(inputs.terms[latest]), answers[latest], USUAL_COEFFICIENTS)

    def fit(rows: Ints, report: Progress) -> tuple[Network, Precedents]:
        return fit_network(layout, inputs, answers, rows, seed, report, recipe), precedents(rows)

    if len(records) >= ONE_NETWORK_FROM:
        first, second = fit_in_two_steps(layout, inputs, answers, earlier, held_out, seed, learning, recipe)
        trial = first, precedents(earlier)
        kept = second, precedents(everything)
        inverse_temperatures, coefficients = _calibrate(*trial, inputs.take(cases), answers[cases], seed)
    else:
        with _meanwhile(partial(fit, everything)) as other:
            trial = fit(earlier, learning)
            inverse_temperatures, coefficients = _calibrate(*trial, inputs.take(cases), answers[cases], seed)
            kept = other.result()

    def calibrated(network: Network, voters: Precedents) -> DefaultModel:
        voting = None if coefficients is None else replace(voters, coefficients=coefficients)
        return DefaultModel(reader, replace(network, inverse_temperatures=inverse_temperatures), voting)

    return calibrated(*kept), calibrated(*trial)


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


def _calibrate(
    network: Network, precedents: Precedents, inputs: Inputs, answers: Sparse, seed: int
) -> tuple[Floats, Floats | None]:
    layout = network.layout
    known = random_known((answers.shape[0], len(layout)), np.random.default_rng(seed))
    evidence = layout.reveal(answers, known)
    truth = layout.reveal(answers, ~known)
    scores = list(map(network.scores(inputs)(evidence), range(len(layout))))
    inverse_temperatures = np.ones(len(layout), np.float32)
    for field, is_target in enumerate(layout.answered(truth).T):
        cells = np.ix_(is_target, network.seen[layout.block(field)])
        true = truth[:, layout.block(field)].toarray()[cells]
        single = layout.single[field]
        inverse_temperatures[field] = best_inverse_temperature(*caught_up(scores[field][cells], true, single), single)
    network = replace(network, inverse_temperatures=inverse_temperatures)
    probabilities = np.hstack([network.probabilities(scores[field], field) for field in range(len(layout))])
    return inverse_temperatures, best_coefficients(precedents.voters(inputs.terms), evidence, truth, probabilities)
