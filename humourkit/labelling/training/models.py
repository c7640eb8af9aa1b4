"""The model of one language, from its examples: encoded, fitted, and then scored on the held-out rows."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from humourkit.arrays import Mask
from humourkit.corpora.storage import cache_folder
from humourkit.labelling.labellers.learned import folders
from humourkit.labelling.labellers.learned.labeller import FROM_THE_RULES, JokeReader
from humourkit.labelling.labellers.learned.model import Features, Weights, ear_for
from humourkit.labelling.labellers.learned.units import ANY, CHINESE, ENGLISH, Units
from humourkit.labelling.labellers.scope import CategoryScope, Check
from humourkit.labelling.training.examples import FOLDS, Examples
from humourkit.labelling.training.fit import fit, is_learnable
from humourkit.labelling.training.scores import LabelScore, Marker
from humourkit.models.local.states import Encoder
from humourkit.progress import progress_bar
from humourkit.prompts import Taxonomy

ENCODERS = {
    CHINESE: "google-bert/bert-base-chinese",
    ENGLISH: "FacebookAI/roberta-base",
    ANY: "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
}
STATES_FILE = "encoder-states.sqlite"


@dataclass(frozen=True)
class LanguageTraining:
    """How many texts one language's model learnt from and was scored on."""

    language: str
    encoder: str | None
    learnt: int
    synthetic: int
    """The twins that it learnt from besides."""
    held_out: int
    copies_left_out: int
    """Training rows that were not used, because a test row is a copy of them, or a teacher learnt them."""
    macro_f1: float | None
    """The mean F1 over the learnt categories that the held-out rows have."""
    macro_f1_as_labelled: float | None
    """The same, with 0 for each that is not assessed, since the labeller never gives those."""


@dataclass(frozen=True)
class TrainedModel:
    """One language's weights, with all that was found of them."""

    card: folders.LanguageCard
    weights: Weights
    summary: LanguageTraining
    scope: Sequence[CategoryScope]
    labels: Sequence[LabelScore]


@dataclass(frozen=True)
class ModelTrainer:
    """Trains the model of each language under one set of options. A fine-tuned encoder goes in `folder`."""

    taxonomy: Taxonomy
    one_class_each: bool
    encoder: str
    epochs: int
    seed: int
    folder: Path

    def model(self, examples: Examples) -> TrainedModel | None:
        """Return the model for some examples, or None if too few of them have any category."""
        code, real = examples.language, examples.real
        # A fine-tuned encoder is too sure of the rows that it saw, so one fold is kept to calibrate on.
        fresh = examples.fold == 0 if self.epochs else np.ones_like(real)
        truths = {name: examples.truth_of(name) for name in self.taxonomy.ids}
        learnt = [
            name for name in truths if is_learnable(truths[name], examples, examples.learnt & real & fresh)
        ]
        if not learnt:
            return None
        name, features = self._features(examples, examples.learnt & ~fresh)
        with progress_bar(f"Fitting {code}", 3 * FOLDS, "step") as bar:
            fitted, thresholds = fit(examples, features, learnt, fresh, self.seed, bar.update)
        weights = {key: array.astype(np.float32) for key, array in folders.stored_form(fitted).items()}
        reader = JokeReader(weights, thresholds, learnt, self.taxonomy, self.one_class_each)
        marker = self._marker(examples, features, reader)
        scope = [marker.statement(category) for category in learnt]
        assessed = [each.category for each in scope if each.check == Check.CHECKED]
        f1 = {each.category: each.score.f1 for each in scope if each.score}
        summary = LanguageTraining(
            *(code, name, int(np.sum(examples.learnt & real)), int(np.sum(examples.learnt & ~real))),
            *(int(np.sum(examples.scored & real)), int(np.sum(~examples.learnt & ~examples.scored & real))),
            macro_f1=sum(f1.values()) / len(f1) if f1 else None,
            macro_f1_as_labelled=sum(f1[name] for name in f1 if name in assessed) / len(f1) if f1 else None,
        )
        labels = list(marker.by_label(learnt))
        scope += self._unlearnt(
            code, {name: bool(np.nansum(truths[name])) for name in truths if name not in learnt}
        )
        return TrainedModel(folders.LanguageCard(name, thresholds), fitted, summary, scope, labels)

    def _features(self, examples: Examples, to_tune_on: Mask) -> tuple[str | None, Features]:
        if self.encoder == "none":
            return None, Features(examples.units, None)
        name = ENCODERS[examples.language] if self.encoder == "auto" else self.encoder
        name = Path(name).resolve().as_posix() if Path(name).is_dir() else name
        rivals, passages = ear_for(examples.language).rivals, examples.units.passages()
        if not self.epochs:
            return name, Features(
                examples.units, Encoder(name, rivals).read_cached(passages, cache_folder() / STATES_FILE)
            )
        from humourkit.labelling.training.fine_tuning import fine_tune

        tuned = f"./encoder-{examples.language}"
        fine_tune(name, examples, to_tune_on, self.epochs, self.seed, self.folder / tuned)
        with tempfile.TemporaryDirectory() as scratch:
            states = Encoder(str(self.folder / tuned), rivals).read_cached(
                passages, Path(scratch) / STATES_FILE
            )
        return tuned, Features(examples.units, states)

    def _marker(self, examples: Examples, features: Features, reader: JokeReader) -> Marker:
        answers, rows = [], np.flatnonzero(examples.scored)
        for block in np.array_split(rows, len(rows) // 512 + 1) if len(rows) else ():
            texts, states = [examples.texts[at] for at in block], features.states
            units = Units.of(texts, examples.language)
            answers += reader.answers(texts, Features(units, states and [states[at] for at in block]))
        return Marker(examples, answers, self.seed)

    def _unlearnt(self, language: str, seen: Mapping[str, bool]) -> Iterator[CategoryScope]:
        for name in seen:
            if (
                language == CHINESE
                and name in FROM_THE_RULES
                and name in (b.id for b in self.taxonomy.bonuses)
            ):
                yield CategoryScope(name, language, Check.UNCHECKED, note="it comes from the rules")
            elif seen[name]:
                yield CategoryScope(
                    name, language, Check.NOT_ASSESSED, note="too few rows have it, or lack it"
                )
