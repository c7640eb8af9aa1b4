"""Print a seeded sample of the retellings and fragments that the defaults find, to judge by eye."""

import random

from benchmarks.inputs import CHINESE_PARTS
from humourkit.audit import MatchKind, find_duplicates
from humourkit.audit.matches import CJK_RULES, OTHER_RULES
from humourkit.corpora import load
from humourkit.text import normalise

SAMPLE = 20


def shown(text: str, most: int = 130) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 :]}"


def main() -> None:
    english = load("rjokes").take(range(15_000), "rjokes")
    for corpora, rules in ((CHINESE_PARTS, CJK_RULES), (english, OTHER_RULES)):
        matches = list(find_duplicates(corpora, kinds="all").matches())
        lengths = [min(len(normalise(row.text)) for row in (match.a, match.b)) for match in matches]
        longest_step = rules.retold[-1].length
        for kind, short in ((MatchKind.RETOLD, True), (MatchKind.RETOLD, False), (MatchKind.FRAGMENT, None)):
            pool = [
                match
                for match, length in zip(matches, lengths, strict=True)
                if match.kind is kind and short in (None, length < longest_step)
            ]
            print(f"\n{kind}, {len(pool)} pairs" + {True: ", short", False: ", long", None: ""}[short])
            for match in random.Random(0).sample(pool, min(SAMPLE, len(pool))):
                print(f"{match.score:.2f} {shown(match.a.text)} | {shown(match.b.text)}")


if __name__ == "__main__":
    main()
