"""What the worker processes of parallel work have in common."""

import os
import threading
import time


def end_with(parent: int) -> None:
    """Run in each worker. A cancelled job exits without a word, and its workers would stay for minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)

    if os.name == "posix":  # elsewhere an orphan is not given a new parent
        threading.Thread(target=watch, daemon=True).start()
