"""Finding every file that a path, a folder or a pattern stands for.

`glob` and `rglob` pass over hidden, linked and unreadable folders in silence, which a gate must not.
"""

import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from humourkit.errors import InputError

MOST_FILES = 50_000
_HISTORY = {".git", ".hg", ".svn"}
# What Python, Finder, Explorer, Vim and Office leave beside a file. Each is skipped only if it is binary.
_BY_PRODUCT = re.compile(r".*\.pyc|\.DS_Store|\._.*|Thumbs\.db|\..*\.sw[op]|~\$.*")


@dataclass(frozen=True)
class Unchecked:
    """Something that the gate did not check, and why it cannot hide a leak."""

    name: str
    reason: str


class Files:
    """The files that some paths, folders and patterns stand for, each once, and what was left `unchecked`.

    A path that stands for no file is an InputError, which calls what was wanted a `noun`. So are more
    than `most` files.
    """

    def __init__(self, paths: Iterable[Path | str], noun: str, most: int | None = None) -> None:
        self._most = most or MOST_FILES
        self.found: list[Path] = []
        self.unchecked: list[Unchecked] = []
        self._seen: dict[str, Path] = {}
        for given in paths:
            path = Path(os.path.expanduser(given))  # noqa: PTH111 (Path's own may raise.)
            if os.path.lexists(path) and not _is_folder(path):
                self._add(path)  # Named outright, it may be a pipe, and no rule skips it.
            elif not sum(map(self._take, self._matches(Path(), path.parts))):
                if os.path.lexists(path):
                    raise InputError(f"The folder {path} holds no file to check.")
                is_text = len(str(path)) > 100 or not (path.suffix or "*" in str(path))
                hint = (
                    " In Python, pass text as Prompt.from_text(text)." if is_text and "prompt" in noun else ""
                )
                raise InputError(f"There is no {noun} {str(path)[:100]}.{hint}")

    def _matches(self, folder: Path, pattern: Sequence[str]) -> Iterator[Path]:
        if not pattern:
            yield folder
        elif os.path.lexists(folder / pattern[0]):
            if len(pattern) == 1 or _is_folder(folder / pattern[0]):
                yield from self._matches(folder / pattern[0], pattern[1:])
        elif pattern[0] == "**" and len(pattern) == 1:
            yield folder
        elif pattern[0] == "**":
            for inner in self._below(folder):
                if _is_folder(inner):
                    yield from self._matches(inner, pattern[1:])
        elif is_pattern(pattern[0]):
            for entry in _listing(folder):
                wanted = fnmatch(entry.name, pattern[0]) and not self._is_history(entry)
                if wanted and (len(pattern) == 1 or _is_folder(entry)):
                    yield from self._matches(entry, pattern[1:])

    def _take(self, match: Path) -> int:
        """Add a file, or all the files in a folder, and count them."""
        count = 0
        for path in self._below(match):
            if _is_folder(path):
                continue
            if not path.is_file():
                raise InputError(f"{path} is a pipe or a device. To read from it, name it outright.")
            if _BY_PRODUCT.fullmatch(path.name) and _is_binary(path):
                self.unchecked.append(Unchecked(str(path), "a program's by-product"))
            else:
                self._add(path)
                count += 1
        return count

    def _below(self, top: Path) -> Iterator[Path]:
        """A path and everything under it, through links."""
        waiting, entered = [top], dict[str, Path]()
        while waiting:
            path = waiting.pop()
            if _is_folder(path):
                if (first := entered.setdefault(os.path.realpath(path), path)) != path:
                    self.unchecked.append(Unchecked(str(path), f"the same folder as {first}"))
                    continue
                waiting += [entry for entry in reversed(_listing(path)) if not self._is_history(entry)]
            yield path

    def _is_history(self, entry: Path) -> bool:
        if entry.name in _HISTORY:
            self.unchecked.append(Unchecked(str(entry), "version control's own data"))
        return entry.name in _HISTORY

    def _add(self, path: Path) -> None:
        if (first := self._seen.setdefault(os.path.realpath(path), path)) is path:
            self.found.append(path)
        elif first != path:
            self.unchecked.append(Unchecked(str(path), f"the same file as {first}"))
        if len(self.found) > self._most:
            raise InputError(f"There are more than {self._most:,} files to check. Name fewer at a time.")


def is_pattern(name: str) -> bool:
    """Return whether a name has one of a shell's wildcards in it."""
    return any(mark in name for mark in "*?[")


def _listing(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from None


def _is_folder(path: Path) -> bool:
    try:
        return stat.S_ISDIR(path.stat().st_mode)
    except OSError as error:
        link = f", a link to {path.readlink()}" if os.path.islink(path) else ""  # noqa: PTH114
        raise InputError(f"Cannot read {path}{link}: {error.strerror}.") from None


def _is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return b"\0\0\0" in file.read(4096)
