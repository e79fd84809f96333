"""How long calls report back. The library never prints."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[float, str], None]
"""Called with the share of the work that is done, from 0 to 1, and what is happening now."""


def silent(share: float, activity: str) -> None:
    """Ignore progress."""


def stage(progress: Progress, start: float, end: float, activity: str | None = None) -> Progress:
    """Progress for the part of the work that runs from `start` to `end`."""
    return lambda share, inner: progress(start + share * (end - start), activity or inner)
