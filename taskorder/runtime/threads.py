"""Array work on every core. NumPy and SciPy let go of the interpreter while they compute, and nothing is copied."""

import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

from threadpoolctl import threadpool_limits

from taskorder.runtime.progress import Progress

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def cores() -> int:
    """How many cores this process may use, within a container's limit too."""
    from joblib import cpu_count  # slow to load

    return int(cpu_count())


def batches(count: int, most: int) -> list[slice]:
    """An even number of nearly equal batches. They are the same on any machine, and so are their results.

    >>> batches(10, most=4)
    [slice(0, 3, None), slice(3, 6, None), slice(6, 9, None), slice(9, 12, None)]
    """
    pairs = math.ceil(count / (2 * most))
    size = math.ceil(count / (2 * pairs)) if count > most else most
    return [slice(start, start + size) for start in range(0, count, size)]


def in_parallel(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """Like `map`. If the caller leaves early, what has not begun is dropped."""
    with threadpool_limits(1), ThreadPoolExecutor(cores()) as pool:
        yield from pool.map(work, items)


@contextmanager
def meanwhile(work: Callable[[Progress], _Result]) -> Iterator[Future[_Result]]:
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
