"""Array work on two cores. NumPy and SciPy let go of the interpreter while they compute, and nothing is copied."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

THREADS = 2
"""More would wait for the interpreter."""

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def batches(count: int, most: int) -> list[slice]:
    """Of nearly equal size, and as many for each thread.

    >>> batches(10, most=4)
    [slice(0, 3, None), slice(3, 6, None), slice(6, 9, None), slice(9, 12, None)]
    """
    size = -(-count // (THREADS * -(-count // (THREADS * most)))) if count > most else most
    return [slice(start, start + size) for start in range(0, count, size)]


def in_parallel(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """Like `map`. If the caller leaves early, what has not begun is dropped."""
    with threadpool_limits(1), ThreadPoolExecutor(THREADS) as pool:
        try:
            yield from pool.map(work, items)
        finally:
            pool.shutdown(cancel_futures=True)
