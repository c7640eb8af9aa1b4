"""The sources' rows as one table of examples for each language, split by joke family across all of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from humourkit.arrays import Floats, Ints, Mask
from humourkit.corpora.corpus import Place
from humourkit.labelling.answers import PUNS
from humourkit.labelling.labellers.learned.units import ANY, CHINESE, ENGLISH, Units, folded, language_of
from humourkit.labelling.runs.raters import copies_among, families_by_text, family_lots
from humourkit.labelling.training.sources import LabelSource
from humourkit.stats import counted_once

FOLDS = 4
_LONGEST_PUN_WORD = {CHINESE: 8, ENGLISH: 20, ANY: 20}


@dataclass(frozen=True)
class Examples:
    """The distinct texts of one language, with all that any source says of each."""

    language: str
    texts: Sequence[str]
    family: Ints
    learnt: Mask
    scored: Mask
    """The rows that are held out and scored. A training row that is a copy of a test row is neither."""
    fold: Ints
    real: Mask
    truth: Mapping[tuple[int, str], Floats]
    """For a source's place and one of its labels: 1, 0, or NaN where it says nothing of a text."""
    sources: Sequence[LabelSource]
    pun_words: Sequence[set[str]]

    @cached_property
    def units(self) -> Units:
        """The texts, cut into units."""
        return Units.of(self.texts, self.language)

    def categories_of(self, key: tuple[int, str]) -> tuple[str, ...]:
        """Return the categories that answer to one of the labels in `truth`."""
        return self.sources[key[0]].mapping.get(key[1], ())

    def keys_of(self, category: str) -> list[tuple[int, str]]:
        """Return the labels in `truth` that map to a category alone."""
        return [key for key in self.truth if self.categories_of(key) == (category,)]

    def truth_of(self, category: str) -> Floats:
        """Return each text's majority on a category: 1, 0, or NaN for none. People overrule models."""
        lead = self.lead_of(category)
        return np.where(np.isnan(lead) | (lead == 0), np.nan, lead > 0)

    def lead_of(self, category: str) -> Floats:
        """Return by how many sources yes leads no on a category, for each text, or NaN where none says."""
        lead = np.full(len(self.texts), np.nan)
        for by_model in (True, False):
            keys = (key for key in self.keys_of(category) if self.sources[key[0]].by_model == by_model)
            votes = np.array([np.full(len(lead), np.nan), *(2 * self.truth[key] - 1 for key in keys)])
            lead = np.where(np.isnan(votes).all(axis=0), lead, np.nansum(votes, axis=0))
        return lead

    def weights(self, rows: Mask) -> Floats:
        """Return a weight for each of `rows`, so that a joke family's real texts count once together."""
        return np.where(self.real, counted_once(self.family, rows & self.real), 1.0)[rows]

    def pun_spans(self, at: int) -> list[tuple[int, int]]:
        """Return where a text's pun words stand in its folded form."""
        words = (folded(word, self.language) for word in self.pun_words[at])
        words = (re.escape(word) for word in words if 0 < len(word) <= _LONGEST_PUN_WORD[self.language])
        patterns = (word if self.language == CHINESE else rf"(?i)\b{word}\b" for word in words)
        return [found.span() for pattern in patterns for found in re.finditer(pattern, self.units.texts[at])]

    @cached_property
    def unit_classes(self) -> Ints:
        """For each unit: 0, or its pun's place in `PUNS` from 1, or -1 if that is not known."""
        puns, bounds = np.array([self.truth_of(name) for name in PUNS]), self.units.bounds
        known = np.isfinite(puns).any(axis=0) & ~(puns == 1).any(axis=0)
        classes = np.repeat(np.where(known, 0, -1), np.diff(bounds))
        for at in np.flatnonzero((puns == 1).any(axis=0)).tolist():
            spans, own = self.units.spans[bounds[at] : bounds[at + 1]], classes[bounds[at] : bounds[at + 1]]
            inside = [(spans[:, 0] < end) & (spans[:, 1] > start) for start, end in self.pun_spans(at)]
            if inside:
                own[:] = np.any(inside, axis=0) * (1 + np.nanargmax(puns[:, at]))
        return classes


def examples_of(
    sources: Sequence[LabelSource],
    tests: Sequence[LabelSource],
    language: str | None,
    taught: Sequence[str],
    seed: int,
) -> dict[str, Examples]:
    """Return the examples of each language.

    Args:
        sources: What to learn from. A fifth of their joke families are held out, by their content.
        tests: If there are any, these rows' families are held out instead.
        language: The one language to keep, or `any` to take every text as that. None keeps each apart.
        taught: Texts that a source's own labeller learnt from. No copy of one is scored.
        seed: Chooses the fifth, and the folds.
    """
    everything = [*sources, *tests]
    rows: dict[str, dict[str, list[Place]]] = defaultdict(lambda: defaultdict(list))
    parent_of: dict[str, str] = {}
    for number, source in enumerate(everything):
        texts = [source.texts[at] for at in source.labelled]
        for at, text, code in zip(source.labelled, texts, _languages(texts, language), strict=True):
            rows[code][text].append(Place(number, at))
            parent_of[text] = parent_of.get(text, source.parents[at]) if source.parents else text
    family = families_by_text(text for text, parent in parent_of.items() if text == parent)
    lots = family_lots(family, f"training {seed}")
    tested = {source.texts[at] for source in tests for at in source.labelled}
    scored = tested or {text for text, number in family.items() if lots[number] % 5 == 0}
    held = sorted({family[text] for text in scored})
    scored -= copies_among(sorted(scored), taught)

    def examples(code: str, places: dict[str, list[Place]]) -> Examples:
        texts = sorted(places)
        for text in tested.intersection(texts):  # Only the test says what is true of its rows.
            places[text] = [place for place in places[text] if place.part >= len(sources)]
        families = [family[parent_of[text]] for text in texts]
        return Examples(
            language=code,
            texts=texts,
            family=np.array(families),
            learnt=~np.isin(families, held),
            scored=np.array([parent_of[text] in scored for text in texts]),
            fold=np.array([lots[number] // 5 % FOLDS for number in families]),
            real=np.array([text in family for text in texts]),
            truth=_truth([places[text] for text in texts], everything),
            sources=everything,
            pun_words=[_pun_words(places[text], everything) for text in texts],
        )

    return {code: examples(code, places) for code, places in rows.items() if language in (None, code)}


def _pun_words(places: Sequence[Place], sources: Sequence[LabelSource]) -> set[str]:
    return {
        word for number, at in places if sources[number].pun_words for word in sources[number].pun_words[at]
    }


def _languages(texts: Sequence[str], language: str | None) -> list[str]:
    """A short text's language is hard to tell, so those in a source that are not Chinese go together."""
    if language == ANY:
        return [language] * len(texts)
    found = list(map(language_of, texts))
    counts = Counter(found)
    other = ENGLISH if counts[ENGLISH] >= counts[ANY] else ANY
    return [code if code == CHINESE else other for code in found]


def _truth(
    places: Sequence[Sequence[Place]], sources: Sequence[LabelSource]
) -> dict[tuple[int, str], Floats]:
    """A text that a source has twice gets that source's majority. In a public corpus it gets both labels."""
    truth = {}
    for number, source in enumerate(sources):
        rows, ats = (
            np.array([(row, at) for row, own in enumerate(places) for n, at in own if n == number], int)
            .reshape(-1, 2)
            .T
        )
        for label, values in source.truth.items():
            given = np.array(values, float)[ats]
            yes, no = (np.bincount(rows, given == side, len(places)) for side in (1, 0))
            column = (
                np.where(yes + no, yes > 0, np.nan)
                if source.yardstick
                else np.where(yes == no, np.nan, yes > no)
            )
            if np.isfinite(column).any():
                truth[number, label] = column
    return truth
