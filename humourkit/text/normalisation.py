"""The form in which texts are compared."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
import opencc
import regex

from humourkit.arrays import Floats, Mask, batches, code_points, lengths_of, offsets
from humourkit.errors import InputError

_KEPT = regex.compile(r"[[\p{L}\p{M}\p{N}]--\p{Default_Ignorable_Code_Point}]", regex.V1)
_ACCENTS = regex.compile(r"\P{ccc=0}+")
# Full-width punctuation is all that keeps most Chinese off NFKC's fast path, so it is folded ahead.
_PREFOLDED = [(mark, unicodedata.normalize("NFKC", mark)) for mark in "，：！？；（）…～．\u3000"]
_CJK_RANGES = ((0x3040, 0xA000), (0xAC00, 0xD7B0), (0xF900, 0xFB00), (0x20000, 0x40000))
_BATCH = 1 << 19


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def simplified(text: str) -> str:
    """Return a text with its Traditional Chinese characters made Simplified."""
    return text if text.isascii() else str(_simplifier().convert(text))


def normaliser_name() -> str:
    """Return the steps of normalising and OpenCC's version, as a signature records them."""
    return f"nfkc+casefold+t2s(opencc-{opencc.__version__})"


def normalise(text: str) -> str:
    """Return a text in NFKC, case-folded and Simplified, with only its letters, marks and digits.

    A text with nothing left, such as one of emoji, stays as typed. A blank one becomes empty.

    >>> normalise("這是 Ａ Joke！")
    '这是ajoke'
    """
    return normalise_all([text])[0]


def normalise_all(texts: Sequence[str]) -> list[str]:
    """Return `normalise` of each of a list of texts, far quicker than a loop would."""
    if isinstance(texts, str):
        raise InputError("normalise_all takes a list of texts. For one text, use normalise.")
    texts = list(texts)
    for at, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f"Item {at} is {text!r}, not a text. In pandas, use fillna('') first.")
    return [kept or text.strip() for kept, text in zip(letters_of(texts), texts, strict=True)]


def letters_of(texts: Sequence[str]) -> list[str]:
    """Return what normalising keeps of each text, which may be nothing."""
    letters: list[str] = []
    for batch in batches(lengths_of(texts) + 1, _BATCH):
        joined = "\n".join([text.replace("\n", " ") for text in texts[batch]])
        for mark, folded in _PREFOLDED:
            joined = joined.replace(mark, folded)
        lines = [unicodedata.normalize("NFKC", line) for line in joined.split("\n")]
        codes = code_points("\n".join(lines).casefold())
        kept = np.bincount(codes).astype(bool)
        present = np.flatnonzero(kept)
        kept[present] = [_is_kept(code) for code in present.tolist()]
        # Punctuation goes before OpenCC sees the text, so that it cannot change which phrases convert.
        stripped = codes[kept[codes]].tobytes().decode("utf-32-le")
        letters += simplified(stripped).split("\n")
    return letters


@cache
def _is_kept(code: int) -> bool:
    return code == ord("\n") or _KEPT.match(chr(code)) is not None


def bare(letters: str) -> str:
    """Return letters decomposed and without accents, which is the same however they were composed."""
    return letters if letters.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", letters))


def is_cjk(texts: Sequence[str]) -> Mask:
    """Which normalised texts are mainly Chinese, Japanese or Korean, at three letters to a character."""
    return wide_shares(texts) >= 0.25


def wide_shares(texts: Sequence[str]) -> Floats:
    """The share of each text's characters that are Chinese, Japanese or Korean."""
    lengths = lengths_of(texts)
    wide = np.zeros(len(texts), np.int64)
    for batch in batches(lengths, _BATCH):
        joined = "".join(texts[batch])
        if not joined.isascii():
            codes = code_points(joined + " ")
            in_range = np.logical_or.reduce([(codes >= low) & (codes < high) for low, high in _CJK_RANGES])
            wide[batch] = np.add.reduceat(in_range, offsets(lengths[batch])[:-1], dtype=np.int32)
    return np.where(lengths > 0, wide / np.maximum(lengths, 1), 0)
