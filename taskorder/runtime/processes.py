"""What our worker processes have in common."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress


def end_with(parent: int) -> None:
    """Run in each worker. A cancelled job exits without a word, and its workers would stay for minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)

    if os.name == "posix":  # elsewhere an orphan is not given a new parent
        threading.Thread(target=watch, daemon=True).start()


def start_module(module: str) -> subprocess.Popen[bytes]:
    """Run one of our modules as a program, with pipes to its input and from its output."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )


def limit_memory(most_bytes: int) -> None:
    """Cap what this process may allocate, and have it leave no dump of a user's file if it crashes."""
    with suppress(ImportError, ValueError, OSError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
