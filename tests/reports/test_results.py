"""Every result can be shown and tabled. The answers and the model are synthetic."""

import re
import typing
from importlib import import_module
from inspect import isfunction
from pathlib import Path

import pandas
import pytest

from humourkit import audit, labelling, measures, rl
from humourkit.corpora import catalogue, load
from humourkit.errors import InputError
from humourkit.guards import Prompt, check_leakage
from humourkit.labelling import review
from humourkit.labelling.training import train_labeller
from humourkit.prompts import load_taxonomy
from humourkit.reports import show, tables
from humourkit.reports.registry import SAYERS
from humourkit.rl.grpo import _summary
from humourkit.rl.runs import read_run
from humourkit.study import estimate_labels, run_study
from tests.support.arms import nine_runs, small_proxy
from tests.support.made_up import HOSTILE, corpus_of, unrelated, write_csv
from tests.support.runs import said, synthetic_run

QUICK = {"resamples": 100}


def model_run():
    def answer(row, sample):
        return said(
            ("irony", "fallacy")[(row.number + (row.number % 7 == sample)) % 2], irony=row.number % 9 / 9
        )

    return synthetic_run("model", "demo", answer, samples=2)


def person_run():
    def answer(row, _):
        return said(("irony", "fallacy")[row.number % 2])

    return synthetic_run("person", "demo", answer, labeller="human")


def rules_run():
    return labelling.run_labelling(labelling.plan_run("demo", "rules", out="rules"))


def validation():
    return labelling.validate_run(model_run(), against=person_run(), **QUICK)


def training():
    rows = [(text + "呀" * (at % 2), ("none", "irony")[at % 2]) for at, text in enumerate(unrelated(120))]
    return train_labeller(write_csv("mine.csv", rows), "mine", encoder="none")


def always(grade):
    return pandas.DataFrame({"row": range(1, 24), "prediction": grade})


def workbook():
    return review.export_workbook(review.prepare_review("demo", "a", sample=5).folder, Path("a.xlsx"))


def imported():
    import openpyxl

    book = openpyxl.load_workbook(workbook().out)
    headings, first, *_ = book.worksheets[0].rows
    first[
        next(at for at, cell in enumerate(headings) if re.search("(?i)primary|主要", cell.value))
    ].value = "irony"
    book.save("a.xlsx")
    return review.import_answers(Path("a.xlsx"))


# How to make each kind of result, and one table that it must have.
RESULTS = {
    "Catalogue": (catalogue, "corpora"),
    "LeakageResult": (lambda: check_leakage(Prompt.from_text(load("demo").texts[0]), "demo"), "leaks"),
    "AuditReport": (lambda: audit.run_audit("demo"), "families"),
    "DuplicatesResult": (lambda: audit.find_duplicates("demo"), "copies"),
    "OverlapResult": (lambda: audit.find_overlap("demo/test", "demo/train"), "matches"),
    "Contamination": (lambda: audit.find_contamination("demo", load("demo/test").files), "found"),
    "Split": (lambda: audit.split_corpus("demo"), "sides"),
    "Deduped": (lambda: audit.dedupe("demo"), "dropped"),
    "BenchmarkScore": (
        lambda: audit.score_predictions("demo", always(3), rival=always(5), **QUICK),
        "scores",
    ),
    "Taxonomy": (load_taxonomy, "categories"),
    "Plan": (lambda: labelling.plan_run("demo", "rules"), "summary"),
    "Preview": (lambda: labelling.plan_run("demo", "rules").preview(), "summary"),
    "RunResult": (rules_run, "health"),
    "Health": (lambda: labelling.label_health(model_run()), "health"),
    "Export": (lambda: labelling.export_run(model_run(), "a.csv"), "summary"),
    "ConsensusExport": (lambda: labelling.export_consensus([model_run()], "a.csv"), "summary"),
    "Calibration": (lambda: validation().calibration, "summary"),
    "LabellerScope": (lambda: labelling.open_labeller("learned-fast").scope(), "scope"),
    "Training": (training, "scope"),
    "Review": (lambda: review.prepare_review("demo", "a", sample=5), "summary"),
    "Workbook": (workbook, "summary"),
    "Imported": (imported, "summary"),
    "ImportedLabels": (lambda: review.import_labels(labelling.export_run(model_run(), "a.csv").out), "runs"),
    "LabelStudioProject": (lambda: review.export_label_studio(workbook().review.folder, "studio"), "summary"),
    "Stability": (lambda: labelling.measure_stability([model_run()], **QUICK), "agreement"),
    "Validation": (validation, "accuracy"),
    "LabelReport": (lambda: labelling.report_on_labels([model_run(), person_run()], **QUICK), "accuracy"),
    "SurprisalResult": (lambda model: measures.measure_surprisal(measures.example_jokes(), model), "tokens"),
    "FramesResult": (
        lambda model: measures.measure_frames(measures.example_jokes(), model, **QUICK),
        "foils",
    ),
    "PunsResult": (
        lambda model: measures.measure_puns(
            measures.one_pun("Sea you at the beach.", "sea", "see"), model=model, embedder="none"
        ),
        "scores",
    ),
    "LaughterTime": (lambda: measures.laughter_time(Path(model_run())), "units"),
    "Estimates": (lambda: estimate_labels(model_run(), person_run(), assume_random=True), "prevalence"),
    "Study": (lambda: run_study(model_run(), folds=2, **QUICK), "models"),
    "ProxyFit": (small_proxy, "models"),
    "Ranking": (lambda: rl.rank_drafts("demo", labeller="rules", best_of=[2]), "best_of"),
    "GrpoRun": (lambda: _summary(read_run(nine_runs() / "formula-0"), 0), "shifts"),
    "ArmComparison": (lambda: rl.compare_arms(nine_runs(), embedder="none"), "changes"),
}


@pytest.mark.parametrize("kind", SAYERS)
def test_each_result_has_tables_a_display_and_a_short_repr(kind, request):
    make, table = RESULTS[kind]
    with_model = kind in ("SurprisalResult", "FramesResult", "PunsResult")
    result = make(request.getfixturevalue("tiny")) if with_model else make()
    assert type(result).__name__ == kind
    assert len(repr(result)) < 600
    found = tables(result)
    assert len(found[table]) > 0
    for name, frame in found.items():
        frame.to_parquet("table.parquet")  # No column mixes types, or holds an object of ours.
        cells = [cell for column in frame for cell in frame[column] if isinstance(cell, str)]
        assert not [cell for cell in cells if re.fullmatch(r"[\d.]+%|undefined|[-\d.]+ \[.*\]", cell)], name
    shown = show(result)
    html, text = shown._repr_html_(), str(shown)
    assert "<script" not in html and "<html" not in html and "\x1b" not in text
    assert getattr(result, "signature", "") in text and text == repr(shown) != ""


def test_no_public_function_returns_a_signed_result_that_has_no_report():
    packages = (
        "audit",
        "guards",
        "labelling",
        "labelling.review",
        "labelling.training",
        "measures",
        "study",
        "rl",
    )
    for package in (import_module(f"humourkit.{name}") for name in packages):
        for function in filter(isfunction, (getattr(package, name) for name in package.__all__)):
            returned = function.__annotations__["return"]
            if not typing.get_origin(returned) and "signature" in getattr(
                returned, "__dataclass_fields__", ()
            ):
                assert returned.__name__ in SAYERS


@pytest.mark.parametrize("function", [tables, show])
@pytest.mark.parametrize("other", [None, "demo", [], [1], pandas.DataFrame(), type("Study", (), {})()])
def test_anything_else_is_refused(function, other):
    with pytest.raises(InputError, match="There is no report for this"):
        function(other)


def test_figures_are_unrounded_and_an_interval_is_three_columns():
    stability = labelling.measure_stability([model_run()], **QUICK)
    row, kappa = tables(stability)["agreement"].iloc[0], stability.comparisons[0].primary.cohen_kappa
    assert (row.cohens_kappa, row.cohens_kappa_low, row.cohens_kappa_high) == (
        kappa.value,
        kappa.low,
        kappa.high,
    )
    copies = tables(audit.find_duplicates("demo"))["copies"].iloc[-1]
    assert (copies.part, copies.pairs, copies.rate) == ("demo, splits pooled", 17, 1 / 17)


def test_a_table_with_no_rows_keeps_its_columns():
    assert list(tables(audit.run_audit(corpus_of(unrelated(5))))["findings"]["check"]) == []


def test_what_was_not_assessed_says_so_in_every_view():
    ran = rules_run()
    results = [
        (ran.health, "health", "category", "share"),
        (labelling.validate_run("rules", against=person_run(), **QUICK), "accuracy", "label", "recall"),
        (labelling.measure_stability(["rules", "person"], **QUICK), "agreement", "label", "agree"),
        (run_study("rules", folds=2, **QUICK), "weights", "category", "weight"),
    ]
    for result, table, name, figure in results:
        frame = tables(result)[table]
        (row,) = frame[frame[name].str.contains("polysemy")].to_dict("records")
        assert row["status"] == "not assessed" and pandas.isna(row[figure])
        assert "not assessed" in str(show(result)) and "not assessed" in show(result)._repr_html_()


def test_a_display_keeps_users_text_and_its_styles_to_itself(browser):
    rows = [(text + end, end or "b") for text in HOSTILE for end in ("", "！")]
    html = show(audit.run_audit(load(write_csv("a.csv", rows))))._repr_html_()
    outside = "<div id=out><h1>a</h1><p class=aside>b</p><table><tr><td class=n>c</table><code>d</code></div>"
    styles = """[...document.querySelectorAll('html, #out, #out *')].map(getComputedStyle).map(
        s => [s.color, s.font, s.margin, s.padding, s.boxSizing, s.textAlign, s.backgroundColor])"""
    page = browser.new_page(offline=True)
    page.set_content(outside)
    before = page.evaluate(styles)
    page.set_content(outside + html)
    assert page.evaluate(styles) == before
    assert page.evaluate("getComputedStyle(document.querySelector('.badge')).color") == "rgb(255, 255, 255)"
    assert (page.evaluate("window.hacked"), page.locator("img").count()) == (None, 0)
    assert set(HOSTILE) & set(page.locator(".joke p").all_text_contents())
    assert page.locator(".finding code").first.text_content() == "audit dedupe"
    page.close()
