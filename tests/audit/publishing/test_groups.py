"""Splitting several sources, and keeping groups whole."""

import json
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas
import pytest

from humourkit.audit import dedupe, find_overlap, split_corpus
from humourkit.corpora import Funniness, from_frame, load
from humourkit.errors import InputError, LabelKindError
from tests.support.made_up import unrelated, write_csv

TEXTS = unrelated(600)


def authored(authors, texts=TEXTS):
    rows = [(text, at % 2, author) for at, (text, author) in enumerate(zip(texts, authors, strict=False))]
    return write_csv("jokes.csv", rows, ("text", "label", "Author"))


def sides_in(folder):
    return {path.stem: load(path) for path in Path(folder).glob("*.jsonl")}


def assert_nothing_crosses(sides):
    authors = [{name.strip().lower() for name in side.table.columns["Author"]} - {""} for side in sides]
    assert sum(map(len, authors)) == len(set().union(*authors))
    for side in sides:
        assert not find_overlap(side, [each for each in sides if each is not side], kinds="all").closest


def test_neither_an_author_nor_a_joke_crosses_and_the_seed_matters():
    lots = random.Random(0)
    authors = [lots.choice(["Ann {}", "ann {} "]).format(int(lots.triangular(0, 40, 0))) for _ in range(500)]
    corpus = load(
        authored([*authors, *[""] * 20, *authors[-6:]], TEXTS[:520] + [t + "呀" for t in TEXTS[:6]])
    )
    tested = set()
    for seed in range(4):
        split = split_corpus(corpus, 0.2, dev=0.1, seed=seed, group_by="author")
        assert_nothing_crosses([side.corpus for side in split.sides])
        assert all(abs(side.share - side.wanted) <= 0.02 for side in split.sides)
        assert (sum(len(side.corpus) for side in split.sides), split.grouping.ungrouped) == (526, 20)
        tested.add(split["test"].ids)
    assert len(tested) == 4


def test_groups_that_chain_into_one_are_refused_until_the_bridges_may_go(cli):
    # Each author also posts one joke of the next one's.
    authored(
        [f"a{at // 20}" for at in range(400)] + [f"a{at}" for at in range(19)], TEXTS[:400] + TEXTS[20:400:20]
    )
    ran = cli("audit split jokes.csv --group-by author --out parts")
    assert (ran.code, "--drop-bridges" in ran.err, Path("parts").exists()) == (2, True, False)
    found = cli("audit split jokes.csv --group-by author --out parts --drop-bridges --json").json
    sides, record = sides_in("parts"), load("parts/dropped/rows.jsonl")
    assert_nothing_crosses(list(sides.values()))
    assert 0 < len(record) == found["dropped"]["bridge"] <= 8
    assert abs(len(sides["test"]) / 419 - 0.2) < 0.02
    kept = [text for side in sides.values() for text in side.texts]
    assert (set(kept), Counter([*kept, *record.texts])) == (
        set(TEXTS[:400]),
        Counter(load("jokes.csv").texts),
    )


def test_spellings_of_one_name_are_one_group():
    names = ["O'Neil", "o’neil", "張三", "张三", "7", "7.0", "1-11", "11-1", "😀", "😎"]
    assert split_corpus(authored(names), group_by="author").grouping.groups == 7


def test_no_bridge_goes_where_the_shares_can_be_met_with_it():
    corpus = load(authored([f"a{at // 10}" for at in range(400)] + ["a1"], [*TEXTS[:400], TEXTS[0]]))
    assert not split_corpus(corpus, group_by="author", drop_bridges=True).dropped


def test_each_of_several_authors_and_of_several_columns_holds_its_rows():
    rows = {
        "text": TEXTS[:60],
        "authors": [[at // 2, (at + 1) // 2] if at % 6 < 5 else [at // 2] for at in range(60)],
    }
    corpus = from_frame(pandas.DataFrame(rows | {"site": [at // 12 for at in range(60)]}))
    assert split_corpus(corpus, group_by="authors").grouping.largest == 6
    assert split_corpus(corpus, group_by=["authors", "site"]).grouping.largest == 12


def test_each_source_stays_whole_even_if_there_are_only_two(cli):
    for name, texts in (("a.csv", TEXTS[:50]), ("b.csv", TEXTS[50:100])):
        write_csv(name, [(text, 1) for text in texts])
    ran = cli("audit split a.csv b.csv --group-by source --out parts")
    assert [len(set(side.table.columns["source_part"])) for side in sides_in("parts").values()] == [1, 1]
    assert "test has 50.0% of the rows, not 20.0%" in ran.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--group-by writer", "no column 'writer'"),
        ("other.csv --group-by author", "other.csv has no column"),
        ("--group-by source", "It has 1 group"),
        ("--drop-bridges", "needs --group-by"),
        ("--terms MIT", "needs --card"),
        ("--conflicts drop", "needs --dedupe"),
        ("demo", "say so with --label-kind funniness"),
        ("demo --label-kind funniness", "also has '0'"),
        ("demo --label-kind offence", "Split each by itself"),
    ],
)
def test_what_cannot_be_done_is_refused(cli, arguments, message):
    authored("abcd" * 10)
    write_csv("other.csv", [(TEXTS[-1], 1)])
    ran = cli("audit split --out parts jokes.csv", arguments)
    assert (ran.code, message in ran.err, Path("parts").exists()) == (2, True, False), ran.err


def test_sources_on_one_scale_are_pooled_under_its_names():
    mine = from_frame(pandas.DataFrame({"joke": TEXTS[:30], "grade": [1, 4, 5] * 10}), Funniness, name="mine")
    unlabelled = from_frame(pandas.DataFrame({"text": TEXTS[30:40]}), name="more")
    split = split_corpus([mine, "demo", unlabelled])
    assert split["test"].kind == load("demo").kind
    assert sum((Counter(side.parts) for side in split.sides), Counter()) == {
        "mine": 30,
        "demo/train": 101,
        "demo/test": 23,
        "more": 10,
    }
    with pytest.raises(LabelKindError, match="Relabel one"):
        split_corpus([replace(mine, kind=Funniness({"1": "best", "5": "worst"})), "demo"])


def test_sources_that_share_no_class_are_noted():
    write_csv("a.csv", zip(TEXTS[:10], "01" * 5, strict=True))
    write_csv("b.csv", zip(TEXTS[10:20], ["no", "yes"] * 5, strict=True))
    assert "They share none" in split_corpus(["a.csv", "b.csv"]).notes[-1]


@pytest.mark.parametrize("policy", ["keep", "majority", "drop"])
def test_repeats_go_as_dedupe_would_drop_them(cli, policy):
    assert cli("audit split demo --out parts --dedupe --conflicts", policy).code == 0
    cleaned = dedupe("demo", conflicts=policy)
    assert sorted(text for side in sides_in("parts").values() for text in side.texts) == sorted(
        cleaned.corpus.texts
    )
    record = list(map(json.loads, Path("parts/dropped/rows.jsonl").read_text("utf-8").splitlines()))
    assert [(row["text"], row["drop_reason"]) for row in record] == [
        (d.row.text, d.reason) for d in cleaned.dropped
    ]
    with pytest.raises(InputError, match="--conflicts must be"):
        split_corpus("demo", dedupe="all")
