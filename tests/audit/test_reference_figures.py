"""Figures that were worked out by brute force. Another OpenCC version may move a count by one or two."""

from dataclasses import replace

import pytest

from humourkit.audit import MatchKind, Verdict, find_overlap, run_audit
from humourkit.corpora import Storage, load, load_parts
from humourkit.reports import write_html

PARTS = {
    "ccl2019/task1/train": (16_420, 113, 121, 120, 0.5821),
    "ccl2019/task1/test": (4_106, 8, 8, 8, 0.5821),
    "ccl2019/task2/test": (4_171, 3, 3, 0, 0.3854),
    "chinesepun": (1_052, 41, 41, 41, 0.5000),
    "ccl2018/type": (7_298, 58, 58, 55, 0.4998),
    "ccl2018/degree": (8_046, 39, 41, 34, 0.5046),
}
OVERLAPS = [
    ("ccl2019/task1/test", "ccl2019/task1/train", 54, 168),
    ("chinesepun", "ccl2019/task2/test", 129, 156),
    ("chinesepun", "ccl2018/type", 763, None),
]


@pytest.fixture(scope="module")
def report(data_dir):
    return run_audit(load_parts(*PARTS, storage=Storage(data_dir)))


def test_identical_rows(report):
    found = {
        p.name: (
            p.rows,
            p.identical.groups,
            p.identical.pairs,
            p.identical.agreeing,
            round(p.identical.chance, 4),
        )
        for p in report.parts
    }
    assert found == PARTS


def test_near_rows_and_their_verdicts(report):
    near = {part.name: (part.near.pairs, part.near.agreeing, part.near.verdict) for part in report.parts}
    assert near["ccl2019/task2/test"] == (18, 0, Verdict.BELOW_CHANCE)
    assert near["ccl2019/task1/train"] == (388, 377, Verdict.ABOVE_CHANCE)
    assert near["chinesepun"] == (69, 69, Verdict.CONSISTENT)
    assert report.parts[2].identical.verdict is Verdict.TOO_FEW


@pytest.mark.parametrize(("a", "b", "identical", "near"), OVERLAPS)
def test_overlap(report, real, a, b, identical, near):
    within = next(overlap for overlap in report.overlaps if (overlap.a, overlap.b) == (a, b))
    # Templates are learnt from the corpora at hand, which differ here.
    assert replace(find_overlap(a, b, kinds="all").overlap, template=within.template) == within
    assert (within.identical, within.near) == (identical, near or within.near)


def test_presence_in_another_corpus_gives_subtask_1_away(report):
    (found,) = (
        f
        for f in report.findings
        if f.check == "shortcuts" and f.cue.feature == "presence" and f.corpus == "ccl2019/task1"
    )
    assert (found.rows, found.with_label, found.label, round(found.base_rate, 2)) == (4_248, 4_248, "1", 0.70)


def test_jokes_inside_longer_rows_are_found(report):
    assert sum(report.score_counts[MatchKind.FRAGMENT]) >= 90


def test_the_page_stays_small(report, tmp_path):
    write_html(report, "report.html")
    assert (tmp_path / "report.html").stat().st_size < 10_000_000


def test_the_command_on_ccl2019(real, cli):
    result = cli("audit duplicates ccl2019 --json").json
    assert {part["name"]: part["label_kind"] for part in result["parts"]}.items() >= {
        ("ccl2019/task1/train", "origin"),
        ("ccl2019/task2/test", "funniness"),
    }
    assert (result["pooled"][0]["name"], result["pooled"][0]["rows"]) == ("ccl2019/task1", 20_526)
    assert len(result["parts"]) + len(result["missing"]) == 4


def test_cmhl_has_shifted_labels_and_repeated_ids(real):
    found = {finding.check: finding for finding in run_audit("cmhl").findings}
    assert found["shift"].share == pytest.approx(0.381, abs=0.001)
    assert (
        len(found["repeated-ids"].rows) - len({row.id for row in found["repeated-ids"].rows}) == 3_365 - 3_340
    )


def test_humicroedit_has_real_agreement_and_copies_by_design(real, cli):
    result = cli("audit duplicates humicroedit/test --json").json
    assert result["parts"][0]["near"]["verdict"] == "by-design"
    (judges,) = (finding["reliability"] for finding in result["findings"] if finding["check"] == "judges")
    assert 0.15 < judges["alpha"] < 0.25
    assert 0.7 < judges["ceiling"] < 0.8
    dropped = cli("audit dedupe humicroedit/test --out clean.csv --json").json["dropped"]
    assert {entry["kind"] for entry in dropped} <= {"identical"}
    repeats = [f["redundant"] for f in result["findings"] if f["check"] == "duplicates"]
    corpus = load("humicroedit/test")
    assert sum(repeats) == len(corpus) - len(set(corpus.normalised))
