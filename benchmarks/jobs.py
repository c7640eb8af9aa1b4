"""Every command, and the same job as a Python call. Run with a call, it prints its time after imports."""

import sys
import time

# {file} and `frame` are one corpus. {other} and `other` are a smaller one of the same shape.
AUDITS = {
    "duplicates": ("audit duplicates {file} {threshold}", "find_duplicates(frame, {number})"),
    "overlap": ("audit overlap {file} {other} {threshold}", "find_overlap(frame, other, {number})"),
    "dedupe": ("audit dedupe {file} {threshold} --out a.csv", "dedupe(frame, threshold={number})"),
    "split": ("audit split {file} {threshold} --out a", "split_corpus(frame, 0.2, threshold={number})"),
    "report": (
        "audit report {file} {threshold} --out a.html",
        "write_html(run_audit(frame, {number}), 'a.html')",
    ),
    "leakage": ("audit leakage {prompt} --against {file}", "check_leakage({prompt!r}, frame)"),
}
# {run} holds three random answers to each row of {file}.
LABELS = {
    "run": ("label run {file} --model rules", "run_labelling(plan_run(frame, 'rules'))"),
    "export": ("label export {run} --out a.csv", "export_run({run!r}, 'a.csv')"),
    "stability": ("label stability {run}", "measure_stability([{run!r}])"),
    "validate": ("label validate {run} --against {person}", "validate_run({run!r}, against={person!r})"),
    "label-report": (
        "label report {run} {person}",
        "write_label_page(report_on_labels([{run!r}, {person!r}]), 'a.html')",
    ),
    "study": ("label study {run}", "run_study({run!r})"),
    "review": (
        "label review {file} --annotator a --workbook a.xlsx",
        "export_workbook(prepare_review(frame, 'a').folder, 'a.xlsx')",
    ),
    "formula": ("measure formula {run}", "laughter_time({run!r})"),
}
# With the default model, whose loading counts.
MEASURES = {
    "surprisal": ("measure surprisal {file}", "measure_surprisal(frame)"),
    "frames": ("measure frames {file} --split clause", "measure_frames(load_jokes(frame, split='clause'))"),
}
_IMPORTS = """
from humourkit.audit import dedupe, find_duplicates, find_overlap, run_audit, split_corpus
from humourkit.guards import check_leakage
from humourkit.labelling import *
from humourkit.labelling.review import export_workbook, prepare_review
from humourkit.measures import load_jokes, measure_frames, measure_surprisal
from humourkit.measures.formula import laughter_time
from humourkit.reports import write_html
from humourkit.reports.page.labels import write_label_page
from humourkit.study import run_study
"""

if __name__ == "__main__":
    import pandas

    call, *files = sys.argv[1:]
    frames = (pandas.read_csv(file, keep_default_na=False) for file in files)
    names = dict(zip(("frame", "other"), frames, strict=True))
    exec(_IMPORTS, names)
    started = time.perf_counter()
    exec(call, names)
    print(time.perf_counter() - started)
