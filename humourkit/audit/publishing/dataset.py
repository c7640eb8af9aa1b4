"""Everything that a data card states about a split, with no path of the machine that made it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from humourkit.arrays import offsets
from humourkit.audit.checks import CHECKS
from humourkit.audit.copies import AnyCorpus
from humourkit.audit.duplicates import DuplicatesResult, run_checks, searched_tasks
from humourkit.audit.publishing.layout import Feature, typed
from humourkit.audit.splits import Split
from humourkit.corpora import Table, pool
from humourkit.corpora.loader import is_public
from humourkit.corpora.table import listed
from humourkit.errors import InputError


@dataclass(frozen=True)
class Publication:
    """A split, ready to be written with its card.

    Attributes:
        names: What the card calls each source part, by its own name.
        terms: The licence or terms of each of the user's own parts for which they were given.
        tables: Each side's rows, and `record` the dropped ones.
        audit: Every check, run afresh on the sides.
    """

    split: Split
    names: Mapping[str, str]
    terms: Mapping[str, str]
    tables: Mapping[str, Table]
    record: Table
    features: Sequence[Feature]
    audit: DuplicatesResult


def prepare(split: Split, ending: str, terms: Sequence[str]) -> Publication:
    """Audit a split, and type its columns for files with this `ending`. `terms` are as for `publish`."""
    names, stated = _public_names(split.parts), terms_of(split.parts, terms)
    sides = [replace(side.corpus, name=side.name, task="this data set", files=()) for side in split.sides]
    audit = run_checks(searched_tasks(sides, split.threshold, split.kinds), (), CHECKS.values())

    def without_paths(table: Table) -> Table:
        if len(split.parts) == 1:
            return table
        *_, source = sides[0].table.columns
        return Table({**table.columns, source: [names[name] for name in table.columns[source]]})

    stacked = Table.stacked([without_paths(side.table) for side in sides])
    table, features = typed(replace(pool(sides), table=stacked), ending)
    bounds = pairwise(offsets(np.array([len(side) for side in sides])).tolist())
    tables = {side.name: table.take(range(*rows)) for side, rows in zip(sides, bounds, strict=True)}
    return Publication(split, names, stated, tables, without_paths(split.record), features, audit)


def terms_of(parts: Sequence[AnyCorpus], terms: Sequence[str]) -> dict[str, str]:
    """Return the terms of each of the user's own parts, from texts such as `a.csv=CC BY 4.0` or `MIT`."""
    own = [part for part in parts if part.source is None]
    stated: dict[str, str] = {}
    for given in terms:
        file, _, text = given.partition("=")
        named = [
            part for part in own if file in (part.name, *(n for f in part.files for n in (str(f), f.name)))
        ]
        if not own or (text and not named and not {" ", ":"} & set(file)):
            mine = (
                f"Yours are {listed(part.name for part in own)}." if own else "Public corpora have their own."
            )
            raise InputError(f"--terms {given!r} is for none of your own sources. {mine}")
        stated = stated | {p.name: text for p in named} if named else {p.name: given for p in own} | stated
    return stated


def _public_names(parts: Sequence[AnyCorpus]) -> dict[str, str]:
    """A file's name keeps only as many of its folders as tell the files apart."""
    files = {part.name: part.files[0] for part in parts if part.files and not is_public(part.name)}
    paths, kept = set(files.values()), 1
    while len({path.parts[-kept:] for path in paths}) < len(paths):
        kept += 1
    short = {name: name.replace(str(file), "/".join(file.parts[-kept:]), 1) for name, file in files.items()}
    return {part.name: short.get(part.name, part.name) for part in parts}
