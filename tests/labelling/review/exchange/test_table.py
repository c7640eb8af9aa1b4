"""Importing anybody's table of labels. Every label is synthetic."""

import csv
from pathlib import Path

import pytest

from humourkit.errors import InputError
from humourkit.labelling import export_run, open_labels, open_run, validate_run
from humourkit.labelling.answers import PRIMARY
from humourkit.labelling.review import BadCellsError, import_labels, prepare_review
from humourkit.labelling.runs.draws import draws_in
from tests.labelling.review.synthetic import TAXONOMY, answer
from tests.support.made_up import unrelated, write_csv
from tests.support.runs import said, synthetic_run

A, B, C, D = TEXTS = unrelated(4)
BONUSES = tuple(bonus.id for bonus in TAXONOMY.bonuses)
EXPECTED = {A: answer("fallacy", ["irony"], ["homophone", "rhyme"]), B: answer("none")}


def table(*rows, name="labels.csv", encoding="utf-8"):
    with Path(name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(rows)
    return name


def labels_in(run):
    return {each.row.text: each.answer for each in open_labels(run).rows()}


def imported(*rows, **options):
    return labels_in(import_labels(table(*rows), annotator="synthetic", out="run", **options).folder)


@pytest.mark.parametrize(
    ("header", "cells", "none"),
    [
        ("text primary further bonuses", ["fallacy", "irony", "rhyme homophone"], ["none"]),
        ("笑话 主要机理 其他机理 语言加分", ["歪理", "反语讽刺", "諧音、押韵对仗"], ["无", "无", "-"]),
        ("Joke Mechanism Secondary Bonus1 Bonus2", ["Faulty logic", "IRONY", "Homophone", "rhyme"], ["None"]),
        (
            "text primary further bonuses",
            ["fallacy", "['irony']", '["homophone", "rhyme"]'],
            ["none", "[]", "NA"],
        ),
    ],
)
def test_labels_by_id_or_by_name_in_either_language(header, cells, none):
    assert imported(header.split(), [A, *cells], [B, *none], [C]) == EXPECTED
    assert (open_run("run").configuration.labelled_by, draws_in(Path("run"))) == ("human:synthetic", [])


def test_what_a_table_cannot_say_is_not_assessed():
    assert imported(["text", "primary", "label"], [A, "irony", 5])[A] == answer("irony", not_assessed=BONUSES)
    found = import_labels(table(["text", "label"], [A, "谐音"], [B, "none"]), annotator="a", out="puns")
    assert "not assessed" in found.notes[0]
    for text, given in labels_in("puns").items():
        assert set(given.not_assessed) == {PRIMARY, *TAXONOMY.ids} - {"homophone"}
        assert given.labels == (("homophone",) if text == A else ())


def test_a_column_for_each_category():
    found = imported(["text", "irony", "歪理", "rhyme"], [A, 1, 0, 1], [B, 1, 1, 0], [C, 0, 0, ""], [D])
    assert [(each.primary, each.labels, each.unsettled) for each in found.values()] == [
        ("irony", ("irony", "rhyme"), ()),
        ("none", ("fallacy", "irony"), (PRIMARY,)),
        ("none", (), ()),
    ]
    assert ["rhyme" in each.not_assessed for each in found.values()] == [False, False, True]


def test_every_bad_cell_is_named_by_its_row_in_the_sheet_and_nothing_is_stored():
    rows = [["Our labels"], [], ["text", "primary", "further", "bonuses", "unsure"], [A + "\n!", "irony"]]
    rows += [[B, "satire"], [C, "none", "irony"], [D, "谐音"], ["", "irony"], [A, "", "", "rhyme"]]
    rows += [[B, "irony, fallacy"], [B, "irony", "", "irony", "perhaps"], [A + "\n!", "fallacy"]]
    with pytest.raises(BadCellsError, match="row 5, column 'primary': 'satire' is not a category") as refusal:
        imported(*rows)
    assert [(cell.row, cell.heading) for cell in refusal.value.cells] == [
        *((5, "primary"), (6, "primary"), (7, "primary"), (8, "text"), (9, "primary"), (10, "primary")),
        *((11, "bonuses"), (11, "unsure"), (12, "primary")),
    ]
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([["text", "primary"], [A, "irony"]], "", "Name them with --annotator"),
        ([["text", "primary"], [A, ""]], "--annotator a", "has no answers"),
        ([["words", "primary"], [A, "irony"]], "--annotator a", "--text-column"),
        ([["text", "mine"], [A, "irony"]], "--annotator a", "--label-column"),
        ([["text", "label"], [A, "3"]], "--annotator a", "'3' is not a category"),
        ([["text", "irony", "homophon"], [A, 1, 0]], "--annotator a", "misspelling of 'homophone'"),
        ([["text", "primary", "futher"], [A, "irony", "歪理"]], "--annotator a", "misspelling of 'further'"),
        ([["text", "irony"], [A, 1], [B, ""]], "--annotator a", "Put 0 for no"),
        ([["text", "primary", "irony"], [A, "irony", 0]], "--annotator a", "this says no"),
        ([["text", "primary", "labelled_by"], [A, "irony", "gpt"]], "", "may be a person or a model"),
        ([["text", "primary", "coder"], [A, "irony", "a"], [B, "irony", ""]], "", "row 3, column 'coder'"),
        ([["text", "primary", "taxonomy"], [A, "irony", "mine"]], "--annotator a", "--taxonomy"),
    ],
)
def test_a_table_that_cannot_be_read_as_labels_says_why(cli, rows, options, cause):
    ran = cli("label import", table(*rows), options)
    assert (ran.code, cause in ran.err, Path("runs").exists()) == (2, True, False), ran.err


def test_columns_can_be_named(cli):
    table(["words", "mine", "primary"], [A, "irony + rhyme", "x"])
    ran = cli("label import labels.csv --annotator a --out a --text-column words --label-column mine")
    assert (labels_in("a")[A].labels, "Did not read 1 column: 'primary'" in ran.out) == (
        ("irony", "rhyme"),
        True,
    )


def test_a_column_of_annotators_gives_each_a_run_and_a_clash_stops_them_all():
    header, first = ["text", "primary", "标注者"], [A, "irony", "a"]
    import_labels(table(header, first, [A, "irony", "A"], [B, "none", "../b"]), out="people")
    assert [run.configuration.model for run in open_labels("people").members] == ["../b", "A", "a"]
    changed = table(header, [C, "irony", "a"], [B, "irony", "../b"])
    with pytest.raises(BadCellsError, match="row 3, column 'primary': primary is 'none' in the run"):
        import_labels(changed, out="people")
    assert labels_in("people").keys() == {A, B}
    again = import_labels(changed, out="people", overwrite=True)
    assert (again.added, again.replaced) == (1, 1)
    assert {text: given.primary for text, given in labels_in("people").items()} == dict.fromkeys(
        [A, B, C], "irony"
    )


def test_a_table_never_enters_a_drawn_sample_or_replaces_its_own_file(cli):
    prepare_review("demo", "synthetic", sample=3, out="drawn")
    imported(["text", "primary"], [A, "irony"])
    assert "never mixed" in cli("label import labels.csv --annotator synthetic --out drawn").err
    assert "never mixed" in cli("label review demo --annotator synthetic --out run --workbook a.xlsx").err
    assert "is an input" in cli("label export run --out labels.csv --overwrite").err


def graded(labeller, **options):
    corpus = write_csv("jokes.csv", [(text, at) for at, text in enumerate(["=" + A, " " + B, C, C, D])])

    def given(row, sample):
        return said("irony" if sample == 1 else "none", "rhyme", irony=0.25) if row.number < 5 else None

    return synthetic_run("source", corpus, given, labeller=labeller, **options)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl", "parquet"])
def test_a_models_export_comes_back_whole_and_as_a_models(ending):
    found = import_labels(export_run(graded("model", samples=2), f"labels.{ending}").out, out="back")
    ours, theirs = (
        open_run(run).to_pandas().drop(columns=["signature", "failure"]) for run in ("back", "source")
    )
    assert ours.to_csv() == theirs[theirs.status == "labelled"].to_csv()
    assert (found.blank, "are no person's" in found.notes[0]) == (2, True)


def test_no_name_makes_a_models_labels_a_blind_persons(cli):
    export_run(graded("model"), "labels.csv")
    assert "stored as not blind" in cli("label import labels.csv --annotator synthetic --out mine").out
    assert open_run("mine").configuration.labelled_by == "human-not-blind:synthetic"
    assert cli("label validate source --against mine").code == 2
    import_labels(table(["text", "primary"], [C, "fallacy"]), annotator="blind", out="blind")
    team = open_labels(["mine", "blind"], scoring="source")
    assert {text: verdict.answer.primary for text, verdict in team.verdicts.items()} == {C: "fallacy"}
    assert len(labels_in(["mine", "blind"])) == 3


def test_a_learned_labellers_export_is_never_scored():
    import_labels(export_run(graded("learned"), "labels.csv").out, out="back")
    import_labels(table(["text", "primary"], [C, "irony"]), annotator="a", out="a")
    with pytest.raises(InputError, match="does not say what its labeller learnt from"):
        validate_run("back", against="a")


def test_a_teams_export_keeps_its_ties():
    rows = [[A, "irony", "a"], [A, "fallacy", "b"], [B, "none", "a"], [B, "none", "b"]]
    import_labels(table(["text", "primary", "annotator"], *rows), out="people")
    back = import_labels(export_run("people", "final.csv").out).folder
    assert labels_in(back) == labels_in("people") and PRIMARY in labels_in(back)[A].unsettled


def test_retyped_texts_meet_the_models_and_can_take_its_grades():
    model, rows = graded("model"), [["text", "primary"], ["'=" + A, "irony"], [B + "。", "none"]]
    imported(*rows)
    assert validate_run(model, against="run", resamples=20).rows == 2
    import_labels("labels.csv", annotator="a", out="tied", rows_from=model)
    assert [each.row for each in open_run("tied").rows()] == [each.row for each in open_run(model).rows()][:2]
    with pytest.raises(BadCellsError, match="row 4, column 'text': 'Another joke' is not a text of source"):
        import_labels(table(*rows, ["Another joke", "none"]), annotator="a", out="other", rows_from=model)
