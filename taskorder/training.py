"""From records to a model and its order."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from numbers import Integral
from threading import Event

import numpy as np
from threadpoolctl import threadpool_limits

from taskorder.errors import InputError
from taskorder.models.network import Network
from taskorder.models.network_training import fit_network, measure_sharpness
from taskorder.ordering import subsets
from taskorder.ordering.preferences import estimate_preferences
from taskorder.progress import Progress, stage
from taskorder.records import Records
from taskorder.scoring.replay import Replayer

MIN_RECORDS_FOR_ORDER = 20
MAX_HELD_OUT = 3_000
_REPLAYS = 20_000


@dataclass(frozen=True)
class Learned:
    model: Network
    order: tuple[int, ...]
    """Field ids."""


def learn(records: Records, seed: int, progress: Progress) -> Learned:
    """Fit two models side by side.

    The one that is kept learns from every record. A trial model leaves out a fifth, the latest where there is
    a date. How it does on those decides the order, and how far the probabilities can be trusted.
    """
    _check(records, seed)
    if len(records) < MIN_RECORDS_FOR_ORDER:
        model = fit_network(records, seed, progress)
        return Learned(model, tuple(model.layout.field_ids.tolist()))
    earlier, held_out = records.split(min(len(records) // 5, MAX_HELD_OUT), seed)
    abandoned = Event()

    def stop_if_abandoned(share: float, activity: str) -> None:
        if abandoned.is_set():
            raise InterruptedError

    with threadpool_limits(1), ThreadPoolExecutor(1) as pool:
        kept = pool.submit(fit_network, records, seed, stop_if_abandoned)
        try:
            trial = fit_network(earlier, seed, stage(progress, 0, 0.8))
            sharpness = measure_sharpness(trial, held_out, seed)
            replayer = Replayer(replace(trial, sharpness=sharpness), held_out)
            repeats = int(np.clip(_REPLAYS / len(held_out) / 2, 3, 30))
            preferences = estimate_preferences(replayer, repeats, seed, stage(progress, 0.8, 1))
            model = replace(kept.result(), sharpness=sharpness)
        finally:
            abandoned.set()  # or Ctrl-C would wait for the other thread to finish
    if len(preferences) <= subsets.MAX_ITEMS:
        order = subsets.best_order(subsets.pairwise_gains(preferences))
    else:
        order = np.argsort((preferences.T - preferences).sum(axis=1)).tolist()
    return Learned(model, tuple(model.layout.field_ids[order].tolist()))


def _check(records: object, seed: object) -> None:
    if not isinstance(records, Records):
        raise InputError(f"train needs the result of taskorder.read_records, not a {type(records).__name__}.")
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"The seed must be a whole number, 0 or more. It was {seed!r}.")
    records.form.require_choices()
