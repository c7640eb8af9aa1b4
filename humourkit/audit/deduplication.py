"""Dropping copies, with a record of each. A row goes only if a row that stays is the same joke."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from humourkit.arrays import offsets
from humourkit.audit.copies import AnyCorpus, Copies
from humourkit.audit.matches import CLOSE_KINDS, Kinds, MatchKind, match_kinds
from humourkit.corpora import Missing, Row, Table, as_selection
from humourkit.corpora.files import format_of
from humourkit.corpora.loader import Corpora
from humourkit.corpora.writer import check_output, merged, write_tables
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import InputError
from humourkit.results import result

POLICIES = ("keep", "majority", "drop")
# A row's index, the kind of copy that it is, and the score.
_Copy = tuple[int, MatchKind, float]


@dataclass(frozen=True)
class Dropped:
    """A row, and the copy that decided its fate."""

    row: Row
    reason: str
    """`copy`, `outvoted` or `conflict` for a row that went, and `kept-in-conflict` for one that stayed."""
    other: Row
    kind: MatchKind
    score: float


@result
class Deduped:
    corpus: AnyCorpus
    rows: int
    dropped: tuple[Dropped, ...]
    unresolved: tuple[Dropped, ...]
    """Rows that stayed although a copy with another label stayed too."""
    templates: int
    """How many of the rows that stayed resemble another only by sharing its template."""
    record: Table
    """Both of those, each with all its columns."""
    missing: tuple[Missing, ...]
    notes: tuple[str, ...]
    signature: str

    def write(self, out: Path | str, *, overwrite: bool = False) -> list[str]:
        """Write the kept rows to `out`, and the record beside it. Returns notes."""
        check_outputs(Path(out), self.corpus.files, overwrite)
        return write_tables({Path(out): self.corpus.table, record_path(Path(out)): self.record})


def check_outputs(out: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    check_output(out, inputs=inputs, overwrite=overwrite)
    check_output(record_path(out), inputs=inputs, overwrite=overwrite)


def record_path(out: Path) -> Path:
    stem = out.name[: out.name.lower().rindex(format_of(out))]
    return out.with_name(f"{stem}.dropped{'.csv' if format_of(out) == '.txt' else out.name[len(stem) :]}")


def dedupe(
    corpora: Corpora,
    *,
    conflicts: str = "keep",
    threshold: float = NEAR_THRESHOLD,
    kinds: Kinds = CLOSE_KINDS,
) -> Deduped:
    """Keep the first of each set of copies. Different jokes on one template are not copies.

    Copies with different labels all stay, and are listed. `conflicts="majority"` keeps the label that
    most of the copies have, if one does, and `"drop"` drops them all.
    """
    if conflicts not in POLICIES:
        raise InputError(f"--conflicts must be one of {', '.join(POLICIES)}. Got {conflicts!r}.")
    selection = as_selection(corpora)
    corpus = merged(selection.parts)
    copies = Copies(selection.parts, threshold, match_kinds(kinds))
    fates = _Sieve(copies, corpus).fates(conflicts)
    entries = {
        index: Dropped(corpus.row(index), reason, corpus.row(other), kind, score)
        for index, (reason, (other, kind, score)) in sorted(fates.items())
    }
    kept = [index for index in range(len(corpus)) if index not in entries or entries[index].reason == _STAYS]
    listed = list(entries.values())
    record = corpus.table.take(list(entries)).with_columns(
        {
            "dedupe_row": [entry.row.name for entry in listed],
            "dedupe_reason": [entry.reason for entry in listed],
            "match_kind": [str(entry.kind) for entry in listed],
            "match_score": [round(entry.score, 6) for entry in listed],
            "other_row": [entry.other.name for entry in listed],
            "other_label": [entry.other.label for entry in listed],
            "other_text": [entry.other.text for entry in listed],
        }
    )
    on_template = copies.links.per_text(len(copies.texts), copies.on_template)
    return Deduped(
        corpus=corpus.take(kept, corpus.name, corpus.split),
        rows=len(corpus),
        dropped=tuple(entry for entry in listed if entry.reason != _STAYS),
        unresolved=tuple(entry for entry in listed if entry.reason == _STAYS),
        templates=int(np.count_nonzero(on_template[copies.text_of[kept]])),
        record=record,
        missing=selection.missing,
        notes=selection.notes,
        signature=copies.signature(conflicts=conflicts),
    )


_STAYS = "kept-in-conflict"


class _Sieve:
    def __init__(self, copies: Copies, corpus: AnyCorpus) -> None:
        self._copies, self._labels, self._text_of = copies, corpus.labels, copies.text_of.tolist()
        counts = copies.counts(np.arange(len(corpus)))
        self._links, self._kinds = copies.repeats_among(counts > 0, copies.kinds)
        left, right, _ = self._links
        ends = np.concatenate([left, right])
        self._links_by_text = np.argsort(ends, kind="stable") % max(1, len(left))
        self._bounds = offsets(np.bincount(ends, minlength=len(copies.texts)))
        repeated = (counts > 1) | (np.diff(self._bounds) > 0)
        inside = set(left[self._kinds == MatchKind.FRAGMENT].tolist())
        # A labelled row is the better one to keep, and so is a whole text beside a fragment of it.
        self._rows = sorted(
            np.flatnonzero(repeated[copies.text_of]).tolist(),
            key=lambda row: (self._labels[row] is None, self._text_of[row] in inside),
        )

    def fates(self, policy: str) -> dict[int, tuple[str, _Copy]]:
        fates: dict[int, tuple[str, _Copy]] = {}
        rows = self._rows
        if policy == "drop":
            everyone = self._holding(rows)
            fates = {row: ("conflict", rival) for row in rows if (rival := self._rival(row, everyone))}
        elif policy == "majority":
            support = self._support()
            rows = sorted(rows, key=lambda row: -support[row])
        kept = _Held(len(self._copies.texts))
        for row in rows:
            if row in fates:
                continue
            label, close = self._labels[row], list(self._close_to(row, kept))
            if same := next((c for c in close if label is None or self._labels[c[0]] == label), None):
                fates[row] = "copy", same
            elif policy == "majority" and (
                winner := next((c for c in close if support[c[0]] > support[row]), None)
            ):
                fates[row] = "outvoted", winner
            else:
                kept.add(self._text_of[row], label, row)
        staying = (row for row in rows if row not in fates)
        return fates | {row: (_STAYS, rival) for row in staying if (rival := self._rival(row, kept))}

    def _holding(self, rows: list[int]) -> "_Held":
        held = _Held(len(self._copies.texts))
        for row in rows:
            held.add(self._text_of[row], self._labels[row], row)
        return held

    def _support(self) -> dict[int, int]:
        """For each row, how many of it and its copies have its label."""
        everyone = self._holding(self._rows)
        votes = Counter((self._text_of[row], self._labels[row]) for row in self._rows)
        return {
            row: sum(
                votes[self._text_of[other], label]
                for other, _, _ in self._close_to(row, everyone)
                if (label := self._labels[other]) is not None and label == self._labels[row]
            )
            for row in self._rows
        }

    def _rival(self, row: int, held: "_Held") -> _Copy | None:
        label = self._labels[row]
        rivals = (copy for copy in self._close_to(row, held) if self._labels[copy[0]] not in (label, None))
        return None if label is None else next(rivals, None)

    def _close_to(self, row: int, held: "_Held") -> Iterator[_Copy]:
        """One held row for each text and label among a row's copies, closest first.

        A fragment of the row is not among them, since the rest of the row would be lost.
        """
        text, (left, right, score), kinds = self._text_of[row], self._links, self._kinds
        yield from ((other, MatchKind.IDENTICAL, 1.0) for other in held.rows.get(text, {}).values())
        links = self._links_by_text[self._bounds[text] : self._bounds[text + 1]]
        links = links[held.present[left[links] + right[links] - text]]
        links = links[(kinds[links] != MatchKind.FRAGMENT) | (left[links] == text)]
        for link in links[np.lexsort((-score[links], kinds[links]))].tolist():
            for other in held.rows[left[link] + right[link] - text].values():
                yield other, MatchKind(kinds[link]), float(score[link])


class _Held:
    """The first row of each text and label."""

    def __init__(self, texts: int) -> None:
        self.present = np.zeros(texts, bool)
        self.rows: dict[int, dict[str | None, int]] = {}

    def add(self, text: int, label: str | None, row: int) -> None:
        self.present[text] = True
        self.rows.setdefault(text, {}).setdefault(label, row)
