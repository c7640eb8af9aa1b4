"""Ranking drafts by a reward, and measuring what picking its favourite gains on jokes that people graded."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from humourkit.arrays import lengths_of
from humourkit.audit import families_of
from humourkit.corpora import Corpora, Missing, Row, Selection, Storage, as_selection, fingerprint_of
from humourkit.corpora.table import counted
from humourkit.defaults import DEFAULT_LABELLER, PROXY_FOLDER, RESAMPLES
from humourkit.errors import InputError
from humourkit.guards import funniness_grades
from humourkit.labelling.labellers import LabellerChoice
from humourkit.labelling.runs.raters import copies_among
from humourkit.measures.formula.values import TaxonomySource
from humourkit.results import result
from humourkit.rl.formula import ExpectedLaughter, FormulaWorking
from humourkit.rl.proxy import Proxy, ProxyWorking, graded_task, open_proxy
from humourkit.rl.runs import Arm
from humourkit.signature import sign
from humourkit.stats import Interval, counted_once
from humourkit.stats.rankings import best_of_gain

_MOST_TO_PICK_FROM = 1000


@dataclass(frozen=True)
class RankedDraft:
    """A draft's place, which it shares with any of the same score, and how that score comes about."""

    rank: int
    row: Row
    score: float
    working: FormulaWorking | ProxyWorking


@dataclass(frozen=True)
class PickGain:
    """By how much the grade of the best of `n` random jokes exceeds that of one random joke."""

    n: int
    by_reward: Interval
    by_length: Interval
    """Picking the longest or the shortest, whichever does better on these rows."""
    by_grade: float
    """Picking the joke that people graded highest, which no reward can beat."""


@dataclass(frozen=True)
class BestOf:
    """Best-of-n on the graded rows that the reward did not learn from."""

    rows: int
    learnt_rows: int
    """The graded rows that were left out, because the reward learnt from them or from copies."""
    mean_grade: float
    grade_sd: float
    gains: tuple[PickGain, ...]


@result
class Ranking:
    """Drafts from the highest score down. Those that the reward could not read come last."""

    reward: Arm
    scorer: str
    """The labeller and the taxonomy, or the corpus that the proxy learnt from."""
    proxy_rho: Interval | None
    assumptions: tuple[str, ...]
    drafts: tuple[RankedDraft, ...]
    best_of: BestOf | None
    missing: tuple[Missing, ...]
    notes: tuple[str, ...]
    signature: str


def rank_drafts(
    drafts: Corpora,
    reward: Arm | str = Arm.FORMULA,
    *,
    proxy: Proxy | Path | str = PROXY_FOLDER,
    labeller: str | Path | LabellerChoice = DEFAULT_LABELLER,
    taxonomy: TaxonomySource = None,
    assume_largest: bool = False,
    best_of: Sequence[int] = (),
    seed: int = 0,
    storage: Storage | None = None,
) -> Ranking:
    """Rank drafts by a reward, with the working of each.

    Args:
        drafts: A file, a DataFrame or a corpus.
        reward: `formula` or `proxy`.
        proxy: A folder from `fit_proxy`.
        labeller, taxonomy, assume_largest: The formula's, as for `formula_reward`.
        best_of: For each of these n, measure how much funnier the pick of n is. It needs funniness grades.
        seed: Seeds the intervals.
        storage: Where public corpora are kept, those that the labeller learnt from among them.

    >>> import pandas
    >>> drafts = pandas.DataFrame({"text": ["今天天气不错。", "乌龟对兔子说：“你先跑吧。”"]})
    >>> [(draft.row.number, draft.score) for draft in rank_drafts(drafts, labeller="rules").drafts]
    [(2, 0.7), (1, 0.0)]
    """
    if reward not in (Arm.FORMULA, Arm.PROXY):
        raise InputError(f"--reward must be formula or proxy, not {str(reward)!r}.")
    if not all(2 <= n <= _MOST_TO_PICK_FROM for n in best_of):
        raise InputError(f"--best-of must be from 2 to {_MOST_TO_PICK_FROM:,}.")
    selection = as_selection(drafts, storage=storage)
    if best_of:
        graded_task(selection)
    rows = [part.row(at) for part in selection.parts for at, text in enumerate(part.texts) if text.strip()]
    if not rows:
        raise InputError(
            "No row has any text to rank. If another column holds it, name it with --text-column."
        )
    texts = [row.text.strip() for row in rows]
    judge: ExpectedLaughter | Proxy = (
        open_proxy(proxy)
        if reward == Arm.PROXY
        else ExpectedLaughter(labeller, taxonomy=taxonomy, assume_largest=assume_largest, texts=texts)
    )
    workings = judge.workings(texts)
    if not any(working.was_read for working in workings):
        raise InputError(f"The {reward} reads only {judge.reads}, and found none in these rows.")
    ranked = _ranked(rows, workings)
    return Ranking(
        reward=Arm(reward),
        scorer=judge.title,
        proxy_rho=judge.card.rho if isinstance(judge, Proxy) else None,
        assumptions=judge.scorer.assumptions if isinstance(judge, ExpectedLaughter) else (),
        drafts=ranked,
        best_of=_best_of(selection, ranked, judge.learnt_texts(storage), best_of, seed) if best_of else None,
        missing=selection.missing,
        notes=(*selection.notes, *_notes(workings, judge.reads)),
        signature=sign(
            corpus=fingerprint_of(selection.parts),
            **{str(reward): judge.identity},
            best_of=",".join(map(str, sorted(set(best_of)))) or None,
            seed=seed if best_of else None,
        ),
    )


def _ranked(
    rows: Sequence[Row], workings: Sequence[FormulaWorking | ProxyWorking]
) -> tuple[RankedDraft, ...]:
    keys = [(not working.was_read, -working.score) for working in workings]
    places: dict[tuple[bool, float], int] = {}
    return tuple(
        RankedDraft(places.setdefault(keys[at], place), rows[at], workings[at].score, workings[at])
        for place, at in enumerate(sorted(range(len(rows)), key=keys.__getitem__), 1)
    )


def _notes(workings: Sequence[FormulaWorking | ProxyWorking], language: str) -> list[str]:
    unread = sum(not working.was_read for working in workings)
    notes = [f"Could not read {counted(unread, 'row')} as {language}. Those come last."] * bool(unread)
    if len({each.g_is_held for each in workings if isinstance(each, FormulaWorking) and each.was_read}) > 1:
        notes.append(
            "G is held in some rows and not in others, so their scores do not compare. Rank them apart."
        )
    return notes


def _best_of(
    selection: Selection,
    ranked: Sequence[RankedDraft],
    learnt: Sequence[str],
    sizes: Sequence[int],
    seed: int,
) -> BestOf:
    task, scored = graded_task(selection), {d.row.text: d.score for d in ranked if d.working.was_read}
    grades = funniness_grades(task)
    graded = [at for at, text in enumerate(task.texts) if text in scored and np.isfinite(grades[at])]
    seen = copies_among([task.texts[at] for at in graded], learnt)
    rows = [at for at in graded if task.texts[at] not in seen]
    if len(rows) < 2:
        raise InputError(
            f"Best-of-n needs graded jokes that the reward did not learn from. Of {len(graded):,} that it "
            f"can read, it learnt from {len(graded) - len(rows):,}, or from copies of them."
        )
    texts, grades = [task.texts[at] for at in rows], grades[rows]
    families, lengths = families_of(texts), lengths_of(texts).astype(float)
    pickers = np.array([scored[text] for text in texts]), lengths, -lengths, grades

    def gain(n: int) -> PickGain:
        own, *by_length, ceiling = (best_of_gain(p, grades, families, n, RESAMPLES, seed) for p in pickers)
        return PickGain(n, own, max(by_length, key=lambda found: found.value or 0), ceiling.value or 0)

    mean = float(np.average(grades, weights=(once := counted_once(families))))
    spread = float(np.average((grades - mean) ** 2, weights=once)) ** 0.5
    return BestOf(len(rows), len(graded) - len(rows), mean, spread, tuple(map(gain, sorted(set(sizes)))))
