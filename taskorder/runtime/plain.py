"""Dataclasses as JSON values, and back. A key that an older release did not write takes its default."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

_Kind = TypeVar("_Kind")
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def dump(instance: object) -> Any:
    return _plain(_adapter(type(instance)).dump_python(instance))


def load(kind: type[_Kind], dumped: object) -> _Kind:
    loaded: _Kind = _adapter(kind).validate_python(dumped)
    return loaded


def _plain(value: Any) -> Any:
    """Pydantic's own JSON mode refuses half characters, and leaves sets in no fixed order."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, frozenset):
        return sorted(value)
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
