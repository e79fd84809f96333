"""How the writers of one process wait for their turn, and for how long."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass

WAIT_SECONDS = 8.0
_SHORTEST_WAIT_SECONDS = 0.25
_NOTICEABLE_WAIT_SECONDS = 0.003
_CROWDED_FOR_SECONDS = 2
_REST_IN_A_CROWD = 4


@dataclass(frozen=True)
class Patience:
    seconds: float | None = None
    """None stands for WAIT_SECONDS."""
    since: float | None = None
    """When the wait began, by `time.monotonic`, if that was before the writer came to the database."""
    stand_aside: Callable[[], AbstractContextManager[object]] = nullcontext
    """It is entered while the writer is in line, so that a server can give its thread's place to another request."""


_patience: ContextVar[Patience | None] = ContextVar("patience", default=None)


@contextmanager
def waiting_with(patience: Patience) -> Iterator[None]:
    """Set how the writers within this block wait."""
    token = _patience.set(patience)
    try:
        yield
    finally:
        _patience.reset(token)


class NoTurnError(Exception):
    """The writers in front took longer than this one would wait."""


class WritersLine:
    """Only the writer at its head takes a connection and waits for other processes, so readers always get one."""

    def __init__(self) -> None:
        self._head = threading.Lock()
        self._crowded_until = 0.0
        self._next_piece_at = 0.0

    @contextmanager
    def turn(self) -> Iterator[float]:
        """Wait to be at the head. Gives the seconds that are left for waiting on other processes."""
        patience = _patience.get() or Patience()
        deadline = (patience.since or time.monotonic()) + (patience.seconds or WAIT_SECONDS)
        if not self._head.acquire(blocking=False):
            with patience.stand_aside():
                if not self._head.acquire(timeout=_seconds_until(deadline)):
                    raise NoTurnError
        try:
            yield _seconds_until(deadline)
        finally:
            self._head.release()

    def rest(self) -> None:
        """Wait until the next piece of a long task is due. The time spent on preparing it counts as rest."""
        time.sleep(max(self._next_piece_at - time.monotonic(), 0))

    def note_piece(self, waited: float, held: float) -> None:
        """Leave the lock to others for as long as a piece held it, or several times that if it met other writers."""
        now = time.monotonic()
        if waited > _NOTICEABLE_WAIT_SECONDS:
            self._crowded_until = now + _CROWDED_FOR_SECONDS
        self._next_piece_at = now + (_REST_IN_A_CROWD * held if now < self._crowded_until else held)


def _seconds_until(deadline: float) -> float:
    return max(deadline - time.monotonic(), _SHORTEST_WAIT_SECONDS)
