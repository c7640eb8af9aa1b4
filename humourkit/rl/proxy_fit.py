"""Fitting a proxy on people's funniness grades, from the features that the learned labellers read."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from humourkit.corpora import Corpora, Missing, as_selection
from humourkit.corpora.table import counted
from humourkit.defaults import RESAMPLES
from humourkit.errors import InputError
from humourkit.guards import funniness_grades
from humourkit.labelling.labellers.learned.folders import write_weights
from humourkit.labelling.labellers.learned.units import LANGUAGE_NAMES, language_of
from humourkit.models.local.loader import has_local_extra
from humourkit.outputs import whole_folder
from humourkit.results import result
from humourkit.rl.files import write_record
from humourkit.rl.formula import is_written_in
from humourkit.rl.proxy import CARD, TEXTS, Proxy, ProxyCard, ProxyRow, graded_task, log_lengths, shares_of
from humourkit.signature import sign
from humourkit.stats import Interval, counted_once
from humourkit.stats.rankings import compare_rhos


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
    # Here, so that a reward does not wait for scikit-learn.
    from humourkit.rl.proxy_weights import check_size, features_of, fit_weights, split_families

    selection, out = as_selection(corpus), Path(out)
    task = graded_task(selection)
    _check_folder(out, overwrite)
    grades, notes = funniness_grades(task), list(selection.notes)
    rated = [at for at in np.flatnonzero(np.isfinite(grades)).tolist() if is_written_in(task.texts[at], None)]
    check_size(len(rated), encoder == "none" or not has_local_extra())
    languages = [language_of(task.texts[at]) for at in rated]
    language = max(LANGUAGE_NAMES, key=Counter(languages).__getitem__)
    rows = [at for at, own in zip(rated, languages, strict=True) if language in (own, "any")]
    for count, why in (
        (len(task) - len(rated), "with no text or no grade"),
        (len(rated) - len(rows), f"not in {language}"),
    ):
        notes += [f"Left out {counted(count, 'row')} {why}."] * bool(count)
    if encoder == "auto" and not has_local_extra():
        notes.append('No encoder was used, since the local extra is not installed: pip install ".[local]"')
    texts, grades = [task.texts[at].encode("utf-8", "replace").decode() for at in rows], grades[rows]
    families, held, folds = split_families(texts, grades, seed)
    name, features = features_of(texts, language, encoder)
    weights, mean, ngrams = fit_weights(features, grades, counted_once(families), np.where(held, -1, folds))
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
    if held and (
        CARD not in held or held - {CARD, TEXTS, *(f"weights-{code}.npz" for code in LANGUAGE_NAMES)}
    ):
        raise InputError(f"{out} holds files that are not a proxy's. Choose another --out.")
    if held and not overwrite:
        raise InputError(f"{out} holds a proxy. Choose another --out, or pass --overwrite.")
