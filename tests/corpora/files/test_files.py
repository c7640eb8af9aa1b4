"""A file as people really save it gives the clean file's corpus, or a message that names the cause."""

import csv
import gzip
import io
import json
from pathlib import Path

import openpyxl
import pandas
import pytest

from humourkit.corpora import FileOptions, Table, from_frame, load, load_parts, write_table
from humourkit.corpora.files import content, guarded
from humourkit.errors import InputError
from tests.support.made_up import HOSTILE, TRADITIONAL, write_csv

TEXTS = (TRADITIONAL, '他說："你好, 世界"; 然後|走了', "第一行\n第二行", '"整句都在引號裡"', "沒有標籤的一行")
LABELS = ("1", "3", "5", "3", None)
ROWS = [(text, label or "") for text, label in zip(TEXTS, LABELS, strict=True)]
RECORDS = [{"text": text, "label": label and int(label)} for text, label in zip(TEXTS, LABELS, strict=True)]


def delimited(rows=ROWS, header=("text", "label"), above=(), **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows([*above, header, *rows])
    return buffer.getvalue()


def saved(name, text, encoding="utf-8"):
    data = text.encode(encoding)
    Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return name


FORMS = {
    "clean": ("a.csv", delimited()),
    **{
        encoding: ("a.csv", delimited(), encoding)
        for encoding in ("gbk", "big5", "cp950", "utf-16", "utf-16-le", "utf-8-sig")
    },
    "simplified header": ("a.csv", delimited(header=("文本", "标签")), "gbk"),
    "traditional header": ("a.csv", delimited(header=("內容", "標籤")), "big5"),
    "header case": ("a.csv", delimited(header=(" Text ", "LABEL"))),
    "semicolons": ("a.csv", delimited(delimiter=";")),
    "pipes": ("a.csv", delimited(delimiter="|")),
    "tabs in a csv": ("a.csv", delimited(delimiter="\t")),
    "excel unicode text": ("a.txt", delimited(delimiter="\t"), "utf-16"),
    "excel separator line": ("a.csv", "sep=;\r\n" + delimited(delimiter=";")),
    "tsv": ("a.tsv", delimited(delimiter="\t")),
    "all quoted": ("a.csv", delimited(quoting=csv.QUOTE_ALL)),
    "old mac line ends": ("a.csv", delimited().replace("\r\n", "\n").replace("\n", "\r")),
    "title": ("a.csv", delimited(above=[("笑話, 第二版", ""), ("", "")])),
    "title that is a column's name": ("a.csv", delimited(above=[("Jokes",), ()])),
    "blank rows": ("a.csv", delimited([ROWS[0], (), ("", ""), (" ", ""), *ROWS[1:], ()])),
    "total row": ("a.csv", delimited([*ROWS, ("合计", "12")])),
    "spreadsheet error": ("a.csv", delimited([(text, label or "#DIV/0!") for text, label in ROWS])),
    "two files joined": ("a.csv", "\ufeff" + delimited(ROWS[:2]) + "\ufeff" + delimited(ROWS[2:])),
    "pandas values": ("a.json", pandas.DataFrame(RECORDS).to_json(orient="values")),
    "header again": ("a.csv", delimited([*ROWS[:2], ("text", "label"), *ROWS[2:]])),
    "spare columns": ("a.csv", delimited([(*row, "", "") for row in ROWS], ("text", "label", "", ""))),
    "pandas index and floats": ("a.csv", pandas.DataFrame(RECORDS).to_csv()),
    "r's NA": ("a.csv", delimited([(text, label or "NA") for text, label in ROWS])),
    "no header": ("a.tsv", delimited(ROWS[1:], ROWS[0], delimiter="\t")),
    "gzip": ("a.csv.gz", delimited()),
    "upper-case suffix": ("A.CSV", delimited()),
    "jsonl": ("a.jsonl", "\n\n".join(map(json.dumps, RECORDS))),
    "jsonl named json": ("a.json.gz", "\n".join(map(json.dumps, RECORDS))),
    "json list": ("a.json", json.dumps(RECORDS, indent=1, ensure_ascii=False), "utf-8-sig"),
    "json wrapped": ("a.json", json.dumps({"version": 2, "data": RECORDS})),
    **{
        f"pandas {orient}": ("a.json", pandas.DataFrame(RECORDS).to_json(orient=orient))
        for orient in ("columns", "split", "index", "table")
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_result(form):
    corpus = load(saved(*FORMS[form]))
    assert (corpus.texts, corpus.labels) == (TEXTS, LABELS)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "jsonl", "json", "parquet", "xlsx"])
def test_what_is_written_reads_back(suffix):
    texts = (*TEXTS, *HOSTILE, "-1", "'=already marked", "@home", "007")
    write_table(Table({"text": texts, "label": ["1"] * len(texts)}), f"out.{suffix}")
    assert load(f"out.{suffix}").texts == (tuple(map(guarded, texts)) if "sv" in suffix else texts)


def test_no_cell_is_a_formula():
    table = Table({"=name": ["=1+1", "+1+1", "-x", "@SUM(A1)", " =1", "-1.5"]})
    assert "6 cells" in write_table(table, "out.csv")[0]
    assert Path("out.csv").read_text("utf-8-sig").splitlines() == [
        "'=name",
        "'=1+1",
        "'+1+1",
        "'-x",
        "'@SUM(A1)",
        "' =1",
        "-1.5",
    ]
    write_table(table, "out.xlsx")
    assert {cell.data_type for (cell,) in openpyxl.load_workbook("out.xlsx").active} == {"s"}


def test_a_cell_too_long_for_excel_is_refused_not_cut():
    with pytest.raises(InputError, match="Excel's limits"):
        write_table(Table({"text": ["x" * 40_000]}), "out.xlsx")
    assert not list(Path().glob("*.xlsx"))


def test_a_workbook_with_a_title_and_other_sheets():
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("数据")
    for row in [["笑话"], [], ["文本", "标签"], *([r["text"], r["label"]] for r in RECORDS)]:
        sheet.append(row)
    book.save("a.xlsx")
    assert (load("a.xlsx").texts, load("a.xlsx").labels) == (TEXTS, LABELS)
    book.copy_worksheet(sheet)
    book.save("a.xlsx")
    with pytest.raises(InputError, match=r"'数据', '数据 Copy' with --sheet"):
        load("a.xlsx")
    assert load("a.xlsx", sheet="数据").texts == TEXTS


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.xlsx", "a.parquet"])
def test_texts_and_ids_are_kept_as_typed(name):
    typed = ("null", "NA", "None", "007", "007", "1e5", "nan")
    write_table(Table({"id": typed, "text": typed}), name)
    corpus = load(name)
    assert corpus.texts == corpus.ids == typed
    assert corpus.row(3) != corpus.row(4)


@pytest.mark.parametrize("text_first", [True, False])
@pytest.mark.parametrize(
    "jokes",
    [
        ['"Open and never closed', "plain", "another"],
        ['"Hello," he said.', '"Goodbye," she said.'],
        ['"Opens here', "between", 'closes here"'],
        ['"Whole line quoted"', 'says "hi" inside'],
    ],
)
def test_a_tsv_keeps_jokes_that_begin_with_a_quotation_mark(jokes, text_first):
    lines = [
        "\t".join(row if text_first else row[::-1])
        for row in [("text", "label"), *((joke, "1") for joke in jokes)]
    ]
    assert list(load(saved("a.tsv", "\n".join(lines))).texts) == jokes


def test_one_joke_a_line():
    corpus = load(saved("a.txt", '"Well," he said, "no."\n\n  indented, with a comma\n007\n'))
    assert corpus.texts == ('"Well," he said, "no."', "  indented, with a comma", "007")
    assert corpus.notes == ("Skipped 1 blank line.",)


def test_one_column_keeps_its_commas():
    assert load(saved("a.csv", "text\none, two\nthree\n")).texts == ("one, two", "three")


def test_what_is_skipped_is_said():
    notes = load(saved("a.csv", delimited([*ROWS, ()], above=[("My jokes",)]), "gbk")).notes
    assert [note.split()[:2] for note in notes] == [["Read", "as"], ["Skipped", "1"], ["Skipped", "line"]]


def test_a_stray_word_among_grades_is_pointed_out():
    corpus = load(write_csv("a.csv", enumerate(["1", "1.0", "3", "5", "5", "5", "about 3"])))
    assert (corpus.labels[:2], corpus.labels[-1], "'about 3'" in corpus.notes[0]) == (
        ("1", "1"),
        "about 3",
        True,
    )


@pytest.mark.parametrize("labels", [("humor", "none"), ("joke", "news")])
def test_a_label_that_is_a_usual_column_name_makes_no_header(labels):
    corpus = load(saved("a.tsv", "".join(f"row number {n}\t{labels[n % 2]}\n" for n in range(6))))
    assert (corpus.texts[0], corpus.labels) == ("row number 0", labels * 3)


def test_a_flag_named_joke_is_not_the_text():
    assert load(write_csv("a.csv", [("one", 1), ("two", 0)], ("sentence", "joke"))).texts == ("one", "two")


def test_spellings_of_one_label_are_joined_and_said():
    corpus = load(write_csv("a.csv", enumerate(["True", "TRUE", "True", "A", "a"])))
    assert (corpus.labels, "'TRUE'" in corpus.notes[0]) == (("True",) * 3 + ("A", "a"), True)


def test_error_cells_in_a_workbook_are_named():
    book = openpyxl.Workbook()
    for row in [["text", "label"], ["fine", 1], ["#NAME?", 3], ["also fine", "#DIV/0!"]]:
        book.active.append(row)
    book.save("a.xlsx")
    corpus = load("a.xlsx")
    assert (corpus.texts[1], corpus.labels[2], "2 rows, from row 3" in corpus.notes[0]) == (
        "#NAME?",
        None,
        True,
    )


@pytest.mark.parametrize(
    ("document", "options"),
    [
        ([{"data": {"words": "a"}}, {"data": {"words": "b"}}], {"text_column": "data.words"}),
        ({"j1": "a", "j2": "b"}, {}),
        ({"puns": ["a"], "stories": ["b"]}, {}),
        ({"version": 2, "jokes": ["a", "b"]}, {}),
        ({"text": ["a", "b"], "label": [1, 0]}, {}),
        ([{"words": "a"}, {"words": "b"}], {"text_column": "other,words"}),
    ],
)
def test_other_json_shapes(document, options):
    assert load(saved("a.json", json.dumps(document)), **options).texts == ("a", "b")


def test_numbers_may_have_decimal_commas_or_be_typed_in_full_width():
    rows = [("a", "2,5"), ("b", "2.50"), ("c", "２．５"), ("d", "−1"), ("e", "1,250")]
    assert load(write_csv("a.csv", rows)).labels == ("2.5", "2.5", "2.5", "-1", "1.25")


def test_words_are_labels_but_an_empty_cell_is_not():
    assert load(write_csv("a.csv", [("a", "None"), ("b", "pun"), ("c", " ")])).labels == ("None", "pun", None)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "text,joke\na,b\n", "choose one of the columns 'text', 'joke' with --text-column"),
        ("a.csv", "title,body\na,b\n", "'body', 'title+body' with --text-column"),
        ("a.csv", "我的语料,\n\n语料,程度\n一,1\n二,3\n", "Choose one of '语料', '程度'"),
        ("a.csv", "text,text\na,b\n", "with --text-column"),
        ("a.csv", "text,score,rating\na,1,2\n", "'score', 'rating' with --label-column"),
        ("a.csv", "setup,punchline\na,b\n", "Choose one of 'setup', 'punchline' with --text-column"),
        ("a.csv", "the first joke\nthe second\n", "--no-header"),
        ("a.csv", "text,label\na long joke,1\nwith a, comma,3\n", "more than 2 cells on line 3"),
        ("a.csv", 'text,label\nfine,1\n"never closed,3\nnext,5\n', "line 3: a quoted cell is not closed"),
        ("a.csv", "text,label\n", "has no rows"),
        ("a.csv", "", "has no rows"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 3: not valid JSON"),
        ("a.jsonl", '{"text": ["a"]}\n{"text": "b"}', "row 1: column 'text' holds list"),
        ("a.json", "[1, 2]", "expected an object or a string"),
        ("a.xlsx", "text\na\n", "not a readable workbook"),
        ("a.parquet", "text\na\n", "not a readable Parquet file"),
        ("a.doc", "text\na\n", "Cannot tell the format"),
        ("a.csv", f"text\n{'x' * 100_001}\n", "over the limit of 100,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_names_its_cause(cli, name, text, message):
    ran = cli("audit duplicates", saved(name, text))
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_a_file_over_the_limit_is_refused(name, monkeypatch):
    monkeypatch.setattr(content, "LARGEST_FILE", 1000)
    with pytest.raises(InputError, match="over the limit"):
        load(saved(name, "text\n" + "a\n" * 1000))


def test_a_wrong_encoding_is_named():
    with pytest.raises(InputError, match="line 2: this is not utf-8"):
        load(saved("a.csv", delimited(), "gbk"), encoding="utf-8")


def test_columns_can_be_named_and_joined():
    path = write_csv("a.csv", [("Why?", "Because.", "2", "x")], ("Setup", "Punchline", "votes", "key"))
    corpus = load(path, "popularity", text_column="setup+punchline", label_column="votes", id_column="key")
    assert (corpus.texts, corpus.labels, corpus.ids, corpus.kind.name) == (
        ("Why?\nBecause.",),
        ("2",),
        ("x",),
        "popularity",
    )


def test_splits_are_known_by_file_name_or_by_column():
    paths = [write_csv(name, ROWS) for name in ("jokes_train.csv", "jokes_val.csv", "contest.csv")]
    assert [(part.task, part.split) for part in load_parts(*paths).parts] == [
        ("jokes_*", "train"),
        ("jokes_*", "dev"),
        ("contest.csv", None),
    ]
    for folder in ("train", "test"):
        Path(folder).mkdir()
    assert len({load(write_csv(f"{folder}/data.csv", ROWS)).task for folder in ("train", "test")}) == 1
    path = write_csv("all.csv", [("a", "训练集"), ("b", "test"), ("c", "训练集")], ("text", "set"))
    parts = load_parts(path, options=FileOptions(split_column="set")).parts
    assert [(part.split, part.texts, part.ids) for part in parts] == [
        ("train", ("a", "c"), ("1", "3")),
        ("test", ("b",), ("2",)),
    ]


def test_two_spellings_of_one_split_lose_no_row():
    path = write_csv("all.csv", [("a", "train"), ("b", "Train"), ("c", "val"), ("d", "dev")], ("text", "set"))
    parts = load_parts(path, path.resolve(), options=FileOptions(split_column="set")).parts
    assert [text for part in parts for text in part.texts] == ["a", "b", "c", "d"]


def test_frames_and_datasets_go_in_and_come_back():
    frame = pandas.DataFrame(RECORDS, index=list("vwxyz")).assign(extra=range(5))
    corpus = from_frame(frame)
    assert (corpus.texts, corpus.labels) == (TEXTS, LABELS)
    pandas.testing.assert_frame_equal(corpus.to_pandas(), frame)
    assert list(corpus.take([3, 1], "some").to_pandas().index) == ["y", "w"]
    dataset = corpus.to_dataset()
    assert dataset.column_names == ["text", "label", "extra"]
    assert from_frame(dataset).fingerprint == corpus.fingerprint


def test_class_labels_get_their_names_and_hidden_ones_are_missing():
    import datasets

    dataset = datasets.Dataset.from_dict({"text": ["a", "b", "c"], "label": [1, 0, -1]})
    assert from_frame(dataset.cast_column("label", datasets.ClassLabel(names=["dull", "funny"]))).labels == (
        "funny",
        "dull",
        None,
    )


def test_a_hugging_face_dataset_by_name(cli, monkeypatch, tmp_path):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "hf")
    Path("set").mkdir()
    for split in ("train", "test"):
        saved(f"set/{split}.jsonl", "\n".join(map(json.dumps, RECORDS)))
    result = cli("audit duplicates hf:set --json").json
    assert [part["name"] for part in result["parts"]] == ["hf:set:train", "hf:set:test"]
    assert result["pooled"][0]["identical"]["pairs"] == 5
    assert load("hf:set:test").labels == LABELS
    assert "The splits are train, test" in cli("audit duplicates hf:set:dev").err
    absent = cli("audit duplicates hf:nobody/nothing")
    assert absent.code == 2
    assert "offline" in absent.err.lower()


def test_two_spellings_of_a_split_are_one_part():
    path = write_csv("a.csv", [("甲", "train"), ("乙", "Train "), ("丙", "test")], ("text", "set"))
    parts = load_parts(path, options=FileOptions(split_column="set")).parts
    assert [(part.split, len(part)) for part in parts] == [("train", 2), ("test", 1)]


def test_a_file_that_lost_its_text_column_is_not_read_by_another_in_silence():
    with pytest.raises(InputError, match="which column holds the text"):
        load_parts(write_csv("a.csv", [(1990 + row, 1) for row in range(9)], ("year", "label")))
    (part,) = load_parts(
        write_csv("b.csv", [(f"作者{row}", 1) for row in range(9)], ("author", "label"))
    ).parts
    assert "taken from 'author'" in part.notes[-1]


def test_a_header_in_two_languages_is_not_a_joke():
    (part,) = load_parts(write_csv("a.csv", [("文本", "标签"), ("一个笑话", 1)], ("text", "label"))).parts
    assert (part.texts, "a second header" in part.notes[0]) == (("一个笑话",), True)
    labelled = write_csv("b.csv", [("A first joke.", "humor", "joke")], ("text", "label", "form"))
    assert load_parts(labelled).parts[0].texts == ("A first joke.",)
