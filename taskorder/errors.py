"""Errors that a user can cause. Each message names the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice
from numbers import Integral


class TaskorderError(Exception):
    """The root of every error that a user can cause."""


class InputError(TaskorderError):
    """A file, an option or an answer cannot be used as given."""


class NotFoundError(TaskorderError):
    """No form, field or draft has that name."""


class ConflictError(TaskorderError):
    """Something changed since the caller last saw it."""


class OutdatedError(ConflictError):
    """The caller named a version of a record, and that is not its latest."""


class GoneError(TaskorderError):
    """What the caller has kept no longer means anything here."""


class AccessError(TaskorderError):
    """The person's role does not allow this."""


class StorageError(TaskorderError):
    """The database cannot be read or written. Trying again later may work."""


def quoted(names: Iterable[str], most: int = 12) -> str:
    """Names for a message.

    >>> quoted("abc", most=2)
    '"a", "b" and 1 more'
    """
    remaining = iter(names)
    shown = ", ".join(f'"{name}"' for name in islice(remaining, most))
    hidden = sum(1 for _ in remaining)
    return f"{shown} and {hidden} more" if hidden else shown


def not_found(what: str, name: object, known: Iterable[str]) -> NotFoundError:
    """An error that offers the nearest known name, or else all of them."""
    known = list(known)
    name = f"{name!s:.500}"  # a request may name megabytes, and comparing takes forty bytes a character
    near = get_close_matches(name, known, n=1)
    hint = f'Did you mean "{near[0]}"?' if near else f"Choose from {quoted(known)}." if known else "There are none yet."
    return NotFoundError(f'There is no {what} named "{name}". {hint}')


def check_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"The seed must be a whole number, 0 or more. It was {seed!r}.")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
