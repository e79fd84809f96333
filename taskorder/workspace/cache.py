"""Keeping what is slow to make, within a bound on memory."""

import gc
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

_Value = TypeVar("_Value")
_SAMPLED_PARTS = 200


@dataclass(frozen=True)
class _Kept:
    value: object
    edition: Hashable
    size: int


class Cache:
    """What was used longest ago goes first. The newest value always stays, however large it is."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._kept: OrderedDict[Hashable, _Kept] = OrderedDict()
        self._lock = threading.Lock()
        self._makers: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
        self.bytes_used = 0

    def get(self, key: Hashable, make: Callable[[], _Value], edition: Hashable = None) -> _Value:
        """The value for this key. It replaces one of another edition, so outdated values take no room.

        Threads that want the same missing value wait while one of them makes it.
        """
        with self._lock:
            maker = self._makers.setdefault(key, threading.RLock())
        with maker:
            with self._lock:
                if (kept := self._kept.get(key)) and kept.edition == edition:
                    self._kept.move_to_end(key)
                    return cast(_Value, kept.value)
            value = make()
            self._add(key, _Kept(value, edition, size_of(key) + size_of(value)))
            return value

    def _add(self, key: Hashable, kept: _Kept) -> None:
        with self._lock:
            if key in self._kept:
                self._drop(key)
            self._kept[key] = kept
            self.bytes_used += kept.size
            while len(self._kept) > 1 and self.bytes_used > self._most_bytes:
                self._drop(next(iter(self._kept)))

    def _drop(self, key: Hashable) -> None:
        self.bytes_used -= self._kept.pop(key).size


def size_of(value: object, seen: set[int] | None = None) -> int:
    """About how many bytes a value holds. A long list or dictionary is judged by a sample of its parts."""
    seen = set() if seen is None else seen
    if id(value) in seen or isinstance(value, type | ModuleType | FunctionType):
        return 0
    seen.add(id(value))
    parts = gc.get_referents(value)
    if (base := getattr(value, "base", None)) is not None:  # an array's view of another one's memory
        parts.append(base)
    elif getattr(value, "dtype", None) == "O":
        parts = list(cast(Any, value).flat)
    stride = len(parts) // _SAMPLED_PARTS | 1  # odd, so that it meets a dictionary's keys and its values
    return sys.getsizeof(value) + stride * sum(size_of(part, seen) for part in parts[::stride])
