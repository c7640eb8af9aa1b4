"""The record of a draw: that its chances are true, and that it goes wherever the answers go."""

import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

from humourkit.corpora import load
from humourkit.corpora.corpus import drawing_order
from humourkit.errors import InputError
from humourkit.labelling.review import export_workbook, import_answers, prepare_review, sample
from humourkit.labelling.runs.draws import draws_in, merged
from humourkit.labelling.runs.store import text_hash
from tests.labelling.review.synthetic import queue
from tests.support.made_up import corpus_of, unrelated
from tests.support.runs import said, synthetic_run
from tests.test_docs import fill_in

TEXTS = unrelated(400)
DOUBTFUL = set(TEXTS[:100])


@pytest.fixture
def unsure():
    """A run that is unsure of irony in a quarter of the jokes, and of rhyme in another quarter."""

    def answer(row, _):
        return said(irony=0.5 * (row.text in DOUBTFUL), rhyme=0.5 * (row.number > 300))

    return synthetic_run("model", corpus_of(TEXTS), answer)


@pytest.mark.parametrize("by_uncertainty", [False, True])
def test_weighting_by_the_chances_counts_each_kind_of_row_once(monkeypatch, by_uncertainty):
    """The sample is grown once, and left half-finished. Ten families have four rows, two of them equal."""
    texts = TEXTS[:40] + [text + end for text in TEXTS[:10] for end in ("", "啊", "呀")]
    parts, totals, trials = [corpus_of(texts)], Counter(), 400
    spreads = {text: 0.5 * (text[:24] in TEXTS[5:15]) for text in texts}
    monkeypatch.setattr(sample, "families_of", lambda rows: [TEXTS.index(row[:24]) for row in rows])
    for seed in range(trials):
        ordered = [texts[row] for _, row in drawing_order(parts, seed)]
        race = sample.Race(ordered, seed, sample.Uncertainty("m", spreads) if by_uncertainty else None)
        first = [race.hashes[at] for at in race.after((), 8)]
        shown = first + [race.hashes[at] for at in race.after(first, 22)]
        (draw,) = merged([race.draw_of(first), race.draw_of(shown)])
        chances = draw.chances(shown[:18])
        assert chances.keys() == set(shown[:18])
        for text in set(texts):
            kind = (text[:24] in TEXTS[:10], len(text), spreads[text])
            totals[kind] += 1 / chances.get(text_hash(text), np.inf) / trials
    expected = Counter((text[:24] in TEXTS[:10], len(text), spreads[text]) for text in set(texts))
    assert totals == pytest.approx(expected, rel=0.1)


def test_a_plain_sample_records_equal_chances_and_a_whole_corpus_certainty():
    corpus = corpus_of(TEXTS)
    for size, chance in ((100, 0.25), (500, 1)):
        (draw,) = draws_in(prepare_review(corpus, "synthetic", sample=size).folder)
        assert [ticket.chance for ticket in draw.tickets.values()] == pytest.approx([chance] * min(size, 400))


def test_doubtful_jokes_are_likelier_and_neither_the_order_nor_the_workbook_tells_which(cli, unsure):
    options = "--by-uncertainty model --focus 反语讽刺 --sample 300 --repeats 0"
    for name in "ab":
        ran = cli(f"label review jokes.csv --annotator {name} --out {name} --workbook {name}.xlsx", options)
        assert ran.code == 0 and "by the uncertainty of model on irony" in ran.out, ran.err
    shown, (draw,) = [turn.text for turn in queue("a")], draws_in(Path("a"))
    assert shown == [turn.text for turn in queue("b")] and not any(turn.others for turn in queue("a"))
    assert len(DOUBTFUL.intersection(shown)) > 95
    doubtful, turns = [text in DOUBTFUL for text in shown], [draw.tickets[text_hash(t)].turn for t in shown]
    assert spearmanr(doubtful, turns).statistic < -0.3
    assert abs(spearmanr(doubtful, range(300)).statistic) < 0.12
    fill_in("a.xlsx")
    assert draws_in(import_answers("a.xlsx", annotator="c", out="c").review.folder) == [draw]


def test_a_sample_by_uncertainty_resumes_as_it_is_and_grows_only_in_the_same_way(unsure):
    corpus = load("jokes.csv")
    folder = prepare_review(corpus, "synthetic", sample=20, by_uncertainty=unsure).folder
    assert "uncertainty of model" in prepare_review(corpus, "synthetic").notes[-1]
    for other in ({}, {"by_uncertainty": unsure, "focus": "irony"}):
        with pytest.raises(InputError, match="drawn by the uncertainty that model had"):
            prepare_review(corpus, "synthetic", sample=30, **other)
    assert prepare_review(corpus, "synthetic", sample=30, by_uncertainty=unsure).rows == 30
    (draw,) = draws_in(folder)
    assert (len(draw.tickets), len(draw.stops)) == (30, 2)


def test_an_earlier_releases_sample_gets_its_record_when_it_is_taken_up_again():
    review = prepare_review("demo", "synthetic", sample=20)
    recorded = draws_in(review.folder)
    with closing(sqlite3.connect(review.folder / "run.sqlite")) as database, database:
        database.execute("DELETE FROM meta WHERE key GLOB 'draw *'")
    assert export_workbook(review.folder, "sheet.xlsx").jokes == 21 and not draws_in(review.folder)
    assert prepare_review("demo", "synthetic").signature == review.signature
    assert draws_in(review.folder) == recorded


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("jokes.csv --focus irony", "Name a model's run"),
        ("jokes.csv --by-uncertainty model --focus satire", "'satire' is not a category"),
        ("jokes.csv --by-uncertainty model --focus fallacy", "no probability for fallacy"),
        ("demo --by-uncertainty model", "labelled none of these jokes"),
        ("jokes.csv --by-uncertainty nowhere", "not a labelling run"),
        ("--adjudicate model --by-uncertainty model", "leave out --by-uncertainty"),
    ],
)
def test_a_draw_that_cannot_be_made_leaves_no_run(cli, unsure, options, cause):
    ran = cli("label review --annotator synthetic --workbook sheet.xlsx", options)
    assert (ran.code, cause in ran.err, Path("runs").exists()) == (2, True, False), ran.err
