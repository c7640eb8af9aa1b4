"""When to turn to compiled code, which takes half a second to load, and longer the first time.

Work goes uncompiled until it would have paid for that, so a short command never waits for it.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

WARM_UP_SECONDS = 1.0
_spent = 0.0


def worth_compiling(seconds: float) -> bool:
    """Whether to compile work that would otherwise take one core about this long."""
    global _spent
    _spent += seconds
    return _spent > WARM_UP_SECONDS


def compiled(function: _Function) -> _Function:
    from numba import njit

    dispatcher = njit(nogil=True, error_model="numpy")(function)
    # With nowhere to write, as in a read-only container, each process compiles for itself.
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    return cast(_Function, dispatcher)
