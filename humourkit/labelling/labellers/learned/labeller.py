"""A learned labeller: one of the two that are shipped, or a folder from `label train`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from humourkit.arrays import Floats
from humourkit.errors import InputError, ModelError
from humourkit.labelling.answers import NO_MECHANISM, PRIMARY, PUNS, Answer, left_unassessed
from humourkit.labelling.labellers import LABELLERS
from humourkit.labelling.labellers.interface import Configuration, Labeller, LabellerChoice, texts_in
from humourkit.labelling.labellers.learned import folders
from humourkit.labelling.labellers.learned.model import Features, Weights, ear_for, predict
from humourkit.labelling.labellers.learned.units import (
    ANY,
    LANGUAGE_NAMES,
    Units,
    language_of,
)
from humourkit.labelling.labellers.scope import CategoryScope, Check, LearntRows
from humourkit.models.local.loader import has_local_extra, placement
from humourkit.models.local.states import Encoder
from humourkit.prompts import Taxonomy, load_taxonomy

# Raise this with any change to how weights become answers, so that a run never mixes two versions' answers.
_VERSION = 1
_SHIPPED = Path(__file__).parent / "weights"
_LATIN_WORD = re.compile("[A-Za-z]+")
FROM_THE_RULES = ("altered_idiom", "rhyme")
"""No corpus labels these, so in Chinese they come from the rules unless they were learnt."""


class LearnedLabeller(Labeller):
    """Gives a calibrated probability for each category that it was shown to find, and evidence for puns."""

    def __init__(self, choice: LabellerChoice) -> None:
        self._folder = _SHIPPED / choice.name if choice.name in LABELLERS else Path(choice.name).expanduser()
        own = self._folder / folders.TAXONOMY
        super().__init__(
            replace(choice, taxonomy=choice.taxonomy or load_taxonomy(own if own.exists() else None))
        )
        self._card = folders.read_card(self._folder)
        self._reader = cache(self._reader_of)
        self._languages = [code for code in self._card.languages if self._assessed_in(code)]
        self._encoded = any(each.encoder for each in self._card.languages.values())
        self.language = " or ".join(LANGUAGE_NAMES[code] for code in self._languages)
        self.batch_size = 64 if self._encoded else 512

    @cached_property
    def configuration(self) -> Configuration:
        """A digest of the weights. Raises InputError if they assess no category of the taxonomy."""
        if not self.assesses:
            raise InputError(
                f"{self.choice.name} assesses no category of {self.taxonomy.title}. "
                "`humourkit label scope` says why."
            )
        description = (
            f"# Learned, version {_VERSION}, with weights {folders.identity_of(self._folder, self._card)}"
        )
        precision = placement(None, "auto")[1] if self._encoded and has_local_extra() else None
        form = {"categories": list(self.taxonomy.ids)}
        return Configuration(self._card.name, description, form, {}, "learned", precision)

    @cached_property
    def assesses(self) -> tuple[str, ...]:
        """The categories that it judges in some language."""
        return tuple(
            n for n in self.taxonomy.ids if any(n in self._assessed_in(code) for code in self._languages)
        )

    def statements(self) -> Iterator[CategoryScope]:
        """Yield the card's statement on each category in each language."""
        stated = {(each.language, each.category): each for each in self._card.scope}
        for language in self._card.languages:
            for name in self.taxonomy.ids:
                absent = CategoryScope(name, language, Check.NOT_ASSESSED, note="no source labels it")
                yield stated.get((language, name), absent)

    @property
    def credits(self) -> tuple[str, ...]:
        """Who labelled the rows that it learnt from."""
        return self._card.credits

    @property
    def learnt(self) -> LearntRows:
        """The rows that it learnt from, with its own file of texts at its present place."""
        own = {name: str((self._folder / place).resolve()) for name, place in self._card.learnt.own.items()}
        return replace(self._card.learnt, own=own)

    def check(self) -> None:
        """Raise ModelError if it needs an encoder and the `local` extra is not installed."""
        if self._encoded and not has_local_extra():
            raise ModelError(
                f'{self.choice.name} needs torch and transformers. In a clone: pip install ".[local]". '
                "Or use --model learned-fast, which needs neither."
            )

    def reads(self, text: str) -> bool:
        """Return whether it has a model for the text's language."""
        return self._language_for(text) is not None

    def label(self, texts: Sequence[str]) -> list[Answer]:
        """Return an answer for each text. Nothing is assessed in one whose language it has no model for."""
        self.check()
        texts = texts_in(texts)
        answers = [Answer(NO_MECHANISM, (), (), not_assessed=left_unassessed(self.taxonomy, ()))] * len(texts)
        places = defaultdict(list)
        for at, text in enumerate(texts):
            places[self._language_for(text)].append(at)
        for language in self._languages:
            for start in range(0, len(places[language]), self.batch_size):
                batch = places[language][start : start + self.batch_size]
                for at, answer in zip(batch, self._label([texts[at] for at in batch], language), strict=True):
                    answers[at] = answer
        return answers

    def _label(self, texts: Sequence[str], language: str) -> list[Answer]:
        units, (reader, encoder) = Units.of(texts, language), self._reader(language)
        return reader.answers(texts, Features(units, encoder.read(units.passages()) if encoder else None))

    def _language_for(self, text: str) -> str | None:
        found = language_of(text) if self._languages != [ANY] else ANY
        return found if found in self._languages else ANY if ANY in self._languages else None

    def _assessed_in(self, language: str) -> tuple[str, ...]:
        stated = (each for each in self._card.scope if each.language == language)
        return tuple(
            s.category for s in stated if s.check != Check.NOT_ASSESSED and s.category in self.taxonomy.ids
        )

    def _reader_of(self, language: str) -> tuple["JokeReader", Encoder | None]:
        card, weights = self._card.languages[language], folders.read_weights(self._folder, language)
        reader = JokeReader(
            weights, card.thresholds, self._assessed_in(language), self.taxonomy, self._card.one_class_each
        )
        name = folders.encoder_in(self._folder, card)
        return reader, Encoder(name, ear_for(language).rivals) if name else None


@dataclass(frozen=True)
class JokeReader:
    """Turns one language's probabilities into answers. Training scores a new model through it too."""

    weights: Weights
    thresholds: Mapping[str, float]
    assessed: Sequence[str]
    taxonomy: Taxonomy
    one_class_each: bool

    def answers(self, texts: Sequence[str], features: Features) -> list[Answer]:
        """Return an answer for each of `texts`, from their `features`."""
        table, heard = predict(features, self.weights)
        if self.one_class_each:
            table /= table.sum(axis=1, keepdims=True)
        unseen, rules = left_unassessed(self.taxonomy, self.assessed), self._rules()
        answers = []
        for at, row in enumerate(table.astype(float).round(6).tolist()):
            scores = dict(zip(self.thresholds, row, strict=True))
            given = {name: score for name, score in scores.items() if name in self.assessed}
            present = [*self._present(scores), *rules(texts[at])]
            # A text whose one class is not assessed has none of the others, and no primary one.
            blank = (PRIMARY,) if self.one_class_each and not present and PRIMARY not in unseen else ()
            mechanisms = [m.id for m in self.taxonomy.mechanisms if m.id in present]
            primary = min(mechanisms, key=present.index, default=NO_MECHANISM)
            further = tuple(name for name in mechanisms if name != primary)
            bonuses = tuple(bonus.id for bonus in self.taxonomy.bonuses if bonus.id in present)
            evidence = (
                ("", "") if heard is None else _evidence(texts[at], at, features, heard, given, bonuses)
            )
            answers.append(
                Answer(
                    primary, further, bonuses, None, given or None, False, "", blank + unseen, (), *evidence
                )
            )
        return answers

    def _present(self, scores: Mapping[str, float]) -> list[str]:
        """The assessed categories that are present, the furthest past its threshold first."""
        ranked = sorted(scores, key=lambda name: -scores[name] / self.thresholds[name])
        ranked = [name for name in (ranked[:1] if self.one_class_each else ranked) if name in self.assessed]
        if self.one_class_each:
            return ranked
        present = [name for name in ranked if scores[name] >= self.thresholds[name]]
        # A likely pun whose type is in doubt is still a pun.
        if set(PUNS).isdisjoint(present) and sum(scores[name] for name in ranked if name in PUNS) > 0.5:
            present.append(next(name for name in ranked if name in PUNS))
        return present

    def _rules(self) -> Callable[[str], Sequence[str]]:
        if not (wanted := [n for n in FROM_THE_RULES if n in self.assessed and n not in self.thresholds]):
            return lambda _: ()
        from humourkit.labelling.labellers.rules import heard_in

        return lambda text: heard_in(text, wanted)


def _evidence(
    text: str, at: int, features: Features, heard: Floats, given: Mapping[str, float], bonuses: Sequence[str]
) -> tuple[str, str]:
    """The words likeliest to carry a pun, as the text has them, and for a homophone what they sound like."""
    units, (start, end) = features.units, features.units.bounds[at : at + 2]
    scores = heard[start:end] @ np.array([given.get(name, 0) for name in PUNS], np.float32)
    if not scores.any():
        return "", ""
    first, last = features.ear.span_at(unit := int(start + scores.argmax()), scores)
    skipped = len(text.rstrip()) - len(units.texts[at])
    opening, closing = skipped + units.spans[first, 0], skipped + units.spans[last, 1]
    # In Chinese the units are characters, and would cut a Latin word.
    for word in _LATIN_WORD.finditer(text, skipped):
        if word.start() < closing and word.end() > opening:
            opening, closing = min(opening, word.start()), max(closing, word.end())
    words = text[opening:closing].strip()
    return words, features.ear.sounds_like(unit, first, last) if PUNS[0] in bonuses else ""
