"""A made-up graded corpus, and folders that look like finished training runs. All of it is synthetic."""

import random
from pathlib import Path

from humourkit.corpora import load
from humourkit.rl import Arm, Recipe, fit_proxy
from humourkit.rl.files import write_record
from humourkit.rl.runs import AFTER, BEFORE, CARD, STEPS, HeldOutSample, RunCard, Step
from tests.support.made_up import unrelated, write_csv

FUNNY = "哈哈"


def graded(name="graded.csv", count=200, seed=0, signal=True):
    """A row's grade is 5 if it has FUNNY and otherwise 1 or, without `signal`, either by lot."""
    draw = random.Random(seed)
    rows = [
        (text + (FUNNY if at % 2 else "，。"), 1 + 4 * (at % 2 if signal else draw.randrange(2)))
        for at, text in enumerate(unrelated(count, seed=seed))
    ]
    return load(write_csv(name, rows), "funniness")


def small_proxy(out="proxy"):
    return fit_proxy(graded(Path(out).with_name("graded.csv")), out, encoder="none")


def finished_run(arm, seed, formula=0.0, proxy=0.0, texts=None, **recipe):
    """A run whose two scores rose by these amounts, and which ended by writing `texts`."""
    folder, first = Path(f"arms/{arm}-{seed}"), unrelated(8, seed=99)
    card = RunCard(
        *(Arm(arm), seed, Recipe("tiny", 4, **recipe), "zh", "float32", "prompts", "rules", "reconstruction"),
        *("formula", ("rhyme",), True, "proxy", ("graded.csv",)),
    )
    write_record(folder / CARD, card)
    write_record(
        folder / STEPS, [Step(at, 1 + formula * at / 4, 2 + proxy * at / 4, 24) for at in range(1, 5)]
    )
    for name, written, scores in ((BEFORE, first, (1, 2)), (AFTER, texts or first, (1 + formula, 2 + proxy))):
        samples = [
            HeldOutSample(f"prompt {at // 2}", text, *scores, False) for at, text in enumerate(written)
        ]
        write_record(folder / name, samples)
    return folder


def nine_runs(texts=lambda arm: None):
    """Each real arm gains about 1 in its own score. The formula's gains 0.25 in the proxy too."""
    gains = {"formula": (1, 0.25), "proxy": (0, 1), "random": (0, 0)}
    for arm, (formula, proxy) in gains.items():
        for seed, noise in enumerate((-0.0625, 0, 0.0625)):
            finished_run(arm, seed, formula + noise, proxy + noise, texts(arm))
    return Path("arms")


def tiny_policy(folder):
    """Save a random instruction model that writes Chinese, and return its folder."""
    from tests.support.tiny import saved, tiny_scorer

    scorer = tiny_scorer(whole=[FUNNY, *unrelated(600, length=3)])
    scorer.tokenizer.eos_token = "<s>"
    scorer.tokenizer.chat_template = "{% for message in messages %}{{ message.content }}<s>{% endfor %}"
    return str(saved(scorer, folder))
