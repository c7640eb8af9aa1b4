"""The workbook, and importing it as people save it. Every answer is synthetic."""

import csv
import shutil
from pathlib import Path

import openpyxl
import pytest
import regex

from humourkit.corpora.files import guarded
from humourkit.labelling import open_run
from humourkit.labelling.review import (
    BadCellsError,
    export_workbook,
    import_answers,
    prepare_adjudication,
    prepare_review,
)
from humourkit.labelling.runs import store
from tests.labelling.review.synthetic import (
    MECHANISMS,
    TAXONOMY,
    answer,
    answers_in,
    give,
    queue,
    revisions,
    two_annotators,
)
from tests.support.made_up import HOSTILE, write_csv

# By row of the sheet: the primary mechanism, two further ones, two bonuses, unsure and the note.
FILLED = {
    2: ["歪理", "夸张", "出丑", "谐音", None, "是", "=合成的备注，\n第二行"],
    3: ["无"],
    5: [" Irony ", "誇張、擬人, imitation", None, "无", "free pun", False, 12],
}
EXPECTED = {
    1: answer(
        "fallacy", ["exaggeration", "embarrassment"], ["homophone"], unsure=True, note="=合成的备注，\n第二行"
    ),
    2: answer("none"),
    4: answer("irony", ["exaggeration", "personification", "imitation"], ["free_pun"], note="12"),
}


@pytest.fixture
def folder():
    review = prepare_review("demo/test", "synthetic", sample=8)
    export_workbook(review.folder, "sheet.xlsx", language="zh")
    return review.folder


def fill(rows=FILLED, **cells):
    book = openpyxl.load_workbook("sheet.xlsx")
    for row, values in rows.items():
        for column, value in enumerate(values, 3):
            cell = book.active.cell(row, column, value)
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
    for place, value in cells.items():
        book.active[place] = value
    book.save("sheet.xlsx")
    return [list(row) for row in book.active.values]


def save_as(name, rows, encoding="utf-8", delimiter=","):
    with Path(name).open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return name


@pytest.mark.parametrize("language", ["zh", "en"])
def test_each_choice_in_each_drop_down_list_imports_as_itself(cli, language):
    options = "--annotator synthetic --sample 11 --repeats 0 --workbook sheet.xlsx --json --language"
    written = cli("label review demo", options, language).json
    jokes, guide = openpyxl.load_workbook("sheet.xlsx")
    lists = {
        str(rule.sqref): [cell.value for (cell,) in guide[rule.formula1.partition("!")[2]]]
        if "!" in rule.formula1
        else [rule.formula1.strip('"')]
        for rule in jokes.data_validations.dataValidation
    }
    assert lists.keys() == {f"{column}2:{column}12" for column in "CDEFGH"}
    assert lists["D2:D12"] == lists["E2:E12"] == lists["C2:C12"][:-1]
    assert "reconstruction" in guide["B2"].value and "reconstruction" in written["signature"]
    bonuses, (unsure,) = lists["G2:G12"], lists["H2:H12"]
    fill({n + 2: [word, None, None, None, bonuses[n % 6], unsure] for n, word in enumerate(lists["C2:C12"])})
    assert cli("label import sheet.xlsx --json").json["added"] == 11
    assert list(answers_in(written["folder"]).values()) == [
        answer(name, [], [TAXONOMY.bonuses[n % 6].id], unsure=True)
        for n, name in enumerate([*MECHANISMS, "none"])
    ]


def test_a_workbook_is_blind_and_its_jokes_are_text():
    texts = [*HOSTILE[:3], "<r>不是 & 富文本</r>", "007", "长" * 40_000]
    corpus = write_csv(
        "j.csv", [(f"SECRET{n}", t, "SECRET") for n, t in enumerate(texts)], ("id", "text", "label")
    )
    export_workbook(prepare_review(corpus, "synthetic", repeats=2).folder, "sheet.xlsx")
    book = openpyxl.load_workbook("sheet.xlsx")
    cells = [cell for sheet in book for row in sheet for cell in row if cell.value]
    assert not any(cell.data_type == "f" or "SECRET" in str(cell.value) for cell in cells)
    shown = {cell.value.strip() for cell in book.active["B"][1:]}
    (cut,) = shown - set(texts)
    assert len(shown) == 6 and cut.startswith("长" * 32_000) and "…" in cut
    heights = {cell.value: book.active.row_dimensions[cell.row].height for cell in book.active["B"][1:]}
    assert heights["007"] < heights[HOSTILE[1]] < heights[cut] <= 409
    assert len({cell.value for cell in book.active["J"][1:]}) == 8


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: "sheet.xlsx",
        lambda rows: save_as("gbk.csv", rows, "gbk"),
        lambda rows: save_as("unicode.txt", rows, "utf-16", "\t"),
        lambda rows: save_as("semicolons.csv", [["标题"], [], *rows], "utf-8-sig", ";"),
        lambda rows: save_as("sorted.csv", [rows[0], *sorted(rows[1:], key=lambda row: row[1])]),
        lambda rows: save_as("moved.csv", [row[2:10][::-1] for row in rows]),
    ],
)
def test_a_sheet_as_people_save_it(folder, save):
    file = save(fill())
    result = import_answers(file)
    assert answers_in(folder) == EXPECTED
    assert (result.added, result.blank, result.review.remaining, result.notes) == (3, 6, 6, ())
    again = import_answers(file)
    assert (again.added, again.unchanged, len(revisions(folder))) == (0, 3, 3)


def test_a_spreadsheets_apostrophe_hides_no_joke(cli):
    corpus = write_csv("j.csv", [("=)", 1), ("'=(", 1)])
    export_workbook(prepare_review(corpus, "synthetic", repeats=0).folder, "sheet.xlsx")
    header, *rows = fill({2: ["irony"], 3: ["none"]})
    for row, other in zip(rows, [rows[1][1], rows[0][1]], strict=True):
        row[1] = guarded(other.lstrip("'"))
    assert "columns sorted" in cli("label import", save_as("swapped.csv", [header, *rows])).err
    rows[0][1], rows[1][1] = rows[1][1], rows[0][1]
    assert import_answers(save_as("right.csv", [header, *rows])).added == 2


def test_every_bad_cell_is_named_and_nothing_is_imported(cli, folder):
    bad = {
        3: ["无", "歪理"],
        4: ["谐音"],
        5: ["歪理", None, "冷笑话\x9b"],
        6: ["歪理、夸张"],
        7: [None, None, None, "谐音"],
        8: ["歪理", None, None, None, "夸张", "也许"],
        9: ["歪理"],
    }
    rows = fill({2: FILLED[2], **bad}, J9="J0")
    ran = cli("label import sheet.xlsx")
    assert ran.code == 2
    assert "row 5, column E (其他机理 2): '冷笑话\\x9b' is not in the drop-down list" in ran.err
    assert "row 4, column C (主要机理): '谐音' is a language bonus, not a mechanism" in ran.err
    # A note's second line and a blank row count as a spreadsheet counts them.
    with pytest.raises(BadCellsError) as refusal:
        import_answers(save_as("sheet.csv", [[], *rows]))
    places = [f"{cell.column}{cell.row - 1}" for cell in refusal.value.cells]
    assert places == ["D3", "C4", "E5", "C6", "C7", "G8", "H8", "J9"]
    assert answers_in(folder) == {}


def test_a_failure_while_storing_leaves_nothing(cli, folder):
    fill()
    with store.reading(folder) as run:
        run.database.execute(
            "CREATE TRIGGER t BEFORE INSERT ON answers WHEN (SELECT count(*) FROM answers) = 2 "
            "BEGIN SELECT RAISE(FAIL, 'disk full'); END"
        )
    ran = cli("label import sheet.xlsx")
    assert (ran.code, "disk full" in ran.err, answers_in(folder), revisions(folder)) == (2, True, {}, [])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: [rows[0], [*rows[2][:2], *rows[1][2:]]], "only some of the columns sorted"),
        (lambda rows: [*rows, [*rows[2][:2], "夸张", *rows[2][3:]]], "row 3 has the same code"),
        (
            lambda rows: [[cell for at, cell in enumerate(row) if at != 7] for row in rows],
            "no column 'Unsure'",
        ),
        (lambda rows: [[*row, row[2]] for row in rows], "two columns named '主要机理'"),
        (lambda rows: [rows[0], rows[3]], "has no answers"),
        (lambda rows: rows[1:], "has no columns 'Code'"),
        (lambda rows: [], "has no columns 'Code'"),
    ],
)
def test_a_spoilt_sheet_is_refused(cli, folder, spoil, cause):
    ran = cli("label import", save_as("spoilt.csv", spoil(fill())))
    assert (ran.code, cause in ran.err, answers_in(folder)) == (2, True, {}), ran.err


def test_a_stored_answer_is_replaced_only_when_asked_and_a_blank_row_never_erases(cli, folder):
    give(folder, {2: answer("irony"), 3: answer("exposure")})
    fill()
    ran = cli("label import sheet.xlsx")
    assert (ran.code, "row 3, column C (主要机理): primary is 'irony' in the run" in ran.err) == (2, True)
    assert answers_in(folder).keys() == {2, 3}
    assert cli("label import sheet.xlsx --overwrite --json").json["replaced"] == 1
    assert answers_in(folder) == {**EXPECTED, 3: answer("exposure")}
    assert {("irony", "synthetic"), ("none", "sheet:sheet.xlsx")} <= set(revisions(folder))


def test_somebody_elses_copy_gets_a_run_of_their_own(cli, folder):
    fill()
    assert cli("label import sheet.xlsx --annotator synthetic-b").code == 0
    theirs = prepare_review("demo/test", "synthetic-b")
    assert (answers_in(folder), answers_in(theirs.folder)) == ({}, EXPECTED)
    assert [showing.key for showing in queue(theirs.folder)] == [showing.key for showing in queue(folder)]
    assert [r.row for r in open_run(theirs.folder).rows()] == [r.row for r in open_run(folder).rows()]
    ran = cli("label import sheet.xlsx --out", theirs.folder)
    assert (ran.code, "holds the labels of human:synthetic-b" in ran.err) == (2, True)


def test_a_moved_run_is_found_and_a_lost_one_can_be_made_again(cli, folder):
    fill()
    folder.rename("elsewhere")
    assert "Name its folder with --out" in cli("label import sheet.xlsx").err
    assert cli("label import sheet.xlsx --out elsewhere").code == 0
    assert answers_in("elsewhere") == EXPECTED
    shutil.rmtree("elsewhere")
    prepare_review("demo/test", "synthetic", sample=8)
    assert import_answers("sheet.xlsx").added == 3


def test_a_workbook_is_not_overwritten_and_a_later_one_has_only_what_is_left(cli, folder):
    fill()
    command = "label review demo/test --annotator synthetic --workbook"
    assert "already exists" in cli(command, "sheet.xlsx").err
    assert "need an xlsx file" in cli(command, "sheet.csv").err
    assert "Imported 3 new answers" in cli("label import sheet.xlsx").out
    assert "Wrote 6 rows" in cli(command, "rest.xlsx").out
    assert [cell.value for cell in openpyxl.load_workbook("rest.xlsx").active["A"][1:]] == [3, 5, 6, 7, 8, 9]


def test_a_sheet_that_is_not_there_is_refused_with_those_that_are(cli, folder):
    ran = cli("label import sheet.xlsx --sheet absent")
    first, second = openpyxl.load_workbook("sheet.xlsx").sheetnames
    assert ran.code == 2 and f"has no sheet 'absent'. It has {first!r}, {second!r}." in ran.err


@pytest.mark.parametrize(
    ("text", "code", "other"), [("Thyme well spent.", "en", "zh"), ("他笑了。", "zh", "en")]
)
def test_a_workbook_is_wholly_in_the_language_of_its_jokes(text, code, other):
    export_workbook(prepare_adjudication(two_annotators([text], [text]), "judge").folder, "sheet.xlsx")
    jokes, guide = openpyxl.load_workbook("sheet.xlsx")
    ours, theirs = TAXONOMY.in_language(code), TAXONOMY.in_language(other)
    assert {(c.name, c.definition, c.example) for c in ours.categories} <= set(guide.values)
    assert [jokes["C2"].value, jokes["D2"].value] == [ours.names["irony"], ours.names["fallacy"]]
    written = " ".join(str(cell) for sheet in (jokes, guide) for row in sheet.values for cell in row)
    assert [c.id for c in theirs.categories if c.name.lower() in written.lower()] == []
    assert bool(regex.search(r"\p{Han}", written)) == (code == "zh")


def test_a_taxonomy_in_chinese_alone_goes_by_its_ids_in_an_english_workbook():
    Path("mine.toml").write_text(TAXONOMY.toml.replace("道理却站不住", "其实不通"), "utf-8")
    review = prepare_review("demo/test", "synthetic", taxonomy="mine.toml")
    export_workbook(review.folder, "sheet.xlsx", language="en")
    explained = {row[0]: row[1] for row in openpyxl.load_workbook("sheet.xlsx")["Guide"].values}
    assert explained["fallacy"] == "歪理 faulty logic\n一本正经地推理，其实不通。"
