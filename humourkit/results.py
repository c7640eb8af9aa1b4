"""The form of every result: frozen, typed, and short when it is printed."""

from collections.abc import Sized
from dataclasses import Field, dataclass, field, fields, is_dataclass
from typing import Any, TypeVar, dataclass_transform

_Class = TypeVar("_Class", bound=type)
_LONGEST_VALUE, _LONGEST = 60, 400


@dataclass_transform(frozen_default=True, field_specifiers=(field, Field))
def result(cls: _Class) -> _Class:
    """Make a class a frozen dataclass whose `repr` gives its figures and only counts its collections.

    That `repr` leaves much out, so never digest it for a signature.

    >>> @result
    ... class Found:
    ...     rows: int
    ...     pairs: tuple[int, ...]
    >>> Found(3, tuple(range(1000)))
    Found(rows=3, pairs=<1,000 items>)
    """
    cls.__repr__ = _summary  # type: ignore[assignment]
    dataclass(frozen=True)(cls)
    return cls


def _summary(self: Any) -> str:
    shown = (each.name for each in fields(self) if each.repr and each.name != "signature")
    text = ", ".join(f"{name}={_brief(getattr(self, name))}" for name in shown)
    if len(text) > _LONGEST:
        text = text[:_LONGEST].rpartition(", ")[0] + ", ..."
    return f"{type(self).__name__}({text})"


def _brief(value: object) -> str:
    counted = isinstance(value, Sized) and not isinstance(value, str) and not is_dataclass(value)
    size = len(value) if counted and isinstance(value, Sized) else 0
    if size < _LONGEST_VALUE and len(text := repr(value)) <= _LONGEST_VALUE:
        return text
    if isinstance(value, str):
        return repr(value[:_LONGEST_VALUE] + "...")
    return f"<{size:,} item{'s' * (size != 1)}>" if counted else f"{type(value).__name__}(...)"
