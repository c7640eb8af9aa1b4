import random
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz import fuzz

from humourkit.audit import MatchKind, Verdict, find_duplicates, find_overlap, run_audit
from humourkit.audit.matches import CJK_THRESHOLDS, OTHER_THRESHOLDS
from humourkit.corpora import from_frame, load
from humourkit.text import is_cjk, similarity
from tests.support.made_up import CHINESE, ENGLISH, TRADITIONAL, corpus_of, unrelated, write_csv
from tests.support.strategies import corpora


def kinds_among(*texts):
    return [match.kind for match in find_duplicates(corpus_of(texts), kinds="all").matches()]


def test_unrelated_rows_in_any_script_make_no_pairs():
    texts = [
        "مرحبا بالعالم",
        "القهوة باردة",
        "नमस्ते दुनिया",
        "चाय ठंडी है",
        "今天下雨",
        "猫在睡觉",
        "😀😀",
        "🐱🚀",
        "？！",
        "……",
        "",
        " ",
    ]
    result = find_duplicates(corpus_of([(text, "1") for text in texts]), kinds="all")
    assert (result.parts[0].rows, list(result.matches())) == (len(texts), [])


def test_two_character_rows():
    assert kinds_among("哈哈", "呵呵", "哈哈") == [MatchKind.IDENTICAL]


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.text("哈呵嘿，", max_size=6), st.sampled_from(["1", "3", "5", None])),
        min_size=1,
        max_size=25,
    ),
    st.sampled_from([0.55, 0.65, 0.8, 1]),
)
def test_counts_equal_brute_force(rows, threshold):
    corpus = from_frame(pandas.DataFrame(rows, columns=["text", "label"]))
    report = run_audit(corpus, threshold, "near")
    part = report.parts[0]
    every = [
        (a, b)
        for a, b in combinations(zip(corpus.normalised, corpus.labels, strict=True), 2)
        if a[0] and b[0]
    ]
    for found, least in ((part.identical, 1), (part.near, threshold)):
        labels = [(a[1], b[1]) for a, b in every if similarity(a[0], b[0]) >= least - 1e-9]
        both = [(int(a), int(b)) for a, b in labels if a and b]
        assert (found.pairs, found.labelled_pairs, found.agreeing) == (
            len(labels),
            len(both),
            sum(a == b for a, b in both),
        )
        repeats = [m for m in report.matches() if m.score >= least - 1e-9 and not m.template]
        gaps = [int(m.a.label) - int(m.b.label) for m in repeats if m.a.label and m.b.label]
        assert (found.pairs - found.template_pairs, found.labelled_repeats, found.conflicting) == (
            len(repeats),
            len(gaps),
            sum(map(bool, gaps)),
        )
        assert found.gap == (pytest.approx((sum(g**2 for g in gaps) / len(gaps)) ** 0.5) if gaps else None)
    assert len(list(report.matches())) == part.near.pairs
    assert bool(part.conflicts) == bool(part.near.conflicting)
    assert all(match.a.label != match.b.label for match in part.conflicts)
    for confusion in report.confusions:
        assert (
            sum(sum(counts[: at + 1]) for at, counts in enumerate(confusion.pairs))
            == part.near.labelled_repeats
        )
        assert (
            sum(counts[at] for at, counts in enumerate(confusion.pairs))
            == part.near.labelled_repeats - part.near.conflicting
        )


def doubled(second_label, jokes=80):
    rng = random.Random(0)
    firsts = [(text, rng.choice("135")) for text in unrelated(jokes)]
    return firsts + [(text + "！", second_label(label, rng)) for text, label in firsts]


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        (doubled(lambda label, rng: label), Verdict.CONSISTENT),
        (
            doubled(lambda label, rng: label if rng.random() < 0.7 else rng.choice("135")),
            Verdict.ABOVE_CHANCE,
        ),
        (doubled(lambda label, rng: rng.choice("135"), jokes=300), Verdict.AT_CHANCE),
        (doubled(lambda label, rng: rng.choice("135".replace(label, ""))), Verdict.BELOW_CHANCE),
        (doubled(lambda label, rng: rng.choice("135".replace(label, "")), jokes=9), Verdict.TOO_FEW),
        ([(text, n / 100) for n, text in enumerate(unrelated(40) * 2)], Verdict.FINE_SCALE),
        ([("同一个笑话", str(n % 3)) for n in range(300)], Verdict.TOO_FEW),
        ([(text, "1") for text, _ in doubled(lambda *_: "")], Verdict.ONE_LABEL),
        ([(text, "") for text, _ in doubled(lambda *_: "")], Verdict.NO_LABELS),
    ],
)
def test_verdicts(cli, rows, verdict):
    path = write_csv("jokes.csv", rows)
    assert cli("audit duplicates --json", path).json["parts"][0]["near"]["verdict"] == verdict
    said = cli("audit duplicates", path).out
    explained = "deduplication within each class" in said and "cannot be recovered" in said
    assert explained == (verdict is Verdict.BELOW_CHANCE)
    assert cli("audit report --out page.html", path).code == 0


def test_the_contract_keys_and_the_pool(cli):
    result = cli("audit duplicates demo --json").json
    assert result["missing"] == []
    assert result["signature"].startswith("humourkit:")
    (pooled,) = result["pooled"]
    assert (pooled["name"], pooled["rows"], pooled["label_kind"]) == ("demo", 124, "funniness")
    assert pooled["identical"].items() >= {"groups": 10, "pairs": 10, "agreeing": 1}.items()
    assert pooled["near"].items() >= {"pairs": 17, "agreeing": 1}.items()
    assert pooled["retold"] is None
    assert sum(part["near"]["pairs"] for part in result["parts"]) == 10


def test_every_planted_copy_in_the_demo_gets_its_name():
    demo = load("demo")
    planted = {
        name: note.partition(":")[0]
        for name, note in zip(demo.ids, demo.table.columns["planted"], strict=True)
        if note not in ("", "garbled")
    }
    matches = find_duplicates(demo, kinds="all").matches()
    assert {
        row.id: str(match.kind) for match in matches for row in (match.a, match.b) if row.id in planted
    } == planted


@pytest.mark.parametrize(
    "variant", [CHINESE.replace("，", "\r\n"), f"“{CHINESE}”", CHINESE.replace("，", ", "), TRADITIONAL]
)
def test_a_test_row_in_another_form_is_found(cli, variant):
    write_csv("train.csv", [(CHINESE, 1), (ENGLISH, 3)])
    write_csv("test.csv", [(variant, 1), (variant, 1), ("别的", 5)])
    assert (
        cli("audit overlap test.csv train.csv --json").json.items()
        >= {"rows": 3, "identical": 2, "near": 2}.items()
    )
    assert cli("audit duplicates train.csv test.csv --fail-on split-leakage").code == 1


def test_overlap_is_counted_in_rows_of_the_first():
    a, b = corpus_of([CHINESE], "a.csv"), corpus_of([CHINESE + "真的", CHINESE + "是吗"], "b.csv")
    assert (find_overlap(a, b).overlap.near, find_overlap(b, a).overlap.near) == (1, 2)


@pytest.mark.parametrize(
    "pair",
    [
        ("为什么企鹅从来不去海边度假？因为它怕晒黑。", "为什么企鹅从来不去海边度假？没有年终奖。"),
        ("我的钱包就像洋葱，一开就哭", "我的钱包就像洋葱，层层是皮"),
        ("小明问老师：鱼会口渴吗", "小明问老师：猪能上树吗"),
        (
            "How many poets does it take to change a light bulb? Two, in rhyme.",
            "How many cats does it take to change a light bulb? Just knock it off.",
        ),
    ],
)
def test_one_template_with_two_punchlines_is_not_a_retelling(pair):
    assert kinds_among(*pair) == []


def test_a_retelling_and_a_fragment():
    retold = "隔壁那只鹅天天六点叫我起床，我问周末可不可以休息一下，它回答自己也是打工的，排班的事不归它管。"
    assert kinds_among(CHINESE, retold) == [MatchKind.RETOLD]
    assert kinds_among(CHINESE, unrelated(1, 60)[0] + CHINESE) == [MatchKind.FRAGMENT]
    assert kinds_among(ENGLISH, ENGLISH[:60]) == [MatchKind.FRAGMENT]
    assert list(find_duplicates(corpus_of([CHINESE, retold])).matches()) == []


@settings(max_examples=40)
@given(corpora())
def test_every_kind_equals_its_definition(texts):
    corpus = from_frame(pandas.DataFrame({"text": [*texts, "x"]}))
    plain, cjk, expected = corpus.normalised, is_cjk(corpus.normalised), {}
    for i, j in combinations([at for at, text in enumerate(plain) if text], 2):
        short, long = sorted((i, j), key=lambda at: len(plain[at]))
        a, b, rules = plain[short], plain[long], CJK_THRESHOLDS if cjk[short] else OTHER_THRESHOLDS
        retold, fragment = (
            min((s.threshold for s in steps if len(a) >= s.length), default=2)
            for steps in (rules.retold, rules.fragment)
        )
        quarter, score = max(3, len(a) // 4), similarity(a, b) + 1e-9
        ends_alike = len(a) >= rules.retold[-1].length or similarity(a[-quarter:], b[-quarter:]) >= 0.5
        if score >= 0.8:
            expected[i, j] = MatchKind.IDENTICAL if a == b else MatchKind.NEAR
        elif len(a) < len(b) and fuzz.partial_ratio(a, b) / 100 + 1e-9 >= fragment:
            expected[i, j] = MatchKind.FRAGMENT
        elif cjk[i] == cjk[j] and score >= retold and ends_alike:
            expected[i, j] = MatchKind.RETOLD
    found = [
        ((m.a.number - 1, m.b.number - 1), m.kind) for m in find_duplicates(corpus, kinds="all").matches()
    ]
    assert sorted(found) == sorted(expected.items())


def test_pairs_are_written_with_their_labels(cli):
    write_csv("jokes.csv", [(CHINESE, 1), (ENGLISH, 3), (TRADITIONAL, 5)])
    assert cli("audit duplicates jokes.csv --pairs pairs.csv").code == 0
    (pair,) = pandas.read_csv("pairs.csv").to_dict("records")
    assert (
        pair.items()
        >= {"kind": "identical", "row_a": 1, "row_b": 3, "labels_agree": False, "text_b": TRADITIONAL}.items()
    )


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's figure for peak memory")
def test_five_thousand_identical_rows_take_little_memory_and_are_all_named():
    write_csv("jokes.csv", [(text, n % 3) for n, text in enumerate([CHINESE] * 5000 + unrelated(45_000, 12))])
    program = """
import re
from humourkit.audit import run_audit
from humourkit.reports import write_html
report = run_audit("jokes.csv")
write_html(report, "page.html")
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(report.parts[0].identical.pairs, len({member.row.id for member in report.families[0].members}), peak)
"""
    pairs, named, peak_kb = map(int, subprocess.check_output([sys.executable, "-c", program]).split())
    assert (pairs, named) == (5000 * 4999 // 2, 5000)
    assert peak_kb < 1_000_000
    assert '"id":"5000"' in Path("page.html").read_text("utf-8")


def test_copies_of_popular_posts_alone_are_not_blamed_on_deduplication(cli):
    rng, texts = random.Random(0), unrelated(1500)
    ignored = [(text, 0) for text in texts[300:]]
    reposted = [(text, rng.randint(1, 6)) for text in texts[:300] * 2]
    result = cli("audit report --json", write_csv("posts.csv", ignored + reposted)).json
    near = result["parts"][0]["near"]
    assert near["by_group"]["high"] < near["chance"] == pytest.approx(0.463, abs=0.002)
    assert near["chance_among_copies"] == pytest.approx(1 / 6, abs=0.005)
    assert (near["verdict"], near["p_value"] > 0.05) == ("at-chance", True)
    assert "problem" not in {f["severity"] for f in result["findings"] if f["check"] == "conflicts"}


def test_the_signature_changes_with_all_that_a_result_rests_on():
    frame = pandas.DataFrame({"text": [CHINESE, ENGLISH], "label": [1, 5], "a": [1, 1], "b": [1, 2]})
    options = [{}, {"id_column": "a"}, {"judge_columns": ["a", "b"]}, {"label_kind": "funniness"}]
    signatures = {run_audit(from_frame(frame, **each)).signature for each in options}
    assert len(signatures) == len(options)
    assert run_audit(from_frame(frame, name="renamed")).signature in signatures
    for name in ("train.csv", "a.csv"):
        write_csv(name, [(CHINESE, 1)])
    write_csv("test.csv", [(ENGLISH, 1)])
    assert run_audit(["train.csv", "test.csv"]).signature != run_audit(["a.csv", "test.csv"]).signature


def test_an_agreement_shows_every_figure_to_the_signature_that_digests_it():
    near = find_duplicates("demo").pooled[0].near
    assert repr(near.by_group) in repr(near)


def test_an_audit_starts_without_scipys_statistics():
    program = "import sys, humourkit.audit; sys.exit('scipy.stats' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
