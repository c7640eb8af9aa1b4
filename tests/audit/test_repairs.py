import json
import os
import random
from collections import Counter
from pathlib import Path

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humourkit.audit import dedupe, find_duplicates, find_overlap, run_audit, split_corpus
from humourkit.corpora import from_frame, load
from humourkit.text import similarity
from tests.support.made_up import CHINESE, HAN, TRADITIONAL, corpus_of, unrelated, write_csv

# Thirty small edits, whose ends share nothing. The eleventh step is the largest.
STARTS = [2 * step + 3 * (step > 10) for step in range(31)]
CHAIN = ["".join(HAN[3000 + start : 3040 + start]) for start in STARTS]


def test_a_chain_is_one_family_that_shows_its_weakest_link():
    (family,) = run_audit(corpus_of(CHAIN)).families
    assert len(family.members) == 31
    assert ({family.weakest.a.number, family.weakest.b.number}, family.weakest.score) == ({11, 12}, 0.875)
    assert family.least_similarity < 0.05


def test_dedupe_drops_a_row_only_for_a_kept_row_that_is_close():
    result = dedupe(corpus_of(CHAIN))
    assert len(result.corpus) > 5
    assert all(
        d.other.text in result.corpus.texts and similarity(d.row.text, d.other.text) >= 0.8
        for d in result.dropped
    )


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.text("哈呵", min_size=1, max_size=6), st.sampled_from(["1", "5", None])),
        min_size=1,
        max_size=20,
    ),
    st.sampled_from(["keep", "majority", "drop"]),
)
def test_dedupe_accounts_for_every_row(rows, policy):
    result = dedupe(from_frame(pandas.DataFrame(rows, columns=["text", "label"])), conflicts=policy)
    kept = [result.corpus.row(at) for at in range(len(result.corpus))]
    assert sorted(int(row.id) for row in [*kept, *(d.row for d in result.dropped)]) == list(
        range(1, len(rows) + 1)
    )
    for entry in result.dropped:
        assert similarity(entry.row.text, entry.other.text) >= 0.8 - 1e-9
        assert entry.reason == "conflict" or entry.other.id in result.corpus.ids
        assert (entry.reason == "copy") == (entry.row.label in (None, entry.other.label))
        assert entry.reason == "copy" or policy != "keep"
    close = [(a, b) for a in kept for b in kept if a != b and similarity(a.text, b.text) >= 0.8 - 1e-9]
    assert all(a.label != b.label and a.label and b.label for a, b in close)
    assert {a.id for a, _ in close} == {entry.row.id for entry in result.unresolved}


@pytest.mark.parametrize(
    ("policy", "kept", "reasons"),
    [
        ("keep", ["a", "b", "d"], ["kept-in-conflict", "kept-in-conflict", "copy"]),
        ("majority", ["b", "d"], ["outvoted", "copy"]),
        ("drop", ["d"], ["conflict"] * 3),
    ],
)
def test_a_conflict_is_never_settled_in_silence(cli, policy, kept, reasons):
    rows = [
        ("a", CHINESE, 1, "007"),
        ("b", TRADITIONAL, 5, "NA"),
        ("c", CHINESE + "！", 5, ""),
        ("d", "别的", 3, "x"),
    ]
    write_csv("jokes.csv", rows, ("id", "text", "label", "note"))
    ran = cli("audit dedupe jokes.csv --out clean.csv --conflicts", policy)
    assert ("labels conflict" in ran.out) == (policy == "keep")
    clean, record = (
        pandas.read_csv(name, dtype=str, keep_default_na=False) for name in ("clean.csv", "clean.dropped.csv")
    )
    assert clean.to_numpy().tolist() == [list(map(str, row)) for row in rows if row[0] in kept]
    assert record["dedupe_reason"].tolist() == reasons
    assert set(clean.columns) < set(record.columns)


@pytest.mark.parametrize("seed", range(4))
def test_no_copy_of_any_kind_crosses_a_split(cli, seed):
    assert cli(f"audit split demo --test 0.3 --dev 0.2 --seed {seed} --out parts").code == 0
    sides = [load(f"parts/{side}.jsonl") for side in ("train", "dev", "test")]
    assert sorted(text for side in sides for text in side.texts) == sorted(load("demo").texts)
    assert [
        find_overlap(side, [s for s in sides if s is not side], kinds="all").overlap.copied for side in sides
    ] == [0, 0, 0]
    assert list(sides[0].table.columns) == ["id", "text", "label", "planted", "source_part"]


def test_a_split_is_seeded_and_stratified_and_shares_out_the_families():
    texts = unrelated(1000)
    rows = list(zip(texts, ["rare"] * 50 + ["common"] * 850 + [""] * 100, strict=True))
    corpus = corpus_of(rows + rows[100:300])
    test = split_corpus(corpus, 0.2, seed=1)["test"]
    assert Counter(test.labels) == {"rare": 10, "common": 210, None: 20}
    assert len(test) - len(set(test.texts)) == 40
    assert (
        test.ids
        == split_corpus(corpus, 0.2, seed=1)["test"].ids
        != split_corpus(corpus, 0.2, seed=2)["test"].ids
    )


def test_rare_labels_do_not_starve_the_test_side():
    corpus = corpus_of(list(zip(unrelated(20), "abcdefghij" * 2, strict=True)))
    assert len(split_corpus(corpus, 0.2)["test"]) == 4


@pytest.mark.parametrize(
    ("arguments", "message"), [("--test 20", "are shares"), ("--test 0.2", "test would be empty")]
)
def test_an_impossible_split_is_refused(cli, arguments, message):
    ran = cli("audit split --out parts", write_csv("jokes.csv", [(text, 1) for text in CHAIN]), arguments)
    assert (ran.code, message in ran.err, Path("parts").exists()) == (2, True, False)


@pytest.mark.parametrize(
    "command",
    [
        "split {} --out . --format csv",
        "dedupe {} --out {}",
        "duplicates {} --pairs {}",
        "overlap demo {} --pairs {}",
        "report {} --out {}",
        "dedupe {} --out link.csv",
    ],
)
def test_an_input_is_never_overwritten(cli, command):
    before = write_csv("train.csv", [(text, 1) for text in unrelated(20)]).read_bytes()
    os.link("train.csv", "link.csv")
    ran = cli("audit", command.replace("{}", "train.csv"), "--overwrite")
    assert (ran.code, "is an input" in ran.err, Path("train.csv").read_bytes()) == (2, True, before)


@pytest.mark.parametrize(
    ("command", "existing"),
    [
        ("split demo --out .", "test.jsonl"),
        ("dedupe demo --out a.csv", "a.dropped.csv"),
        ("report demo --out a.html", "a.html"),
        ("duplicates demo --pairs a.csv", "a.csv"),
    ],
)
def test_another_file_is_overwritten_only_when_asked(cli, command, existing):
    Path(existing).write_text("mine")
    assert cli("audit", command).code == 2
    assert [path.read_text() for path in Path().glob("[!.]*")] == ["mine"]
    assert cli("audit", command, "--overwrite").code == 0
    assert Path(existing).read_bytes() != b"mine"
    assert (cli("audit", command).code == 0) == command.startswith("report")


def test_conflicting_copies_are_as_common_on_both_sides():
    rng, texts = random.Random(0), unrelated(2500)
    corpus = corpus_of([(text, rng.choice("135")) for text in texts + texts[:500]])
    for seed in range(3):
        rates = []
        for side in split_corpus(corpus, 0.2, seed=seed, kinds="identical").sides:
            found = find_duplicates(side.corpus).parts[0].identical
            rates.append(found.agreeing / found.pairs)
        assert rates[0] == pytest.approx(rates[1], abs=0.025)


def test_a_split_holds_the_exact_text_unless_a_spreadsheet_is_asked_for(cli):
    texts = ["- Waiter, my soup is typing.", "=SUM(of all fears)", "'=' is my whole opinion", *unrelated(9)]
    write_csv("jokes.csv", [(text, 1) for text in texts])
    assert cli("audit split jokes.csv --out parts").code == 0
    lines = [line for path in Path("parts").iterdir() for line in path.read_text("utf-8").splitlines()]
    assert sorted(json.loads(line)["text"] for line in lines) == sorted(texts)
    assert "was there before" in cli("audit split jokes.csv --out parts --format csv").err
    cells = pandas.concat(map(pandas.read_csv, Path("parts").glob("*.csv")))["text"]
    assert not cells.str.startswith(("=", "-")).any()


def test_files_that_name_their_columns_differently_are_written_with_one_of_each(cli):
    texts = unrelated(30)
    for at, header in enumerate([("id", "joke", "label"), ("uid", "body", "grade"), ("id", "text", "label")]):
        rows = [(n, text, at) for n, text in enumerate([*texts[10 * at : 10 * at + 10], CHINESE])]
        write_csv(f"{'abc'[at]}.csv", rows, header)
    assert cli("audit dedupe a.csv b.csv c.csv --out clean.csv").code == 0
    clean = pandas.read_csv("clean.csv")
    assert list(clean.columns) == ["id", "text", "label", "source_id", "source_part"]
    assert (clean["id"].is_unique, clean["id"][11], clean["source_id"][11]) == (True, "b-0", 0)
    assert (set(clean["text"]), clean["label"].tolist()) == (
        {*texts, CHINESE},
        [0] * 11 + [1] * 11 + [2] * 11,
    )
    assert cli("audit split clean.csv --out parts").code == 0
    assert find_overlap("parts/test.jsonl", "parts/train.jsonl").overlap.near == 0
