"""Fitting a proxy on people's funniness grades, from the features that the learned labellers read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from humourkit.arrays import Floats, Ints, Mask
from humourkit.corpora import Corpora, Missing, as_selection
from humourkit.corpora.storage import cache_folder
from humourkit.corpora.table import counted
from humourkit.defaults import RESAMPLES
from humourkit.errors import InputError
from humourkit.guards import funniness_grades
from humourkit.labelling.labellers.learned.folders import stored_form, write_weights
from humourkit.labelling.labellers.learned.model import Features, Weights, ear_for, weighted_grams
from humourkit.labelling.labellers.learned.units import Units, language_of
from humourkit.labelling.runs.raters import families_by_text, family_lots
from humourkit.labelling.training.examples import FOLDS
from humourkit.labelling.training.models import ENCODERS, STATES_FILE
from humourkit.labelling.training.trainer import MOST_ENCODED_ROWS, MOST_ROWS
from humourkit.models.local.loader import has_local_extra
from humourkit.models.local.states import Encoder
from humourkit.outputs import whole_folder
from humourkit.results import result
from humourkit.rl.files import write_record
from humourkit.rl.formula import is_written_in
from humourkit.rl.proxy import CARD, TEXTS, Proxy, ProxyCard, ProxyRow, graded_task, log_lengths, shares_of
from humourkit.signature import sign
from humourkit.stats import FEWEST_FAMILIES, Interval, counted_once
from humourkit.stats.rankings import compare_rhos

_GRAM_PENALTIES, _STATE_PENALTIES = (1.0, 4.0, 16.0), (1.0, 4.0, 16.0)


@dataclass(frozen=True)
class HeldOutRho:
    """Spearman's rho of one model with the held-out grades, and how far the proxy is ahead of it."""

    model: str
    """`proxy`, `ngrams`, or `length`, in whichever direction the training rows favour."""
    rho: Interval
    proxy_lead: Interval | None


@result
class ProxyFit:
    """What a proxy in `folder` learnt from, and how it ranks joke families that it did not learn from."""

    folder: Path
    corpus: str
    language: str
    encoder: str | None
    learnt: int
    held_out: int
    models: tuple[HeldOutRho, ...]
    missing: tuple[Missing, ...]
    notes: tuple[str, ...]
    signature: str


def fit_proxy(
    corpus: Corpora, out: Path | str, *, encoder: str = "auto", seed: int = 0, overwrite: bool = False
) -> ProxyFit:
    """Learn people's funniness grades from four fifths of a corpus's joke families, and score the rest.

    Args:
        corpus: Jokes with funniness grades, by name or loaded. Any other labels raise LabelKindError.
        out: The folder to write, for `proxy_reward` and `--proxy`.
        encoder: A Hub name or folder, or `none`. `auto` takes the language's own if `local` is installed.
        seed: Chooses the held-out families.
        overwrite: Replace `out` if it holds a proxy.
    """
    selection, out = as_selection(corpus), Path(out)
    task = graded_task(selection)
    _check_folder(out, overwrite)
    grades, notes = funniness_grades(task), list(selection.notes)
    rated = [at for at in np.flatnonzero(np.isfinite(grades)).tolist() if is_written_in(task.texts[at], None)]
    _check_size(len(rated), encoder == "none" or not has_local_extra())
    languages = [language_of(task.texts[at]) for at in rated]
    language = max(ENCODERS, key=Counter(languages).__getitem__)
    rows = [at for at, own in zip(rated, languages, strict=True) if language in (own, "any")]
    for count, why in (
        (len(task) - len(rated), "with no text or no grade"),
        (len(rated) - len(rows), f"not in {language}"),
    ):
        notes += [f"Left out {counted(count, 'row')} {why}."] * bool(count)
    if encoder == "auto" and not has_local_extra():
        notes.append('No encoder was used, since the local extra is not installed: pip install ".[local]"')
    texts, grades = [task.texts[at].encode("utf-8", "replace").decode() for at in rows], grades[rows]
    families, held, folds = _split(texts, grades, seed)
    name, features = _features(texts, language, encoder)
    weights, mean, ngrams = _fit(features, grades, counted_once(families), np.where(held, -1, folds))
    scores = mean + shares_of(features, weights).sum(axis=1)
    lowest, highest = float(scores[~held].min()), float(scores[~held].max())
    lengths = log_lengths(features.units)
    lengths *= np.sign(np.cov(lengths[~held], grades[~held])[0, 1])
    rivals = {"proxy": scores.clip(lowest, highest), "ngrams": ngrams, "length": lengths}
    found = compare_rhos(
        [own[held] for own in rivals.values()], grades[held], families[held], RESAMPLES, seed
    )
    card = ProxyCard(task.name, language, name, mean, lowest, highest, found[0][0])
    with whole_folder(out) as folder:
        write_weights(folder, language, weights)
        kept = zip(rows, texts, held.tolist(), strict=True)
        write_record(folder / TEXTS, [ProxyRow(task.ids[at], text, not unseen) for at, text, unseen in kept])
        write_record(folder / CARD, card)
    return ProxyFit(
        *(out, task.name, language, name, int(np.sum(~held)), int(held.sum())),
        models=tuple(HeldOutRho(model, *own) for model, own in zip(rivals, found, strict=True)),
        missing=selection.missing,
        notes=tuple(notes),
        signature=sign(corpus=task.fingerprint, encoder=name, proxy=Proxy(out).identity, seed=seed),
    )


def _check_folder(out: Path, overwrite: bool) -> None:
    if out.is_file():
        raise InputError(f"{out} is a file. A proxy needs a folder.")
    held = {path.name for path in out.iterdir()} if out.is_dir() else set()
    if held and (CARD not in held or held - {CARD, TEXTS, *(f"weights-{code}.npz" for code in ENCODERS)}):
        raise InputError(f"{out} holds files that are not a proxy's. Choose another --out.")
    if held and not overwrite:
        raise InputError(f"{out} holds a proxy. Choose another --out, or pass --overwrite.")


def _check_size(rows: int, plain: bool) -> None:
    if rows > (MOST_ROWS if plain else MOST_ENCODED_ROWS):
        raise InputError(
            f"There are {rows:,} graded rows. The limit is {MOST_ENCODED_ROWS:,} with an encoder, "
            f"and {MOST_ROWS:,} with --encoder none. Fit it on a sample."
        )


def _split(texts: Sequence[str], grades: Floats, seed: int) -> tuple[Ints, Mask, Ints]:
    """Each row's family, whether it is held out, and its fold."""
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


def _features(texts: Sequence[str], language: str, encoder: str) -> tuple[str | None, Features]:
    units = Units.of(texts, language)
    if encoder == "none" or (encoder == "auto" and not has_local_extra()):
        return None, Features(units, None)
    name = ENCODERS[language] if encoder == "auto" else encoder
    name = Path(name).resolve().as_posix() if Path(name).is_dir() else name
    reader = Encoder(name, ear_for(language).rivals)
    return name, Features(units, reader.read_cached(units.passages(), cache_folder() / STATES_FILE))


def _fit(features: Features, grades: Floats, once: Floats, folds: Ints) -> tuple[Weights, float, Floats]:
    """The weights, the mean grade, and every row's score from its grams alone. A fold of -1 is held out."""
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
