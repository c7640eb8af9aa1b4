"""A run and a sheet as an earlier release wrote them must stay usable."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from humourkit.labelling import open_run
from humourkit.labelling.review import import_answers, prepare_adjudication, prepare_review
from tests.labelling.review.synthetic import answer, answers_in, queue, revisions, rulings_in, say
from tests.support.made_up import write_csv

STORED = Path(__file__).parent / "format-2"
ADJUDICATION = Path(__file__).parent / "adjudication-format-2"
ROWS = ["甲乙丙丁", "子丑寅卯", "金木水火", "春夏秋冬", "东南西北"]


def restore(dump, folder):
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "run.sqlite")) as database:
        database.executescript(dump.read_text("utf-8"))
    return folder


@pytest.fixture
def adjudicated():
    """Of five rows, the first four are disputed, and the first three ruled on."""
    folders = [restore(dump, Path("runs", dump.stem)) for dump in sorted(ADJUDICATION.glob("*.sql"))]
    return folders[-1]


def test_an_earlier_adjudication_opens_whole_with_or_without_its_sources(adjudicated):
    whole = dict.fromkeys(ROWS[:3], answer("irony", [], ["rhyme"], note="合成")) | {ROWS[3]: None}
    assert {row.row.text: row.answer for row in open_run(adjudicated).rows()} == whole
    review = prepare_adjudication(["runs/a", "runs/b"], "synthetic")
    assert (review.folder, review.answered, review.remaining) == (adjudicated, 3, 1)
    shutil.rmtree("runs")
    alone = restore(ADJUDICATION / f"{adjudicated.name}.sql", Path("alone"))
    assert {row.row.text: row.answer for row in open_run(alone).rows()} == whole
    assert import_answers(ADJUDICATION / "sheet.csv", out=alone).review.remaining == 0


def test_an_earlier_adjudication_follows_its_annotators_too(adjudicated):
    say("runs/b", {ROWS[0]: "irony", ROWS[4]: "none"})
    say("runs/a", {ROWS[1]: "irony"}, bonuses=["rhyme"])
    import_answers(ADJUDICATION / "sheet.csv")
    assert rulings_in(adjudicated) == {ROWS[1]: None, ROWS[2]: "irony", ROWS[3]: "none"}
    review = prepare_adjudication(["runs/a", "runs/b"], "synthetic")
    assert (review.answered, review.remaining, review.asked_again, review.dropped) == (2, 2, 1, 1)
    assert len(revisions(adjudicated)) == 4


def test_format_2_is_found_resumed_and_takes_its_sheet():
    folder = restore(STORED / "run.sql", Path("runs/jokes-synthetic-6c10aeee"))
    corpus = write_csv("jokes.csv", [["甲乙丙丁"], ["子丑寅卯"], ["金木水火"]], ["text"])
    taxonomy = open_run(folder).taxonomy
    review = prepare_review(corpus, "synthetic", taxonomy=taxonomy)
    assert (review.folder, review.answered, review.remaining, review.notes) == (folder, 1, 3, ())
    assert import_answers(STORED / "sheet.csv").added == 2
    assert answers_in(folder) == {
        1: answer("irony", [], ["rhyme"], unsure=True, note="合成"),
        2: answer("irony"),
        3: answer("none", unsure=True),
    }
    assert [primary for primary, _ in revisions(folder)] == ["none", "irony", "irony", "none"]
    # Somebody who starts with this release gets the same sample, in the same order.
    later = prepare_review(corpus, "synthetic", taxonomy=taxonomy, out="later")
    assert [showing.code for showing in queue(later.folder)] == [showing.code for showing in queue(folder)]


def test_an_earlier_adjudication_finds_annotators_who_are_named_like_samples(adjudicated):
    for folder in Path("runs").iterdir():
        with closing(sqlite3.connect(folder / "run.sqlite")) as database, database:
            for table, column in (("meta", "value"), ("review_queue", "others")):
                for names in (["synthetic-a", "synthetic #1"], ["synthetic-b", "synthetic #2"]):
                    database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", names)
    say("runs/b", {ROWS[0]: "irony"})
    assert rulings_in(adjudicated) == {ROWS[1]: "irony", ROWS[2]: "irony", ROWS[3]: None}
