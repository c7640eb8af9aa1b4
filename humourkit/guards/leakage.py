"""The prompt-leak check: does anything that a model will see give away a row that it is judged on?"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from humourkit.corpora import (
    Corpus,
    FileOptions,
    LabelKind,
    Missing,
    Row,
    Selection,
    Storage,
    as_selection,
    fingerprint_of,
    load_parts,
)
from humourkit.corpora.loading import Corpora, is_public
from humourkit.defaults import LEAK_THRESHOLD
from humourkit.errors import HumourkitError, InputError
from humourkit.guards.prompt_files import Prompt, prompts_of, read_prompts
from humourkit.guards.quotations import Quotation, find_quotations
from humourkit.prompts import load_taxonomy
from humourkit.settings import Settings
from humourkit.signature import digest, sign
from humourkit.text import check_threshold, normaliser_name

DEFAULT_CORPORA = ("ccl2019", "chinesepun")
_KIND_ORDER = {"whole": 0, "buried": 0, "excerpt": 1}


@dataclass(frozen=True)
class Leak:
    file: str
    line: int
    row: Row
    similarity: float
    kind: str
    """`whole` for a line or example, `buried` for a row inside a passage, `excerpt` for part of a row."""
    passage: str


@dataclass(frozen=True)
class LeakageResult:
    leaks: tuple[Leak, ...]
    prompts: tuple[str, ...]
    parts: tuple[str, ...]
    rows: int
    missing: tuple[Missing, ...]
    notes: tuple[str, ...]
    signature: str

    @property
    def passed(self) -> bool:
        return not self.leaks


class LeakError(HumourkitError):
    """Work was refused because its prompt leaks."""

    def __init__(self, result: LeakageResult) -> None:
        first = result.leaks[0]
        super().__init__(f"{first.file}, line {first.line}, gives away {first.row.name}. Nothing was sent.")
        self.result = result


def check_leakage(
    prompts: Iterable[Prompt | Path | str] | Prompt | Path | str | None = None,
    against: Corpora | None = None,
    threshold: float = LEAK_THRESHOLD,
) -> LeakageResult:
    """Check prompt files (by default, our own) against every row of some corpora.

    It raises, and never passes, when something cannot be read or there is nothing to check.
    """
    check_threshold(threshold)
    read = _as_prompts(prompts)
    readings = [(prompt, reading) for prompt in read for reading in prompt.readings]
    if not any(passage.strip() for _, reading in readings for _, passage in reading):
        raise InputError(
            "There is no prompt text to check" + "".join(f": {p.name} is empty" for p in read[:1]) + "."
        )
    selection = as_selection(DEFAULT_CORPORA) if against is None else as_selection(against, whole=True)
    for part in selection.parts:
        if not any(part.normalised):
            raise InputError(f"{part.name} has no text to check against.")
    texts = list(dict.fromkeys(text for part in selection.parts for text in part.normalised))
    # One finding for each row and file: the whole row over an excerpt, then the closest.
    best: dict[str, dict[str, Quotation]] = {}
    quotations = find_quotations(texts, [reading for _, reading in readings], threshold)
    for found in sorted(quotations, key=lambda q: (_KIND_ORDER[q.kind], -q.similarity, q.reading, -q.line)):
        best.setdefault(texts[found.text], {}).setdefault(readings[found.reading][0].name, found)
    leaks = [
        Leak(file, found.line, part.row(index), found.similarity, found.kind, found.passage)
        for part in selection.parts
        for index, text in enumerate(part.normalised)
        if text in best
        for file, found in best[text].items()
    ]
    order = {prompt.name: place for place, prompt in enumerate(read)}
    return LeakageResult(
        leaks=tuple(sorted(leaks, key=lambda leak: (order[leak.file], leak.line, -leak.similarity))),
        prompts=tuple(order),
        parts=tuple(part.name for part in selection.parts),
        rows=sum(map(len, selection.parts)),
        missing=selection.missing,
        notes=selection.notes,
        signature=sign(
            corpus=fingerprint_of(selection.parts),
            normaliser=normaliser_name(),
            threshold=threshold,
            prompt=digest(repr([reading for _, reading in readings]))[:12],
        ),
    )


def evaluated_corpora(
    settings: Settings, storage: Storage | None = None, options: FileOptions | None = None
) -> Selection | None:
    """The corpora that the settings say are evaluated, every part of which must load.

    `options` apply to the files among them, where the settings do not say otherwise.
    """
    if settings.evaluated is None:
        return None
    parts: dict[str, Corpus[LabelKind]] = {}
    for entry in settings.evaluated:
        given = options if options and not is_public(entry.name) else FileOptions()
        merged = replace(given, **entry.options, labels_needed=False)
        parts |= {
            part.name: part
            for part in load_parts(entry.name, options=merged, storage=storage, whole=True).parts
        }
    return Selection(tuple(parts.values()))


def _as_prompts(prompts: Iterable[Prompt | Path | str] | Prompt | Path | str | None) -> list[Prompt]:
    if prompts is None:
        return prompts_of(load_taxonomy())
    given = [prompts] if isinstance(prompts, Prompt | Path | str) else list(prompts)
    ready = [prompt for prompt in given if isinstance(prompt, Prompt)]
    return ready + read_prompts(path for path in given if not isinstance(path, Prompt))
