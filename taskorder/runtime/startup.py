"""Getting a process ready sooner. Most of a start is importing libraries."""

import gc
import importlib
import threading
from collections.abc import Sequence

_preloading = threading.Lock()


def collect_less_often() -> None:
    """For our own processes only. By default a fifth of the importing goes to searching new modules for garbage."""
    gc.set_threshold(50_000)


def preload(modules: Sequence[str]) -> None:
    """Import in the background, so that a browser can load its own scripts meanwhile."""

    def work() -> None:
        try:
            for module in modules:
                importlib.import_module(module)
            from threadpoolctl import threadpool_limits  # slow to load

            threadpool_limits(1)  # a step's products are small, and spare threads spin on the cores that clerks need
            gc.freeze()  # or each full collection would search the libraries, and stall everyone who is typing
        finally:
            _preloading.release()

    _preloading.acquire()
    threading.Thread(target=work, daemon=True).start()


def wait_for_preload() -> None:
    """Call this before importing any of it: two threads that import one package can each see half of it."""
    with _preloading:
        pass
