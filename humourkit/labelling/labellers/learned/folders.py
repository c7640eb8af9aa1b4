"""A learned labeller's folder: a card in JSON, and each language's weights as plain arrays."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import msgspec
import numpy as np

from humourkit.errors import InputError
from humourkit.labelling.labellers import CARD
from humourkit.labelling.labellers.learned.model import Weights
from humourkit.labelling.labellers.scope import CategoryScope, LearntRows

FORMAT = 1
TAXONOMY, OWN_TEXTS = "taxonomy.toml", "texts.json"


@dataclass(frozen=True)
class LanguageCard:
    """What the model of one language needs besides its weights."""

    encoder: str | None
    """A Hub name, a path, or `./NAME` for a fine-tuned encoder inside the labeller's folder."""
    thresholds: Mapping[str, float]
    """For each category that the weights score, in their order, the probability from which it is present."""


@dataclass(frozen=True)
class LabellerCard:
    """All that a learned labeller says of itself."""

    labeller_format: int
    name: str
    """What its runs call it: its folder's name when it was trained, so that the folder can be renamed."""
    languages: Mapping[str, LanguageCard]
    one_class_each: bool
    """Whether every training row had exactly one class, so that every answer has too."""
    scope: tuple[CategoryScope, ...]
    credits: tuple[str, ...]
    learnt: LearntRows


@dataclass(frozen=True)
class _Version:
    labeller_format: int


def read_card(folder: Path) -> LabellerCard:
    """Return the card in a folder, or raise InputError, which says what is wrong with it."""
    try:
        content = (folder / CARD).read_bytes()
        if msgspec.json.decode(content, type=_Version).labeller_format > FORMAT:
            raise InputError(f"{folder} was trained by a later humourkit. Upgrade it.")
        return msgspec.json.decode(content, type=LabellerCard)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"{folder / CARD} is not a labeller's card: {error}.") from None


def read_weights(folder: Path, language: str) -> Weights:
    """Return the weights of one language in a folder, or raise InputError if they are missing or damaged."""
    try:
        with np.load(_weights_file(folder, language), allow_pickle=False) as arrays:
            return {name: arrays[name].astype(np.float32) for name in arrays}
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise InputError(f"Cannot read {_weights_file(folder, language)}: {error}. Train it again.") from None


def stored_form(weights: Weights) -> Weights:
    """Return weights as they will be after saving, which halves the precision of the large ones."""
    return {
        name: w.astype(np.float16 if name in ("grams", "rarity", "hidden") else np.float32)
        for name, w in weights.items()
    }


def write_weights(folder: Path, language: str, weights: Weights) -> None:
    """Write one language's weights into a folder, in their stored form."""
    np.savez_compressed(_weights_file(folder, language), allow_pickle=False, **stored_form(weights))


def write_labeller(folder: Path, card: LabellerCard, weights: Mapping[str, Weights]) -> None:
    """Write a card, and each language's weights in their stored form, into a folder."""
    for language, arrays in weights.items():
        write_weights(folder, language, arrays)
    (folder / CARD).write_bytes(msgspec.json.format(msgspec.json.encode(card)) + b"\n")


def identity_of(folder: Path, card: LabellerCard) -> str:
    """Return a digest that changes with a folder's weights, thresholds or scope, and not with its place."""
    whole = hashlib.sha256(msgspec.json.encode([card.languages, card.one_class_each, card.scope]))
    for file in sorted([*folder.glob("weights-*.npz"), *folder.glob("encoder-*/*.safetensors")]):
        with file.open("rb") as opened:
            whole.update(hashlib.file_digest(opened, "sha256").digest())
    return whole.hexdigest()[:12]


def encoder_in(folder: Path, card: LanguageCard) -> str | None:
    """Return the name by which a language's encoder is loaded."""
    return str(folder / card.encoder) if card.encoder and card.encoder.startswith("./") else card.encoder


def _weights_file(folder: Path, language: str) -> Path:
    return folder / f"weights-{language}.npz"
