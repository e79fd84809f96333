"""Ω by Algorithm 1 of Lad, Ghani, Yang and Kisiel, "Toward Optimal Ordering of Prediction Tasks"."""

import numpy as np

from taskorder.arrays import Floats
from taskorder.progress import Progress, silent
from taskorder.scoring.replay import Replayer


def estimate_preferences(replayer: Replayer, repeats: int, seed: int, progress: Progress = silent) -> Floats:
    """Ω[i, j] is the UTILITY of all replays, in random orders, in which field i came before field j.

    Records differ far more than orders do. So each order is replayed together with its reverse, which puts
    every record on both sides of every pair, and the records' own differences cancel.
    """
    rng, fields = np.random.default_rng(seed), len(replayer.layout)
    saved, unaided = np.zeros((2, fields, fields))
    for repeat in range(repeats):
        progress(repeat / repeats, "Trying orders on held-out records")
        shuffled = rng.random((len(replayer), fields)).argsort(axis=1)
        for orders in (shuffled, shuffled[:, ::-1]):
            replay, positions = replayer.replay(orders), orders.argsort(axis=1)
            before = positions[:, :, None] < positions[:, None, :]
            saved += np.tensordot((replay.unaided_effort - replay.effort).sum(axis=1), before, axes=1)
            unaided += np.tensordot(replay.unaided_effort.sum(axis=1), before, axes=1)
    return saved / np.maximum(unaided, 1)
