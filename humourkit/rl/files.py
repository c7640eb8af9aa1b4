"""The small JSON files in a proxy's folder and in a training run's."""

from pathlib import Path
from typing import TypeVar

import msgspec

from humourkit.errors import InputError
from humourkit.outputs import whole_file

_Record = TypeVar("_Record")


def read_record(path: Path, kind: type[_Record]) -> _Record:
    """Return what a file holds as a `kind`, or raise InputError, which says what is wrong with it."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None


def write_record(path: Path, record: object) -> None:
    """Write dataclasses as JSON, so that a kill leaves the whole file or none."""
    with whole_file(path) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n")
