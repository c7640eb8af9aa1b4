"""Ambiguity and distinctiveness, for sentences that hold one of two words that sound alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from humourkit.corpora import (
    FileOptions,
    Funniness,
    PunPresence,
    PunType,
    Row,
    Selection,
    Table,
    Unspecified,
    as_selection,
)
from humourkit.corpora.loader import Corpora
from humourkit.corpora.user_data import parts_of_table
from humourkit.errors import InputError
from humourkit.guards import funniness_grades
from humourkit.languages import detect_language
from humourkit.measures.puns.estimates import open_estimator
from humourkit.measures.puns.evaluation import PunScore, PunStudy, study_puns
from humourkit.measures.puns.model import interpret
from humourkit.measures.puns.pairs import (
    Evidence,
    Pair,
    Ratings,
    homophone_groups,
    pairs_of,
    rated_evidence,
    ratings_of,
)
from humourkit.measures.rows import Measured, RowSample, Unscored, in_blocks
from humourkit.measures.texts import as_read
from humourkit.models.scorers import Model
from humourkit.models.tokens import UnscorableError
from humourkit.text import normalise

_TYPE_COLUMNS = ("type", "sentence_type", "is_pun", "group", "category")
_IS_PUN = {
    **dict.fromkeys(("pun", "true", "yes", "1", "是", "双关"), True),
    **dict.fromkeys(("nonpun", "control", "false", "no", "0", "否", "非双关"), False),
}


@dataclass(frozen=True)
class PunsResult(Measured):
    automatic: bool
    """Whether the evidence came from models, and not from people's ratings."""
    as_published: bool
    puns: int
    r_squared: float | None
    """Of funniness on the two measures. None without funniness grades."""
    held_out_r_squared: float | None
    study: PunStudy
    sentences: tuple[PunScore, ...]


@dataclass(frozen=True)
class _Gathered:
    evidence: Mapping[int, Evidence]
    refused: Mapping[int, str]
    notes: Sequence[str]
    signed: Mapping[str, Any]


def one_pun(text: str, word: str, alternative: str) -> Selection:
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
    """People's ratings are used where the corpus has them, unless `automatic` or a model is asked for.

    `model` and `embedder` default to ones for the language. `"none"` does without either.
    """
    sheet = RowSample.of(as_selection(corpora), limit, seed)
    rows, listed = sheet.rows(), pairs_of(sheet, word_column, alternative_column)
    pairs = {at: pair for at, pair in enumerate(listed) if pair}
    ratings = ratings_of(sheet)
    automatic = automatic or model is not None or embedder is not None or not any(ratings)
    grades, kinds = _grades(sheet), _kinds(sheet)
    found = (
        _estimated(rows, pairs, model, embedder, progress) if automatic and pairs else _rated(ratings, pairs)
    )
    scores = {
        at: _score(rows[at], evidence, as_published, kinds[at], grades[at])
        for at, evidence in found.evidence.items()
    }
    unscored = {
        at: Unscored(row, found.refused.get(at, "the row has no pair of words"), failed=at in found.refused)
        for at, row in enumerate(rows)
        if at not in scores
    }
    notes = list(found.notes)
    if several := sum(pair.others > 0 for pair in pairs.values()):
        notes.append(f"{several:,} of the rows list several pairs, and the first was scored.")
    if any(isinstance(part.kind, Unspecified) and any(part.labels) for part in sheet.selection.parts):
        notes.append(
            "If the labels are funniness grades, add --label-kind funniness to test the scores on them."
        )
    if automatic and any(ratings):
        notes.append("The corpus's own ratings were not used.")
    records = [_record(scores[at]) if at in scores else {} for at in range(len(rows))]
    terms = "all-relevant" if as_published else "sum"
    sentences, names = tuple(scores.values()), sheet.cells(["pair"])
    inputs = listed, ratings, kinds, grades, names
    outcome = sheet.outcome(records, unscored, notes, inputs, terms=terms, **found.signed)
    study = study_puns(
        sentences, homophone_groups([s.meanings for s in sentences], [names[at] for at in scores])
    )
    return PunsResult(
        **outcome,
        automatic=automatic,
        as_published=as_published,
        puns=sum(score.is_pun is True for score in sentences),
        r_squared=study.fit.r_squared if study.fit else None,
        held_out_r_squared=study.fit.held_out_r_squared if study.fit else None,
        study=study,
        sentences=sentences,
    )


def _rated(ratings: Sequence[Ratings | None], pairs: Mapping[int, Pair]) -> _Gathered:
    evidence, refused = {}, {}
    for at, pair in pairs.items():
        try:
            evidence[at] = rated_evidence(ratings[at], pair)
        except UnscorableError as error:
            refused[at] = str(error)
    return _Gathered(evidence, refused, (), {"evidence": "ratings"})


def _estimated(
    rows: Sequence[Row], pairs: Mapping[int, Pair], model: Model | None, embedder: str | None, progress: bool
) -> _Gathered:
    texts = [rows[at].text for at in pairs]
    language, notes = detect_language(texts)
    evidence: dict[int, Evidence] = {}
    refused = {}
    with open_estimator(model, embedder, language) as estimator:
        for block in in_blocks(list(pairs), progress):
            sentences = {}
            for at in block:
                try:
                    sentences[at] = estimator.sentence(as_read(rows[at].text), pairs[at])
                except UnscorableError as error:
                    refused[at] = str(error)
            evidence |= estimator.evidence(sentences)
    return _Gathered(evidence, refused, [*notes, *estimator.notes(texts)], estimator.signed)


def _grades(sheet: RowSample) -> list[float | None]:
    """Only funniness, and only on one scale."""
    graded = [part for part, _ in sheet.places if isinstance(part.kind, Funniness)]
    if len({part.label_scale for part in graded}) > 1:
        raise InputError("These corpora grade funniness on scales of their own. Measure one at a time.")
    grades: list[float | None] = []
    for part, indices in sheet.places:
        own = funniness_grades(part.require(Funniness)) if part in graded else np.full(len(part), np.nan)
        grades += [None if np.isnan(own[index]) else float(own[index]) for index in indices]
    return grades


def _kinds(sheet: RowSample) -> list[bool | None]:
    """Whether each row is a pun, where a column or the labels say."""
    kinds = {part.name: part.kind for part in sheet.selection.parts}
    said = []
    for row, cell in zip(sheet.rows(), sheet.cells(_TYPE_COLUMNS), strict=True):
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


def _record(score: PunScore) -> dict[str, Any]:
    figures = ("ambiguity", "distinctiveness", "log_odds", "content_words")
    return {
        "pun_word": score.meanings[0],
        "alternative": score.meanings[1],
        **{name: getattr(score, name) for name in figures},
        "supports_pun_word": "; ".join(score.support[0]),
        "supports_alternative": "; ".join(score.support[1]),
    }
