"""Ambiguity and distinctiveness, for sentences that hold one of two words that sound alike."""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from humourkit.corpora import (
    Corpora,
    FileOptions,
    Funniness,
    PunPresence,
    PunType,
    Row,
    Selection,
    Table,
    Unspecified,
    as_selection,
    parts_of_table,
)
from humourkit.errors import InputError
from humourkit.guards import funniness_grades
from humourkit.languages import detect_language
from humourkit.measures.puns.estimates import Estimator
from humourkit.measures.puns.evaluation import PunScore, PunStudy, study_puns
from humourkit.measures.puns.model import interpret
from humourkit.measures.puns.pairs import Evidence, homophone_groups, pairs_of, rated_evidence, ratings_of
from humourkit.measures.rows import Measured, NotApplicableError, Plan, RowSample, as_read
from humourkit.models import Model
from humourkit.results import result
from humourkit.text import normalise

_TYPE_COLUMNS = ("type", "sentence_type", "is_pun", "group", "category")
_IS_PUN = {
    **dict.fromkeys(("pun", "true", "yes", "1", "是", "双关"), True),
    **dict.fromkeys(("nonpun", "control", "false", "no", "0", "否", "非双关"), False),
}


@result
class PunsResult(Measured):
    """Each sentence's scores, how many are labelled as puns, and the tests that their labels allow."""

    automatic: bool
    """Whether the evidence came from models, and not from people's ratings."""
    as_published: bool
    puns: int
    r_squared: float | None
    """Of funniness on the two measures. None without funniness grades."""
    held_out_r_squared: float | None
    study: PunStudy
    sentences: tuple[PunScore, ...]


def one_pun(text: str, word: str, alternative: str) -> Selection:
    """One sentence for `measure_puns`, with its pun `word` and the `alternative` that it sounds like."""
    table = Table({"text": [text], "pun_word": [word], "alternative": [alternative]})
    (part,) = parts_of_table(table, "text", FileOptions("text"))
    return Selection((replace(part, notes=()),))


def measure_puns(
    corpora: Corpora,
    *,
    as_published: bool = False,
    automatic: bool = False,
    model: Model | None = None,
    embedder: str | None = None,
    word_column: str | None = None,
    alternative_column: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    progress: bool = False,
) -> PunsResult:
    """The ambiguity and distinctiveness of each sentence, tested against its labels if it has any.

    Args:
        corpora: A name, a path, a corpus or a DataFrame, or several, or what `one_pun` returns.
        as_published: Use the calculation that the authors' outputs match, as in `interpret`.
        automatic: Estimate the evidence even where the corpus has people's ratings.
        model, embedder: What estimates it: a causal or masked model, and a sentence embedder. Naming either
            implies `automatic`. The defaults suit the texts' language, and `"none"` does without.
        word_column, alternative_column: The defaults are columns named like `pun_word` and `alternative`.
        limit, seed: Take only this many rows, drawn by this seed.
        progress: Whether to show progress on standard error.
    """
    sample = RowSample(as_selection(corpora), limit, seed)
    rows, pairs, ratings = sample.rows, pairs_of(sample, word_column, alternative_column), ratings_of(sample)
    automatic = automatic or model is not None or embedder is not None or not any(ratings)
    grades, kinds, names = _grades(sample), _kinds(sample), sample.cells(["pair"])
    texts = [row.text for row, pair in zip(rows, pairs, strict=True) if pair]
    language, notes = detect_language(texts)

    def plan(at: int) -> Plan[Evidence]:
        if not (pair := pairs[at]):
            raise NotApplicableError("the row has no pair of words")
        if estimator:
            return estimator.plan(as_read(rows[at].text), pair)
        evidence = rated_evidence(ratings[at], pair)
        return (), lambda: evidence

    with ExitStack() as stack:
        estimator = Estimator(model, embedder, language, stack) if automatic and texts else None
        found, unscored = sample.score(plan, estimator.scorer if estimator else None, progress and automatic)
    scores = {at: _score(rows[at], found[at], as_published, kinds[at], grades[at]) for at in found}
    notes = [*notes, *estimator.notes(texts)] if estimator else []
    if several := sum(pair.others > 0 for pair in pairs if pair):
        notes.append(f"{several:,} of the rows list several pairs, and the first was scored.")
    if any(isinstance(part.kind, Unspecified) and any(part.labels) for part in sample.parts):
        notes.append(
            "If the labels are funniness grades, add --label-kind funniness to test the scores on them."
        )
    if automatic and any(ratings):
        notes.append("The corpus's own ratings were not used.")
    terms = "all-relevant" if as_published else "sum"
    signed = {"terms": terms, **(estimator.signed if estimator else {"evidence": "ratings"})}
    sentences = tuple(scores.values())
    groups = homophone_groups([each.meanings for each in sentences], [names[at] for at in scores])
    study = study_puns(sentences, groups)
    return PunsResult(
        **sample.measured(scores, unscored, notes, (pairs, ratings, kinds, grades, names), **signed),
        automatic=automatic,
        as_published=as_published,
        puns=sum(score.is_pun is True for score in sentences),
        r_squared=study.fit.r_squared if study.fit else None,
        held_out_r_squared=study.fit.held_out_r_squared if study.fit else None,
        study=study,
        sentences=sentences,
    )


def _grades(sample: RowSample) -> list[float | None]:
    """Only funniness, and only on one scale."""
    graded = [part for part in sample.parts if isinstance(part.kind, Funniness)]
    if len({part.label_scale for part in graded}) > 1:
        raise InputError("These corpora grade funniness on scales of their own. Measure one at a time.")
    grades: list[float | None] = []
    for part, indices in sample.places:
        own = funniness_grades(part.require(Funniness)) if part in graded else np.full(len(part), np.nan)
        grades += [None if np.isnan(own[index]) else float(own[index]) for index in indices]
    return grades


def _kinds(sample: RowSample) -> list[bool | None]:
    """Whether each row is a pun, where a column or the labels say."""
    kinds = {part.name: part.kind for part in sample.parts}
    said = []
    for row, cell in zip(sample.rows, sample.cells(_TYPE_COLUMNS), strict=True):
        by_label = {PunType: "pun", PunPresence: row.label}.get(type(kinds[row.part]))
        said.append(normalise(by_label or cell or ""))
    # A column of types 0, 1 and 2 is about something else, but one that names puns may hold other types too.
    fitting = "pun" in said or set(said) <= {*_IS_PUN, ""}
    return [_IS_PUN.get(word) if fitting else None for word in said]


def _score(
    row: Row, evidence: Evidence, as_published: bool, is_pun: bool | None, grade: float | None
) -> PunScore:
    related = evidence.relatedness
    found = interpret(evidence.log_priors, evidence.log_probabilities, related, as_published=as_published)
    written, other = (
        tuple(
            dict.fromkeys(evidence.words[at] for at in np.argsort(-column, kind="stable") if column[at] > 0)
        )
        for column in related.T
    )
    figures = found.ambiguity, found.distinctiveness, found.log_odds
    return PunScore(row, evidence.meanings, *figures, len(related), (written, other), is_pun, grade)
