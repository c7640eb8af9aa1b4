"""A frozen proxy of people's preference: its folder, and how it scores a text. `proxy_fit` makes one."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from humourkit.arrays import Floats
from humourkit.audit.copies import corpus_of
from humourkit.corpora import Corpus, Funniness, LabelKind, Selection, Storage, pool, tasks_of
from humourkit.corpora.table import listed
from humourkit.errors import InputError
from humourkit.labelling.labellers.learned.folders import read_weights
from humourkit.labelling.labellers.learned.model import Features, Weights, ear_for, weighted_grams
from humourkit.labelling.labellers.learned.units import LANGUAGE_NAMES, Units
from humourkit.models.local.loader import check_installed
from humourkit.models.local.states import Encoder
from humourkit.rl.files import read_record
from humourkit.rl.formula import is_written_in
from humourkit.stats import Interval

CARD, TEXTS = "proxy.json", "texts.json"
_BATCH = 256


@dataclass(frozen=True)
class ProxyCard:
    """All that a proxy says of itself."""

    corpus: str
    language: str
    encoder: str | None
    mean: float
    """The mean grade of the rows that it learnt from."""
    lowest: float
    highest: float
    """The range of its scores for those rows. It never scores outside that, where it has seen nothing."""
    rho: Interval
    """On the held-out rows."""


@dataclass(frozen=True)
class ProxyRow:
    """A rated row of the proxy's corpus."""

    id: str
    text: str
    learnt: bool


@dataclass(frozen=True)
class ProxyWorking:
    """How one text's grade comes about: the corpus's mean, and what each view of the text adds to it."""

    score: float
    mean: float
    grams: float = 0.0
    length: float = 0.0
    encoder: float = 0.0
    was_read: bool = False


class Proxy:
    """The proxy in a folder from `rl proxy`. A text that is blank or in another language gets its lowest."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).expanduser()
        if not (self.folder / CARD).is_file():
            raise InputError(
                f"{self.folder} holds no proxy. Fit one on graded jokes, as in "
                f"`humourkit rl proxy ccl2019/task2 --out {self.folder}`, or name its folder with --proxy."
            )
        self.card = read_record(self.folder / CARD, ProxyCard)
        self.title, self.reads = f"learnt from {self.card.corpus}", LANGUAGE_NAMES[self.card.language]
        self._weights = read_weights(self.folder, self.card.language)
        if self.card.encoder:
            check_installed(f"The proxy in {self.folder}", "torch", "transformers")
        self._encoder = self.card.encoder and Encoder(self.card.encoder, ear_for(self.card.language).rivals)

    @cached_property
    def identity(self) -> str:
        """A digest that changes with the weights, and not with the folder's place."""
        arrays = b"".join(self._weights[name].tobytes() for name in sorted(self._weights))
        return hashlib.sha256(msgspec.json.encode(self.card) + arrays).hexdigest()[:12]

    @cached_property
    def rows(self) -> list[ProxyRow]:
        """The rows that it learnt from, and those that it was scored on."""
        return read_record(self.folder / TEXTS, list[ProxyRow])

    def learnt_texts(self, storage: Storage | None = None) -> list[str]:
        """Return the texts that it learnt from, which are in its own folder."""
        return [row.text for row in self.rows if row.learnt]

    def corpus(self) -> Corpus[LabelKind]:
        """Return all its rows as a corpus with no labels."""
        ids, name = tuple(row.id for row in self.rows), f"{self.card.corpus} (the proxy's)"
        return replace(corpus_of([row.text for row in self.rows]), name=name, task=name, ids=ids)

    def scores(self, texts: Sequence[str]) -> list[float]:
        """Return the grade that people would be expected to give each text."""
        return [working.score for working in self.workings(texts)]

    def workings(self, texts: Sequence[str]) -> list[ProxyWorking]:
        """Return each text's working."""
        card, found = self.card, {}
        read = [text for text in dict.fromkeys(texts) if is_written_in(text, card.language)]
        for start in range(0, len(read), _BATCH):
            units = Units.of(batch := read[start : start + _BATCH], card.language)
            features = Features(units, self._encoder.read(units.passages()) if self._encoder else None)
            for text, parts in zip(batch, shares_of(features, self._weights).tolist(), strict=True):
                grade = round(min(max(card.mean + sum(parts), card.lowest), card.highest), 6)
                found[text] = replace(ProxyWorking(grade, card.mean, *parts), was_read=True)
        return [found.get(text, ProxyWorking(card.lowest, card.mean)) for text in texts]


def open_proxy(proxy: Proxy | Path | str) -> Proxy:
    """Return a proxy as it is, or the one in a folder. Raises InputError if that holds none."""
    return proxy if isinstance(proxy, Proxy) else Proxy(proxy)


def graded_task(selection: Selection) -> Corpus[Funniness]:
    """Return the one task among some parts that has funniness labels. With none, raise LabelKindError."""
    tasks = tasks_of(selection.parts)
    graded = [task for task in tasks if isinstance(task[0].kind, Funniness)] or tasks[:1]
    if len(graded) > 1:
        raise InputError(
            f"The grades of {listed([task[0].task for task in graded])} are not to be pooled. Name one."
        )
    return pool(graded[0]).require(Funniness)


def log_lengths(units: Units) -> Floats:
    """Return the logarithm of each text's number of units."""
    return np.asarray(np.log(np.diff(units.bounds)), float)


def shares_of(features: Features, weights: Weights) -> Floats:
    """Return what each text's grams, length and, if there is one, encoder add to the mean grade."""
    views = [weighted_grams(features, weights["rarity"]) @ weights["grams"], log_lengths(features.units)]
    if features.states is not None:
        views.append(features.pooled(None) @ weights["pooled"])
    shares: Floats = (np.column_stack(views) - weights["centre"]) * weights["last"]
    return np.where(np.isfinite(shares), shares, 0)
