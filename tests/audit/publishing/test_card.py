"""A split's data card, and `datasets` loading the folder by it."""

from pathlib import Path

import datasets
import pandas
import pytest
from markdown_it import MarkdownIt

from humourkit.audit import split_corpus
from humourkit.corpora import from_frame, load
from humourkit.reports import publish
from tests.support.made_up import HOSTILE, unrelated, write_csv

TEXTS = unrelated(40)
MARKUP = [
    *HOSTILE,
    "a | b\n---\nlicense: mit\n---\n# heading",
    "[link](x) ![image](x) **bold** _it_ `code` ~~gone~~ &amp; \\",
    "!!python/object: {a: *b} 😀 \u2028 \x85 #",
    "1. first",
    "null",
]


@pytest.fixture
def opened(monkeypatch, tmp_path):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    return lambda folder: datasets.load_dataset(str(tmp_path / folder), cache_dir=str(tmp_path / "hf"))


def by_text(data, column):
    feature = data["train"].features[column]
    name = feature.int2str if isinstance(feature, datasets.ClassLabel) else lambda value: value
    return {
        row["text"]: None if row[column] is None else name(row[column])
        for side in data.values()
        for row in side
    }


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv", "tsv", "parquet", "jsonl.gz"])
def test_datasets_loads_every_row_and_nothing_else(opened, ending):
    texts = ["NA", "007", 'two\nlines, "quoted"', *TEXTS[3:]]
    columns = {
        "label": [2, 1, None, 1] * 10,
        "id": [f"{at:03}" for at in range(40)],
        "votes": [None] * 39 + [7],
        "mixed": [1, "one"] * 20,
        "flag": [True, False] * 20,
        "tags": [["a"], []] * 20,
        "": [0.5] * 40,
        "nothing": [None] * 40,
    }
    frame = pandas.DataFrame({"text": texts, **columns}, dtype=object)
    split = split_corpus(from_frame(pandas.concat([frame, frame[-1:]])), dev=0.2, dedupe="keep")
    Path("out").mkdir()
    write_csv("out/test-predictions.csv", [(1, 1)], ("row", "prediction"))
    publish(split, "out", ending)
    data, flat = opened("out"), ending.endswith("sv")
    assert {name: list(side["text"]) for name, side in data.items()} == {
        {"dev": "validation"}.get(side.name, side.name): list(side.corpus.texts) for side in split.sides
    }
    assert by_text(data, "label") == dict(zip(texts, ["2", "1", None, "1"] * 10, strict=True))
    last = [
        by_text(data, name)[texts[-1]] for name in ("votes", "mixed", "flag", "tags", "unnamed", "nothing")
    ]
    assert last == ["7" if flat else 7, "one", False, "[]" if flat else [], 0.5, None]
    assert by_text(data, "id")["NA"] == "000"
    assert load(f"out/test.{ending}").labels == split["test"].labels


@pytest.mark.parametrize("ending", ["jsonl", "csv"])
@pytest.mark.parametrize(
    ("labels", "kind", "loaded"),
    [
        (["pun", "None"], None, ["pun", "None"]),
        ([1, 0], "humorous", ["1", "0"]),
        ([True, False], None, ["true", "false"]),
        ([-1, 1], None, ["-1", "1"]),
        (["4", None], "funniness", [4, None]),
        (["1.5", "2"], None, [1.5, 2]),
        (["rare"] + [None] * 39, None, ["rare"] + [None] * 39),
    ],
)
def test_a_class_keeps_its_name_and_a_grade_its_value(opened, ending, labels, kind, loaded):
    rows = pandas.DataFrame({"text": TEXTS, "grade": labels * (40 // len(labels))}, dtype=object)
    publish(split_corpus(from_frame(rows, kind)), "out", ending)
    assert by_text(opened("out"), "grade") == dict(zip(TEXTS, loaded * 20, strict=False))


def test_the_card_states_sources_labels_counts_drops_findings_and_signature(cli, opened, tmp_path):
    (tmp_path / "private").mkdir()
    mine = write_csv(tmp_path / "private/mine.csv", [(text, 3) for text in TEXTS])
    ran = cli(
        "audit split demo",
        mine,
        "--label-kind funniness --out out --card --dedupe --json --terms mine.csv=CC0",
    )
    card, found = Path("out/README.md").read_text("utf-8"), ran.json
    train, test = (side["corpus"]["rows"] for side in found["sides"])
    for stated in (
        "### mine.csv\n\n**Terms:** CC0",
        "**Terms:** MIT",
        "graded by no person",
        "how funny people found the text (1 = weak",
        f"| Rows | {train} | {test} | 163 |",
        "Dropped 1: a kept copy",
        "### Problem (conflicts)",
        found["signature"],
    ):
        assert stated in card
    assert "split-leakage" in card.partition("nothing found")[2].splitlines()[0]
    assert not [path for path in Path("out").rglob("*.*") if "private" in path.read_text("utf-8")]
    demo = load("demo")
    assert by_text(opened("out"), "label_name")[demo.texts[0]] == demo.kind.meanings[demo.labels[0]]


def test_users_text_stays_text_in_the_markdown_and_the_yaml(opened):
    rows = pandas.DataFrame({"text": TEXTS, MARKUP[5]: MARKUP * 4, MARKUP[1]: range(40)})
    corpus = from_frame(rows, name=MARKUP[6], label_column=MARKUP[5])
    publish(split_corpus(corpus, group_by=MARKUP[1]), "out", terms=MARKUP[8])
    assert by_text(opened("out"), MARKUP[5]) == dict(zip(TEXTS, corpus.labels, strict=True))
    card = Path("out/README.md").read_text("utf-8")
    body = MarkdownIt().enable(["table", "strikethrough"]).parse(card.partition("\n---\n")[2])
    spans = [span for token in body for span in token.children or ()]
    assert {span.type for span in spans} == {"text", "strong_open", "strong_close"}
    assert {MARKUP[6], f"Label {MARKUP[2]}"} <= {span.content for span in spans}
    assert [token.type for token in body].count("heading_open") == card.count("\n#") - 1
    assert (
        "\x1b" not in card
        and "<script" not in MarkdownIt().render(card)
        and "<a" not in MarkdownIt().render(card)
    )


def test_a_readme_is_never_replaced_in_silence_or_left_out_of_date(cli):
    Path("out").mkdir()
    readme = Path("out/README.md")
    readme.write_text("mine")
    assert cli("audit split demo --out out --card").code == 2
    assert [path.read_text() for path in Path("out").iterdir()] == ["mine"]
    assert (cli("audit split demo --out out").code, readme.read_text()) == (0, "mine")
    assert "Replaced" in cli("audit split demo --out out --card --overwrite").err
    ran = cli("audit split demo --out out --overwrite --seed 1")
    assert (ran.code, "card of an earlier split" in ran.err) == (2, True)


def test_what_is_left_to_settle_is_said(cli):
    write_csv("a.csv", [(text, 1) for text in TEXTS])
    told = cli("audit split a.csv --out out --card --format xlsx").err
    assert all(each in told for each in ("--terms", "--label-kind", "cannot load .xlsx"))
    assert "load_dataset" not in Path("out/README.md").read_text("utf-8")
    assert cli("audit split a.csv --out other --card --terms b.csv=MIT").code == 2
    assert not Path("other").exists()


def test_subtask_1_is_published_as_origin(cli, real, opened):
    assert "states no licence" in cli("audit split ccl2019/task1/test --out out --card").err
    assert opened("out")["test"].features["label"].names == ["generated, 生成幽默", "not generated"]
    assert "They are origin" in Path("out/README.md").read_text("utf-8")
