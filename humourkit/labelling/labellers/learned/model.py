"""The learned model of one language: what it reads off texts, and how its weights make probabilities of that.

A small network first scores each unit as a pun's word. Linear models then score the whole text for every
label of every source, from its character grams and from an encoder's states. A last logistic layer weighs all
those scores, and so gives each category a calibrated probability.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from humourkit.arrays import Floats, Ints, code_points
from humourkit.labelling.labellers.learned.pinyin import ChineseEar
from humourkit.labelling.labellers.learned.spelling import EnglishEar
from humourkit.labelling.labellers.learned.units import CHINESE, Units
from humourkit.models.local.states import STATE_SCALE, States

BUCKETS = 1 << 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_PUNCHLINE_UNITS, _SHORT_UNITS = 16, 40

Weights = Mapping[str, Floats]


def ear_for(language: str) -> type[ChineseEar | EnglishEar]:
    """Return what listens to a language. Any but Chinese gets the English ear, whose cues are general."""
    return ChineseEar if language == CHINESE else EnglishEar


@dataclass(frozen=True)
class Features:
    """All that the model reads off some texts. `states` is None where it has no encoder."""

    units: Units
    states: Sequence[States] | None

    @cached_property
    def ear(self) -> ChineseEar | EnglishEar:
        """The texts' sounds."""
        logits = None if self.states is None else np.concatenate([each.logits for each in self.states])
        return ear_for(self.units.language)(self.units, logits)

    @cached_property
    def cues(self) -> Floats:
        """A row for each unit: what the ear hears and, with an encoder, how its sense sits in the text."""
        if self.states is None:
            return self.ear.cues
        own = (np.split(each, self.units.bounds[1:-1]) for each in self.ear.spellings_and_sounds)
        senses = np.concatenate(list(map(_sense_cues, (each.units for each in self.states), *own)))
        return np.hstack([self.ear.cues, senses], dtype=np.float32)

    @cached_property
    def _unit_states(self) -> Ints:
        return np.concatenate([each.units for each in self.states or ()])

    def of_units(self, places: Ints | slice) -> Floats:
        """Return the network's input for the units at some places."""
        cues = self.cues[places]
        return cues if self.states is None else np.hstack([cues, self._unit_states[places]], dtype=np.float32)

    @cached_property
    def grams(self) -> Any:
        """A sparse row for each text, with a 1 for each of its hashed character grams."""
        units, chinese = self.units, self.units.language == CHINESE
        texts = units.texts if chinese else [f" {text.lower()} " for text in units.spaced]
        codes = code_points("".join(texts)).astype(np.uint64)
        owner = np.repeat(np.arange(len(texts)), list(map(len, texts)))
        keys, cells = np.zeros(len(codes), np.uint64), []
        for size in range(1, 3 if chinese else 6):
            keys = (keys[: len(codes) - size + 1] + codes[size - 1 :]) * _MIXER
            keys ^= keys >> np.uint64(29)
            whole = owner[: len(keys)] == owner[size - 1 :]
            cells.append((owner[: len(keys)] * BUCKETS + (keys * _MIXER >> np.uint64(48)).astype(int))[whole])
        ordered = np.sort(np.concatenate(cells))
        rows, columns = np.divmod(ordered[np.r_[True, np.diff(ordered) > 0]], BUCKETS)
        starts = np.searchsorted(rows, np.arange(len(texts) + 1))
        return csr_array((np.ones(len(rows), np.float32), columns, starts), (len(texts), BUCKETS))

    def pooled(self, heard: Floats | None) -> Floats:
        """Return a row for each text: the encoder's summary, and its units' greatest and closing states.

        Given each unit's scores as a pun's word, the states of the likeliest are added.
        """
        rows, bounds = [], self.units.bounds
        for at, (summary, states, _) in enumerate(self.states or ()):
            parts = [states.max(axis=0), states[-_PUNCHLINE_UNITS:].mean(axis=0)]
            if heard is not None:
                attention = heard[bounds[at] : bounds[at + 1]].sum(axis=1) ** 2 + 1e-9
                parts.append(attention / attention.sum() @ states)
            rows.append(np.hstack([summary, np.hstack(parts) / STATE_SCALE], dtype=np.float32))
        return np.array(rows)


def _sense_cues(states: Ints, spellings: Ints, sounds: Ints) -> Floats:
    """How far a unit's sense shifts where it recurs, and how like its homophones and the others it is."""
    vectors = states / (np.linalg.norm(states.astype(np.float32), axis=1, keepdims=True) + 1e-6)
    alike, places = vectors @ vectors.T, np.arange(len(states))
    apart, differ = np.abs(places[:, None] - places), spellings[:, None] != spellings
    recurs = ~differ & (apart > 0) & (sounds != 0)
    in_pairs = recurs & (np.roll(recurs, (1, 1), (0, 1)) | np.roll(recurs, (-1, -1), (0, 1)))
    echoes = differ & (sounds[:, None] == sounds) & (sounds != 0)
    kinds = (1 - alike) * recurs, (1 - alike) * in_pairs, alike * echoes, alike * (differ & (apart > 3))
    return np.column_stack([*(kind.max(axis=1) for kind in kinds), alike.mean(axis=1)])


def weighted_grams(features: Features, rarity: Floats) -> Any:
    """Return the texts' grams, each weighted by its `rarity`, in rows of length 1."""
    grams = features.grams.copy()
    grams.data = rarity[grams.indices].astype(np.float32)
    grams.data /= np.repeat(np.sqrt((grams * grams).sum(axis=1)) + 1e-9, np.diff(grams.indptr))
    return grams


def pun_scores(inputs: Floats, weights: Weights, member: int) -> Floats:
    """Return, from standardised inputs, one network's probability that each unit carries each of `PUNS`."""
    hidden = np.maximum(inputs @ weights["hidden"][member] + weights["hidden_bias"][member], 0)
    logits = hidden @ weights["classes"][member] + weights["class_bias"][member]
    shares = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(shares[:, 1:] / shares.sum(axis=1, keepdims=True))


def heard_in_texts(scores: Floats, units: Units) -> Floats:
    """Return, for each text, how strongly its best unit and all of its units sound like each pun."""
    best, total = (pool.reduceat(scores, units.bounds[:-1]) for pool in (np.maximum, np.add))
    others, faint = np.maximum(total - best, 0), np.add.reduceat(np.sqrt(scores), units.bounds[:-1])
    return np.asarray(np.log(np.hstack([(best + 1e-4) / (1 + 1e-4 - best), total, others, faint]) + 1e-3))


def last_inputs(scores: Sequence[Floats], units: Units) -> Floats:
    """Return the last layer's input. Each score comes twice, so that short texts can weigh it differently."""
    lengths = np.diff(units.bounds)[:, None]
    columns, short = np.hstack(scores), np.maximum(0, 1 - lengths / _SHORT_UNITS)
    return np.hstack([columns, columns * short, short, np.log(lengths)])


def predict(features: Features, weights: Weights) -> tuple[Floats, Floats | None]:
    """Return each text's probability for each learnt category, and each unit's for each of `PUNS`, if any."""
    scores, heard = [], None
    if "hidden" in weights:
        inputs = (features.of_units(slice(None)) - weights["unit_centre"]) / weights["unit_scale"]
        each = [pun_scores(inputs, weights, member) for member in range(len(weights["hidden"]))]
        scores.append(np.mean([heard_in_texts(own, features.units) for own in each], axis=0))
        heard = np.mean(each, axis=0)
    scores.append(weighted_grams(features, weights["rarity"]) @ weights["grams"] + weights["gram_bias"])
    if features.states is not None:
        scores.append(features.pooled(heard) @ weights["pooled"] + weights["pooled_bias"])
    return expit(last_inputs(scores, features.units) @ weights["last"] + weights["last_bias"]), heard
