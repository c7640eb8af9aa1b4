"""The prompt-leak check: does anything that a model will see give away a row that it is judged on?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from humourkit.corpora import Missing, Row, fingerprint_of
from humourkit.corpora.loader import Corpora
from humourkit.corpora.table import counted
from humourkit.defaults import LEAK_THRESHOLD
from humourkit.errors import HumourkitError, InputError
from humourkit.guards.evaluated import Sought, selected
from humourkit.guards.paths import Files, Unchecked
from humourkit.guards.prompt_files import Prompt, prompts_of, read_prompts
from humourkit.guards.quotations import Quotation, QuotationSearch
from humourkit.prompts import load_taxonomy
from humourkit.results import result
from humourkit.signature import digest, sign
from humourkit.text import check_threshold, normaliser_name

MOST_LEAKS = 10_000
_Prompts = Iterable[Prompt | Path | str] | Prompt | Path | str | None


@result
class Leak:
    """An evaluated `row` that a `passage` of a prompt gives away. `line` counts from 1."""

    file: str
    line: int
    row: Row
    similarity: float
    kind: str
    """`whole` for a line or example, `buried` for a row inside a passage, `excerpt` for part of a row."""
    passage: str


@dataclass(frozen=True)
class LeakageCounts:
    """What the gate checked, and what it skipped because it cannot hide a leak."""

    files: int
    lines: int
    """The lines of the prompts that are not blank. They hold every record and cell."""
    files_skipped: int
    rows: int
    rows_skipped: int
    """Rows that are blank, or ASCII punctuation alone."""
    other_rows: int
    """Rows that the corpora's files hold besides, in other sheets, titles and so on. These were checked."""
    records: int = 0
    """The records of the prompts that are JSON, JSON Lines, CSV or TSV. None is ever skipped."""
    sheets: int = 0
    sheets_skipped: int = 0
    """The sheets of the corpora's workbooks that were left out because another was named."""


@result
class LeakageResult:
    """The `leaks` found in the named `prompts`, what was `checked`, and the files that were `skipped`."""

    leaks: tuple[Leak, ...]
    prompts: tuple[str, ...]
    parts: tuple[str, ...]
    rows: int
    missing: tuple[Missing, ...]
    notes: tuple[str, ...]
    signature: str
    checked: LeakageCounts
    skipped: tuple[Unchecked, ...]

    @property
    def passed(self) -> bool:
        """Whether no leak was found."""
        return not self.leaks


class LeakError(HumourkitError):
    """Work was refused because its prompt leaks. `result` lists the leaks."""

    def __init__(self, result: LeakageResult) -> None:
        first = result.leaks[0]
        super().__init__(f"{first.file}, line {first.line}, gives away {first.row.name}. Nothing was sent.")
        self.result = result


def check_leakage(
    prompts: _Prompts = None, against: Corpora | None = None, threshold: float = LEAK_THRESHOLD
) -> LeakageResult:
    """Check all of some prompts against every row of some corpora.

    Args:
        prompts: Files, folders, patterns or `Prompt`s. By default, humourkit's own labelling prompt.
        against: The evaluated corpora, by name or loaded. By default, CCL2019 and ChinesePun.
        threshold: The least similarity of a leak, from 0 to 1. Short rows need more.

    Returns:
        The leaks, and what was checked. If anything cannot be read, or there is nothing to check, it raises.

    >>> check_leakage(Prompt.from_text("Say how each joke works."), "demo").passed
    True
    """
    check_threshold(threshold)
    read, skipped = _as_prompts(prompts)
    selection = selected(against)
    parts = [Sought(part) for part in selection.parts]
    more = [text for part in parts for _, text in part.more]
    normalised = (text for part in selection.parts for text in part.normalised)
    typed = (text for part in selection.parts for text in part.texts)
    search = QuotationSearch(normalised, more, typed, threshold)
    best = _best(search.quotations([prompt.readings for prompt in read]))
    found = list(islice(_quoted_rows(parts, best), MOST_LEAKS))
    found.sort(key=lambda pair: (pair[1].prompt, pair[1].line, -pair[1].similarity))
    notes = [*selection.notes, *_encoding_notes(read)]
    if len(found) == MOST_LEAKS or sum(map(len, best.values())) >= MOST_LEAKS:
        notes.append(f"The search stopped at {MOST_LEAKS:,} matches. There may be more.")
    rows, unsought = sum(map(len, selection.parts)), sum(part.unsought for part in parts)
    return LeakageResult(
        leaks=tuple(
            Leak(read[q.prompt].name, q.line, row, q.similarity, q.kind, q.passage) for row, q in found
        ),
        prompts=tuple(prompt.name for prompt in read),
        parts=tuple(part.name for part in selection.parts),
        rows=rows,
        missing=selection.missing,
        notes=tuple(notes),
        signature=sign(
            corpus=fingerprint_of(selection.parts),
            beside=digest("\n".join(sorted(more)))[:12] if more else None,
            normaliser=normaliser_name(),
            threshold=threshold,
            prompt=digest(" ".join(digest(ascii(prompt.readings)) for prompt in read))[:12],
        ),
        checked=LeakageCounts(
            files=len(read),
            lines=sum(prompt.lines for prompt in read),
            files_skipped=len(skipped),
            rows=rows - unsought,
            rows_skipped=unsought,
            other_rows=sum(part.other_rows for part in parts),
            records=sum(prompt.records for prompt in read),
            sheets=sum(part.sheets for part in parts),
            sheets_skipped=sum(part.sheets_skipped for part in parts),
        ),
        skipped=tuple(skipped),
    )


def _quoted_rows(
    parts: list[Sought], best: dict[str, dict[int, Quotation]]
) -> Iterator[tuple[Row, Quotation]]:
    """Each row that is given away, once for each prompt."""
    for part in parts:
        for row, spellings in part.rows_of(best).items():
            ranked = sorted((found for text in spellings for found in best[text].values()), key=_rank)
            yield from ((row, found) for found in {q.prompt: q for q in reversed(ranked)}.values())


def _rank(found: Quotation) -> tuple[bool, float]:
    """The whole row goes before an excerpt, and then the closest."""
    return found.kind == "excerpt", -found.similarity


def _best(quotations: Iterable[Quotation]) -> dict[str, dict[int, Quotation]]:
    """One finding for each text and prompt."""
    best: dict[str, dict[int, Quotation]] = {}
    count = 0
    for found in quotations:
        places = best.setdefault(found.text, {})
        count += found.prompt not in places
        places[found.prompt] = min(places.get(found.prompt, found), found, key=_rank)
        if count == MOST_LEAKS:
            break
    return best


def _as_prompts(prompts: _Prompts) -> tuple[list[Prompt], list[Unchecked]]:
    if prompts is None:
        return prompts_of(load_taxonomy()), []
    given = [prompts] if isinstance(prompts, Prompt | Path | str) else list(prompts)
    files = Files((path for path in given if not isinstance(path, Prompt)), "prompt file")
    read = [prompt for prompt in given if isinstance(prompt, Prompt)] + read_prompts(files.found)
    empty = [Unchecked(prompt.name, "empty") for prompt in read if not prompt.readings]
    if len(empty) == len(read):
        which = "".join(f": {prompt.name} is empty" for prompt in read[:1])
        raise InputError(f"There is no prompt text to check{which}.")
    return [prompt for prompt in read if prompt.readings], [*dict.fromkeys(files.unchecked), *empty]


def _encoding_notes(prompts: Sequence[Prompt]) -> list[str]:
    legacy = [prompt for prompt in prompts if prompt.encodings and not prompt.encodings[0].startswith("utf")]
    if not legacy:
        return []
    first, *others = legacy
    more = f" The same goes for {counted(len(others), 'other file')}." if others else ""
    return [f"{first.name} is not Unicode, so it was checked as each of {', '.join(first.encodings)}.{more}"]
