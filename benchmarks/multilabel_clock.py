"""Wall time, CPU time and memory, with those of the processes that train. The multi-label benchmarks share it."""

import os
import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from joblib.externals.loky import get_reusable_executor


@dataclass
class Spent:
    wall: float = 0.0
    cpu: float = 0.0

    def __str__(self) -> str:
        return f"{self.wall:.1f} s ({self.cpu:.1f} s CPU)"


@contextmanager
def timed() -> Iterator[Spent]:
    spent, wall, cpu = Spent(), time.perf_counter(), sum(os.times()[:4])
    yield spent
    spent.wall = time.perf_counter() - wall
    get_reusable_executor().shutdown()  # a worker's use is counted once it has ended
    spent.cpu = sum(os.times()[:4]) - cpu


def peak_gigabytes(workers: int) -> float:
    """An upper bound, on Linux: this process's peak, and the largest worker's for each worker."""
    own, worker = (resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return (own + workers * worker) * 1024 / 1e9
