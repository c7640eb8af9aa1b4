"""Which rows train and which are scored. A joke family is never on both sides, and no grade is looked at."""

from dataclasses import dataclass, replace

import numpy as np

from humourkit.arrays import Ints, Mask
from humourkit.defaults import RESAMPLES
from humourkit.errors import InputError
from humourkit.stats import FEWEST_FAMILIES

_FOLDS = 5
_FEWEST_RESAMPLES = 100


@dataclass(frozen=True)
class StudyDesign:
    """How models are tested: in `folds`, on a `test` share, or with neither, on the published split."""

    folds: int | None = _FOLDS
    test: float | None = None
    """The share of rows to hold out once, instead of cross-validating."""
    resamples: int = RESAMPLES
    seed: int = 0

    def __post_init__(self) -> None:
        if self.folds is not None and self.test is not None:
            raise InputError("Choose one of --folds, to cross-validate, and --test, to hold rows out once.")
        if self.folds is not None and not 2 <= self.folds <= FEWEST_FAMILIES:
            raise InputError(f"--folds must be from 2 to {FEWEST_FAMILIES}. Got {self.folds}.")
        if self.test is not None and not 0 < self.test < 1:
            raise InputError(f"--test is a share between 0 and 1, such as 0.2. Got {self.test:g}.")
        if self.resamples < _FEWEST_RESAMPLES or self.seed < 0:
            raise InputError(f"--resamples must be at least {_FEWEST_RESAMPLES}, and --seed at least 0.")

    @property
    def published(self) -> bool:
        """Whether the corpus's own split is used."""
        return self.folds is None and self.test is None

    def settled(self, families: Ints, published_test: Mask) -> "StudyDesign":
        """This design, or cross-validation if it wants a published split and there is none large enough."""
        sides = published_test, training_rows(families, published_test)
        usable = min(count_families(families[side]) for side in sides) >= FEWEST_FAMILIES
        return replace(self, folds=_FOLDS) if self.published and not usable else self

    def held_out(self, families: Ints, published_test: Mask) -> list[Mask]:
        """The rows that each fold scores."""
        if self.folds is not None:
            return [_places(families, self.seed) % self.folds == fold for fold in range(self.folds)]
        if self.test is None:
            return [published_test]
        held = some_families(families, self.test, self.seed)
        if (fewest := min(count_families(families[side]) for side in (held, ~held))) < FEWEST_FAMILIES:
            raise InputError(
                f"With --test {self.test:g}, one side has only {fewest} of the {FEWEST_FAMILIES} joke "
                "families that each needs. Change the share, or leave it out to cross-validate."
            )
        return [held]


def training_rows(families: Ints, held: Mask) -> Mask:
    """The rows with no relative among those held out. A published split can have some that do."""
    return ~np.isin(families, families[held])


def count_families(families: Ints) -> int:
    """Return how many different families some rows have, given each row's."""
    return len(np.unique(families))


def some_families(families: Ints, share: float, seed: int) -> Mask:
    """Whole families, drawn until they hold about this share of the rows. Never none of them, nor all."""
    places = _places(families, seed)
    reached = np.cumsum(np.bincount(places))[:-1]
    chosen: Mask = places <= np.abs(reached - share * len(families)).argmin()
    return chosen


def _places(families: Ints, seed: int) -> Ints:
    """Each row's family's place in a seeded order."""
    names, family = np.unique(families, return_inverse=True)
    return np.random.default_rng([seed, len(names)]).permutation(len(names))[family]
