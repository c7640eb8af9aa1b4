"""A seeded, stratified split in which no joke family has rows on two sides."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from humourkit.arrays import Ints, numbered
from humourkit.audit.copies import AnyCorpus, Copies
from humourkit.audit.labels import coarse_classes
from humourkit.audit.matches import ALL_KINDS, Kinds, match_kinds
from humourkit.corpora import Missing, as_selection, pool
from humourkit.corpora.loader import Corpora
from humourkit.corpora.writer import check_output, write_tables
from humourkit.defaults import NEAR_THRESHOLD
from humourkit.errors import InputError
from humourkit.results import result

_EVERY_ROW = -2
_SIDES = ("train", "dev", "test")


@result
class SplitSide:
    """One side of a split: the share of the rows `wanted` and the `share` it has, and its rows by label."""

    name: str
    corpus: AnyCorpus
    wanted: float
    share: float
    families: int
    labels: dict[str, int]


@result
class Split:
    """A corpus split by joke family. `split["train"]` is one side's rows, as a corpus."""

    sides: tuple[SplitSide, ...]
    largest_family: int
    missing: tuple[Missing, ...]
    notes: tuple[str, ...]
    signature: str

    def __getitem__(self, name: str) -> AnyCorpus:
        """`train`, `test`, or `dev` if one was asked for."""
        return {side.name: side.corpus for side in self.sides}[name]

    def write(self, folder: Path | str, file_format: str = "jsonl", *, overwrite: bool = False) -> list[str]:
        """Write one file for each side, with every column. Returns notes."""
        paths = split_paths(Path(folder), len(self.sides) > 2, file_format, self["train"].files, overwrite)
        notes = write_tables({path: self[name].table for name, path in paths.items()})
        others = {file for side in _SIDES for file in Path(folder).glob(f"{side}.*")} - set(paths.values())
        return notes + [f"{file} was there before, and is not part of this split." for file in sorted(others)]


def split_paths(
    folder: Path, dev: bool, file_format: str, inputs: Sequence[Path], overwrite: bool
) -> dict[str, Path]:
    """Where each side goes. Raises if any of them may not be written."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. A split needs a folder.")
    paths = {side: folder / f"{side}.{file_format.lstrip('.')}" for side in _SIDES}
    if not dev and (stale := paths.pop("dev")).exists():
        raise InputError(
            f"{stale} is not part of this split, and may share jokes with it. Move it away first."
        )
    for path in paths.values():
        check_output(path, inputs=inputs, overwrite=overwrite)
    return paths


def split_corpus(
    corpora: Corpora,
    test: float = 0.2,
    *,
    dev: float = 0.0,
    seed: int = 0,
    threshold: float = NEAR_THRESHOLD,
    kinds: Kinds = ALL_KINDS,
) -> Split:
    """Pool a corpus's splits and split it afresh, so that no copy, retelling or fragment crosses.

    Args:
        corpora: A name, a path, a `Corpus`, a DataFrame or a list of them.
        test: The share of the rows to test on.
        dev: The share for a third side, if one is wanted.
        seed: Fixes which families go where.
        threshold: The least similarity of near copies.
        kinds: The kinds of copy that make a family, such as `"near,retold"` or `"all"`.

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
    selection = as_selection(corpora)
    corpus = pool(selection.parts, merge=True)
    copies, classes = Copies(selection.parts, threshold, match_kinds(kinds)), coarse_classes(corpus)
    family = numbered(copies.family_of)
    asked = {"train": 1 - test - dev, "dev": dev, "test": test}
    shares = {name: share for name, share in asked.items() if share}
    side_of = _assign(family.tolist(), classes.codes.tolist(), list(shares.values()), seed)[family]
    largest, sides = int(np.bincount(family).max()), []
    for number, (name, wanted) in enumerate(shares.items()):
        rows = np.flatnonzero(side_of == number)
        if not len(rows):
            raise InputError(
                f"{corpus.name} cannot be split: {name} would be empty. Its {len(corpus):,} rows make "
                f"{family.max() + 1:,} joke families, and the largest has {largest:,} rows."
            )
        labels = dict(zip(classes.names, classes.counts(rows).tolist(), strict=True))
        part = corpus.take(rows.tolist(), f"{corpus.name}/{name}", name)
        families = len(np.unique(family[rows]))
        sides.append(SplitSide(name, part, wanted, len(rows) / len(corpus), families, labels))
    signature = copies.signature(test=test, dev=dev or None, seed=seed)
    return Split(tuple(sides), largest, selection.missing, selection.notes, signature)


def _assign(family_of: list[int], strata: list[int], shares: list[float], seed: int) -> Ints:
    """Each side gets its share of each make-up of family, and the rest go where their labels are scarcest.

    Balancing labels alone would favour a small side with the families whose labels conflict.
    """
    families: list[Counter[int]] = [Counter() for _ in range(max(family_of) + 1)]
    for family, stratum in zip(family_of, strata, strict=True):
        # Every row is in one more stratum, or each rare label would round towards the largest side.
        families[family].update([stratum, _EVERY_ROW])
    order = list(range(len(families)))
    random.Random(seed).shuffle(order)
    # Large families first, so that single rows can even out what they upset.
    order.sort(key=lambda family: -families[family].total())
    alike: dict[object, list[int]] = defaultdict(list)
    for family in takewhile(lambda family: families[family][_EVERY_ROW] > 1, order):
        alike[frozenset(families[family].items())].append(family)
    held: list[Counter[int]] = [Counter() for _ in shares]
    side_of = np.full(len(families), -1)
    for members in alike.values():
        dealt = [side for side, share in enumerate(shares) for _ in range(int(share * len(members) + 1e-9))]
        for family, side in zip(members, dealt, strict=False):
            side_of[family] = side
            held[side].update(families[family])
    for family in order:
        if side_of[family] < 0:
            counts, half = families[family].items(), families[family][_EVERY_ROW] / 2
            fullness = [
                sum(count * (has[stratum] + half) for stratum, count in counts) / share
                for has, share in zip(held, shares, strict=True)
            ]
            side_of[family] = side = fullness.index(min(fullness))
            held[side].update(families[family])
    return side_of
