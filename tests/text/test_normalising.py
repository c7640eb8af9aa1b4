import unicodedata

import opencc
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from humourkit.errors import InputError
from humourkit.text import is_cjk, normalise, normalise_all
from humourkit.text.changes import Change, differences
from tests.support.made_up import CHINESE, TRADITIONAL

SIMPLIFIER = opencc.OpenCC("t2s")
TRICKY = st.text(
    st.sampled_from("，：…～ \n\r\x00a\u0301Ａß㈱ﬁ乾燥隆後髮\u200d\ufe0f\u1100\u1161\u3099かİ😀")
    | st.characters(),
    max_size=12,
)


@pytest.mark.parametrize(
    ("typed", "normalised"),
    [
        ("Ｈｅｌｌｏ，\r\n“World” ２！", "helloworld2"),
        ("頭髮 很 乾燥", "头发很干燥"),
        ("Straße", "strasse"),
        ("哈\u200b哈\ufe0f\u00ad", "哈哈"),
        ("नमस्ते!", "नमस्ते"),
        ("😀😀", "😀😀"),
        ("？！", "？！"),
        (" \n", ""),
    ],
)
def test_known_forms(typed, normalised):
    assert normalise(typed) == normalised


@given(st.lists(TRICKY, max_size=8))
def test_a_batch_equals_the_definition(texts):
    folded = (unicodedata.normalize("NFKC", text).casefold() for text in texts)
    kept = (SIMPLIFIER.convert(regex.sub(r"[^\p{L}\p{M}\p{N}]|\p{DI}", "", text)) for text in folded)
    assert normalise_all(texts) == [
        letters or text.strip() for letters, text in zip(kept, texts, strict=True)
    ]


def test_script_is_judged_by_weight():
    assert is_cjk(["我爱python", "", "the character 笑 means laugh", "ひらがな", ""]).tolist() == [
        True,
        False,
        False,
        True,
        False,
    ]


@given(TRICKY, TRICKY)
def test_differences_lose_no_character(a, b):
    assert ["".join(stretch for stretch, _ in side) for side in differences(a, b)] == [a, b]


def test_one_changed_character_is_marked_and_script_is_not():
    sides = differences(CHINESE, TRADITIONAL.replace("打工", "打鳴"))
    assert [[stretch for stretch, change in side if change is Change.WORDING] for side in sides] == [
        ["工"],
        ["鳴"],
    ]
    assert ("鄰", Change.FORM) in sides[1]


@pytest.mark.parametrize(("texts", "said"), [("hello", "a list"), (["a", float("nan")], "Item 1 is nan")])
def test_what_is_not_a_list_of_texts_is_refused(texts, said):
    with pytest.raises(InputError, match=said):
        normalise_all(texts)
