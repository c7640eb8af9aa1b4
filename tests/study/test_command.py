"""`label study`, on simulated runs."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
import pytest
from scipy.stats import spearmanr

from humourkit.corpora import Origin, Row, Unspecified, load
from humourkit.corpora.joins import read_scores
from humourkit.errors import InputError, LabelKindError
from humourkit.labelling import Answer
from humourkit.prompts.taxonomy import parse_taxonomy
from humourkit.reports.areas.study import cautions
from humourkit.stats import Interval
from humourkit.study import run_study
from humourkit.study.claims import load_claims
from tests.support.made_up import HOSTILE, unrelated, write_csv
from tests.support.simulated import TAXONOMY, graded, null_sample, random_answers, write_run

SAMPLE = null_sample(150, 1, duplicated=False)
TEXTS, ANSWERS = SAMPLE.corpus.texts, SAMPLE.answers
DOCS = Path(__file__).parents[2] / "docs/study.md"
STUDY = "label study run --resamples 100 --folds 2"
QUICK = {"resamples": 100, "folds": 2}


@pytest.fixture
def run():
    return write_run("run", SAMPLE.corpus, ANSWERS)


def test_the_table_the_json_and_the_page_agree(cli, run):
    shown, found = cli(STUDY, "--out study.html").out, cli(STUDY, "--json").json
    page, (task,) = Path("study.html").read_text("utf-8"), found["tasks"]
    names = ["formula", "permuted", "categories", "length", "fitted-length", "ngrams", "ngrams+categories"]
    assert [model["name"] for model in task["models"]] == names
    for rho in [model["rho"] for model in task["models"]] + [d["delta"] for d in task["differences"]]:
        assert all("{value:z.3f} [{low:z.3f}, {high:z.3f}]".format(**rho) in text for text in (shown, page))
    for text in (shown, page):
        assert "Formula (reconstruction)" in text and found["signature"] in text
        assert "live audience" in text and "self-agreement" in text and "Not measured" in text
        assert "unconfirmed" in text and "Either could be the funnier" in text and "欲擒故纵" in text
    assert "reconstruction" in found["scorer"]
    # The dots lie where the axis says that they should.
    plot = page[page.index('class="models"') : page.index("</figure>")]
    places, ticks = np.array(re.findall(r'<span style="left:([\d.]+)%">([^<]+)', plot), float).T
    dots = np.array(re.findall(r'"dot" style="left:([\d.]+)%', plot), float)
    assert np.interp(dots, places, ticks) == pytest.approx(
        [m["rho"]["value"] for m in task["models"]], abs=1e-3
    )


def test_the_signature_follows_the_labels_and_the_seed(run):
    first = run_study(run, **QUICK)
    assert run_study(run, **QUICK) == first
    other_labels = write_run("other", SAMPLE.corpus, ANSWERS[::-1])
    assert (
        len({s.signature for s in (first, run_study(run, seed=1, **QUICK), run_study(other_labels, **QUICK))})
        == 3
    )


def test_parts_and_rows_that_are_left_out(cli):
    grades = [None, *SAMPLE.corpus.labels[1:]]
    for split, rows in (("train", slice(100)), ("test", slice(100, None))):
        part = replace(graded(TEXTS[rows], grades[rows], f"jokes/{split}"), task="jokes")
        write_run("run", part, [*ANSWERS[rows][:-2], None, None])
    write_run("run", replace(graded(unrelated(5), [0, 1, 0, 1, 0], "bots"), kind=Origin()), ANSWERS[:5])
    write_run("run", graded(unrelated(9, seed=1), range(9), "tiny"), ANSWERS[:9])
    write_run("run", graded(unrelated(50, seed=2), [3] * 50, "flat"), ANSWERS[:50])
    write_run("run", graded(unrelated(50, seed=3), range(50), "other scale"), ANSWERS[:50])
    found = cli(STUDY, "--json").json
    assert [(task["name"], task["rows"]) for task in found["tasks"]] == [("jokes", 145), ("other scale", 50)]
    assert found["tasks"][0]["rows_left_out"] == {"grade": 1, "answer": 4}
    reasons = {part["name"]: part["reason"] for part in found["left_out"]}
    assert "where the joke came from" in reasons["bots"]
    assert "there are 9" in reasons["tiny"] and "same grade" in reasons["flat"]
    assert cli(STUDY).out.startswith("Left out. The labels of bots")


def test_a_run_with_no_funniness_is_refused_with_what_its_labels_mean(cli):
    write_run("run", replace(graded(TEXTS, [0, 1] * 75, "ccl2019/task1/test"), kind=Origin()), ANSWERS)
    write_run("run", replace(graded(TEXTS, [1, 5] * 75, "mine.csv"), kind=Unspecified()), ANSWERS)
    ran = cli(STUDY)
    assert (ran.code, ran.out) == (2, "")
    assert "生成幽默" in ran.err and "--label-kind funniness" in ran.err
    with pytest.raises(LabelKindError):
        run_study("run")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--folds 1", "from 2 to"),
        ("--folds 3 --test 0.2", "Choose one"),
        ("--test 20", "between 0 and 1"),
        ("--test 0.02", "one side has only 3"),
        ("--resamples 5", "at least 100"),
        ("--seed -1", "at least 0"),
        ("--book", "no stand-in"),
        ("--scores absent.csv", "no file"),
        ("--score-column bits", "--scores"),
        ("--out study.pdf", "The report is HTML"),
        ("--stability-with nowhere", "not a labelling run"),
    ],
)
def test_bad_options(cli, run, options, message):
    ran = cli("label study run", options)
    assert ran.code == 2 and message in ran.err


def test_holding_out_once_fits_the_weights_to_the_training_rows(run):
    (task,) = run_study(run, test=0.4, resamples=100).tasks
    assert task.scored_rows == 60
    assert sum(weight.rows for weight in task.weights) == pytest.approx(0.6 * SAMPLE.flags.sum(), 0.15)


def test_labels_that_never_vary_are_undefined_not_zero(cli):
    write_run("run", SAMPLE.corpus, [Answer("irony", (), ("rhyme",), None, None)] * 150)
    (task,) = cli(STUDY, "--json --out study.html").json["tasks"]
    assert [m["name"] for m in task["models"] if m["rho"]["value"] is None] == [
        "formula",
        "permuted",
        "categories",
    ]
    assert task["claims"][0]["verdict"] == "untestable"
    assert {weight["weight"]["value"] for weight in task["weights"]} == {None}
    assert "Undefined, because" in cli(STUDY).out


def test_texts_that_share_no_character():
    write_run("run", graded([chr(0x4E00 + 7 * n) for n in range(60)], range(60)), ANSWERS[:60])
    (task,) = run_study("run", **QUICK).tasks
    assert [m.name for m in task.models if m.rho.value is None] == ["length", "fitted-length", "ngrams"]


def test_a_taxonomy_with_no_values_is_studied_without_the_formula(cli):
    toml = re.sub(r"^[gy] = .*\n", "", TAXONOMY.toml, flags=re.M).replace('"reconstruction"', '"custom"')
    write_run("run", SAMPLE.corpus, ANSWERS, taxonomy=parse_taxonomy(toml, Path("mine.toml")))
    ran = cli(STUDY, "--out study.html")
    assert (
        "The formula is left out" in ran.out and "Fitted categories" in ran.out and "Permuted" not in ran.out
    )


def test_values_from_a_file_that_lists_the_categories_in_another_order(run):
    backwards = replace(TAXONOMY, mechanisms=TAXONOMY.mechanisms[::-1], bonuses=TAXONOMY.bonuses[::-1])
    own, other = (run_study(run, taxonomy=t, **QUICK).tasks[0].models[0] for t in (None, backwards))
    assert vars(other.rho) == pytest.approx(vars(own.rho))


def test_beating_the_average_permutation_is_not_oversold(run):
    study = run_study(run, **QUICK)
    (task,) = study.tasks
    ahead = replace(task.differences[0], delta=Interval(0.02, 0.01, 0.03))
    for as_good, warned in ((46, True), (2, False)):
        sensitivity = replace(task.sensitivity, permuted=replace(task.sensitivity.permuted, as_good=as_good))
        said = " ".join(cautions(replace(task, differences=(ahead,), sensitivity=sensitivity), study))
        assert (f"{as_good} of 200 permutations" in said) == warned


def test_the_limits_are_measured(cli, run):
    shuffled = random_answers(150, np.random.default_rng(9))
    write_run("other", SAMPLE.corpus, shuffled, model="other")
    same = np.mean([a.primary == b.primary for a, b in zip(ANSWERS, shuffled, strict=True)])
    assert f"same primary mechanism {same:.1%}" in cli(STUDY, "--stability-with other").out
    write_run(
        "twice",
        graded(TEXTS + TEXTS[:12], [1, 3] * 75 + [5] * 12),
        ANSWERS + ANSWERS[:12],
        ANSWERS + ANSWERS[:12],
    )
    study = run_study("twice", **QUICK)
    copies = study.tasks[0].self_agreement.identical
    assert (copies.pairs, copies.agreeing, study.tasks[0].families) == (12, 0, 150)
    assert study.stability[0].primary.pairwise.value == 1


def test_scores_and_claims_from_files_stay_text(cli, run):
    scores = SAMPLE.grades + np.random.default_rng(0).normal(size=150)
    name = "<script>x</script>[/bold]\x1b[2J"
    write_csv("scores.csv", list(zip(TEXTS, -scores, strict=True))[:9:-1], ("text", name))
    Path("claims.toml").write_text(
        f"[[claims]]\nid = 'P'\nstatement = '''{HOSTILE[1]}\n{HOSTILE[4]}'''\nhigher = 'bonus'", "utf-8"
    )
    options = "--scores scores.csv --claims claims.toml --out study.html"
    (task,) = cli(STUDY, options, "--json").json["tasks"]
    own = next(model for model in task["models"] if model["kind"] == "score")
    assert own["rho"]["value"] == pytest.approx(spearmanr(-scores[10:], SAMPLE.grades[10:])[0])
    assert task["rows_left_out"] == {"score": 10}
    assert [result["claim"]["id"] for result in task["claims"]] == ["C1", "P"]
    shown, page = cli(STUDY, options).out, Path("study.html").read_text("utf-8")
    assert "lower for funnier jokes" in shown and "\x1b" not in shown and "::error::" not in shown
    assert "<script" not in page and "<img" not in page and "&lt;script&gt;" in page


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("id = 'X'\nstatement = 's'\nhigher = ['sarcasm']", "'sarcasm' is not a label"),
        ("id = 'X'\nstatement = 's'\nhigher = ['logical']\nlower = ['歪理']", "fallacy is on both sides"),
        ("id = 'X'\nstatement = 's'\nhigher = 'irony'\nlowr = 'none'", "'lowr'"),
        ("id = 'C1'\nstatement = 's'\nhigher = 'irony'", "taken by another claim"),
        ("id = 'X'", "claim 1: 'statement' is a required"),
        ("id = X", "not valid TOML"),
    ],
)
def test_bad_claims(cli, run, toml, message):
    Path("claims.toml").write_text(f"[[claims]]\n{toml}", "utf-8")
    ran = cli(STUDY, "--claims claims.toml")
    assert ran.code == 2 and message in ran.err


ROWS = [
    Row("data/a.csv", n, id_, text, "1")
    for n, id_, text in ((1, "007", "甲，乙"), (2, "NA", "丙"), (3, "x", "丙"))
]


def joined(table, wanted=()):
    if isinstance(table, str):
        Path("scores.csv").write_text(table, "utf-8")
    found = read_scores(["scores.csv" if isinstance(table, str) else table], wanted, ROWS, None, None)
    return {name: [column.get((r.part, r.number)) for r in ROWS] for name, column in found.columns.items()}


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("id,score\nx,3\nNA,2\n007,1e-120", [1e-120, 2, 3]),
        (
            "part,row,label,score\n/elsewhere/a.csv,2,1,2\nb.csv,1,1,9\n/elsewhere/a.csv,3,1,NaN",
            [None, 2, None],
        ),
        ("text;score\n甲乙!;0,1234\n丙;-1,250", [0.1234, -1.25, -1.25]),
        ("row,text,score\n0,甲，乙,1\n1,丙,2\n2,丙,2", [1, 2, 2]),
        ("id,text,score\nx,甲，乙,1\n007,丙,2", [1, 2, 2]),
        ("id,text,score\n007,甲，乙,1\nNA,丙,2\nx,丙,3", [1, 2, 3]),
    ],
)
def test_scores_find_their_rows(table, expected):
    assert joined(table) == {"score": expected}


def test_score_columns():
    frame = pandas.DataFrame({"row": [1, 2, 3], "label": 1, "bits": [4, 5, 6], "note": "n", "a b": 0.5})
    assert joined(frame) == {"bits": [4, 5, 6], "a b": [0.5] * 3}
    assert joined(frame, ["a b"]) == {"a b": [0.5] * 3}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("row,score\n0,1\n1,2\n2,3", "cannot be matched"),
        ("score\n1\n2\n3", "cannot be matched"),
        ("text,score\n丙,1\n丙,2", "several different scores"),
        ("id,text,score\n007,丁,1", "meets another text"),
        ("id,score\n007,1\nx,high", "row 2: 'high'"),
        ('id,score\n007,"1,234"', "'1,234'"),
        ("id,score\n007,\nx,NA", "no number"),
        ("id,a,b,c,d,e\nx,1,2,3,4,5", "--score-column"),
    ],
)
def test_scores_are_never_guessed(table, message):
    with pytest.raises(InputError, match=message):
        joined(table)


@pytest.mark.parametrize(("model", "column"), [("learned-fast", 2), ("rules", 3)])
def test_the_published_result(cli, real, model, column):
    assert cli("label run ccl2019/task2/test --out run --model", model).code == 0
    (task,) = cli("label study run --json --resamples 200").json["tasks"]
    page = DOCS.read_text("utf-8").replace("−", "-").split("## Results on CMHL")[0]
    rows = [line.strip("| ").split(" | ") for line in page.splitlines() if line.startswith("| ")]
    cells = {row[0]: row[column] for row in rows}
    published = {
        n.strip("`"): float(cell.split()[0]) for n, cell in cells.items() if n[0] == "`" and "[" in cell
    }
    assert {m["name"]: m["rho"]["value"] for m in task["models"]} == pytest.approx(published, abs=0.005)
    assert cells["C1"] == task["claims"][0]["verdict"]


def test_a_sample_gets_the_whole_parts_self_agreement_and_judges(real):
    part = load("humicroedit/test")
    write_run("run", part, [*ANSWERS, *[None] * (len(part) - 150)])
    (task,) = run_study("run", **QUICK).tasks
    assert (task.rows, task.self_agreement.rows) == (150, 3024)
    assert 0.5 < task.self_agreement.judges.ceiling < 0.9


def test_the_documented_program_and_claims_run():
    page = DOCS.read_text("utf-8")
    (program,), (claims,) = (re.findall(rf"```{kind}\n(.*?)```", page, re.S) for kind in ("python", "toml"))
    exec(program, names := {})
    assert names["rhos"]["formula"].low < names["rhos"]["formula"].value < names["rhos"]["formula"].high
    assert names["study"].tasks[0].rows == sum(bool(re.search("[一-鿿]", t)) for t in load("demo").texts)
    assert "Synthetic" in Path("study.html").read_text("utf-8")
    Path("claims.toml").write_text(claims, "utf-8")
    assert load_claims(["claims.toml"], TAXONOMY)[1].id == "puns"
