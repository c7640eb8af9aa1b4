import random
from dataclasses import dataclass
from pathlib import Path

import pytest

from humourkit.audit import CHECKS, Finding, Severity, Words, run_audit
from humourkit.corpora import Funniness, load
from humourkit.reports import tables
from tests.support.made_up import corpus_of, unrelated, write_csv


def findings(corpora, check):
    return [finding for finding in run_audit(corpora).findings if finding.check == check]


def sound(count, seed):
    rng = random.Random(seed)
    return [
        (text[: rng.randint(12, 24)] + rng.choice("。？！"), rng.choice("135"))
        for text in unrelated(count, seed=seed)
    ]


@pytest.mark.parametrize("seed", range(0, 15, 3))
def test_a_sound_corpus_has_no_findings(seed):
    report = run_audit(
        [
            corpus_of(sound(400, seed + at), name)
            for at, name in enumerate(["train.csv", "test.csv", "other.csv"])
        ]
    )
    assert report.findings == ()
    assert report.checks_run == CHECKS.keys() - {"judges"}


def test_the_copy_baseline_gains_what_leaks():
    texts = unrelated(20)
    train = corpus_of(
        [(text, "1") for text in texts[:8]] + [(text, "5") for text in texts[8:12]], "train.csv"
    )
    leaked = [(text + "呀", "5") for text in texts[8:11]] + [(texts[11], "3")]
    (leak,) = findings(
        [corpus_of(leaked + [(t, "1") for t in texts[12:18]], "test.csv"), train], "split-leakage"
    )
    assert (leak.corpus, leak.overlap.identical, leak.overlap.copied, leak.severity) == (
        "test.csv",
        1,
        4,
        Severity.PROBLEM,
    )
    assert (leak.baseline.constant, leak.baseline.copying) == (0.6, 0.9)


def test_on_a_fine_scale_the_baseline_is_an_error():
    rows = [(text, n / 10) for n, text in enumerate(unrelated(21))]
    (leak,) = findings([corpus_of(rows, "train.csv"), corpus_of(rows[:1], "test.csv")], "split-leakage")
    assert (leak.baseline.metric, leak.baseline.constant, leak.baseline.copying) == (
        "mean absolute error",
        1,
        0,
    )


def test_imbalance_and_shift():
    texts = unrelated(400)
    train = corpus_of([(text, "a" if n < 190 else "b") for n, text in enumerate(texts[:200])], "train.csv")
    test = corpus_of([(text, "a" if n < 130 else "b") for n, text in enumerate(texts[200:])], "test.csv")
    (imbalance,), (shift,) = findings([train, test], "imbalance"), findings([train, test], "shift")
    assert (imbalance.label, imbalance.share) == ("a", 0.8)
    assert (shift.share, shift.shares["b"]) == (pytest.approx(0.3), (0.05, 0.35))


def test_one_much_copied_joke_is_not_a_shift():
    train, test = sound(100, 0), sound(100, 1) + [("同一个笑话：重复了很多遍", "5")] * 100
    assert findings([corpus_of(train, "train.csv"), corpus_of(test, "test.csv")], "shift") == []


def test_empty_unlabelled_garbled_and_repeated_rows():
    text = "这句话本来是好的，后来读错了"
    garbled = [
        text.encode().decode("gbk", "replace"),
        "it’s".encode().decode("cp1252"),
        "it’s".encode("gbk").decode("cp1252"),
        "a &amp; b",
        "#NAME?",
    ]
    rows = [
        ("a", "", "1"),
        ("b", "没有标签", ""),
        ("b", "Café, naïve? 真的???", "3"),
        *((f"g{n}", t, "5") for n, t in enumerate(garbled)),
    ]
    report = run_audit(load(write_csv("jokes.csv", rows, ("id", "text", "label"))))
    numbers = {
        finding.check: [row.number for row in finding.rows]
        for finding in report.findings
        if finding.check != "imbalance"
    }
    assert numbers == {"empty": [1], "unlabelled": [2], "repeated-ids": [2, 3], "garbled": [4, 5, 6, 7, 8]}


def test_length_as_a_shortcut():
    rows = [
        (text[: 10 + n % 15], "5" if n % 15 >= 12 else "13"[n % 2]) for n, text in enumerate(unrelated(300))
    ]
    (found,) = findings(corpus_of(rows, kind=Funniness), "shortcuts")
    assert (found.cue.feature, found.cue.value, found.label, found.rows, found.with_label) == (
        "length",
        "22 to 24",
        "5",
        60,
        60,
    )
    assert found.rho > 0.4


def test_punctuation_and_presence_as_shortcuts():
    rows = [
        (text + ("？" if label == "1" else ""), label)
        for text, label in zip(unrelated(300), "135" * 100, strict=True)
    ]
    elsewhere = corpus_of([text for text, label in rows if label == "5"][:70], "other.csv")
    found = {
        f.cue.feature: (f.cue.value, f.label, f.rows)
        for f in findings([corpus_of(rows), elsewhere], "shortcuts")
    }
    assert found == {"punctuation": ("question mark", "1", 100), "presence": ("identical copy", "5", 70)}


def test_copies_of_one_joke_are_not_evidence_of_a_shortcut():
    assert (
        findings(
            corpus_of(sound(300, 0) + [("同一个笑话：重复了很多遍，一遍又一遍地重复", "5")] * 25), "shortcuts"
        )
        == []
    )


def test_judges_in_a_users_file(cli):
    write_csv("jokes.csv", [("a", 1, 1, ""), ("b", 3, 3, 3), ("c", 5, 5, 5)], ("text", "x", "y", "z"))
    (found,) = cli("audit report jokes.csv --judge-columns x,y,z --json").json["findings"]
    assert found["reliability"].items() >= {"grades": 8, "agreement": 1, "alpha": 1, "ceiling": 1}.items()


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("demo", 0),
        ("demo --fail-on conflicts", 1),
        ("demo --fail-on empty,garbled", 1),
        ("demo --fail-on empty --fail-on shift", 0),
        ("demo --fail-on problem", 1),
        ("demo/test --fail-on warning", 0),
        ("demo --fail-on conflict", 2),
        ("demo/train --fail-on split-leakage", 2),
    ],
)
def test_fail_on(cli, arguments, code):
    assert cli("audit report", arguments).code == code


def test_findings_come_worst_first(cli):
    result = cli("audit report demo --json").json
    assert [(f["severity"], f["check"]) for f in result["findings"]] == [
        ("problem", "conflicts"),
        ("problem", "split-leakage"),
        ("warning", "duplicates"),
        ("note", "garbled"),
    ]


@dataclass(frozen=True)
class Shouting(Finding):
    check = "shouting"
    needs = "labels"

    loud: int

    @classmethod
    def can_run(cls, task):
        return bool(task.classes.names)

    @classmethod
    def find(cls, task):
        if loud := sum(map(str.isupper, task.corpus.texts)):
            yield cls(task.name, Severity.WARNING, loud / len(task.corpus), loud)

    def words(self):
        return Words(f"{self.loud} row of {self.corpus} shouts", "It is all in capitals.", "Calm it.")


def test_a_check_needs_only_its_line_in_the_registry(cli, monkeypatch):
    monkeypatch.setitem(CHECKS, Shouting.check, Shouting)
    write_csv("jokes.csv", [("WHO IS THERE", "a"), ("nobody at all", "b")])
    ran = cli("audit report jokes.csv --out a.html --fail-on shouting")
    assert ran.code == 1
    for text in (ran.out, ran.err, Path("a.html").read_text("utf-8")):
        assert "1 row of jokes.csv shouts" in text
    (found,) = cli("audit report jokes.csv --json").json["findings"]
    assert found.items() >= {"check": "shouting", "loud": 1}.items()
    (row,) = tables(run_audit("jokes.csv"))["findings"].itertuples()
    assert (row.check, row.share, row.advice) == ("shouting", 0.5, "Calm it.")
    unlabelled = cli("audit report jokes.csv --label-column none --fail-on shouting")
    assert unlabelled.code == 2 and "It needs `audit report`, and labels" in unlabelled.err
