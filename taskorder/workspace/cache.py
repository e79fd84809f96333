"""Keeping what is slow to make, within a bound on memory."""

import gc
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

_Value = TypeVar("_Value")
_SAMPLED_PARTS = 200


class Cache:
    """What was used longest ago goes first. The newest value always stays, however large it is."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._values: OrderedDict[Hashable, object] = OrderedDict()
        self._sizes: dict[Hashable, int] = {}
        self._lock = threading.Lock()
        self._makers: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    @property
    def bytes_used(self) -> int:
        with self._lock:
            return sum(self._sizes.values())

    def get(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        """The value for this key. Threads that want the same missing one wait while one of them makes it."""
        with self._lock:
            maker = self._makers.setdefault(key, threading.RLock())
        with maker:
            with self._lock:
                if key in self._values:
                    self._values.move_to_end(key)
                    return cast(_Value, self._values[key])
            value = make()
            self._add(key, value, size_of(value))
            return value

    def _add(self, key: Hashable, value: object, size: int) -> None:
        with self._lock:
            self._values[key] = value
            self._sizes[key] = size
            while len(self._values) > 1 and sum(self._sizes.values()) > self._most_bytes:
                oldest, _ = self._values.popitem(last=False)
                del self._sizes[oldest]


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
