"""A real contamination scan says what is leaked."""

import json
from pathlib import Path

import pytest

from humourkit.audit import find_contamination, score_predictions
from humourkit.errors import InputError
from tests.support.made_up import unrelated, write_csv

TEST, TRAIN = ["=" + text for text in unrelated(12, 40)], unrelated(8, 40, seed=1)
SCORE = "audit score test.csv --predictions p.csv --resamples 39 --json --hits"


@pytest.fixture(autouse=True)
def files(isolated):
    write_csv("test.csv", [(text, at % 2) for at, text in enumerate(TEST)], ("document", "label"))
    write_csv(
        "train.csv", [(text, at % 2) for at, text in enumerate([*TRAIN, TEST[0]])], ("document", "label")
    )
    write_csv("p.csv", [(row, 1) for row in range(1, 13)], ("row", "prediction"))
    filler = unrelated(1, 200, seed=2)[0]
    quoted = [TEST[3], TEST[3], TEST[7][:20] + "改" + TEST[7][21:], TRAIN[1]]
    Path("dump.jsonl").write_text("".join(json.dumps({"text": filler + text}) + "\n" for text in quoted))


def scan(cli, corpus, hits="hits.csv"):
    return cli(f"audit contamination {corpus} --workers 1 --hits {hits} --in dump.jsonl").code


@pytest.mark.parametrize(
    ("corpus", "hits"),
    [
        ("test.csv", "h.csv"),
        ("train.csv test.csv", "h.jsonl"),
        ("./test.csv", "h.parquet"),
        ("test.csv", "h.xlsx"),
    ],
)
def test_the_rows_that_a_scan_finds_are_the_leaked_ones(cli, corpus, hits):
    assert scan(cli, corpus, hits) == 1
    found = cli(SCORE, hits).json
    assert [leak["number"] for leak in found["leaks"]] == [4, 8]
    assert (found["leaked"]["model"]["accuracy"], found["clean"]["model"]["accuracy"]) == (1, 0.4)
    assert [leak["number"] for leak in cli(SCORE, hits, "--train train.csv").json["leaks"]] == [1, 4, 8]


def test_a_scan_that_finds_nothing_leaves_every_row_clean(cli):
    Path("dump.jsonl").write_text('{"text": "Nothing funny here."}\n')
    assert scan(cli, "test.csv") == 0
    assert cli(SCORE, "hits.csv").json["verdict"] == "no-leaks"


@pytest.mark.parametrize("other", [TRAIN, [TEST[7], TEST[3], *TRAIN], [TEST[3]]], ids=["none", "some", "all"])
def test_hits_of_another_corpus_are_refused_whatever_jokes_it_shares(cli, other):
    write_csv("other.csv", [(text, 1) for text in other])
    assert scan(cli, "other.csv") == 1
    ran = cli(SCORE, "hits.csv")
    assert (ran.code, "They are of 'other.csv'" in ran.err) == (2, True)


def test_hits_from_before_the_corpus_changed_are_refused(cli):
    scan(cli, "test.csv")
    write_csv("test.csv", [(text, 1) for text in reversed(TEST)])
    assert cli(SCORE, "hits.csv").code == 2


def test_a_scan_s_result_serves_only_if_it_sought_these_rows_and_read_everything():
    def leaked(corpus):
        found = find_contamination(corpus, ["dump.jsonl"], workers=1)
        return score_predictions("test.csv", "p.csv", hits=found, resamples=39).leaked.rows

    assert leaked("test.csv") == 2
    with pytest.raises(InputError, match="did not seek every row"):
        leaked("train.csv")
    Path("dump.jsonl").write_text(Path("dump.jsonl").read_text() + '{"text": "cut sho\n')
    with pytest.raises(InputError, match="could not read all"):
        leaked("test.csv")
