"""Where an experiment's folds run: in processes on this computer, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from taskorder.errors import InputError
from taskorder.runtime.processes import end_with

_Result = TypeVar("_Result")
CONNECT_SECONDS = 10
WORKER_SECONDS = 30
_MOST_AT_ONCE = 6


@contextmanager
def workers(scheduler: str | None = None) -> Iterator[None]:
    """Inside this, `each` uses them. Outside it, `each` works in this process."""
    if scheduler is None:
        count = min(cpu_count(), _MOST_AT_ONCE)
        with parallel_config("loky", n_jobs=count, initializer=end_with, initargs=(os.getpid(),)):
            yield
    else:
        with _connected(scheduler), parallel_config("dask", n_jobs=_MOST_AT_ONCE):
            yield


def each(work: Callable[..., _Result], calls: Iterable[Sequence[Any]]) -> Iterator[_Result]:
    """The result for each list of arguments, in their order."""
    yield from Parallel(return_as="generator", batch_size=1)(delayed(_on_one_thread)(work, *call) for call in calls)


def _on_one_thread(work: Callable[..., _Result], *arguments: Any) -> _Result:
    """Sums then come out the same on every worker."""
    with threadpool_limits(1):
        return work(*arguments)


@contextmanager
def _connected(scheduler: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install it with: pip install distributed") from error
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f'No Dask scheduler answers at "{scheduler}". Give the address that `dask scheduler` prints when it starts.'
        ) from error
    with client:
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The scheduler has no workers. Start some with: dask worker {scheduler}") from error
        # A lambda travels whole, where a function of ours would have to be imported there.
        if not all(client.run(lambda: bool(__import__("importlib.util").util.find_spec("taskorder"))).values()):
            raise InputError("A worker of this cluster lacks taskorder. Install the same version on each of them.")
        yield
