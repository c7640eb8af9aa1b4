"""What the measures share: choosing rows, scoring them in blocks, and signing and tabling the scores."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from humourkit.corpora import Missing, Row, Selection, Table, fingerprint_of
from humourkit.corpora.corpus import drawn_rows
from humourkit.corpora.files.names import column_named
from humourkit.corpora.table import as_text, listed
from humourkit.errors import InputError
from humourkit.languages import detect_language
from humourkit.models import Query, Scorer, UnscorableError
from humourkit.progress import progress_bar
from humourkit.results import result
from humourkit.signature import digest, sign

_BLOCK = 128  # Only one block's tokens are held at a time.
_COMMON_CHINESE = "我们今天在学校看到一个很好笑的朋友"
_Score = TypeVar("_Score")
Plan = tuple[Sequence[Query], Callable[..., _Score]]
"""What one row asks of the model, and a function that takes the bits for each query and gives the score."""


class NotApplicableError(UnscorableError):
    """The measure does not apply to this row, which is no failure."""


@dataclass(frozen=True)
class Unscored:
    """A row that has no score, and why."""

    row: Row
    reason: str
    failed: bool
    """False when the measure does not apply, as to a text with no punchline."""


@result
class Measured:
    """What every measure's result holds."""

    signature: str
    rows: int
    """How many rows were scored."""
    unscored: tuple[Unscored, ...]
    missing: tuple[Missing, ...]
    notes: tuple[str, ...]
    table: Table
    """One record for each row, scored or not, under its part, number and id."""
    title: str = field(repr=False)
    files: tuple[Path, ...] = field(repr=False)

    @property
    def failed(self) -> bool:
        """Whether any row was refused, as opposed to being one that the measure does not apply to."""
        return any(row.failed for row in self.unscored)


class RowSample:
    """The rows of a selection that a measure scores, in order: all, or `limit` of them drawn by `seed`."""

    def __init__(self, selection: Selection, limit: int | None = None, seed: int = 0) -> None:
        if seed < 0 or (limit is not None and limit < 1):
            raise InputError("--limit must be at least 1, and --seed at least 0.")
        self.selection, self.parts, self._draw = selection, selection.parts, None
        chosen = [list(range(len(part))) for part in self.parts]
        if limit is not None and limit < sum(map(len, chosen)):
            chosen, self._draw = drawn_rows(self.parts, limit, seed), f"{limit}@{seed}"
            if not any(chosen):
                raise InputError("The corpus has no rows with text.")
        self.places = list(zip(self.parts, chosen, strict=True))

    @cached_property
    def rows(self) -> list[Row]:
        """The chosen rows, part after part."""
        return [part.row(index) for part, indices in self.places for index in indices]

    def cells(self, usual: Sequence[str], wanted: str | None = None, option: str = "") -> list[str | None]:
        """Each row's text in the column `wanted`, or else in one with a `usual` name. None if it has none.

        A column that is wanted must be in some part, or the error names the command's `option`.
        """
        names = [column_named(part.table.columns, *([wanted] if wanted else usual)) for part in self.parts]
        if wanted and not any(names):
            name, offered = self.parts[0].name, listed(self.parts[0].table.columns)
            raise InputError(f"{name} has no column {wanted!r} for {option}. Its columns are {offered}.")
        return [
            None if name is None else as_text(part.table.columns[name][index])
            for name, (part, indices) in zip(names, self.places, strict=True)
            for index in indices
        ]

    def score(
        self, plan: Callable[[int], Plan[_Score]], scorer: Scorer | None, progress: bool
    ) -> tuple[dict[int, _Score], dict[int, Unscored]]:
        """Carry out each row's plan, a block of rows at a time. Returns the scores and the rest, by position.

        `plan` takes a row's position, and raises UnscorableError to leave that row out.
        """
        scores, unscored = {}, {}
        with progress_bar("Scoring", len(self.rows), "row", shown=progress) as bar:
            for start in range(0, len(self.rows), _BLOCK):
                plans, block = {}, self.rows[start : start + _BLOCK]
                for at, row in enumerate(block, start):
                    try:
                        plans[at] = plan(at)
                    except UnscorableError as error:
                        unscored[at] = Unscored(row, str(error), not isinstance(error, NotApplicableError))
                asked = [query for queries, _ in plans.values() for query in queries]
                bits = iter(scorer.bits(asked) if scorer else ())
                for at, (queries, finish) in plans.items():
                    scores[at] = finish(*(next(bits) for _ in queries))
                bar.update(len(block))
        if not scores:
            why = next((row for row in unscored.values() if row.failed), unscored[0])
            where = "" if len(unscored) == 1 else f" any of the {len(unscored):,} rows. In {why.row.name}"
            raise InputError(f"Cannot score{where}: {why.reason}.")
        return scores, unscored

    def measured(
        self,
        scores: Mapping[int, Any],
        unscored: Mapping[int, Unscored],
        notes: Sequence[str],
        inputs: object,
        **signed: object,
    ) -> dict[str, Any]:
        """The fields of `Measured`, from what `score` returned. Each score's `record()` gives its columns.

        The signature covers `signed`, and `inputs`: whatever was read besides the texts and labels.
        """
        records = [
            {"part": row.part, "row": row.number, "id": row.id, "text": row.text, "label": row.label}
            | (scores[at].record() if at in scores else {})
            for at, row in enumerate(self.rows)
        ]
        why_not = [unscored[at].reason if at in unscored else None for at in range(len(records))]
        index = Table.stacked([Table({}, index=part.table.index).take(at) for part, at in self.places]).index
        corpus, columns = fingerprint_of(self.parts), digest(repr(inputs))[:12]
        return {
            "signature": sign(corpus=corpus, columns=columns, sample=self._draw, **signed),
            "rows": len(scores),
            "unscored": tuple(unscored.values()),
            "missing": self.selection.missing,
            "notes": (*self.selection.notes, *notes),
            "table": replace(Table.from_records(records).with_columns({"unscored": why_not}), index=index),
            "title": ", ".join(part.name for part in self.parts),
            "files": self.selection.files,
        }


def as_read(text: str) -> str:
    """`text` without the differences that a reader cannot see, and that a model would charge for."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\r\n", "\n").strip()


def model_fields(scorer: Scorer, bos: bool) -> dict[str, str]:
    """A signature's fields for a model, with whether a BOS token was both asked for and to be had."""
    return {"model": scorer.name, "engine": scorer.engine, "bos": "yes" if bos and scorer.has_bos else "no"}


def model_notes(scorer: Scorer, texts: Sequence[str], bos: bool, borrowing: int = 0) -> list[str]:
    """Cautions on a model's reading of `texts`. `borrowing` counts punchlines that took in punctuation."""
    notes = []
    if bos and not scorer.has_bos:
        notes.append(f"{scorer.name} has no BOS token, so the first token that it reads has no score.")
    spelt = scorer.tokenizer(_COMMON_CHINESE, add_special_tokens=False, verbose=False)["input_ids"]
    if len(spelt) > 1.15 * len(_COMMON_CHINESE) and detect_language(texts)[0].code == "zh":
        notes.append(
            f"{scorer.name} spells even common Chinese characters in bytes, so it knows little Chinese and "
            "these figures mean little. Choose a model that reads Chinese with --model."
        )
    if borrowing:
        notes.append(
            f"In {borrowing:,} of the rows, the punchline's first token also holds the punctuation "
            "before it, which is counted with the punchline."
        )
    return notes
