"""Writing files without losing any."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from humourkit.errors import InputError


class MadeFromInputs(type(Path())):  # type: ignore[misc]
    """An input that was made from other files, and can tell them wherever they now lie."""

    def was_made_from(self, path: Path) -> bool:
        raise NotImplementedError


def check_destination(path: Path, *, inputs: Iterable[Path] = (), overwrite: bool = False) -> None:
    """Refuse to replace an input at all, or any other file unless asked to."""
    if not path.exists():
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if any(_stands_for(source, path) for source in inputs):
        raise InputError(f"{path} is an input, and inputs are never overwritten. Choose another name.")
    if not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or pass --overwrite.")


def _stands_for(source: Path, path: Path) -> bool:
    with suppress(OSError):
        if path.samefile(source):
            return True
    return isinstance(source, MadeFromInputs) and path.is_file() and source.was_made_from(path)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only once it has been written in full."""
    if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
        yield path
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
