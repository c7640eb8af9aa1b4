"""The languages that humourkit works in, with one record for each.

To add one, give it a record here and its data files. docs/taxonomy.md lists them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from humourkit.errors import InputError


@dataclass(frozen=True)
class Language:
    """What the code needs to know about a language. Its wording is in data files, under its code."""

    code: str
    """What `--language` takes, which is also wordfreq's name for the language."""
    name: str
    """Its name in English, for messages."""
    is_cjk: bool
    """Whether it is written in Chinese, Japanese or Korean characters."""
    pun_model: str
    """The default language model of the pun measure, by its Hub name."""
    pun_embedder: str
    """The default sentence embedder of the pun measure, by its Hub name."""


LANGUAGES = (
    Language(
        code="en",
        name="English",
        is_cjk=False,
        pun_model="distilbert/distilgpt2",
        pun_embedder="sentence-transformers/all-mpnet-base-v2",
    ),
    Language(
        code="zh",
        name="Chinese",
        is_cjk=True,
        pun_model="google-bert/bert-base-multilingual-cased",
        pun_embedder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    ),
)
"""Only the script of a text is detected, so of two languages in one script the later must be named."""


def find_language(code: str) -> Language:
    """The language that has this code. Raises InputError, which lists the codes, if there is none."""
    known = {language.code: language for language in LANGUAGES}
    if code not in known:
        raise InputError(f"--language must be {' or '.join(known)}, not {code!r}.")
    return known[code]


def detect_language(texts: Sequence[str], code: str | None = None) -> tuple[Language, list[str]]:
    """The language that `code` names, or else that of most of `texts`, and a note if some are in another.

    >>> language, notes = detect_language(["今天天气很好", "他笑了", "Thyme well spent."])
    >>> language.code, len(notes)
    ('zh', 1)
    """
    from humourkit.text import is_cjk, normalise_all  # Here, so that `--help` does not wait for numpy.

    scripts = is_cjk([text for text in normalise_all(texts) if text])
    if code is None:
        mostly_cjk = 2 * scripts.sum() > len(scripts)
        code = next(language.code for language in LANGUAGES if language.is_cjk == mostly_cjk)
    language = find_language(code)
    others = int((scripts != language.is_cjk).sum())
    note = f"Read as {code}, though {others:,} of the rows seem not to be. Measure each language apart."
    return language, [note] if others else []
