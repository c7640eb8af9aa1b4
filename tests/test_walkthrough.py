"""The commands of docs/estimating.md run in order, and print the lines that the page shows.

Synthetic annotators stand in for people. Their answers are drawn by lot, and lean on the model's.
"""

import random
import re
import shlex
from collections import UserString

from humourkit.labelling import open_run
from tests.support.annotators import annotate
from tests.support.runs import TAXONOMY, said
from tests.test_docs import ROOT, blocks

# How much more, or less, often than the model they find a mechanism.
LEANING = {"misdirection": 0.4, "personification": 2, "imitation": 1.5}


def synthetic(annotator):
    given = {each.row.text: each.answer.probabilities for each in open_run("runs/model").rows()}
    mechanisms = [each.id for each in TAXONOMY.mechanisms]

    def answer(text):
        slips = annotator == "second" and random.Random(f"slip {text}").random() < 0.15
        lot, likely = random.Random(text + "!" * slips), given[text]
        weights = [(likely.get(name, 0.04) * LEANING.get(name, 1)) ** 3 for name in mechanisms]
        puns = (name for name in ("homophone", "polysemy") if lot.uniform(0.15, 1) < likely[name])
        return said(*lot.choices([*mechanisms, "none"], [*weights, 0.001]), *puns)

    return answer


def test_the_whole_path(cli, real):
    page = "".join(blocks(ROOT / "docs/estimating.md", "console"))
    steps = re.findall(r"^\$ humourkit (.*)\n((?:[^$].*\n|\n)*)", page, re.MULTILINE)
    assert {command.split()[1] for command, _ in steps} >= {"run", "review", "estimate", "train"}
    for command, shown in steps:
        words = shlex.split(command)
        reviewing = words[1] == "review"
        ran = cli(*map(UserString, words), "--workbook page.xlsx --overwrite" * reviewing)
        assert ran.code == 0, f"{command}\n{ran.err}"
        printed = [line.rstrip() for line in ran.out.splitlines()]
        assert [line for line in shown.splitlines() if line not in [*printed, "", "..."]] == []
        if reviewing:
            annotate(words[words.index("--out") + 1], synthetic(words[words.index("--annotator") + 1]))
