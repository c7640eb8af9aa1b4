"""Every joke here is model-written."""

from humourkit.labelling.labellers.learned.pinyin import rivals
from humourkit.labelling.training.sources import LabelSource
from humourkit.labelling.training.twins import MADE, PLAIN, UNDONE, twins_of

PUNLESS = ["会议开了三个小时，大家都很满意", "邻居装修了八个月，昨天终于安静了", "图书馆的猫每天睡在自习室"]


def test_twins_differ_only_in_a_homophone_and_are_marked_synthetic():
    texts = ["螃蟹临走说了声蟹蟹（谢谢）。", "水果摊想蕉个朋友。", "天气预报很准。", *PUNLESS]
    words = [["蟹蟹", "谢谢"], ["交", "蕉"], ["天气", "很准"], [], [], []]
    source = LabelSource("s", texts, {"h": [True] * 3 + [False] * 3}, {"h": ("homophone",)}, pun_words=words)
    undone, made = twins_of([source], seed=0)
    assert (undone.name, made.name) == (UNDONE, MADE) and "synthetic" in UNDONE and "synthetic" in MADE
    assert undone.texts[1::2] == ["螃蟹临走说了声谢谢。", "水果摊想交个朋友。"]
    assert (undone.parents[1::2], undone.truth["homophone"]) == (texts[:2], [True, False] * 2)
    assert sorted(set(made.parents)) == sorted(PUNLESS)
    for pun, twin in zip(made.texts[::2], made.texts[1::2], strict=True):
        changed = [(a, b) for a, b in zip(pun, twin, strict=True) if a != b]
        assert changed and all(a in rivals(b) for a, b in changed)


def test_plain_sentences_come_from_punless_texts_and_from_before_a_pun():
    texts = [
        "The baker took a long holiday because he kneaded it.",
        "It rained. The shop was shut all day.",
        PUNLESS[0],
    ]
    truth = {"homophone": [True, False, False], "polysemy": [False, False, None]}
    source = LabelSource(
        "s", texts, truth, {name: (name,) for name in truth}, pun_words=[["kneaded"], [], []]
    )
    plain = twins_of([source], seed=0)[-1]
    assert (plain.name, plain.truth["polysemy"]) == (PLAIN, [False, False])
    assert plain.texts == ["The shop was shut all day.", "The baker took a long holiday."]
