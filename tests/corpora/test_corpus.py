"""A corpus's DataFrame has `text` and `label` beside the source's own columns, and reads back the same."""

import pandas
import pytest

from humourkit.audit import split_corpus
from humourkit.corpora import Row, as_selection, from_frame, load, pool
from humourkit.corpora.joins import read_scores
from humourkit.errors import InputError
from tests.support.made_up import unrelated

TEXTS = ["The kite resigned.", "The sofa\nwas moved."]


def corpus_of(columns, **options):
    return from_frame(pandas.DataFrame(columns), **options)


def columns_of(corpus):
    """What both `to_pandas` and `to_dataset` hold."""
    frame = corpus.to_pandas().astype(object)
    columns = frame.where(frame.notna(), None).to_dict("list")
    assert corpus.to_dataset().to_dict() == columns
    return columns


@pytest.mark.parametrize(("text", "label"), [("joke", "grade"), ("文本", "标签"), ("Text", "Label")])
def test_text_and_label_follow_the_sources_own_columns(text, label):
    source = pandas.DataFrame({text: TEXTS, label: [1.0, 5.0]}, index=["a", "b"])
    corpus = from_frame(source)
    pandas.testing.assert_frame_equal(corpus.to_pandas().iloc[:, :2], source)
    assert columns_of(corpus) == {text: TEXTS, label: [1, 5], "text": TEXTS, "label": ["1", "5"]}
    assert list(corpus.table.columns) == [text, label]


def test_columns_that_have_those_names_and_were_read_stay_as_they_are():
    source = {"label": ["1.0", "NA"], "text": TEXTS}
    assert columns_of(corpus_of(source)) == source


def test_a_sources_other_text_and_label_are_kept_under_another_name():
    source = {"text": ["a", "b"], "label": [0, 1], "source_text": ["c", "d"], "edit": TEXTS, "votes": [7, 9]}
    assert columns_of(corpus_of(source, text_column="edit", label_column="votes")) == source | {
        "text": TEXTS,
        "label": ["7", "9"],
        "source_text_2": ["a", "b"],
        "source_label": [0, 1],
    }


def test_a_text_that_was_joined_keeps_its_pieces():
    corpus = corpus_of({"title": ["Why?"], "text": ["Because."]}, text_column="title+text")
    assert columns_of(corpus) == {
        "title": ["Why?"],
        "text": ["Why?\nBecause."],
        "source_text": ["Because."],
        "label": [None],
    }


def test_without_labels_the_label_column_is_empty():
    assert columns_of(corpus_of({"joke": TEXTS}))["label"] == [None, None]
    columns = columns_of(corpus_of({"text": TEXTS, "label": [0, 1]}, label_column="none"))
    assert (columns["label"], columns["source_label"]) == ([None, None], [0, 1])


def test_pooled_parts_fill_one_text_and_one_label_whatever_each_called_them():
    parts = [
        corpus_of({"text": TEXTS[:1], "label": [1]}, name="a"),
        corpus_of({"body": TEXTS[1:], "grade": [5], "label": [0]}, name="b", label_column="grade"),
    ]
    columns = columns_of(pool(parts))
    assert (columns["text"], columns["label"], columns["source_part"]) == (TEXTS, ["1", "5"], ["a", "b"])
    assert (columns["source_label"], columns["body"]) == ([1, 0], [None, TEXTS[1]])
    assert list(columns_of(pool(parts, merge=True)))[:2] == ["text", "label"]
    assert list(load("demo").to_pandas()) == ["id", "text", "label", "planted", "source_part"]


def test_each_side_of_a_split_has_them():
    side = split_corpus(corpus_of({"joke": unrelated(20), "grade": [1, 5] * 10}), test=0.5)["test"]
    columns = columns_of(side)
    assert (columns["text"], columns["label"]) == (columns["joke"], list(side.labels))


@pytest.mark.parametrize(
    "source",
    [
        {"joke": TEXTS, "grade": [1, 5]},
        {"文本": ["甲\r\n乙", "丙"], "标签": ["pun#irony", None]},
        {"joke": TEXTS},
    ],
)
def test_the_frame_reads_back_as_the_same_corpus(source):
    corpus = corpus_of(source)
    corpus.to_pandas().to_csv("saved.csv", index=False)
    for again in (from_frame(corpus.to_pandas()), from_frame(corpus.to_dataset()), load("saved.csv")):
        assert again.fingerprint == corpus.fingerprint


def test_a_frame_whose_two_texts_have_come_to_differ_must_say_which():
    frame = corpus_of({"joke": TEXTS}).to_pandas().assign(joke=[TEXTS[0], "The radish stayed."])
    with pytest.raises(InputError, match="'joke', 'text' with --text-column"):
        from_frame(frame)


@pytest.mark.parametrize("wanted", [(), ["Bits"]])
def test_the_frame_with_a_column_added_serves_as_scores(wanted):
    frame = corpus_of({"joke": TEXTS, "grade": [1, 5]}).to_pandas().assign(bits=[2.5, 4])
    rows = [Row("data", number, str(number), text, None) for number, text in enumerate(TEXTS, 1)]
    assert read_scores([frame], wanted, rows, None, None).columns == {
        "bits": {("data", 1): 2.5, ("data", 2): 4}
    }


def test_a_list_may_mix_names_corpora_and_a_frame():
    given = ["demo/test", corpus_of({"joke": TEXTS}, name="mine"), pandas.DataFrame({"text": TEXTS})]
    assert [part.name for part in as_selection(given).parts] == ["demo/test", "mine", "data"]
