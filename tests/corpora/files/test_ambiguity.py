"""The reader drops and changes no row that could be data, and names the option that settles a doubt."""

import json
from pathlib import Path

import openpyxl
import pandas
import pytest

from humourkit.corpora import FileOptions, Row, from_frame, load, load_parts, write_table
from humourkit.corpora.files.reader import RoleTable
from humourkit.corpora.joins import read_scores
from humourkit.corpora.table import Table
from humourkit.errors import InputError
from humourkit.measures import load_jokes
from tests.support.made_up import write_csv

JOKES = tuple(
    f"The {thing} handed in its notice on {day}."
    for thing in ("anvil", "tuba", "canoe", "sofa", "radish", "kite")
    for day in ("Monday", "a whim", "stage", "principle", "horseback")
)
KNOCKS = ("Knock knock.\nWho is it?\nThe door, asking for a rest.", "Knock knock.\nGo away.\nI live here.")


def saved(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def unread(corpus):
    return {cell for part in corpus.skipped for row in part.rows for cell in row if cell}


@pytest.mark.parametrize("gap", ["\n\n", "\r\n \r\n", "\n\n\n", "\n---\n", "\n%\n"])
def test_paragraphs_are_whole_jokes(gap):
    jokes = (*JOKES[:6], *KNOCKS)
    assert load(saved("a.txt", gap.join(jokes))).texts == jokes


@pytest.mark.parametrize(("jokes", "options"), [((*JOKES[:6], *KNOCKS), ""), (KNOCKS, "--layout paragraphs")])
def test_deduped_paragraphs_read_back_as_the_same_jokes(cli, jokes, options):
    saved("a.txt", "\n\n".join([*jokes, jokes[-1]]))
    assert cli("audit dedupe a.txt --kinds identical --out b.txt", options).code == 0
    assert load("b.txt", layout="paragraphs" if options else None).texts == jokes


def test_a_text_file_that_would_read_back_as_other_rows_is_not_written():
    with pytest.raises(InputError, match="would not be read back"):
        write_table(Table({"text": [*JOKES[:6], "One.\n\nTwo."]}), "a.txt")
    assert not Path("a.txt").exists()


def test_stray_blank_lines_are_skipped():
    text = "\n\n".join("\n".join(block) for block in (JOKES[:4], JOKES[4:17], JOKES[17:]))
    assert load(saved("a.txt", text)).texts == JOKES


@pytest.mark.parametrize(
    "jokes", [KNOCKS, (*KNOCKS, *JOKES[:2]), tuple("\n".join(JOKES[n::3]) for n in range(3))]
)
def test_between_lines_and_paragraphs_the_user_says(cli, jokes):
    ran = cli("audit duplicates", saved("a.txt", "\n\n".join(jokes)))
    assert (ran.code, "--layout paragraphs" in ran.err) == (2, True)
    assert cli("audit duplicates a.txt --layout paragraphs --json").json["parts"][0]["rows"] == len(jokes)
    assert load("a.txt", layout="lines").texts == tuple("\n".join(jokes).split("\n"))


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.tsv"])
@pytest.mark.parametrize(
    "text",
    [
        "\n".join(json.dumps({"text": joke, "topic": "work"}) for joke in JOKES),
        json.dumps([{"text": joke} for joke in JOKES], indent=1),
        json.dumps(JOKES, indent=1),
        "```json\n" + json.dumps({"jokes": JOKES}) + "\n```\n",
    ],
    ids=["lines", "list", "strings", "fenced"],
)
def test_json_under_another_name_is_read_once_the_user_says_so(name, text):
    with pytest.raises(InputError, match=r"looks like JSON\. Pass --layout json"):
        load(saved(name, text))
    assert load(name, layout="json").texts == JOKES


@pytest.mark.parametrize(
    "text", ["{'text': 'one'}\n{'text': 'two'}", 'My jokes\n{"text": "a"}\n{"text": "b"}']
)
def test_broken_json_in_a_text_file_is_not_read_as_jokes(text):
    with pytest.raises(InputError, match=r"looks like JSON.*--layout"):
        load(saved("a.txt", text))
    assert load("a.txt", layout="lines").texts == tuple(text.split("\n"))


@pytest.mark.parametrize(
    "lines",
    [
        ("[laughter] " + JOKES[0], "{name} " + JOKES[1]),
        tuple(f"{'甲乙'[n % 2]}：\t{joke}" for n, joke in enumerate(JOKES)),
        ("Scene:\tA shop.", "Ann:\tOne tuba,\tplease.", "Bob:\tTo go?"),
        (f"内容：\t{JOKES[0]}", f"甲：\t{JOKES[1]}"),
        ("Scene\tA shop, at dawn.", *(f"{'AB'[n % 2]}\t{joke}" for n, joke in enumerate(JOKES))),
        ("Why did the kite stay?\tStrings attached.", "Why did the sofa go?\tIt was moved."),
        (JOKES[0], "He sent a text, joke, label and all", JOKES[1]),
    ],
)
def test_scripts_and_other_lines_are_no_table(lines):
    assert load(saved("a.txt", "\n".join(lines))).texts == lines


@pytest.mark.parametrize(
    ("header", "last"),
    [
        (("text", "label"), ("Average", 1)),
        (("text", "label"), ("Total", 3)),
        (("text", "label"), ("合计", "")),
        (("text", "id"), ("Sum", 9)),
    ],
)
def test_a_last_row_that_could_be_a_joke_is_kept(header, last):
    assert load(write_csv("a.csv", [*zip(JOKES, (1, 3, 5), strict=False), last], header)).texts[-1] == last[0]


@pytest.mark.parametrize("last", [("Total", "", 9), ("", "Total:", 9), ("合計", "", "")])
def test_a_row_of_totals_is_skipped_with_a_note(last):
    path = write_csv(
        "a.csv", [*zip((1, 2, 3), JOKES, (1, 3, 5), strict=False), last], ("id", "text", "label")
    )
    corpus = load(path)
    assert (corpus.texts, "line 5, a total" in corpus.notes[0]) == (JOKES[:3], True)
    assert len(load(path, skip_rows="none")) == 4


def test_a_sum_above_a_mean_is_noticed():
    with pytest.raises(InputError, match="line 5: 'Average 2' may be a total"):
        load(write_csv("a.csv", [(JOKES[0], 1), (JOKES[1], 3), ("Total", 4), ("Average", 2)]))
    assert load("a.csv", skip_rows="last").texts == JOKES[:2]


def test_a_table_that_is_no_corpus_may_have_a_grouped_header_and_figures_with_units():
    path = write_csv("a.csv", [("id", "G"), ("a", "2s"), ("b", 3), ("c", 1.5)], ("Details", "Values"))
    assert RoleTable(path, {"id": "id", "G": "g"}).numbers("G", "s$") == [2, 3, 1.5]


def test_judges_may_be_numbered():
    path = write_csv("a.csv", [("茶杯放假了", 1, 3), ("门想休息", 2, 2)], ("text", "1", "2"))
    assert load(path, judge_columns=["1", "2"]).labels == ("2", "2")


def test_a_title_gives_way_to_a_header_and_a_header_to_no_joke():
    rows = [("id", "text", "How funny is it?"), *((n, joke, 1) for n, joke in enumerate(JOKES))]
    assert load(write_csv("a.csv", rows, ("Jokes",))).texts == JOKES
    assert load(saved("b.csv", "\n".join(["text", "Nice, joke", *JOKES]))).texts == ("Nice, joke", *JOKES)


def test_a_short_first_row_of_usual_words_is_data():
    path = write_csv("a.csv", [("joke", "humor"), (JOKES[0], "news")], ("text", "source"))
    assert load(path).texts == ("joke", JOKES[0])


RATED = [(joke, 1.25 + n / 8) for n, joke in enumerate(JOKES)]


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ([("text", "label"), *RATED, ("Average", 3.06)], 32),
        ([("text", "label"), ("The joke as shown", "1 to 5"), *RATED], 2),
        ([("text", "label"), ("说明", "5分制"), *RATED], 2),
        ([(JOKES[0][:-1], 2), ("text", "label"), *RATED], 1),
    ],
)
def test_a_row_in_doubt_is_named_and_either_answer_settles_it(cli, rows, line):
    ran = cli("audit duplicates", write_csv("a.csv", rows[1:], rows[0]))
    assert (ran.code, f"line {line}:" in ran.err, f"--skip-rows {line} " in ran.err) == (2, True, True)
    corpus = load("a.csv", skip_rows=str(line))
    assert (corpus.texts, rows[line - 1][0] in unread(corpus)) == (JOKES, True)
    assert len(load("a.csv", skip_rows="none")) == len(JOKES) + 1


@pytest.mark.parametrize("units", [("(free text)", "(1-5)"), ("", "（分）"), ("", "[stars]"), ("-", "-")])
def test_a_row_of_units_gives_the_clean_result(units):
    clean, marked = load(write_csv("a.csv", RATED)), load(write_csv("b.csv", [units, *RATED]))
    assert (marked.fingerprint, "Skipped line 2" in marked.notes[0]) == (clean.fingerprint, True)


def test_a_first_row_with_an_id_is_data_whatever_its_label():
    rows = [(f"j{at}", joke, grade if at else "about 3") for at, (joke, grade) in enumerate(RATED)]
    assert load(write_csv("a.csv", rows, ("id", "text", "label"))).texts == JOKES


def test_the_settings_take_the_options_that_settle_a_doubt(cli):
    saved("a.txt", "A title\n" + "\n\n".join(KNOCKS + JOKES[:1]))
    saved("humourkit.toml", 'evaluated = [{name = "a.txt", layout = "paragraphs", skip_rows = "1"}]')
    assert cli("audit leakage", saved("p.md", KNOCKS[0])).code == 1


@pytest.mark.parametrize("ending", [("tweet", "joke"), ("tweet", "humor"), ("content", "label")])
@pytest.mark.parametrize("name", ["text", "语料"])
def test_a_row_of_usual_words_is_not_the_header(name, ending):
    rows = [(JOKES[0], "news", "plain"), (JOKES[1], *ending), (JOKES[2], "forum", "plain")]
    path = write_csv("a.csv", rows, (name, "source", "type"))
    assert load(path, text_column=name).texts == load(path, header=True).texts == JOKES[:3]


@pytest.mark.parametrize("encoding", ["gbk", "big5", "cp932", "cp949"])
@pytest.mark.parametrize(
    "rows", [("I’m a tuba.",), ("“It’s mine,” said the kite…", *JOKES), (*JOKES, "茶杯放假")]
)
def test_english_in_a_double_byte_encoding_is_never_garbled(encoding, rows):
    path = saved("a.txt", "\n".join(rows), encoding)
    try:
        assert load(path).texts == rows
    except InputError as error:
        assert "--encoding" in str(error)
    assert load(path, encoding=encoding).texts == rows


@pytest.mark.parametrize(
    "rows",
    [("“It’s naïve…” said the café.", "¡Hola, señor!", "A ação custa £5."), ("Grüße aus Köln", "«Été» déjà")],
)
def test_windows_1252_needs_no_option(rows):
    assert load(saved("a.txt", "\n".join(rows), "cp1252")).texts == rows


def test_reading_strips_no_apostrophe_and_scores_allow_for_one():
    typed = ("'=' is a sign", "=' is a sign", "- Doctor!", "=)", "@home")
    assert load(write_csv("a.csv", [(text, 1) for text in typed])).texts == typed
    rows = [Row("a.csv", n, f"-x{n}", text, None) for n, text in enumerate(typed, 1)]
    for key, cells in (("text", typed), ("id", [row.id for row in rows])):
        write_table(Table({key: cells, "score": range(5)}), "guarded.csv", overwrite=True)
        for path in ("guarded.csv", write_csv("bare.csv", zip(cells, range(5), strict=True), (key, "score"))):
            assert list(read_scores([path], (), rows, None, None).columns["score"].values()) == [
                0,
                1,
                2,
                3,
                4,
            ]


def labels_of(*cells):
    return from_frame(pandas.DataFrame({"text": JOKES[: len(cells)], "label": cells})).labels


@pytest.mark.parametrize(
    "spell",
    [list, json.dumps, repr, lambda names: f"['{names[0]}' '{names[1]}']"]
    + [each.join for each in ("#", "|", ";", ",", ", ", "+", " + ", "、", "，")],
)
def test_the_order_of_a_set_of_labels_never_matters_even_across_files(spell):
    first, other = labels_of(spell(["pun", "irony"]), spell(["pun", "satire"]))
    assert labels_of(spell(["irony", "pun"])) == (first,) != (other,)


@pytest.mark.parametrize(
    "cells",
    [("pun/irony", "irony/pun"), ("pun irony", "irony pun"), ("a b, c d", "c d, a b"), ("1#3", "3#1", "2")],
)
def test_other_separators_part_a_set_where_both_orders_occur(cells):
    assert len(set(labels_of(*cells)[:2])) == 1


@pytest.mark.parametrize(
    "cells",
    [
        ("C#", "C", "C++", "#C"),
        ("1-2", "2-1", "1/2", "2/1"),
        ("N/A", "A/N", "yes, a little", "TV/Film", "not funny"),
        ("[1, 0]", "[0, 1]"),
        ("[0, 0, 1]", "[0, 1, 0]", "[1]"),
        ("900,100", "[0.8, 0.2]", '{"b":1,"a":2}', "(10,3)"),
        ("funny not rude", "rude not funny"),
    ],
)
def test_labels_that_only_look_like_sets_stay_as_typed(cells):
    assert labels_of(*cells) == cells


@pytest.mark.parametrize("name", ["Tweet text", "Utterance", "语料", "col_3"])
def test_the_only_prose_column_is_the_text_and_is_named(name):
    rows = [(n, f"Ann Lee{n}", f"https://example.invalid/{n}", joke, 1) for n, joke in enumerate(JOKES)]
    corpus = load(write_csv("a.csv", rows, ("Index", "Speaker", "link", name, "Label")))
    assert (corpus.texts, f"taken from {name!r}" in corpus.notes[0]) == (JOKES, True)


@pytest.mark.parametrize("name", ["where", "tweet"])
@pytest.mark.parametrize(
    "form",
    [
        "https://example.invalid/a/{}",
        "134567890123456{}",
        "clip_{}",
        "audio/take {}.wav",
        "C:\\My Jokes\\number {} of many.txt",
        "图片{}.jpg",
        "9f86d081884c7d65{}",
        "2021-03-{} 10:15:00",
        "Tue Mar {} 10:15:00 2021",
        "2021年3月{}日",
    ],
)
def test_codes_are_never_the_text_by_default(name, form):
    cells = tuple(map(form.format, range(10, 20)))
    path = write_csv("a.csv", [(n, cell, n % 2) for n, cell in enumerate(cells)], ("id", name, "label"))
    with pytest.raises(InputError, match="which column holds the text"):
        load(path)
    assert load(path, text_column=name).texts == cells


@pytest.mark.parametrize(
    "rows",
    [
        [(JOKES[0], "humor"), (JOKES[1], "news")],
        [("Oh no", "pun"), (JOKES[1], "dig")],
        [(JOKES[0], "web", "joke"), (JOKES[1], "tv", "plain")],
    ],
)
def test_a_first_joke_is_not_taken_for_the_name_of_its_column(rows):
    with pytest.raises(InputError, match="--no-header"):
        load(write_csv("a.csv", rows[1:], rows[0]))


@pytest.mark.parametrize("keys", [("humor", "plain"), ("puns", "stories")])
def test_two_classes_of_one_size_are_not_two_columns(keys):
    corpus = load(saved("a.json", json.dumps({keys[0]: JOKES[:2], keys[1]: JOKES[2:4]})))
    assert (corpus.texts, corpus.labels[::2]) == (JOKES[:4], keys)


@pytest.mark.parametrize("keys", [("jokes", "non_jokes"), ("question", "story")])
def test_lists_that_may_be_classes_or_columns_are_refused(keys):
    with pytest.raises(InputError, match=r"classes or columns.*--text-column"):
        load(saved("a.json", json.dumps({keys[0]: JOKES[:2], keys[1]: JOKES[2:4]})))
    assert load("a.json", text_column=keys[0]).texts == JOKES[:2]


MIXED = [{"joke": JOKES[0]}, {"setup": "Why?", "delivery": "Because."}, {"joke": JOKES[1]}]


@pytest.mark.parametrize("command", ["audit duplicates", "audit dedupe --out b.jsonl", "audit split --out s"])
def test_rows_whose_text_is_in_other_columns_stop_every_command(cli, command):
    ran = cli(command, saved("a.json", json.dumps(MIXED)))
    assert (ran.code, "--text-column joke,setup+delivery." in ran.err) == (2, True)


def test_such_rows_are_read_one_by_one():
    path, options = saved("a.json", json.dumps(MIXED)), FileOptions("joke,setup+delivery")
    assert load_parts(path, options=options).parts[0].texts == (JOKES[0], "Why?\nBecause.", JOKES[1])
    assert [(joke.text[:4], joke.punchline) for joke in load_jokes(path, options=options).items[:2]] == [
        ("The ", None),
        ("Why?", "Because."),
    ]
    assert unread(load(path, text_column="joke")) == {"Why?", "Because."}
    with pytest.raises(InputError, match="blank in 2 of 3 rows"):
        load(path, text_column="setup")


def test_a_mostly_blank_column_must_be_named():
    path = write_csv("a.csv", [(JOKES[0], 1), ("", 2), (" ", 3)])
    with pytest.raises(InputError, match=r"blank in 2 of 3 rows.*--text-column"):
        load(path)
    assert len(load(path, text_column="text")) == 3


def test_whatever_gave_no_row_is_kept_for_the_gate_once():
    book = openpyxl.Workbook()
    for row in [["My title"], ["text", "set"], [JOKES[0], "train"], [JOKES[1], "test"]]:
        book.active.append(row)
    book.create_sheet("notes").append([JOKES[2]])
    book.save("a.xlsx")
    for sheet in (None, "Sheet"):
        parts = load_parts("a.xlsx", options=FileOptions(split_column="set", sheet=sheet)).parts
        assert list(map(unread, parts)) == [{"My title", JOKES[2]}, set()]
    document = {"data": [{"text": JOKES[0]}], "about": JOKES[1], "more": {"held": [JOKES[2]]}}
    corpus = load(saved("a.json", json.dumps(document)))
    assert (corpus.texts, unread(corpus)) == (JOKES[:1], {"held", *JOKES[1:3]})
    assert "line" in unread(load(write_csv("a.csv", RATED, ("line", "stars"))))


def test_a_sheet_of_data_without_a_header_is_not_passed_over():
    book = openpyxl.Workbook()
    book.active.append(["text", "label"])
    for sheet in (book.active, book.create_sheet("test")):
        for row in RATED:
            sheet.append(row)
    book.save("a.xlsx")
    with pytest.raises(InputError, match="'Sheet', 'test' with --sheet"):
        load("a.xlsx")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[" * 100_000, "nested too deeply"),
        ('{"text": "a", "data": [{"text": "b"}]}', "may be one record, or hold many"),
        ('{"text": "a", "label": ' + "9" * 5000 + "}", "too long"),
        ('{"j1": "a", "j2": "b", "j1": "c"}', "key more than once"),
    ],
    ids=["unclosed", "both", "number", "key"],
)
def test_json_that_cannot_be_read_whole_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        load(saved("a.json", text))
