"""`measure formula`. The filled-in template below is made up: its values are not the book's."""

import json
from pathlib import Path

import pandas
import pytest

from humourkit.labelling import Answer
from humourkit.measures.formula import book_scorer, laughter_time, reconstruction_scorer
from humourkit.measures.formula.values import G_RANGES, drawn_scorers, permuted_scorers, scenarios
from humourkit.prompts import BOOK_TEMPLATE, BookValuesError
from tests.support.made_up import HOSTILE, unrelated, write_csv
from tests.support.simulated import TAXONOMY, graded, write_run

HEADER = ("gag", "mechanism", "bonus")
GAGS = [
    ("a", "fallacy", ""),
    ("b", "exaggeration", "free_pun"),
    ("c", "exaggeration irony", "rhyme, free_pun"),
    ("d", "none", "homophone"),
    ("e", "imitation", "rhyme"),
]
SECONDS = [1.5, 2.45, 5.25, 0, 2.1]


@pytest.fixture
def sheet():
    return write_csv("gags.csv", GAGS, HEADER)


@pytest.fixture
def book():
    toml = TAXONOMY.toml.replace('"reconstructed"', '"attested"').replace("g = 1.5", "g = 1.6")
    Path("book.toml").write_text(toml.replace("reconstruction", "book"), "utf-8")
    return "book.toml"


def test_the_placeholders_and_the_working(cli, sheet):
    found = cli("measure formula --json", sheet).json
    assert [gag["seconds"] for gag in found["gags"]] == SECONDS
    assert (found["seconds"], found["without_mechanism"]) == (11.3, 1)
    shown = cli("measure formula", sheet).out
    assert (
        "y 3.5 (自由双关, attested, largest of 2) × G 1.5 s (反语讽刺, placeholder, largest of 2) = 5.25 s"
        in shown
    )


def test_the_worked_example_and_units():
    rows = [("甲", "1.6 s", "3.0", ""), ("", "", "×2", "夸张"), ("乙", "1,25", "", "")]
    found = laughter_time(write_csv("gags.csv", rows, ("单元", "G", "y", "机理")))
    assert [(gag.seconds, gag.least_seconds) for gag in found.gags] == [(4.8, 4.8), (1.4, 1.0), (1.25, 1.25)]
    assert [(unit.name, unit.seconds) for unit in found.units] == [("甲", 6.2), ("乙", 1.25)]


def test_a_figure_at_either_end_of_its_range_counts():
    found = laughter_time(pandas.DataFrame({"gag": ["a", ""], "G": [1000, 0]}))
    assert ([gag.seconds for gag in found.gags], found.notes) == ([1000, 0], ())


def test_how_far_the_total_moves(sheet):
    found = laughter_time(sheet)
    totals = {varied.setting.partition(":")[0]: varied.seconds for varied in found.variations}
    assert totals["lowest"] == 1 + 0.5 * 3.5 + 3.5 + 0.5 * 3 == found.units[0].least_seconds
    assert totals["highest"] == pytest.approx(2 + 0.9 * 3.5 + 7 + 0.9 * 3)
    assert totals["placeholder at 1"] == pytest.approx(1.5 + 2.45 + 5.25 + 0.7)
    assert totals["placeholder at 6"] == pytest.approx(1.5 + 2.45 + 9 + 4.2)
    assert found.least_rankings < 1


def test_variations_keep_to_what_is_attested(book):
    scorer = reconstruction_scorer()
    for varied in [*drawn_scorers(scorer, 0), *(scenario.scorer for scenario in scenarios(scorer))]:
        assert varied.values["free_pun"] == 3.5
        assert all(
            G_RANGES[m.group][0] <= varied.values[m.id] <= G_RANGES[m.group][1] for m in TAXONOMY.mechanisms
        )
    for permuted in permuted_scorers(scorer, 0):
        assert sorted(permuted.values[m.id] for m in TAXONOMY.mechanisms) == [0.7] * 4 + [1.5] * 6
    assert scenarios(book_scorer(book)) == drawn_scorers(book_scorer(book), 0) == []


def test_every_output_says_reconstruction(cli, sheet):
    shown = cli("measure formula --out times.csv", sheet).out
    found = cli("measure formula --json", sheet).json
    for text in (
        shown.splitlines()[1],
        found["scorer"],
        found["signature"],
        *pandas.read_csv("times.csv").scorer,
    ):
        assert "reconstruction" in text


@pytest.mark.parametrize("taxonomy", [None, "book", "reconstruction", TAXONOMY, TAXONOMY.path])
def test_the_books_scorer_never_falls_back(taxonomy, sheet):
    with pytest.raises(BookValuesError):
        book_scorer(taxonomy, assume_largest=True)
    with pytest.raises(BookValuesError):
        laughter_time(sheet, taxonomy, book=True)


def test_nor_from_a_blank_or_part_filled_template(cli, sheet, book):
    Path("part.toml").write_text(Path(book).read_text("utf-8").replace("y = 3.0\n", "", 1), "utf-8")
    for options in (["--book"], ["--taxonomy book"], ["--taxonomy", BOOK_TEMPLATE], ["--taxonomy part.toml"]):
        ran = cli("measure formula", sheet, *options)
        assert (ran.code, ran.out) == (2, "")


def test_the_books_values_do_not_borrow_the_rule_for_several_labels(cli, sheet, book):
    single = laughter_time(write_csv("one.csv", [("a", "歪理", "谐音")], HEADER), book, book=True)
    assert (single.seconds, single.variations) == (4.8, ())
    assert "reconstruction" not in single.scorer
    ran = cli("measure formula --taxonomy", book, sheet)
    assert ran.code == 2 and "sheet#3" in ran.err and "--assume-largest" in ran.err
    assert "reconstruction's rule" in laughter_time(sheet, book, assume_largest=True).scorer


def test_a_run_and_its_export_agree(cli):
    answers = [
        Answer("fallacy", (), (), None, None),
        None,
        Answer("exaggeration", ("irony",), ("rhyme", "free_pun"), None, None),
    ]
    run = write_run("run", graded(unrelated(3), [1, 3, 5]), answers)
    assert cli("label export run --out labels.xlsx").code == 0
    for source in (run, "labels.xlsx"):
        found = laughter_time(source)
        assert [(gag.id, gag.seconds) for gag in found.gags] == [("1", 1.5), ("3", 5.25)]
        assert "Left out 1 row whose labelling failed or is pending." in found.notes
    write_run("run", graded(unrelated(3), [1, 3, 5]), answers, answers)
    cli("label export run --out twice.csv")
    assert laughter_time(run).seconds == 6.75
    assert "several samples" in cli("measure formula twice.csv").err


def test_a_run_is_not_priced_by_other_categories(cli, book):
    Path(book).write_text(Path(book).read_text("utf-8").replace("歪理", "别的"), "utf-8")
    write_run("run", graded(["a"], [1]), [Answer("fallacy", (), (), None, None)])
    assert "whose categories are not those of" in cli("measure formula run --taxonomy", book).err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_a_sheet_as_people_type_it(encoding):
    lines = [
        "周六演出的包袱",
        "",
        "包袱;搞笑机理 ;語言加分",
        ";-;-",
        "第一个包袱;Faulty logic;无",
        "第二个包袱;誇張;自由雙關",
        "第三个包袱;夸张、反语讽刺;押韵对仗＋自由双关",
        "第四个包袱;-;谐音",
        "第五个包袱;IMITATION;rhyme and parallelism",
    ]
    Path("gags.csv").write_bytes("\r\n".join(lines).encode(encoding))
    assert [gag.seconds for gag in laughter_time("gags.csv").gags] == SECONDS


def test_a_data_frame_with_lists_and_numbered_columns():
    frame = pandas.DataFrame(
        {"mechanism 1": ["imitation"], "Mechanism2": ["irony"], "bonus": [["rhyme", "free_pun"]]}
    )
    assert laughter_time(frame).seconds == 5.25


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        (HEADER, ("a", "sarcasm", ""), "row 1: 'sarcasm' is not a mechanism"),
        (HEADER, ("a", "free_pun", ""), "'free_pun' is not a mechanism"),
        (HEADER, ("a", "?", ""), "'?' is not a mechanism"),
        (("gag", "G"), ("a", "long"), "'long' in 'G' is not a number"),
        (("gag", "G"), ("a", "#DIV/0!"), "G is '#DIV/0!'"),
        (("gag", "G"), ("a", "1_5"), "'1_5' in 'G' is not a number"),
        (("gag", "G"), ("a", "-1"), "G must be from 0"),
        (("G", "G (s)"), ("1", "2"), "could each be the G"),
        (("text", "label"), ("a", "1"), "needs a column named mechanism"),
    ],
)
def test_bad_sheets(cli, header, row, message):
    ran = cli("measure formula", write_csv("gags.csv", [row], header))
    assert ran.code == 2 and message in ran.err


def test_text_stays_text_and_no_file_is_lost(cli):
    sheet = write_csv("gags.csv", [(text, "irony", "") for text in HOSTILE], HEADER)
    shown, before = cli("measure formula --out times.csv", sheet).out, sheet.read_bytes()
    assert "\x1b" not in shown and "::error::" not in shown and "[/bold]" in shown
    assert pandas.read_csv("times.csv").text[0].startswith("'=")
    assert cli("measure formula --out times.csv", sheet).code == 2
    assert cli("measure formula --overwrite --out gags.csv", sheet).code == 2
    assert sheet.read_bytes() == before
    assert [gag["text"] for gag in json.loads(cli("measure formula --json", sheet).out)["gags"]] == HOSTILE


def test_a_long_sheet_shows_every_row_when_asked(cli):
    sheet = write_csv("gags.csv", [(f"gag {n}", "irony", "") for n in range(45)], HEADER)
    assert "And 15 more" in cli("measure formula", sheet).out
    assert cli("measure formula --all", sheet).out.count("= 1.5 s") == 45
