"""Showing how far work has got: a bar on a terminal, and a plain line now and then in a log."""

import sys
from time import monotonic
from typing import Any

from tqdm import tqdm

_SECONDS_BETWEEN_LINES = 15


def progress_bar(doing: str, total: int | None, unit: str, *, shown: bool = True) -> "tqdm[Any]":
    """Return a tqdm on standard error, for a `with` and to `update`. Quick work leaves nothing in a log.

    `doing` is a word or two, such as "Scoring". The unit "B" counts bytes. pooch takes it as a `progressbar`.
    """
    options: dict[str, Any] = {"desc": doing, "total": total, "unit": unit, "unit_scale": unit == "B"}
    if sys.stderr.isatty():
        return _Bar(**options, disable=not shown, leave=False, smoothing=0.02)
    return _Lines(**options, disable=not shown, leave=False, smoothing=0.02, ncols=0)


class _Bar(tqdm):  # type: ignore[type-arg]
    def __bool__(self) -> bool:
        return True  # tqdm's own raises while the total is unknown, which is when pooch asks.


class _Lines(_Bar):
    _last_line = None

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        now = monotonic()
        if self._last_line is None:
            self._last_line = now
        elif msg is None and now - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = now
            sys.stderr.write(f"{self}\n")

    def clear(self, nolock: bool = False) -> None:
        pass
