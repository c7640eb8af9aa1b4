"""Dropping copies, with a record of each. A row goes only if a row that stays is the same joke."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from humourkit.arrays import offsets
from humourkit.audit.copies import AnyCorpus, Copies
from humourkit.audit.matches import CLOSE_KINDS, Kinds, MatchKind, match_kinds
from humourkit.corpora import Missing, Row, Table, as_selection, pool
from humourkit.corpora.files import format_of
from humourkit.corpora.loader import Corpora
from humourkit.corpora.writer import check_output, write_tables
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import InputError
from humourkit.results import result

_POLICIES = ("keep", "majority", "drop")
_STAYS = "kept-in-conflict"
# A row's index, the kind of copy that it is, and the score.
_Copy = tuple[int, MatchKind, float]


@result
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
    """A corpus without its repeats: `corpus` has the rows that stayed, of the `rows` that there were."""

    corpus: AnyCorpus
    rows: int
    dropped: tuple[Dropped, ...]
    unresolved: tuple[Dropped, ...]
    """Rows that stayed although a copy with another label stayed too."""
    templates: int
    """How many of the rows that stayed resemble another only by sharing its template."""
    record: Table
    """The dropped and the unresolved rows, each with all its columns and the reason."""
    missing: tuple[Missing, ...]
    notes: tuple[str, ...]
    signature: str

    def write(self, out: Path | str, *, overwrite: bool = False) -> list[str]:
        """Write the kept rows to `out`, and the record beside it. Returns notes."""
        check_outputs(Path(out), self.corpus.files, overwrite)
        return write_tables({Path(out): self.corpus.table, record_path(Path(out)): self.record})


def check_outputs(out: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    """Raise InputError unless both `out` and the record beside it may be written."""
    check_output(out, inputs=inputs, overwrite=overwrite)
    check_output(record_path(out), inputs=inputs, overwrite=overwrite)


def record_path(out: Path) -> Path:
    """Return where the record of dropped rows goes, such as `clean.dropped.csv` for `clean.csv`."""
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

    Args:
        corpora: A name, a path, a `Corpus`, a DataFrame or a list of them, whose splits are pooled.
        conflicts: For copies with different labels: `keep` keeps and lists them, `majority` keeps the
            label that most of them have, if one does, and `drop` drops them all.
        threshold: The least similarity of near copies.
        kinds: The kinds of copy to drop, such as `"near,retold"` or `"all"`.

    Returns:
        The rows that stay and a record of the others. Nothing is written until `write` is called.

    >>> cleaned = dedupe("demo")
    >>> cleaned.rows, len(cleaned.corpus), cleaned.dropped[0].reason
    (124, 123, 'copy')
    """
    _check_policy(conflicts)
    selection = as_selection(corpora)
    corpus = pool(selection.parts, merge=True)
    copies = Copies(selection.parts, threshold, match_kinds(kinds))
    fates = _Sieve(copies, corpus, copies.kinds).fates(conflicts)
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


def repeats_in(copies: Copies, corpus: AnyCorpus, conflicts: str) -> dict[int, tuple[str, int]]:
    """Return the rows that `dedupe` drops by default, each with the reason and the row that decided it."""
    _check_policy(conflicts)
    fates = _Sieve(copies, corpus, CLOSE_KINDS).fates(conflicts)
    return {row: (reason, other[0]) for row, (reason, other) in fates.items() if reason != _STAYS}


def _check_policy(conflicts: str) -> None:
    if conflicts not in _POLICIES:
        raise InputError(f"--conflicts must be one of {', '.join(_POLICIES)}. Got {conflicts!r}.")


class _Held:
    """The first row of each text and label."""

    def __init__(self, sieve: "_Sieve", rows: Sequence[int] = ()) -> None:
        self._text_of, self._labels = sieve.text_of, sieve.labels
        self.present = np.zeros(sieve.texts, bool)
        self.rows: dict[int, dict[str | None, int]] = {}
        for row in rows:
            self.add(row)

    def add(self, row: int) -> None:
        self.present[text := self._text_of[row]] = True
        self.rows.setdefault(text, {}).setdefault(self._labels[row], row)


class _Sieve:
    """Decides the fate of each row that has a copy: why it goes or is listed, and because of which row."""

    def __init__(self, copies: Copies, corpus: AnyCorpus, kinds: Sequence[MatchKind]) -> None:
        self.texts, self.labels, self.text_of = len(copies.texts), corpus.labels, copies.text_of.tolist()
        counts = copies.counts(np.arange(len(corpus)))
        self._links, self._kinds = copies.repeats_among(counts > 0, kinds)
        left, right, _ = self._links
        ends = np.concatenate([left, right])
        self._links_by_text = np.argsort(ends, kind="stable") % max(1, len(left))
        self._bounds = offsets(np.bincount(ends, minlength=len(copies.texts)))
        repeated = (counts > 1) | (np.diff(self._bounds) > 0)
        inside = set(left[self._kinds == MatchKind.FRAGMENT].tolist())
        # A labelled row is the better one to keep, and so is a whole text beside a fragment of it.
        self._rows = sorted(
            np.flatnonzero(repeated[copies.text_of]).tolist(),
            key=lambda row: (self.labels[row] is None, self.text_of[row] in inside),
        )

    def fates(self, policy: str) -> dict[int, tuple[str, _Copy]]:
        fates: dict[int, tuple[str, _Copy]] = {}
        rows = self._rows
        if policy == "drop":
            everyone = _Held(self, rows)
            fates = {row: ("conflict", rival) for row in rows if (rival := self._rival(row, everyone))}
        elif policy == "majority":
            support = self._support()
            rows = sorted(rows, key=lambda row: -support[row])
        kept = _Held(self)
        for row in rows:
            if row in fates:
                continue
            label, close = self.labels[row], list(self._close_to(row, kept))
            if same := next((c for c in close if label is None or self.labels[c[0]] == label), None):
                fates[row] = "copy", same
            elif policy == "majority" and (
                winner := next((c for c in close if support[c[0]] > support[row]), None)
            ):
                fates[row] = "outvoted", winner
            else:
                kept.add(row)
        staying = (row for row in rows if row not in fates)
        return fates | {row: (_STAYS, rival) for row in staying if (rival := self._rival(row, kept))}

    def _support(self) -> dict[int, int]:
        """For each row, how many of it and its copies have its label."""
        everyone = _Held(self, self._rows)
        votes = Counter((self.text_of[row], self.labels[row]) for row in self._rows)
        return {
            row: sum(
                votes[self.text_of[other], label]
                for other, _, _ in self._close_to(row, everyone)
                if (label := self.labels[other]) is not None and label == self.labels[row]
            )
            for row in self._rows
        }

    def _rival(self, row: int, held: _Held) -> _Copy | None:
        label = self.labels[row]
        rivals = (copy for copy in self._close_to(row, held) if self.labels[copy[0]] not in (label, None))
        return None if label is None else next(rivals, None)

    def _close_to(self, row: int, held: _Held) -> Iterator[_Copy]:
        """One held row for each text and label among a row's copies, closest first.

        A fragment of the row is not among them, since the rest of the row would be lost.
        """
        text, (left, right, score), kinds = self.text_of[row], self._links, self._kinds
        yield from ((other, MatchKind.IDENTICAL, 1.0) for other in held.rows.get(text, {}).values())
        links = self._links_by_text[self._bounds[text] : self._bounds[text + 1]]
        links = links[held.present[left[links] + right[links] - text]]
        links = links[(kinds[links] != MatchKind.FRAGMENT) | (left[links] == text)]
        for link in links[np.lexsort((-score[links], kinds[links]))].tolist():
            for other in held.rows[left[link] + right[link] - text].values():
                yield other, MatchKind(kinds[link]), float(score[link])
