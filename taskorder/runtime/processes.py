"""What our worker processes have in common."""

import os
import sys
import threading
import time
from contextlib import suppress
from typing import Any


def end_with(parent: int) -> None:
    """Run in each worker. A cancelled job exits without a word, and its workers would stay for minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)

    if os.name == "posix":  # elsewhere an orphan is not given a new parent
        threading.Thread(target=watch, daemon=True).start()


def invocation_of(module: str) -> dict[str, Any]:
    """Return the arguments of `subprocess` that run one of our modules as a program, with this process's imports."""
    search_path = os.pathsep.join(filter(None, sys.path))
    return {"args": [sys.executable, "-P", "-m", module], "env": os.environ | {"PYTHONPATH": search_path}}


def limit_memory(most_bytes: int, *, only_written: bool = False) -> None:
    """Cap this process's address space, and have it leave no dump of a user's file if it crashes.

    only_written: caps just what it can write to, for libraries whose threads reserve far more than they use.
    """
    with suppress(ImportError, ValueError, OSError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA if only_written else resource.RLIMIT_AS, (most_bytes, most_bytes))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
