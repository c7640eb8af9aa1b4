"""From a pattern such as `prompts/**/*.md` to paths.

Unlike a shell's, a star here matches hidden names, and `**` goes through links: what it missed would go
unchecked. It passes over only what other programs leave lying about, and says so.
"""

import logging
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

_WILD = re.compile(r"[*?[]")
_LITTER = re.compile(
    r"\.(git|gitkeep|gitignore|gitattributes|hg|svn|DS_Store|ipynb_checkpoints|_.+|~lock\..+#|.+\.swp|\d+\..+\..+)"
)


def matching_paths(pattern: str, folder: Path) -> list[Path]:
    """The files and folders that `pattern` names from `folder`. A name that exists is no pattern."""
    if folder.is_relative_to(Path.cwd()):  # Messages then name files as the user would.
        folder = folder.relative_to(Path.cwd())
    if os.path.exists(folder / pattern):  # noqa: PTH110 (Path.exists raises when it is given a long text.)
        return [folder / pattern]
    paths, skipped = [folder], set[Path]()
    for step in Path(pattern).parts:
        if step == "**":
            seen = set[str]()
            paths = [below for path in paths for below in _tree(path, seen, skipped)]
        elif _WILD.search(step):
            paths = [entry for path in paths for entry in _entries(path, step, skipped)]
        else:
            paths = [path / step for path in paths if os.path.lexists(path / step)]
    if skipped:
        names = ", ".join(repr(str(path)) for path in sorted(skipped))
        logging.getLogger("humourkit").info("%r passes over what other programs left: %s", pattern, names)
    return sorted(set(paths), key=str)


def _entries(folder: Path, step: str, skipped: set[Path]) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()) if folder.is_dir() else ():
        if not fnmatch(entry.name, step) and entry.name != step:
            continue
        if _LITTER.fullmatch(entry.name) and not step.startswith("."):
            skipped.add(entry)
        else:
            yield entry


def _tree(path: Path, seen: set[str], skipped: set[Path]) -> Iterator[Path]:
    """`path` and all below it. A folder that links lead to twice, or in a circle, comes once."""
    if not path.is_dir():
        yield path
    elif (real := os.path.realpath(path)) not in seen:
        seen.add(real)
        yield path
        for entry in _entries(path, "*", skipped):
            yield from _tree(entry, seen, skipped)
