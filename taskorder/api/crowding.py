"""Serving many clerks at once: their answers take turns, and what is only asked in advance gives way."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_WAIT_SECONDS = 0.3
"""The request in front may be waiting for the database or loading a model. After so long, the next goes on anyway."""
CROWD = 3
CROWDED_FOR_SECONDS = 2.0


class Crowd:
    """Threads that compute at once only pass the interpreter to and fro, and all of them finish later."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._present: list[str] = []
        self._crowded_until = 0.0

    @property
    def is_crowded(self) -> bool:
        """Whether several drafts were being served at once a moment ago."""
        return time.monotonic() < self._crowded_until

    @contextmanager
    def visit(self, draft_id: str) -> Iterator[None]:
        """Count a request among those present. It holds nobody up."""
        self._present.append(draft_id)
        if len(set(self._present)) >= CROWD:
            self._crowded_until = time.monotonic() + CROWDED_FOR_SECONDS
        try:
            yield
        finally:
            self._present.remove(draft_id)

    @contextmanager
    def turn(self, draft_id: str) -> Iterator[None]:
        with self.visit(draft_id):
            has_turn = self._turn.acquire(timeout=LONGEST_WAIT_SECONDS)
            try:
                yield
            finally:
                if has_turn:
                    self._turn.release()
