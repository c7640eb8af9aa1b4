"""Adjudication follows the annotators' current answers, wherever it is read. Answers are synthetic."""

import csv
import shutil
from pathlib import Path

import openpyxl
import pytest

from humourkit.labelling import open_run
from humourkit.labelling.review import export_workbook, import_answers, open_review, prepare_adjudication
from tests.labelling.review.synthetic import answer, asked, model_run, rulings_in, say, two_annotators
from tests.support.made_up import unrelated

TEXTS = unrelated(8)
STANDS, CHANGED, AGREED, NEW = TEXTS[:4]


def column(file, name):
    with Path(file).open(encoding="utf-8-sig") as opened:
        return {row["text"]: row[name] for row in csv.DictReader(opened)}


@pytest.fixture
def runs():
    return two_annotators(TEXTS, TEXTS[:3])


@pytest.fixture
def settled(runs):
    folder = prepare_adjudication(runs, "judge", out="runs/settled").folder
    say(folder, dict.fromkeys(TEXTS[:3], "exposure"))
    return folder


def correct(folder="runs/b"):
    say(folder, {CHANGED: "none", AGREED: "irony", NEW: "none"})


def test_new_disputes_join_the_queue(cli):
    runs = two_annotators(TEXTS, TEXTS[:5])
    folder = prepare_adjudication(runs, "judge").folder
    say(folder, dict.fromkeys(TEXTS[:5], "exposure"))
    say("runs/a", dict.fromkeys(TEXTS[5:7], "none"))
    ran = cli("label review --annotator judge --adjudicate runs/b runs/a --workbook rest.xlsx")
    assert "has answered 5 of 7" in ran.out
    assert rulings_in(folder) == dict.fromkeys(TEXTS[:5], "exposure") | dict.fromkeys(TEXTS[5:7])


def test_a_sample_is_kept_to_and_what_it_leaves_out_is_counted(cli, runs):
    folder = prepare_adjudication(runs, "judge", sample=2).folder
    ran = cli("label review --annotator judge --adjudicate runs/a runs/b --workbook s.xlsx")
    assert "leaves out 1 more dispute. --sample 3 takes them all" in ran.out
    say("runs/b", {next(iter(asked(folder))): "irony"})
    again = prepare_adjudication(runs, "judge")
    assert (again.rows, again.beyond_sample) == (2, 0)


def test_a_stale_ruling_is_asked_again_or_dropped(runs, settled):
    correct()
    before = open_review(settled)
    review = prepare_adjudication(runs[::-1], "judge", out=settled)
    for each in (before, review):
        assert (each.answered, each.remaining, each.asked_again, each.dropped) == (1, 2, 1, 1)
    assert asked(settled) == {
        STANDS: ["irony", "fallacy"],
        CHANGED: ["irony", "none"],
        NEW: ["irony", "none"],
    }
    say(settled, {CHANGED: "imitation"})
    assert rulings_in(settled) == {STANDS: "exposure", CHANGED: "imitation", NEW: None}
    say("runs/b", {CHANGED: "fallacy", AGREED: "fallacy"})  # Back as they were when first ruled on.
    assert rulings_in(settled) == dict.fromkeys(TEXTS[:3], "exposure") | {NEW: None}


@pytest.mark.parametrize(
    ("change", "ruling"),
    [({"note": "x"}, "exposure"), ({"unsure": True}, None), ({"bonuses": ["rhyme"]}, None)],
)
def test_any_change_but_to_a_note_asks_again(settled, change, ruling):
    say("runs/a", {CHANGED: "irony"}, **change)
    assert rulings_in(settled)[CHANGED] == ruling


def test_whatever_reads_the_run_drops_stale_rulings_without_adjudicating_again(cli, settled):
    signature, stored = open_run(settled).signature, (settled / "run.sqlite").read_bytes()
    correct()
    assert cli("label export runs/settled --out own.csv").code == 0
    assert column("own.csv", "status") == {STANDS: "labelled", CHANGED: "pending"}
    assert open_run(settled).signature != signature
    for at, order in enumerate(["runs/a runs/b runs/settled", "runs/settled runs/b runs/a"]):
        result = cli(f"label stability {order} --consensus {at}.csv --resamples 20 --json").json
        assert {each["rows"] for each in result["comparisons"] if each["between"] == "not-blind"} == {1}
        final = column(f"{at}.csv", "primary")
        assert ([text for text in final if final[text] == "exposure"], final[AGREED]) == ([STANDS], "irony")
    assert cli("label report runs/a runs/b runs/settled --resamples 20").code == 0
    assert (settled / "run.sqlite").read_bytes() == stored


@pytest.mark.parametrize(
    ("old", "new", "source", "adjudication"),
    [
        ("runs", "moved", "moved/b", "moved/settled"),
        ("runs/settled", "settled", "runs/b", "settled"),
        ("runs/b", "runs/renamed", "runs/renamed", "runs/settled"),
    ],
)
def test_the_annotators_runs_are_found_after_a_move(settled, old, new, source, adjudication):
    Path(old).rename(new)
    correct(source)
    assert rulings_in(adjudication) == {STANDS: "exposure", CHANGED: None}


def test_a_copy_of_the_whole_project_follows_its_own_annotators(settled):
    shutil.copytree("runs", "copy")
    correct("copy/b")
    assert (len(rulings_in("copy/settled")), len(rulings_in(settled))) == (2, 3)


def test_without_its_sources_a_run_stands_as_last_seen_and_says_so(cli, runs, settled):
    correct()
    prepare_adjudication(runs, "judge", out=settled)
    shutil.rmtree("runs/b")
    ran = cli("label export runs/settled --out own.csv")
    assert "Cannot find the run of human:synthetic-b" in ran.err
    assert column("own.csv", "primary") == {STANDS: "exposure", CHANGED: "", NEW: ""}


def test_two_adjudications_that_compare_each_other_can_be_read(runs, settled):
    other = prepare_adjudication([*runs, settled], "second judge", out="runs/other").folder
    prepare_adjudication([*runs, other], "judge", out=settled)
    correct()
    assert AGREED not in rulings_in(settled) | rulings_in(other)


def test_a_workbooks_rulings_count_only_on_the_answers_that_it_shows(runs):
    folder = prepare_adjudication(runs, "judge").folder

    def fill(file, primary):
        export_workbook(folder, file, language="en")
        book = openpyxl.load_workbook(file)
        for row in book.active.iter_rows(min_row=2):
            row[4].value = primary
        book.save(file)
        return {row[1].value: row[3].value for row in book.active.iter_rows(min_row=2)}

    fill("old.xlsx", "exposure")
    correct()
    imported = import_answers("old.xlsx")
    assert (imported.review.remaining, "changed: 2 rulings" in imported.notes[0]) == (2, True)
    assert rulings_in(folder) == {STANDS: "exposure", CHANGED: None}
    prepare_adjudication(runs, "judge")
    assert fill("new.xlsx", "imitation") == {CHANGED: "none", NEW: "none"}
    import_answers("old.xlsx")
    assert rulings_in(folder) == {STANDS: "exposure", CHANGED: None, NEW: None}
    copy = import_answers("old.xlsx", annotator="second judge").review.folder
    assert rulings_in(copy) == rulings_in(folder)
    import_answers("new.xlsx")
    assert rulings_in(folder) == {STANDS: "exposure", CHANGED: "imitation", NEW: "imitation"}


def test_the_rulings_never_replace_the_corpus(cli, settled):
    Path("jokes.csv").rename("renamed.csv")
    assert cli("label export runs/settled --out renamed.csv --overwrite").code == 2


def test_somebody_elses_copy_follows_annotators_who_are_far_from_it():
    runs = two_annotators(TEXTS, TEXTS[:2], ["far/a", "far/b"])
    export_workbook(prepare_adjudication(runs, "judge").folder, "s.xlsx", language="en")
    book = openpyxl.load_workbook("s.xlsx")
    book.active["E2"] = book.active["E3"] = "exposure"
    book.save("s.xlsx")
    copy = import_answers("s.xlsx", annotator="second judge").review.folder
    say("far/b", {CHANGED: "irony"})
    assert rulings_in(copy) == {STANDS: "exposure"}


def test_the_runs_named_beside_an_adjudication_are_its_sources_wherever_they_lie(cli, settled):
    Path("far").mkdir()
    correct(Path("runs/b").rename("far/b"))
    ran = cli("label stability runs/settled far/b runs/a --consensus final.csv --resamples 20")
    assert [text for text, name in column("final.csv", "primary").items() if name == "exposure"] == [STANDS]
    assert "Cannot find" not in ran.err


def test_a_ruling_never_overrules_the_runs_named_where_they_are_unanimous(cli, runs):
    model = model_run("model", "jokes.csv", lambda *_: answer("none"))
    settled = prepare_adjudication([*runs, model], "judge", out="settled").folder
    say(settled, dict.fromkeys(TEXTS, "exposure"))
    assert cli("label stability runs/a runs/b settled --consensus final.csv --resamples 20").code == 0
    assert column("final.csv", "primary") == dict.fromkeys(TEXTS, "irony") | dict.fromkeys(
        TEXTS[:3], "exposure"
    )
