"""Leaks as GitHub workflow commands, which put a note on the line in a pull request."""

import os
from collections.abc import Iterator
from pathlib import Path

from humourkit.guards import LeakageResult
from humourkit.reports.plain import one_line


def github_annotations(result: LeakageResult) -> Iterator[str]:
    root = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    for leak in result.leaks[:50]:
        path = Path(leak.file).resolve()
        file = path.relative_to(root).as_posix() if path.is_relative_to(root) else leak.file
        message = f"Gives away {leak.row.name} (similarity {leak.similarity:.3f}): {leak.row.text}"
        place = f"file={_property(file)},line={leak.line}"
        yield f"::error {place},title=Prompt leak::{_data(one_line(message, 300))}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
