"""Compiling inner loops with Numba. It is slow to load, so only modules of such loops import this one."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., object])


def compiled(function: _Function) -> _Function:
    """Compiled on its first call and kept on disk. It runs without the GIL, and must never meet NaN or infinity."""
    compile_it = partial(numba.njit, function, nogil=True, fastmath=True, error_model="numpy")
    try:
        return cast(_Function, compile_it(cache=True))
    except RuntimeError:  # nowhere to keep the compiled code
        return cast(_Function, compile_it())
