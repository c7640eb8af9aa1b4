"""A taxonomy of mechanisms and language bonuses, read from a TOML file."""

import json
import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from humourkit.errors import HumourkitError, InputError
from humourkit.results import result
from humourkit.settings import read_toml_text

DATA = Path(__file__).parent / "data"
RECONSTRUCTION = DATA / "reconstruction.toml"
BOOK_TEMPLATE = DATA / "book-template.toml"


class BookValuesError(HumourkitError):
    """The book's own values were asked for, and nobody has supplied them."""

    def __init__(self) -> None:
        super().__init__(
            "The values of 《相声的有限元》 are not shipped, and the reconstruction is no stand-in. "
            "If you own the book, write a blank file with `humourkit label taxonomy --template book.toml`, "
            "fill it in, and pass it as --taxonomy."
        )


@dataclass(frozen=True)
class TaxonomyEntry:
    """One category of a taxonomy: a mechanism, or a language bonus."""

    id: str
    name: str
    definition: str
    provenance: Mapping[str, str]
    """For each field, `attested` or `reconstructed`."""
    group: str | None = None
    """`logical` or `imagistic`. A bonus has none."""
    g: float | None = None
    """A mechanism's seconds of laughter in the formula."""
    y: float | None = None
    """A bonus's multiplier in the formula."""
    english: str = ""
    example: str = ""


@result
class Taxonomy:
    """The categories that jokes are labelled with, and the guidance that a model gets with them."""

    name: str
    origin: str
    """`reconstruction`, `book` or `custom`."""
    mechanisms: tuple[TaxonomyEntry, ...]
    bonuses: tuple[TaxonomyEntry, ...]
    guidance: Mapping[str, str]
    path: Path = field(compare=False)
    toml: str = field(repr=False)
    human_labels: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """For some public corpora, the categories that answer to each label, in place of the manifest's."""

    @property
    def title(self) -> str:
        """The name for every output. A reconstruction always says that it is one."""
        unsaid = self.origin == "reconstruction" and "reconstruction" not in self.name.lower()
        return f"{self.name} (reconstruction)" if unsaid else self.name

    @property
    def categories(self) -> tuple[TaxonomyEntry, ...]:
        """The mechanisms, and then the bonuses."""
        return self.mechanisms + self.bonuses

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """The ids of the mechanisms, and then of the bonuses."""
        return tuple(category.id for category in self.categories)

    @property
    def names(self) -> dict[str, str]:
        """Each category's name, by its id."""
        return {category.id: category.name for category in self.categories}

    def difference(self, other: "Taxonomy") -> str | None:
        """Return why labels under `other` mean something else, or None. Examples and values do not count."""
        if self.title != other.title:
            return f"one is {self.title} and the other {other.title}"
        ours, theirs = ({c.id: (c.name, c.group, c.definition) for c in t.categories} for t in (self, other))
        changed = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
        return f"they differ on {', '.join(changed[:5])}" if changed else None

    def book_values(self) -> dict[str, float]:
        """Return the book's G for each mechanism and y for each bonus. Raises unless they are the book's."""
        values = {c.id: c.g or c.y for c in self.categories}
        if self.origin != "book" or not all(values.values()):
            raise BookValuesError
        return {name: value for name, value in values.items() if value}


def load_taxonomy(path: Taxonomy | Path | str | None = None) -> Taxonomy:
    """Return the taxonomy in a file, or by default the reconstruction. One that is loaded stays as it is.

    >>> len(load_taxonomy().mechanisms), len(load_taxonomy().bonuses)
    (10, 6)
    """
    if isinstance(path, Taxonomy):
        return path
    if path == "book" and not Path(path).exists():
        raise BookValuesError
    path = RECONSTRUCTION if path is None or path == "reconstruction" else Path(os.path.expanduser(path))  # noqa: PTH111
    return parse_taxonomy(read_toml_text(path), path)


def parse_taxonomy(toml: str, path: Path) -> Taxonomy:
    """Return the taxonomy in some TOML text. Errors name `path` as its file."""
    table = tomllib.loads(toml)
    if toml != RECONSTRUCTION.read_text(encoding="utf-8"):
        validate(table, path)
    mechanisms, bonuses = (
        tuple(TaxonomyEntry(**entry) for entry in table[key]) for key in ("mechanisms", "bonuses")
    )
    return Taxonomy(
        table["name"],
        table["origin"],
        mechanisms,
        bonuses,
        table["guidance"],
        path,
        toml,
        table.get("human_labels", {}),
    )


def validate(table: dict[str, Any], path: Path) -> None:
    """Raise InputError, naming `path` and each problem, unless parsed TOML is a complete taxonomy."""
    import jsonschema

    schema = json.loads((DATA / "taxonomy.schema.json").read_text(encoding="utf-8"))
    problems = [
        f"{_place(list(error.absolute_path))} is blank"
        if error.instance in ("", 0)
        else f"{_place(list(error.absolute_path))}: {error.message[-160:]}"
        for error in jsonschema.Draft202012Validator(schema).iter_errors(table)
    ]
    if not problems:
        entries = table["mechanisms"] + table["bonuses"]
        ids = [entry["id"] for entry in entries]
        problems += [f"the id {name!r} is used twice" for name in dict.fromkeys(ids) if ids.count(name) > 1]
        problems += _mapping_problems(table.get("human_labels", {}), ids)
        if table["origin"] == "book":
            problems += [
                f'{entry["id"]} has reconstructed fields, so origin cannot be "book"'
                for entry in entries
                if "reconstructed" in entry["provenance"].values()
            ]
    if problems:
        more = f"; and {len(problems) - 5} more" if len(problems) > 5 else ""
        raise InputError(f"{path} is not a complete taxonomy: {'; '.join(problems[:5])}{more}.")


def _mapping_problems(
    mappings: Mapping[str, Mapping[str, Sequence[str]]], ids: Sequence[str]
) -> Iterator[str]:
    for corpus, mapping in mappings.items():
        from humourkit.corpora.public.manifest import yardsticks  # Slow to load, and seldom needed.

        if corpus not in (known := yardsticks()):
            yield f"human_labels: {corpus!r} is not one of {', '.join(known)}"
            continue
        for label, names in mapping.items():
            if label not in (labels := known[corpus].categories):
                yield f"human_labels {corpus}: {label!r} is not one of {', '.join(labels)}"
            for name in (name for name in names if name not in ids):
                yield f"human_labels {corpus} {label} names {name!r}, which is not a category's id"


def _place(path: list[str | int]) -> str:
    return " ".join(str(step + 1) if isinstance(step, int) else step for step in path) or "the file"
