import pytest

from humourkit.audit import find_overlap
from humourkit.corpora import catalogue, load, load_parts
from humourkit.errors import LabelKindError

KINDS = {
    "ccl2019/task1": ("origin", 20_526),
    "ccl2019/task2/test": ("funniness", 4_171),
    "chinesepun": ("pun-type", 1_052),
    "ccl2018/type": ("mechanism", 7_298),
    "ccl2018/degree": ("funniness", 8_046),
    "cmhl": ("funniness", 3_365),
    "cmhl/skills": ("mechanism", 3_365),
    "semeval2017/homographic": ("pun-presence", 2_250),
    "semeval2017/heterographic": ("pun-presence", 1_780),
    "humicroedit": ("funniness", 15_095),
    "hahackathon": ("humorous", 8_000),
    "hahackathon/funniness": ("funniness", 8_000),
    "hahackathon/controversy": ("controversy", 8_000),
    "hahackathon/offence": ("offence", 8_000),
    "c3/real": ("funniness", 50),
    "c3/generated": ("funniness", 450),
    "kao2016": ("funniness", 435),
    "rjokes": ("popularity", 43_246),
}


@pytest.mark.parametrize("name", KINDS)
def test_each_corpus_loads_whole_with_its_true_kind(real, name):
    corpus = load(name)
    assert (corpus.kind.name, len(corpus)) == KINDS[name]
    assert all(text.strip() for text in corpus.texts)


def test_a_name_with_two_kinds_of_label_is_not_one_corpus(real):
    assert [part.name for part in load_parts("ccl2018").parts] == ["ccl2018/type", "ccl2018/degree"]
    with pytest.raises(LabelKindError, match="cannot be pooled"):
        load("ccl2018")


def test_c3_keeps_real_and_generated_passages_apart(real):
    human, generated = load_parts("c3").parts
    assert (human.task, generated.task) == ("c3/real", "c3/generated")
    assert sum(map(len, human.judges + generated.judges)) == 1_660
    assert [sum(grades) / len(grades) for grades in human.judges] == pytest.approx(
        list(map(float, human.labels)), abs=1e-4
    )
    assert len(set(generated.table.columns["writer"])) == 9


def test_details_that_are_easy_to_get_wrong(real):
    assert len(set(load("chinesepun").ids)) == 1_052
    assert len(set(load("cmhl").ids)) == 3_340
    graded, humour = load("hahackathon/funniness"), load("hahackathon")
    assert [label is None for label in graded.labels] == [label == "0" for label in humour.labels]
    edits = load("humicroedit")
    assert min(map(len, edits.judges)) == 5
    assert [sum(grades) / len(grades) for grades in edits.judges] == pytest.approx(
        list(map(float, edits.labels))
    )
    assert not any("/>" in text for text in edits.texts)
    puns = load("semeval2017/homographic").to_pandas().query("label == '1'")
    assert all(row.text.split()[int(row.pun_place) - 1] == row.pun_word for row in puns.head(50).itertuples())


@pytest.mark.parametrize(
    ("name", "path"),
    [("rjokes", "rjokes/data/dev.tsv.gz"), ("ccl2018/type", "ccl2018/data/humor_category_train.txt")],
)
def test_a_headerless_file_by_path_equals_the_corpus_by_name(real, name, path):
    by_path, by_name = load(real / path), load(name)
    assert (by_path.normalised, by_path.labels) == (by_name.normalised, by_name.labels)


def test_the_catalogue_says_what_is_on_disk(cli):
    assert [entry.name for entry in catalogue() if entry.on_disk] == ["demo/train", "demo/test"]
    listed = {entry["name"]: entry for entry in cli("audit corpora --json").json["corpora"]}
    assert listed["ccl2019/task1/train"]["label_kind"] == "origin"
    assert listed["demo/train"]["source"]["synthetic"]
    assert "Tseng" in cli("audit corpora").out


def test_a_misspelt_name_gets_a_suggestion(cli):
    ran = cli("audit duplicates ccl2019/tsak2")
    assert ran.code == 2
    assert "Did you mean ccl2019/task2" in ran.err


def test_the_demo_jokes_are_in_no_real_corpus(real):
    assert (
        find_overlap(
            "demo", ["ccl2019", "ccl2018", "chinesepun", "cmhl", "hahackathon"], kinds="all"
        ).overlap.copied
        == 0
    )
