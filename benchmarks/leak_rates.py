"""The leak check's two error rates, on planted leaks and on clean prompts."""

import pydoc_data.topics
import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import opencc

from benchmarks.inputs import CHINESE_PARTS, edited, texts_of
from humourkit.corpora import Selection, load_parts
from humourkit.guards import Prompt, check_leakage
from humourkit.guards.quotations import CJK_RULES, OTHER_RULES, Rules
from humourkit.text import is_cjk, normalise

CORPORA = {"Chinese": (CHINESE_PARTS, CJK_RULES), "English": (("rjokes",), OTHER_RULES)}
_SURROUNDINGS = {
    "Chinese": "请先通读说明再开始。曾有标注员对下面这段拿不准{}遇到类似情况请按第三条处理。",
    "English": "Read this first. One item caused doubt {} and the third rule covers such cases.",
}
Disguise = Callable[[str], str]


def disguises(letters: str, rules: Rules, rng: random.Random) -> dict[str, Disguise]:
    traditional = opencc.OpenCC("s2t")

    def block(text: str) -> str:
        size = len(text) // 5
        start = rng.randint(0, len(text) - size)
        return text[:start] + "".join(rng.choices(letters, k=size)) + text[start + size :]

    def excerpt(text: str) -> str:
        """A third longer than the least length, or the whole of a shorter row."""
        plain, size = normalise(text), rules.excerpt * 4 // 3
        start = rng.randint(0, max(0, len(plain) - size))
        return plain[start : start + size]

    return {
        "repunctuated, in the other script or case": lambda t: traditional.convert(
            re.sub(r"\W+", " - ", t)
        ).upper(),
        "split over tags": lambda t: (
            f"<setup>{t[: len(t) // 2]}</setup><punchline>{t[len(t) // 2 :]}</punchline>"
        ),
        "10% edited": lambda text: edited(text, 0.1, letters, rng),
        "20% edited": lambda text: edited(text, 0.2, letters, rng),
        "20% replaced in one block": block,
        "excerpt": excerpt,
        "excerpt, 20% edited": lambda text: edited(excerpt(text), 0.2, letters, rng),
    }


def catch_rates(language: str, against: Selection, trials: int, seed: int = 0) -> dict[str, float]:
    """How often a planted row, buried in a sentence, is itself named."""
    rng, rules = random.Random(seed), CORPORA[language][1]
    rows = [
        part.row(index)
        for part in against.parts
        for index, cjk in enumerate(is_cjk(part.normalised))
        if cjk == (language == "Chinese") and len(part.normalised[index]) >= rules.edited
    ]
    letters = "".join(normalise(row.text) for row in rng.sample(rows, 200))
    rates = {}
    for name, disguise in disguises(letters, rules, rng).items():
        planted = rng.sample(rows, trials)
        texts = [_SURROUNDINGS[language].format(disguise(row.text)) for row in planted]
        leaks = check_leakage(
            [Prompt.from_text(text, str(at)) for at, text in enumerate(texts)], against
        ).leaks
        caught = {(leak.file, leak.row) for leak in leaks}
        rates[name] = sum((str(at), row) in caught for at, row in enumerate(planted)) / trials
    return rates


def clean_prompts(language: str, against: Selection) -> dict[str, list[str]]:
    """Model-written stock phrases and jokes, the corpus's commonest openings, and Python's manual."""
    rules = CORPORA[language][1]
    size = rules.buried if language == "English" else rules.buried - 2
    distinct = {text for part in against.parts for text in part.normalised if len(text) > size}
    openings = Counter(text[:size] for text in sorted(distinct)).most_common(100)
    stock = (Path(__file__).parent / "stock_prompts.txt").read_text(encoding="utf-8").splitlines()
    manual = [text[:1000] for text in pydoc_data.topics.topics.values()]
    kinds = {"stock phrases": stock, "original jokes": texts_of("demo"), "prose": manual}
    kinds["commonest openings"] = [_SURROUNDINGS[language].format(opening) for opening, _ in openings]
    chosen = {
        name: [t for t in texts if is_cjk([t])[0] == (language == "Chinese")] for name, texts in kinds.items()
    }
    return {name: texts for name, texts in chosen.items() if texts}


def false_alarms(prompts: Sequence[str], against: Selection) -> dict[str, str]:
    """Each prompt that trips the check, with a row that it was taken for."""
    leaks = check_leakage([Prompt.from_text(text, str(at)) for at, text in enumerate(prompts)], against).leaks
    return {prompts[int(leak.file)]: leak.row.text for leak in leaks}


def main() -> None:
    trials = 1000
    for language, (names, _) in CORPORA.items():
        against = load_parts(*names, whole=True)
        for name, prompts in clean_prompts(language, against).items():
            alarms = false_alarms(prompts, against)
            print(f"{language}, {name}: {len(alarms)} false alarms in {len(prompts)}", flush=True)
            for prompt, row in alarms.items():
                print(f"    {prompt[:110]!r} for {row[:110]!r}")
        if language == "English":  # Short rows are the hard ones to catch, and long ones take the time.
            (part,) = against.parts
            short = [index for index, text in enumerate(part.normalised) if len(text) <= 150]
            against, trials = Selection((part.take(short, part.name),)), 500
        for name, rate in catch_rates(language, against, trials).items():
            print(f"{language}, {name}: caught {rate:.1%} of {trials}", flush=True)


if __name__ == "__main__":
    main()
