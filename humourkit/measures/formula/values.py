"""The values behind y·G: the book's, if their owner supplies them, or the reconstruction's placeholders."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from humourkit.arrays import Floats
from humourkit.errors import InputError
from humourkit.prompts import BookValuesError, Taxonomy, TaxonomyEntry, load_taxonomy
from humourkit.signature import digest

TaxonomySource = Taxonomy | Path | str | None
# One row for each gag, and one column for each category, mechanisms first.
Flags = NDArray[np.bool_]

_NO_LABEL = "G is 0 with no mechanism, and y is 1 with no bonus."
_LARGEST = "With several mechanisms or several bonuses in one gag, the largest counts."


class MissingValuesError(InputError):
    """A user's taxonomy gives some category no G or y."""


@dataclass(frozen=True)
class FormulaScorer:
    """The values that turn a gag's labels into seconds of laughter, and the rule that combines them."""

    taxonomy: Taxonomy
    values: Mapping[str, float]
    """G for each mechanism and y for each bonus, by id, in the taxonomy's order."""
    takes_largest: bool = True
    """The book's own rule for several labels in one gag (式 9-2) is not known."""

    @property
    def title(self) -> str:
        """The scorer's name, which says whose values it has."""
        if self.taxonomy.origin == "reconstruction":
            return self.taxonomy.title
        whose = "the book's values" if self.taxonomy.origin == "book" else "custom values"
        rule = ", combined by the reconstruction's rule" if self.takes_largest else ""
        return f"{self.taxonomy.title} ({whose}{rule})"

    @property
    def assumptions(self) -> tuple[str, ...]:
        """All that this scorer does without the book's warrant."""
        guessed = sum(map(self.is_placeholder, self.taxonomy.categories))
        placeholders = f"{guessed} of the {len(self.values)} values of G and y are placeholders."
        return (*[placeholders] * bool(guessed), _NO_LABEL, *[_LARGEST] * self.takes_largest)

    @property
    def fingerprint(self) -> str:
        """A short digest of the values and the rule."""
        return digest(repr((sorted(self.values.items()), self.takes_largest)))[:12]

    @staticmethod
    def is_placeholder(category: TaxonomyEntry) -> bool:
        """Whether a category's G or y is a guess, and not attested."""
        return category.provenance.get("g" if category.group else "y") != "attested"

    def factors(self, flags: Flags) -> tuple[Floats, Floats]:
        """Each gag's G and y, from its row of `flags`."""
        priced = np.hsplit(flags * np.array(list(self.values.values())), [len(self.taxonomy.mechanisms)])
        g, y = (side.max(axis=1, initial=0) for side in priced)
        return g, np.where(y > 0, y, 1.0)

    def seconds(self, flags: Flags) -> Floats:
        """Each gag's y·G, from its row of `flags`."""
        return product(*self.factors(flags))

    def check_combinable(self, labels: Sequence[str], where: str) -> None:
        """Refuse several mechanisms, or several bonuses, in the gag `where` if there is no rule for them."""
        if len(labels) > 1 and not self.takes_largest:
            raise InputError(
                f"{where} has {' and '.join(labels)}, and the book's rule for "
                "several labels in one gag is not known. Give that gag's own G or y in a sheet, or pass "
                "--assume-largest to use the reconstruction's rule, which the output will then name."
            )


def product(g: Floats, y: Floats) -> Floats:
    """G times y, rounded so that two equal times tie whatever their factors."""
    return np.round(g * y, 9)


def flags_of(labels: Sequence[Collection[str]], taxonomy: Taxonomy) -> Flags:
    """Which of the taxonomy's categories each gag has, from the ids in its `labels`."""
    ids = taxonomy.ids
    return np.array([[name in held for name in ids] for held in labels], bool).reshape(-1, len(ids))


def book_scorer(taxonomy: TaxonomySource = None, *, assume_largest: bool = False) -> FormulaScorer:
    """The book's own values. Raises BookValuesError unless `taxonomy` is the template, filled in."""
    if taxonomy is None:
        raise BookValuesError
    loaded = load_taxonomy(taxonomy)
    return FormulaScorer(loaded, loaded.book_values(), assume_largest)


def reconstruction_scorer() -> FormulaScorer:
    """The scorer of our reconstruction, most of whose values are placeholders."""
    return scorer_for(load_taxonomy())


def scorer_for(
    taxonomy: TaxonomySource = None,
    *,
    labelled_under: Taxonomy | None = None,
    book: bool = False,
    assume_largest: bool = False,
) -> FormulaScorer:
    """The scorer of `taxonomy`, or else of the one that a run was labelled under, or the reconstruction's.

    `book` and `assume_largest` are as for `laughter_time`.
    """
    chosen = labelled_under if taxonomy is None and labelled_under else load_taxonomy(taxonomy)
    if book or chosen.origin == "book":
        scorer = book_scorer(chosen, assume_largest=assume_largest)
    elif unpriced := [category.id for category in chosen.categories if not (category.g or category.y)]:
        raise MissingValuesError(f"{chosen.title} gives no G or y for {', '.join(unpriced)}.")
    else:
        scorer = FormulaScorer(chosen, {c.id: float(c.g or c.y or 0) for c in chosen.categories})
    if labelled_under and _outline(labelled_under) != _outline(chosen.in_language(labelled_under.language)):
        raise InputError(
            f"The run was labelled under {labelled_under.title}, whose categories are not those of "
            f"{chosen.title}. Label again with `humourkit label run --taxonomy {chosen.path}`."
        )
    return scorer


def _outline(taxonomy: Taxonomy) -> set[tuple[str, str, str | None]]:
    return {(category.id, category.name, category.group) for category in taxonomy.categories}


G_RANGES = {"imagistic": (0.5, 0.9), "logical": (1.0, 2.0)}
"""In seconds. These are attested."""
_TRIED_Y = (1.0, 2.0, 4.0, 6.0)
"""No range is attested for y, so these run from no bonus at all to twice the placeholder."""
RANGES = "The ranges of G are attested. No range is attested for y."
DRAWS = 200
# Which end of its range the imagistic group takes, and which the logical.
_CORNERS = {"lowest": (0, 0), "highest": (1, 1), "closest": (1, 0), "furthest apart": (0, 1)}


@dataclass(frozen=True)
class Scenario:
    """A scorer with its placeholders for `G` or for `y` at another setting."""

    varies: str
    setting: str
    scorer: FormulaScorer


def scenarios(scorer: FormulaScorer) -> list[Scenario]:
    """The scorer with G at each corner of its ranges, then y at each value tried. What is attested stays."""
    mechanisms, bonuses = _placeholders(scorer)
    found = []
    for name, ends in _CORNERS.items() if mechanisms else ():
        g = {group: G_RANGES[group][end] for group, end in zip(G_RANGES, ends, strict=True)}
        setting = f"{name}: imagistic {g['imagistic']:.1f} s, logical {g['logical']:.1f} s"
        found.append(Scenario("G", setting, _with(scorer, {m: g[group] for m, group in mechanisms.items()})))
    for y in _TRIED_Y if bonuses else ():
        found.append(Scenario("y", f"placeholder at {y:g}", _with(scorer, dict.fromkeys(bonuses, y))))
    return found


def drawn_scorers(scorer: FormulaScorer, seed: int) -> list[FormulaScorer]:
    """Scorers with each placeholder G drawn on its own, which unlike a corner can reorder a group."""
    mechanisms, _ = _placeholders(scorer)
    random = _random(seed)
    return [
        _with(scorer, {name: random.uniform(*G_RANGES[group]) for name, group in mechanisms.items()})
        for _ in range(DRAWS if mechanisms else 0)
    ]


def permuted_scorers(scorer: FormulaScorer, seed: int) -> list[FormulaScorer]:
    """Scorers with the same values dealt out afresh: G among the mechanisms, and y among the bonuses."""
    random, taxonomy = _random(seed), scorer.taxonomy
    sides = [{c.id: scorer.values[c.id] for c in side} for side in (taxonomy.mechanisms, taxonomy.bonuses)]

    def dealt(side: dict[str, float]) -> dict[str, float]:
        return dict(zip(side, random.permutation(list(side.values())).tolist(), strict=True))

    return [_with(scorer, dealt(sides[0]) | dealt(sides[1])) for _ in range(DRAWS)]


def _placeholders(scorer: FormulaScorer) -> tuple[dict[str, str], list[str]]:
    """The mechanisms whose G is a guess, each with its group, and the bonuses whose y is."""
    guessed = list(filter(scorer.is_placeholder, scorer.taxonomy.categories))
    return {c.id: c.group for c in guessed if c.group}, [c.id for c in guessed if not c.group]


def _with(scorer: FormulaScorer, values: Mapping[str, float]) -> FormulaScorer:
    return replace(scorer, values={**scorer.values, **values})


def _random(seed: int) -> np.random.Generator:
    if seed < 0:
        raise InputError("--seed must be at least 0.")
    return np.random.default_rng(seed)
