"""Claims that jokes with some labels are funnier than jokes with others."""

import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import nan
from pathlib import Path
from typing import Any

import numpy as np

from humourkit.arrays import Floats, Mask
from humourkit.errors import InputError
from humourkit.labelling import NO_MECHANISM, Answer
from humourkit.labelling.answers import PRIMARY
from humourkit.labelling.trust.corrections import Corrected
from humourkit.prompts import Taxonomy
from humourkit.results import result
from humourkit.settings import read_toml_text
from humourkit.stats.effects import effects
from humourkit.stats.intervals import Interval, counted_once, too_few
from humourkit.study.design import StudyDesign, count_families
from humourkit.study.sample import Sample
from humourkit.text import normalise

_SHIPPED = Path(__file__).parent / "data" / "claims.toml"
_WORDS = {"type": "string", "minLength": 1}
_LABELS = {"type": ["string", "array"], "minLength": 1, "minItems": 1, "items": _WORDS}
_CLAIM = {
    "type": "object",
    "required": ["id", "statement", "higher"],
    "additionalProperties": False,
    "properties": {
        **{"id": _WORDS, "statement": _WORDS, "higher": _LABELS, "lower": _LABELS},
        "by": {"enum": ["any", "primary"]},
    },
}
NOT_ASSESSED = Interval(None, None, None, "not assessed")


class ClaimVerdict(StrEnum):
    """Whether a claim's interval lies above zero, below it or across it, or why there is none."""

    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    UNCONFIRMED = "unconfirmed"
    """The interval spans zero. That is not evidence of no effect."""
    UNTESTABLE = "untestable"
    NOT_ASSESSED = "not assessed"
    """The labeller judged none of the categories that one side names."""


@dataclass(frozen=True)
class Claim:
    """That jokes with any of the `higher` labels are funnier than those with any of the `lower`."""

    id: str
    statement: str
    higher: tuple[str, ...]
    lower: tuple[str, ...] = ()
    """Empty means every other row."""
    by: str = "any"
    """`primary` ignores a row's further mechanisms."""


@dataclass(frozen=True)
class Side:
    """The rows on one side of a claim, and their mean grade with each family counting once."""

    rows: int
    families: int
    mean_grade: float | None


@dataclass(frozen=True)
class ClaimEstimate(Corrected):
    """A claim's difference in mean grade within each split of a `task`, as people's labels correct it."""

    id: str
    statement: str
    task: str
    verdict: ClaimVerdict
    sides: tuple[int, int]
    """How many joke families people put on the higher side, and on the lower."""


@result
class ClaimResult:
    """A claim's verdict, and the two sides that it rests on."""

    claim: Claim
    verdict: ClaimVerdict
    higher: Side
    lower: Side
    on_both_sides: int
    """These rows are left out."""
    difference: Interval
    """In mean grade, within each split."""
    not_assessed: tuple[str, ...] = ()
    """The categories that the claim names and the labeller did not judge."""
    corrected: ClaimEstimate | None = None
    """Given people's labels, what they make of it. `verdict` and `difference` are then the corrected ones."""

    def with_correction(self, found: ClaimEstimate) -> "ClaimResult":
        """Return the same, with the verdict and the difference that people's labels give."""
        return replace(self, verdict=found.verdict, difference=found.interval, corrected=found)


class Sides:
    """Which side of a claim an answer puts its row on."""

    def __init__(self, claim: Claim, taxonomy: Taxonomy) -> None:
        self._by_primary, self._ids = claim.by == "primary", taxonomy.ids
        self._mechanisms = {mechanism.id for mechanism in taxonomy.mechanisms}
        self._named = [_ids(side, taxonomy, claim.id) for side in (claim.higher, claim.lower) if side]
        self._needed = [ids | self._mechanisms if NO_MECHANISM in ids else ids for ids in self._named]
        self.deciding = {PRIMARY} if self._by_primary else set()
        """All that the side depends on."""
        self.deciding.update(*self._needed)

    def lacks_a_side(self, unknown: Collection[str]) -> bool:
        """Return whether one side names nothing but these categories."""
        return any(ids and ids <= {*unknown, NO_MECHANISM} for ids in self._needed)

    def held(self, answer: Answer, unseen: Collection[str] = ()) -> tuple[bool, bool]:
        """Return whether an answer has a label of the higher side, and one of the lower, besides `unseen`."""
        labels = (
            {answer.primary, *answer.bonuses} if self._by_primary else {*answer.labels}.difference(unseen)
        )
        labels |= {NO_MECHANISM} if labels.isdisjoint(self._mechanisms) else set()
        higher, *lower = (not labels.isdisjoint(ids) for ids in self._named)
        return higher, lower[0] if lower else not higher

    def of(self, answer: Answer) -> tuple[float, float]:
        """Return 1 for the one side that an answer is on, if any, and else 0. NaN if it cannot tell."""
        if self.lacks_a_side(answer.unknown) or (self._by_primary and PRIMARY in answer.unknown):
            return nan, nan
        higher, lower = self.held(answer)
        return higher and not lower, lower and not higher

    def chances(self, likelihoods: Floats) -> Floats:
        """Return `of` from likelihoods, as if they were independent. A poor guess costs only width."""
        absent = 1 - np.nan_to_num(likelihoods)
        bare = absent[:, : len(self._mechanisms)].prod(axis=1)
        higher, *lower = (
            1
            - absent[:, [name in ids for name in self._ids]].prod(axis=1) * (1 - bare * (NO_MECHANISM in ids))
            for ids in self._named
        )
        both = [higher * (1 - lower[0]), lower[0] * (1 - higher)] if lower else [higher, 1 - higher]
        return np.where(np.isnan(likelihoods).all(axis=1, keepdims=True), nan, np.column_stack(both))


def load_claims(files: Sequence[Path | str], taxonomy: Taxonomy) -> tuple[Claim, ...]:
    """The shipped claims, and then those in `files`, whatever their order."""
    claims: dict[str, Claim] = {}
    for path in [_SHIPPED, *sorted(map(Path, files))]:
        for claim in _read(path):
            if claims.setdefault(claim.id, claim) != claim:
                raise InputError(f"{path}: the id {claim.id!r} is taken by another claim. Choose a new one.")
            where = f"{path}, {claim.id}"
            higher, lower = (_ids(side, taxonomy, where) for side in (claim.higher, claim.lower))
            if shared := higher & lower:
                raise InputError(f"{where}: {min(shared)} is on both sides of the contrast.")
    return tuple(claims.values())


def judge_claim(claim: Claim, sample: Sample, design: StudyDesign) -> ClaimResult:
    """Compare the mean grades of a claim's two sides in a sample, with the design's resamples."""
    named = Sides(claim, sample.taxonomy)
    unseen = tuple(name for name in sample.not_assessed if name in named.deciding)
    if named.lacks_a_side(unseen):
        empty = Side(0, 0, None)
        return ClaimResult(claim, ClaimVerdict.NOT_ASSESSED, empty, empty, 0, NOT_ASSESSED, unseen)
    first, second = np.array([named.held(answer, sample.not_assessed) for answer in sample.answers]).T
    settled = np.array([claim.by != "primary" or PRIMARY not in a.unknown for a in sample.answers])
    sides = first & ~second & settled, second & ~first & settled
    higher, lower = (_side(sample, rows) for rows in sides)
    difference = _difference(sample, sides, design)
    on_both = int(np.sum(first & second))
    return ClaimResult(claim, verdict_on(difference), higher, lower, on_both, difference, unseen)


def verdict_on(difference: Interval) -> ClaimVerdict:
    """Return what a difference's interval says of its claim."""
    if difference.low is None or difference.high is None:
        return ClaimVerdict.UNTESTABLE
    if difference.low > 0:
        return ClaimVerdict.SUPPORTED
    return ClaimVerdict.CONTRADICTED if difference.high < 0 else ClaimVerdict.UNCONFIRMED


def _side(sample: Sample, rows: Mask) -> Side:
    weights = counted_once(sample.families, rows)
    mean = float(np.average(sample.grades, weights=weights)) if rows.any() else None
    return Side(int(rows.sum()), count_families(sample.families[rows]), mean)


def _difference(sample: Sample, sides: tuple[Mask, Mask], design: StudyDesign) -> Interval:
    if why_not := too_few(*(sample.families[rows] for rows in sides)):
        return Interval(None, None, None, why_not)
    used = sides[0] | sides[1]
    columns = sides[0][used, None], sample.grades[used], sample.strata[used], sample.families[used]
    return effects(*columns, design.resamples, design.seed)[0]


def _ids(names: Sequence[str], taxonomy: Taxonomy, where: str) -> set[str]:
    groups = {
        **{g: {m.id for m in taxonomy.mechanisms if m.group == g} for g in ("logical", "imagistic")},
        "mechanism": {mechanism.id for mechanism in taxonomy.mechanisms},
        "bonus": {bonus.id for bonus in taxonomy.bonuses},
        NO_MECHANISM: {NO_MECHANISM},
    }
    known = {normalise(name): {c.id} for c in taxonomy.categories for name in taxonomy.names_of(c)} | groups
    if unknown := [name for name in names if normalise(name) not in known]:
        choices = ", ".join([*groups, *(category.id for category in taxonomy.categories)])
        raise InputError(f"{where}: {unknown[0]!r} is not a label of {taxonomy.title}. Use {choices}.")
    return {found for name in names for found in known[normalise(name)]}


def _read(path: Path) -> list[Claim]:
    import jsonschema

    table = tomllib.loads(read_toml_text(path))
    entries: Any = table.get("claims")
    if set(table) != {"claims"} or not isinstance(entries, list):
        raise InputError(f"{path} must hold only [[claims]] tables, each with id, statement and higher.")
    claims = []
    for number, entry in enumerate(entries, 1):
        if error := next(jsonschema.Draft202012Validator(_CLAIM).iter_errors(entry), None):
            place = "".join(f", {step}" for step in list(error.absolute_path)[:1])
            raise InputError(f"{path}, claim {number}{place}: {error.message[:200]}.")
        sides = {key: entry.get(key, ()) for key in ("higher", "lower")}
        labels = {key: (side,) if isinstance(side, str) else tuple(side) for key, side in sides.items()}
        claims.append(Claim(**entry | labels))
    return claims
