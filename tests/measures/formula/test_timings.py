"""Measured laughter. No real timings are to be had, so all of these are synthetic."""

import datetime
import random

import openpyxl
import pandas
import pytest

from humourkit.measures import laughter_time
from humourkit.reports import tables
from tests.support.made_up import unrelated, write_csv

GAGS = [("歪理", "自由双关", 5.25), ("歪理", "", 1.5), ("夸张", "谐音", 2.1), ("夸张", "", 0.7)]


def sheet(laughter):
    """80 gags, whose seconds are a function of their y·G and their length."""
    draw, rows = random.Random(0), []
    for at, text in enumerate(unrelated(80, 60)):
        mechanism, bonus, seconds = GAGS[at % 4]
        text = text[: draw.randint(10, 60)]
        rows.append((text, mechanism, bonus, laughter(seconds, len(text))))
    return pandas.DataFrame(rows, columns=["gag", "mechanism", "bonus", "laughter"])


def models(frame):
    return {each.model: each for each in laughter_time(frame).measured.models}


def test_k_is_measured_over_theoretical(cli):
    rows = [
        ("a", "歪理", "", "0.75 s"),
        ("", "夸张", "", 1.4),
        ("b", "none", "", 2),
        ("", "歪理", "", ""),
        ("", "歪理", "", 0),
    ]
    write_csv("gags.csv", rows, ("unit", "mechanism", "bonus", "笑声时长"))
    found = cli("measure formula gags.csv --out k.csv --json").json
    assert [gag["k"] for gag in found["gags"]] == [0.5, 2, None, None, 0]
    assert "1 gag with no measured laughter" in " ".join(found["notes"])
    measured = found["measured"]
    assert [unit["k"] for unit in measured["units"]] == pytest.approx([2.15 / 2.2, 2 / 1.5])
    assert (measured["whole"]["gags"], measured["above_best_case"]) == (4, 2)
    assert measured["mean_error"] == pytest.approx((0.75 + 0.7 + 2 + 1.5) / 4)
    assert pandas.read_csv("k.csv").k.tolist()[:2] == [0.5, 2]
    assert "measured 0.75 s, so k = 0.50" in cli("measure formula gags.csv").out
    rows[0] = ("a", "歪理", "", 1)
    write_csv("gags.csv", rows, ("unit", "mechanism", "bonus", "笑声时长"))
    assert laughter_time("gags.csv").signature != found["signature"]


def test_a_true_formula_beats_length_and_its_own_permutations():
    found = models(sheet(lambda seconds, _: 0.6 * seconds))
    assert found["formula"].rho.value == pytest.approx(1)
    assert found["permuted"].formula_lead.value > 0.05 and found["length"].formula_lead.low > 0


def test_length_wins_where_it_is_the_cause_even_in_reverse():
    found = models(sheet(lambda _, length: 60 / length))
    assert found["length"].rho.value == pytest.approx(1) and found["length"].formula_lead.high < 0
    assert found["formula"].rho.low < 0 < found["formula"].rho.high


def test_a_sheets_own_values_are_permuted_too():
    g = [0.5 + at % 8 / 5 for at in range(40)]
    result = laughter_time(pandas.DataFrame({"G": g, "laughter": g}))
    formula, permuted = result.measured.models
    assert formula.rho.value == pytest.approx(1) and abs(permuted.rho.value) < 0.1
    assert list(tables(result)["coefficients"].k) == [1]


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("62.5", "65"),
        ("1:02.5", "1:05"),
        ("00:01:02,500", "00:01:05,000"),
        ("59:59", "1:00:01.5"),
        ("1：02.5", "1：05"),
    ],
)
def test_start_and_end_give_the_seconds(start, end):
    write_csv("gags.csv", [("歪理", start, end), ("歪理", "", "")], ("mechanism", "Start", "End"))
    assert [gag.laughter_seconds for gag in laughter_time("gags.csv").gags] == [2.5, None]


def test_a_workbooks_times_are_read():
    book = openpyxl.Workbook()
    book.active.append(["mechanism", "start", "end"])
    book.active.append(["歪理", datetime.time(0, 1, 2, 500_000), datetime.timedelta(seconds=65)])
    book.save("gags.xlsx")
    assert laughter_time("gags.xlsx").gags[0].laughter_seconds == 2.5


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ([("5", "3")], "lasts -2 s"),
        ([("5", "")], "give both"),
        ([("1000", "3500")], "lasts 2500 s"),
        ([("1:02", "1:05"), ("soon", "1:09")], "row 2: 'soon'"),
        ([("01:02:00", "01:05:00"), ("01:10:00", "01:11:00")], "an hour and two minutes"),
    ],
)
def test_times_that_cannot_be_right_are_refused(cli, times, cause):
    write_csv("gags.csv", [("歪理", *pair) for pair in times], ("mechanism", "start", "end"))
    ran = cli("measure formula gags.csv")
    assert (ran.code, cause in ran.err) == (2, True), ran.err
    assert cli("measure formula gags.csv --laughter-column none --json").json["measured"] is None


def test_a_column_that_may_be_something_else_must_be_named(cli):
    write_csv("gags.csv", [("歪理", 3)], ("mechanism", "seconds"))
    assert "name it with --laughter-column" in cli("measure formula gags.csv").out
    assert cli("measure formula gags.csv --laughter-column seconds --json").json["gags"][0]["k"] == 2
    assert "has no column 'claps'" in cli("measure formula gags.csv --laughter-column claps").err
