"""A run and a sheet as an earlier release wrote them must stay usable."""

import sqlite3
from contextlib import closing
from pathlib import Path

from humourkit.labelling import open_run
from humourkit.labelling.review import import_answers, prepare_review
from tests.review.synthetic import answer, answers_in, queue, revisions
from tests.support.made_up import write_csv

STORED = Path(__file__).parent / "format-2"


def test_format_2_is_found_resumed_and_takes_its_sheet():
    folder = Path("runs/jokes-synthetic-6c10aeee")
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "run.sqlite")) as database:
        database.executescript((STORED / "run.sql").read_text("utf-8"))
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
