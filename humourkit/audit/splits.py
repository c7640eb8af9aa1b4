"""A seeded, stratified split in which no joke family, and no group that is asked for, is on two sides."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from humourkit.arrays import numbered
from humourkit.audit.copies import AnyCorpus, Copies
from humourkit.audit.deduplication import repeats_in
from humourkit.audit.labels import coarse_classes
from humourkit.audit.matches import ALL_KINDS, Kinds, MatchKind, match_kinds
from humourkit.audit.publishing.deal import Deal, Grouping
from humourkit.audit.publishing.groups import Groups
from humourkit.audit.publishing.sources import of_one_kind, unshared_labels
from humourkit.corpora import Missing, Selection, Table, as_selection, pool
from humourkit.corpora.loader import Corpora
from humourkit.corpora.writer import check_output, write_tables
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import InputError
from humourkit.outputs import check_destination
from humourkit.results import result
from humourkit.signature import digest

CARD_MARK = "# This data card was written by humourkit."
_SIDES = ("train", "dev", "test")


@result
class SplitSide:
    """One side: the share of the rows `wanted` and the `share` it has, and its rows by label and by part."""

    name: str
    corpus: AnyCorpus
    wanted: float
    share: float
    families: int
    labels: dict[str, int]
    parts: dict[str, int]


@dataclass(frozen=True)
class SplitFiles:
    """Where a split's `sides`, its `record` of dropped rows and its `card` go."""

    sides: Mapping[str, Path]
    record: Path
    card: Path

    @staticmethod
    def checked(
        folder: Path, file_format: str, inputs: Sequence[Path], overwrite: bool, *, dev: bool, card: bool
    ) -> "SplitFiles":
        """Return the files in a folder. Raises if one may not be written, or would be left out of date."""
        if folder.is_file():
            raise InputError(f"{folder} is a file. A split needs a folder.")
        ending, readme = file_format.lstrip("."), folder / "README.md"
        sides = {side: folder / f"{side}.{ending}" for side in _SIDES}
        if not dev and (stale := sides.pop("dev")).exists():
            raise InputError(
                f"{stale} is not part of this split, and may share jokes with it. Move it away first."
            )
        for path in sides.values():
            check_output(path, inputs=inputs, overwrite=overwrite)
        if card:
            check_destination(readme, inputs=inputs, overwrite=overwrite)
        elif readme.is_file() and CARD_MARK.encode() in readme.read_bytes():
            raise InputError(f"{readme} is the card of an earlier split. Pass --card, or move it away first.")
        # In a folder of its own, no pattern that is meant for the sides takes it in.
        return SplitFiles(sides, folder / "dropped" / f"rows.{ending}", readme)

    def write(self, tables: Mapping[str, Table], record: Table) -> list[str]:
        """Write each side's table, and the record if it has rows. Returns notes."""
        written = {path: tables[name] for name, path in self.sides.items()}
        written |= {self.record: record} if len(record) else {}
        notes, folder = write_tables(written), self.card.parent
        there = {file for name in (*_SIDES, "dropped/rows") for file in folder.glob(f"{name}.*")}
        others = sorted(there - set(written))
        return notes + [f"{file} was there before, and is not part of this split." for file in others]


@result
class Split:
    """A corpus split by joke family. `split["train"]` is one side's rows, as a corpus."""

    sides: tuple[SplitSide, ...]
    largest_family: int
    grouping: Grouping | None
    dropped: dict[str, int]
    """How many rows went for each reason: those of `dedupe`, and `bridge`."""
    record: Table
    """The dropped rows, each with all its columns, the reason, and the text of the copy that decided it."""
    missing: tuple[Missing, ...]
    notes: tuple[str, ...]
    signature: str
    parts: tuple[AnyCorpus, ...] = field(repr=False)
    threshold: float = field(repr=False)
    kinds: tuple[MatchKind, ...] = field(repr=False)

    def __getitem__(self, name: str) -> AnyCorpus:
        """`train`, `test`, or `dev` if one was asked for."""
        return {side.name: side.corpus for side in self.sides}[name]

    def write(self, folder: Path | str, file_format: str = "jsonl", *, overwrite: bool = False) -> list[str]:
        """Write one file for each side, with every column. Returns notes. `reports.publish` adds a card."""
        files = self.files_in(Path(folder), file_format, overwrite, card=False)
        return files.write({side.name: side.corpus.table for side in self.sides}, self.record)

    def files_in(self, folder: Path, file_format: str, overwrite: bool, *, card: bool) -> SplitFiles:
        """Return where this split goes. Raises InputError if any of it may not be written there."""
        inputs = Selection(self.parts).files
        files = SplitFiles.checked(folder, file_format, inputs, overwrite, dev=len(self.sides) > 2, card=card)
        if self.dropped:
            check_output(files.record, inputs=inputs, overwrite=overwrite)
        return files


def split_corpus(
    corpora: Corpora,
    test: float = 0.2,
    *,
    dev: float = 0.0,
    seed: int = 0,
    threshold: float = NEAR_THRESHOLD,
    kinds: Kinds = ALL_KINDS,
    group_by: str | Sequence[str] = (),
    drop_bridges: bool = False,
    dedupe: str | None = None,
) -> Split:
    """Pool some sources and split them afresh, so that no copy, retelling or fragment crosses.

    Args:
        corpora: A name, a path, a `Corpus`, a DataFrame or a list of them, with labels of one kind.
        test: The share of the rows to test on.
        dev: The share for a third side, if one is wanted.
        seed: Fixes which families go where.
        threshold: The least similarity of near copies.
        kinds: The kinds of copy that make a family, such as `"near,retold"` or `"all"`.
        group_by: Columns, such as an author's, whose values each stay on one side. Without a column of
            that name, `"source"` keeps each corpus or file whole.
        drop_bridges: Where shared jokes chain the groups together, so that the shares cannot be met, keep
            each such joke on one side and drop its copies from the others.
        dedupe: Drop repeats first, as `dedupe` does with this as its `conflicts`.

    Returns:
        The sides, with about the same shares of each label. Nothing is written until `write` is called.

    >>> split = split_corpus("demo", test=0.2)
    >>> set(split["train"].normalised) & set(split["test"].normalised)
    set()
    """
    if not (test > 0 and dev >= 0 and test + dev < 1):
        raise InputError(
            "--test and --dev are shares, such as 0.2. Together they must be above 0 and below 1."
        )
    columns = (group_by,) if isinstance(group_by, str) else tuple(group_by)
    if drop_bridges and not columns:
        raise InputError("--drop-bridges needs --group-by.")
    selection = as_selection(corpora)
    parts = of_one_kind(selection.parts)
    corpus, groups = pool(parts, merge=True), Groups(parts, columns) if columns else None
    copies, classes = Copies(parts, threshold, match_kinds(kinds)), coarse_classes(corpus)
    family, asked = numbered(copies.family_of), {"train": 1 - test - dev, "dev": dev, "test": test}
    shares = {name: share for name, share in asked.items() if share}
    deal = Deal(
        corpus.name, family, classes.codes, shares, seed, repeats_in(copies, corpus, dedupe) if dedupe else {}
    )
    grouping = deal.by_group(groups, drop_bridges) if groups else None
    if not groups:
        deal.by_family()
    part_of, sides = np.repeat(np.arange(len(parts)), list(map(len, parts))), []
    for number, (name, wanted) in enumerate(shares.items()):
        rows = np.flatnonzero(deal.side_of == number)
        sides.append(
            SplitSide(
                name=name,
                corpus=corpus.take(rows.tolist(), f"{corpus.name}/{name}", name),
                wanted=wanted,
                share=len(rows) / (len(corpus) - len(deal.dropped)),
                families=len(np.unique(family[rows])),
                labels=dict(zip(classes.names, classes.counts(rows).tolist(), strict=True)),
                parts={parts[at].name: count for at, count in Counter(part_of[rows].tolist()).items()},
            )
        )
    gone = sorted(deal.dropped)
    reasons = [deal.dropped[row][0] for row in gone]
    others = [corpus.texts[deal.dropped[row][1]] for row in gone]
    return Split(
        sides=tuple(sides),
        largest_family=int(np.bincount(family[deal.side_of >= 0]).max()),
        grouping=grouping,
        dropped=dict(Counter(reasons)),
        record=corpus.table.take(gone).with_columns({"drop_reason": reasons, "other_text": others}),
        missing=selection.missing,
        notes=(*selection.notes, *unshared_labels(parts)),
        signature=copies.signature(
            test=test,
            dev=dev or None,
            seed=seed,
            dedupe=dedupe,
            groups=digest(repr(deal.side_of.tolist()))[:8] if groups else None,
        ),
        parts=tuple(parts),
        threshold=threshold,
        kinds=copies.kinds,
    )
