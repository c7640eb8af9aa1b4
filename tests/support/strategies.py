import random

from hypothesis import strategies as st

from tests.support.made_up import HAN

ALPHABETS = [
    "ab",
    "哈呵嘿",
    "etaoinshrdlucmfw",
    HAN[:40],
    HAN[:3000],
    "ابتثجحخدذرز",
    "कखगघचछािी",
    [*"abcd😀", *HAN[:9]],
]


@st.composite
def corpora(draw):
    """Texts in a few scripts, many of them edits, cuts or extensions of others."""
    rng = random.Random(draw(st.integers(0, 2**32)))
    alphabets = draw(st.lists(st.sampled_from(ALPHABETS), min_size=1, max_size=2))
    longest, texts = draw(st.sampled_from([4, 12, 40, 90, 260])), []
    for _ in range(draw(st.integers(0, 45))):
        alphabet = rng.choice(alphabets)
        fresh = rng.choices(alphabet, k=rng.randint(0, longest))
        text = list(rng.choice(texts)) if texts and rng.random() < 0.65 else fresh
        if rng.random() < 0.3:
            cut = rng.randint(0, len(fresh))
            text = rng.choice(
                [text[len(text) // 5 :], text[: 4 * len(text) // 5], fresh[:cut] + text + fresh[cut:]]
            )[:400]
        if rng.random() < 0.2:  # Evenly spaced deletions break the most grams.
            every = rng.randint(2, 9)
            text = [letter for at, letter in enumerate(text) if at % every]
        for _ in range(int(len(text) * rng.random() ** 2 * 0.4)):
            at = rng.randint(0, len(text))
            text[at : at + rng.randint(0, 1)] = rng.choices(alphabet, k=rng.randint(0, 1))
        texts.append("".join(text))
    return texts
