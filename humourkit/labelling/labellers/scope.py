"""What a labeller says of itself: how each category was checked, and which rows it learnt from."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from humourkit.corpora import Storage, load
from humourkit.errors import InputError
from humourkit.results import result
from humourkit.signature import digest
from humourkit.stats import Interval


class LearntRowsUnknownError(InputError):
    """The texts that a labeller learnt from cannot be had, so it cannot be scored."""


class Check(StrEnum):
    """How far a labeller's word on one category has been tested."""

    CHECKED = "checked"
    """It beat chance and length on rows that it did not learn from."""
    UNCHECKED = "unchecked"
    NOT_ASSESSED = "not assessed"


@dataclass(frozen=True)
class HeldOutScore:
    """How well one label was found on joke families that the labeller did not learn from."""

    positives: int
    negatives: int
    auc: Interval
    length_auc: float | None
    """What the texts' length alone scores, in whichever direction is better."""
    f1: float
    calibration_error: float | None
    """The mean gap between a probability and how often it comes true, over ten bins.

    None for a label that several categories answer to. F1 counts rows, and the others count a family once.
    """


@dataclass(frozen=True)
class CategoryScope:
    """One category in one language: whether it is assessed, what it was learnt from, and how it scored."""

    category: str
    language: str
    """`zh`, `en`, or `any` for every language that has no entry of its own."""
    check: Check
    learnt_from: tuple[str, ...] = ()
    score: HeldOutScore | None = None
    note: str = ""


@dataclass(frozen=True)
class LearntRows:
    """The rows that a labeller learnt from, so that it is never scored on them. It holds no text."""

    public: Mapping[str, str] = field(default_factory=dict)
    """For each public part, a bit for each of its rows, as one hexadecimal number."""
    own: Mapping[str, str] = field(default_factory=dict)
    """For each file of a user's own texts in a labeller's folder, by its digest, where it was last seen."""

    def own_texts(self) -> list[str]:
        """Return the user's own texts, or raise LearntRowsUnknownError if their file is gone or changed."""
        texts = []
        for name, place in self.own.items():
            if (
                not Path(place).is_file()
                or digest(content := Path(place).read_text("utf-8", "replace"))[:32] != name
            ):
                raise LearntRowsUnknownError(
                    f"The texts that this run's labeller learnt from are no longer in {place}, so they "
                    "cannot be left out. If its folder has moved, resume the run with the new --model."
                )
            texts += json.loads(content)
        return texts

    def texts(self, storage: Storage | None = None) -> list[str]:
        """Return every text that was learnt from. Public corpora are loaded again, through `storage`."""
        texts = self.own_texts()
        for part, number in self.public.items():
            bits = f"{int(number, 16):b}"[::-1]
            texts += [
                text for text, bit in zip(load(part, storage=storage).texts, bits, strict=False) if bit == "1"
            ]
        return texts


@result
class LabellerScope:
    """A labeller's statement on every category, from `Labeller.scope`."""

    model: str
    taxonomy: str
    categories: tuple[CategoryScope, ...]
    names: Mapping[str, str]
    """Each category's name, by its id."""
    credits: tuple[str, ...]
    """Who labelled the rows that it learnt from."""
    signature: str
