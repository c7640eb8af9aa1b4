"""A proxy's weights: ridge regressions on the learned labellers' features, and a last one over those."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from humourkit.arrays import Floats, Ints, Mask
from humourkit.corpora.storage import cache_folder
from humourkit.errors import InputError
from humourkit.labelling.labellers.learned.folders import stored_form
from humourkit.labelling.labellers.learned.model import Features, Weights, ear_for, weighted_grams
from humourkit.labelling.labellers.learned.units import Units
from humourkit.labelling.runs.raters import families_by_text, family_lots
from humourkit.labelling.training.examples import FOLDS
from humourkit.labelling.training.models import ENCODERS, STATES_FILE
from humourkit.labelling.training.trainer import MOST_ENCODED_ROWS, MOST_ROWS
from humourkit.models.local.loader import has_local_extra
from humourkit.models.local.states import Encoder
from humourkit.rl.proxy import log_lengths
from humourkit.stats import FEWEST_FAMILIES

_GRAM_PENALTIES, _STATE_PENALTIES = (1.0, 4.0, 16.0), (1.0, 4.0, 16.0)


def check_size(rows: int, plain: bool) -> None:
    """Raise InputError if there are more rows than fit in memory, with an encoder or `plain`."""
    if rows > (MOST_ROWS if plain else MOST_ENCODED_ROWS):
        raise InputError(
            f"There are {rows:,} graded rows. The limit is {MOST_ENCODED_ROWS:,} with an encoder, "
            f"and {MOST_ROWS:,} with --encoder none. Fit it on a sample."
        )


def split_families(texts: Sequence[str], grades: Floats, seed: int) -> tuple[Ints, Mask, Ints]:
    """Return each row's family, whether it is held out, and its fold."""
    if seed < 0:
        raise InputError("--seed must be at least 0.")
    family = families_by_text(texts)
    # The learned labellers draw the same lots, so a family that they never saw tends to be held out here too.
    lots = family_lots(family, f"training {seed}")
    families = np.array([family[text] for text in texts], int)
    held = np.array([lots[number] % 5 == 0 for number in families.tolist()], bool)
    folds = np.array([lots[number] // 5 % FOLDS for number in families.tolist()], int)
    if len(lots) < 3 * FEWEST_FAMILIES or not held.any() or len(set(folds[~held])) < FOLDS:
        raise InputError(
            f"A proxy needs at least {3 * FEWEST_FAMILIES} joke families with grades, and some thousands to "
            f"be of use. There are {len(lots):,}."
        )
    if np.ptp(grades[~held]) == 0:
        raise InputError("Every row to learn from has the same grade, so there is nothing to learn.")
    return families, held, folds


def features_of(texts: Sequence[str], language: str, encoder: str) -> tuple[str | None, Features]:
    """Return the name of the encoder, if one is used, and all that the proxy reads off the texts."""
    units = Units.of(texts, language)
    if encoder == "none" or (encoder == "auto" and not has_local_extra()):
        return None, Features(units, None)
    name = ENCODERS[language] if encoder == "auto" else encoder
    name = Path(name).resolve().as_posix() if Path(name).is_dir() else name
    reader = Encoder(name, ear_for(language).rivals)
    return name, Features(units, reader.read_cached(units.passages(), cache_folder() / STATES_FILE))


def fit_weights(
    features: Features, grades: Floats, once: Floats, folds: Ints
) -> tuple[Weights, float, Floats]:
    """Return the weights, the mean grade and each row's score by its grams alone. Fold -1 is held out."""
    rows = np.flatnonzero(folds >= 0)
    mean = float(np.average(grades[rows], weights=once[rows]))
    known = (grades[rows] - mean).astype(np.float32), once[rows], folds[rows]
    counts = features.grams[rows].sum(axis=0)
    weights = {"rarity": np.where(counts > 1, np.log(len(rows) / np.maximum(counts, 1)) + 1, 0)}
    grams = weighted_grams(features, weights["rarity"])
    weights["grams"], unseen = _ridge(grams[rows], *known, _GRAM_PENALTIES)
    views, seen = [unseen, log_lengths(features.units)[rows]], [grams[rows] @ weights["grams"]]
    seen.append(views[1])
    if features.states is not None:
        pooled = features.pooled(None)[rows]
        scaler, penalties = StandardScaler().fit(pooled), [p * pooled.shape[1] for p in _STATE_PENALTIES]
        slopes, unseen = _ridge(scaler.transform(pooled), *known, penalties)
        weights["pooled"] = slopes / scaler.scale_
        views.append(unseen)
        seen.append(pooled @ weights["pooled"])
    # The views are weighed by how they did on families that they had not seen.
    weights["last"] = Ridge(1.0).fit(np.column_stack(views), *known[:2]).coef_
    weights["centre"] = np.average(seen, axis=1, weights=once[rows])
    stored = {name: array.astype(np.float32) for name, array in stored_form(weights).items()}
    return stored, mean, grams @ weights["grams"]


def _ridge(
    inputs: Any, grades: Floats, once: Floats, folds: Ints, penalties: Sequence[float]
) -> tuple[Floats, Floats]:
    """The folds' mean slopes, and each row's score from the fold that did not see it, at the best penalty."""
    unseen, slopes = np.zeros((len(grades), len(penalties))), np.zeros((len(penalties), inputs.shape[1]))
    targets = np.tile(grades[:, None], len(penalties))
    for fold in range(FOLDS):
        train, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        model = Ridge(np.array(penalties), tol=1e-3).fit(inputs[train], targets[train], once[train])
        # A fold's mean grade is high just when the others' is low, so its own mean score is taken out.
        unseen[held] = (scores := model.predict(inputs[held])) - scores.mean(axis=0)
        slopes += model.coef_ / FOLDS
    best = int((once @ (unseen - targets) ** 2).argmin())
    return slopes[best], unseen[:, best]
