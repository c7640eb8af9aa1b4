"""Similar is not the same joke. Every joke here is model-written."""

import random
from itertools import product

import pandas
import pytest

from humourkit.audit import Severity, Verdict, dedupe, find_duplicates, find_overlap, run_audit, split_corpus
from humourkit.corpora import load
from humourkit.text import normalise_all
from humourkit.text.templates import phrase_uses
from tests.support.made_up import CHINESE, ENGLISH, HAN, corpus_of, unrelated, write_csv

TRADES = ["tailors", "plumbers", "florists", "judges", "miners", "dentists", "pianists", "cartographers"]
LOSSES = ["thread", "bearings", "bloom", "appeal", "vein", "pull", "keys", "latitude"]
THINGS = ["钟表", "风筝", "蜡烛", "铅笔", "气球", "镜子", "电池", "陀螺"]
FATES = ["时间", "牵挂", "光彩", "锋芒", "底气", "面子", "能量", "重心"]
SLEEPY = "Sleepy {} are never actually sacked, they merely misplace their {}."
FOOTER = " Sent from the Daily Groaner newsletter, where you can subscribe for a fresh groan every morning."
TEMPLATES = {
    "two slots": list(map(SLEEPY.format, TRADES, LOSSES)),
    "only three": list(map(SLEEPY.format, TRADES[:3], LOSSES)),
    "one reworded": [
        *map(SLEEPY.format, TRADES[:4], LOSSES),
        "Sleepy miners are never actually fired, they merely misplace their vein.",
    ],
    "one subject": [SLEEPY.format("tailors", loss) for loss in LOSSES],
    "every combination": [SLEEPY.format(*words) for words in product(TRADES[:5], LOSSES[:5])],
    "a short close": [text[:-1] + " in the end." for text in map(SLEEPY.format, TRADES, LOSSES)],
    "a footer": [f"{trade.title()} lack {loss}.{FOOTER}" for trade, loss in zip(TRADES, LOSSES, strict=True)],
    "Chinese": list(map("上了年纪的{}从来不会真正下岗，它们只不过是失去了{}。".format, THINGS, FATES)),
    "a Chinese close": list(map("上了年纪的{}从来不会真正下岗，只是少了一点{}而已。".format, THINGS, FATES)),
    "slots at both ends": list(
        map(
            "{}最怕的不是加班，而是丢了{}".format, [*THINGS[:4], "气泵", "轮胎"], [*FATES[:4], "志气", "底气"]
        )
    ),
    "slots in the middle": list(
        map(
            "'Where is my {1}?' asked the {0} sadly, looking round the empty workshop.".format, TRADES, LOSSES
        )
    ),
    "one character": [
        f"老板问我这个月的工作状态怎么样，我回答说就一个字：{word}。" for word in "困穷忙饿懵秃"
    ],
    "numbers": [f"This joke was hidden by the management. Ticket {number}" for number in range(990, 1100)],
    "only two, in Chinese": [
        f"我家的鹅每天早上六点叫我起床，等我起来以后，它却跑去{act}。" for act in ("补觉", "偷菜")
    ],
    "only two": [
        "What did the lighthouse keeper order for his breakfast? Beacon.",
        "What did the lighthouse keeper order for his breakfast? A light snack.",
    ],
}


def labelled(texts):
    return corpus_of([(text, "135"[at % 3]) for at, text in enumerate(texts)])


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.parametrize("kinds", ["near", "all"])
def test_jokes_on_one_template_are_kept_and_are_no_repeat_or_conflict(name, kinds):
    texts = TEMPLATES[name] + unrelated(30)
    assert dedupe(corpus_of(texts), kinds=kinds).corpus.texts == tuple(texts)
    assert dedupe(labelled(texts), kinds=kinds, conflicts="drop").corpus.texts == tuple(texts)
    report = run_audit(labelled(texts), kinds=kinds)
    near = report.parts[0].near
    assert near.pairs == near.template_pairs > 0
    assert (near.conflicting, report.parts[0].conflicts) == (0, ())
    assert not {finding.check for finding in report.findings} & {"duplicates", "conflicts"}
    assert not any(family.conflicting for family in report.families)


@pytest.mark.parametrize("seed", range(3))
def test_a_template_stays_on_one_side_of_a_split(seed):
    split = split_corpus(corpus_of(TEMPLATES["Chinese"] + unrelated(60)), 0.4, seed=seed)
    assert sorted(len(set(side.corpus.texts) & set(TEMPLATES["Chinese"])) for side in split.sides) == [0, 8]


@pytest.mark.parametrize(
    ("name", "copy"),
    [
        ("two slots", "Sleepy tailors are never really sacked, they merely misplace their thread!"),
        ("two slots", "Sleepy tailor are never actually sacked; they merely misplace their threads"),
        ("a footer", f"Tailors lacks thread.{FOOTER}"),
        ("Chinese", "上了年纪的钟表从来不会真的下岗，它们只是失去了时间。"),
    ],
)
def test_a_repeat_among_a_templates_jokes_still_goes(name, copy):
    (entry,) = dedupe(corpus_of([*TEMPLATES[name], copy])).dropped
    assert (entry.row.text, entry.other.text) == (copy, TEMPLATES[name][0])


@pytest.mark.parametrize("joke", [CHINESE, ENGLISH])
def test_a_much_copied_joke_is_not_a_template(joke):
    rng, letters = random.Random(0), HAN if joke is CHINESE else "abcdefghij"
    places = [rng.sample(range(len(joke)), 2) for _ in range(30)]
    edited = ["".join(rng.choice(letters) if at in two else c for at, c in enumerate(joke)) for two in places]
    remarks = [joke + remark for remark in ("哈哈", "（转）", "笑死", " lol", " (repost)", " Edit: typo")]
    numbered = [f"{number}. {joke}" for number in range(1, 9)]
    for copies in ([joke, *edited], [joke, *remarks], numbered):
        assert dedupe(corpus_of(copies)).corpus.texts == (copies[0],)


def test_a_twisted_proverb_stays_among_variations_but_is_a_retelling_elsewhere():
    proverbs = ["A counted ewe never naps.", "A counted llama never naps."]
    assert dedupe(corpus_of(TEMPLATES["two slots"] + TEMPLATES["Chinese"] + proverbs)).dropped == ()
    assert len(dedupe(corpus_of(proverbs)).dropped) == 1


def test_a_row_is_never_dropped_for_a_part_of_itself():
    set_up = "那只每天早上六点叫我起床的鹅今天说了什么"
    jokes = [set_up + ending for ending in unrelated(3, 45)]
    result = dedupe(corpus_of([set_up, *jokes]), kinds="all")
    assert result.corpus.texts == tuple(jokes)
    (found,) = run_audit(corpus_of([set_up, *jokes])).findings
    assert (found.check, found.redundant) == ("duplicates", 1)


def test_a_template_across_splits_is_told_from_a_copy(cli):
    texts = TEMPLATES["Chinese"]
    write_csv("train.csv", [(text, 1) for text in texts[:5]])
    write_csv("test.csv", [(text, 1) for text in texts[5:]])
    (found,) = (f for f in run_audit(["train.csv", "test.csv"]).findings if f.check == "split-leakage")
    assert (found.severity, found.overlap.near, found.overlap.copied) == (Severity.WARNING, 3, 0)
    assert "have the template of another joke" in cli("audit report train.csv test.csv --out a.html").out
    assert find_overlap("test.csv", "train.csv", kinds="all").overlap == found.overlap
    assert cli("audit duplicates train.csv test.csv --pairs pairs.csv").code == 0
    assert pandas.read_csv("pairs.csv")["template"].tolist() == [True] * 28


def test_templates_do_not_decide_the_verdict():
    copied = [(text, "135"[at % 3]) for at, text in enumerate(unrelated(30))] * 2
    rows = copied + [(text, "135"[at % 3]) for at, text in enumerate(TEMPLATES["Chinese"])]
    near = find_duplicates(corpus_of(rows)).parts[0].near
    assert (near.pairs, near.agreeing, near.labelled_repeats) == (30 + 28, 30 + 7, 30)
    assert near.verdict is Verdict.CONSISTENT


def test_the_puns_on_semevals_commonest_template_stay(real):
    dropped = [entry.row.text.lower() for entry in dedupe(load("semeval2017/homographic")).dropped]
    # Sixty are near another, and eight of those tell its joke again.
    assert sum("never die" in text for text in dropped) <= 8


def test_phrases_are_counted_as_brute_force_counts_them():
    rng = random.Random(0)
    corpus = normalise_all(["".join(rng.choices("哈呵嘿", k=rng.randrange(9))) for _ in range(200)])
    for text, (uses, cover) in zip(corpus[:40], phrase_uses(corpus, corpus[:40], 4), strict=True):
        phrases = [text[at : at + 4] for at in range(len(text) - 3)]
        assert uses.tolist() == [sum(t.startswith(p, at) for t in corpus for at in range(9)) for p in phrases]
        assert cover.tolist() == [max(uses[max(0, at - 3) : at + 1], default=0) for at in range(len(text))]
