"""Fitting one language's weights. Each layer learns from the scores of families unseen below it."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegressionCV, Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from humourkit.arrays import Floats, Mask
from humourkit.labelling.answers import PUNS
from humourkit.labelling.labellers.learned.model import (
    Features,
    Weights,
    heard_in_texts,
    last_inputs,
    pun_scores,
    weighted_grams,
)
from humourkit.labelling.training.examples import FOLDS, Examples

FEWEST_EXAMPLES = 10
"""A label is learnt only if this many joke families have it, and as many lack it."""
_GRAM_PENALTY, _STATE_PENALTY = 2.0, 2.5
_FEWEST_PUN_UNITS, _PLAIN_UNITS, _UNITS_A_BLOCK = 200, 250_000, 50_000
_SHARE_SLACK, _PLAIN_WEIGHT = 0.02, 0.25
_HIDDEN, _EPOCHS, _NETWORK_PENALTY = 64, 3, 0.5


def is_learnable(truth: Floats, examples: Examples, rows: Mask) -> bool:
    """Return whether enough joke families among `rows` have a label, and enough lack it."""
    return min(len(set(examples.family[rows & (truth == side)])) for side in (0, 1)) >= FEWEST_EXAMPLES


def fit(
    examples: Examples,
    features: Features,
    categories: Sequence[str],
    fresh: Mask,
    seed: int,
    advance: Callable[[], Any],
) -> tuple[Weights, dict[str, float]]:
    """Return the weights for some categories, and a threshold for each, from the examples not held out.

    The last layer learns only from the `fresh` rows, which a fine-tuned encoder has not seen. `advance` is
    called after each step, of which there are at most `3 * FOLDS`.
    """
    weights, rows = dict[str, Floats](), examples.learnt & examples.real
    inputs = last_inputs(
        _lower_layers(examples, features, weights, categories, seed, advance), examples.units
    )
    layers = [_last_layer(examples, inputs, name, examples.learnt & fresh) for name in categories]
    weights["last"], weights["last_bias"] = (
        np.column_stack([w for w, _ in layers]),
        np.array([b for _, b in layers]),
    )
    table = expit(inputs @ weights["last"] + weights["last_bias"])
    return weights, {
        n: _threshold(examples, table[:, at], n, rows & fresh) for at, n in enumerate(categories)
    }


def _lower_layers(
    examples: Examples,
    features: Features,
    weights: dict[str, Floats],
    categories: Sequence[str],
    seed: int,
    advance: Callable[[], Any],
) -> list[Floats]:
    """Add them to `weights`, and return each text's scores from the folds that did not see it."""
    scores, heard, rows = [], None, examples.learnt & examples.real
    pun_units = np.sum(examples.unit_classes[examples.learnt[examples.units.owner]] > 0)
    if set(PUNS) & set(categories) and pun_units >= _FEWEST_PUN_UNITS:
        heard = _pun_networks(examples, features, weights, seed, advance)
        scores.append(heard_in_texts(heard, examples.units))
    counts = features.grams[np.flatnonzero(rows)].sum(axis=0)
    # A gram of one text alone says nothing of others, and would only mark that text.
    weights["rarity"] = np.where(counts > 1, np.log(rows.sum() / np.maximum(counts, 1)) + 1, 0)
    grams = weighted_grams(features, weights["rarity"])
    unseen, weights["grams"], weights["gram_bias"] = _linear_scores(examples, grams, _GRAM_PENALTY, advance)
    if features.states is None:
        return [*scores, unseen]
    scaler = StandardScaler().fit((pooled := features.pooled(heard))[rows])
    found = _linear_scores(examples, scaler.transform(pooled), _STATE_PENALTY * pooled.shape[1], advance)
    weights["pooled"] = found[1] / scaler.scale_[:, None]
    weights["pooled_bias"] = found[2] - scaler.mean_ @ weights["pooled"]
    return [*scores, unseen, found[0]]


def _linear_scores(
    examples: Examples, inputs: Any, penalty: float, advance: Callable[[], Any]
) -> tuple[Floats, Floats, Floats]:
    """Ridge scores for every label of every source, on unseen folds, and the folds' mean weights and biases.

    A label is learnt within its own source, so that telling one corpus from another earns nothing.
    """
    rows, by_rows = examples.learnt & examples.real, defaultdict(list)
    for (number, _), truth in examples.truth.items():
        if not examples.sources[number].parents and is_learnable(truth, examples, rows):
            by_rows[(rows & np.isfinite(truth)).tobytes()].append(truth)
    # A source of plain texts alone teaches nothing within itself, so it is set against the others' puns.
    plain = [
        truth == 0
        for (n, _), truth in examples.truth.items()
        if not (examples.sources[n].parents or any(map(any, examples.sources[n].truth.values())))
    ]
    puns = np.any([examples.truth_of(name) == 1 for name in PUNS], axis=0)
    if plain and is_learnable(
        truth := np.where(puns, 1, np.where(np.any(plain, axis=0), 0, np.nan)), examples, rows
    ):
        by_rows[b"plain"].append(truth)
    # Of two labels that are each other's opposite, one is enough.
    groups = [
        own[:1]
        if len(own) == 2 and not np.nansum(own[0] + own[1] - 1 != 0, where=np.isfinite(own[0]))
        else own
        for own in by_rows.values()
    ]
    width = sum(map(len, groups))
    unseen, slopes, biases = np.zeros((len(rows), width)), np.zeros((inputs.shape[1], width)), np.zeros(width)
    for fold in range(FOLDS):
        models, held = [], np.flatnonzero(examples.fold == fold)
        for truths in groups:
            train = rows & np.isfinite(truths[0]) & (examples.fold != fold)
            targets = np.column_stack(truths)[train].astype(np.float32)
            models.append(
                Ridge(penalty, tol=1e-3).fit(inputs[np.flatnonzero(train)], targets, examples.weights(train))
            )
        if models:
            slope, bias = np.vstack([m.coef_ for m in models]).T, np.hstack([m.intercept_ for m in models])
            unseen[held] = inputs[held] @ slope + bias
            slopes, biases = slopes + slope / FOLDS, biases + bias / FOLDS
        advance()
    return unseen, slopes, biases


def _pun_networks(
    examples: Examples, features: Features, weights: dict[str, Floats], seed: int, advance: Callable[[], Any]
) -> Floats:
    """Add a network for each fold to `weights`, and return the scores of the units that each did not see."""
    units, draw = examples.units, np.random.default_rng(seed)
    classes = np.where(examples.learnt[units.owner], examples.unit_classes, -1)
    plain = draw.permutation(np.flatnonzero(classes == 0))[:_PLAIN_UNITS]
    places = np.r_[plain, np.flatnonzero(classes > 0)]
    inputs = (scaler := StandardScaler(copy=False)).fit_transform(features.of_units(places))
    weights["unit_centre"], weights["unit_scale"] = (
        scaler.mean_.astype(np.float32),
        scaler.scale_.astype(np.float32),
    )
    networks, scores = [], np.zeros((len(classes), len(PUNS)), np.float32)
    for fold in range(FOLDS):
        train = examples.fold[units.owner[places]] != fold
        given = inputs[train], classes[places][train]
        network = MLPClassifier((_HIDDEN,), alpha=_NETWORK_PENALTY, batch_size=256, random_state=seed + fold)
        # A small set needs as many steps as a large one.
        for _ in range(max(_EPOCHS, 150_000 // int(train.sum()))):
            network.partial_fit(*given, classes=np.arange(1 + len(PUNS)))
        networks.append(network)
        weights["hidden"], weights["classes"] = (
            np.array([n.coefs_[at] for n in networks]) for at in range(2)
        )
        weights["hidden_bias"], weights["class_bias"] = (
            np.array([n.intercepts_[at] for n in networks]) for at in range(2)
        )
        held = np.flatnonzero((examples.fold == fold)[units.owner] & examples.learnt[units.owner])
        for block in np.array_split(held, len(held) // _UNITS_A_BLOCK + 1):
            scores[block] = pun_scores(scaler.transform(features.of_units(block)), weights, fold)
        advance()
    return scores


def _last_layer(examples: Examples, inputs: Floats, category: str, rows: Mask) -> tuple[Floats, float]:
    truth = examples.truth_of(category)
    rows = rows & np.isfinite(truth)
    weights, real, has = examples.weights(rows), examples.real[rows], truth[rows] == 1
    # Half of the synthetic rows are puns, which must not move the odds that the real rows set.
    if (~real & has).any():
        weights[~real & has] *= weights[real & has].sum() / weights[real & ~has].sum()
    else:
        weights[~real] *= _PLAIN_WEIGHT
    scaler = StandardScaler().fit(inputs[rows])
    model = LogisticRegressionCV(
        Cs=np.logspace(-3, 0.5, 8), cv=3, scoring="neg_log_loss", solver="newton-cholesky"
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", (ConvergenceWarning, FutureWarning))
        model.fit(scaler.transform(inputs[rows]), has, weights)
    slopes = model.coef_[0] / scaler.scale_
    return slopes, float(model.intercept_[0] - scaler.mean_ @ slopes)


def _threshold(examples: Examples, probabilities: Floats, category: str, rows: Mask) -> float:
    """The probability that as many training rows reach as have the category, which keeps its share right."""
    truth = examples.truth_of(category)
    rows = rows & np.isfinite(truth)
    weights = examples.weights(rows)
    share = float(np.average(truth[rows], weights=weights))
    # Of the cuts that nearly do, the one closest to a half is taken, since classes may lie far apart.
    ends = 1 - share + np.array([-1, 1]) * _SHARE_SLACK * min(share, 1 - share)
    cuts = np.quantile(probabilities[rows], ends, weights=weights, method="inverted_cdf")
    return max(round(float(np.clip(0.5, *cuts)), 4), 0.0001)
