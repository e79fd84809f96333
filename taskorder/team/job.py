"""Long work, and how far it has come."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any


class State(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"
    """Its process ended for a reason outside the work itself, so it is worth running again."""


@dataclass(frozen=True)
class Job:
    key: str
    run: str
    state: State
    progress: float
    message: str
    result: Any
    heard_at: datetime
