"""The one column matcher. A name is known whatever its case, script, spacing and punctuation."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from humourkit.corpora.table import Table, as_text
from humourkit.text import simplified

NONE = "none"  # As an option's value, this asks for no column or row.
# Each role's usual names. A later set counts only when no column has a name from an earlier one.
TEXT = (
    "text joke texts jokes joketext content sentence body tweet headline "
    "文本 笑话 内容 句子 段子 正文 文字 笑话内容",
    "tweettext fulltext utterance",
)
LABEL = (
    "label 标签",
    "labels grade rating score class category target funniness humor humour humorlevel humourlevel level "
    "ishumor 等级 类别 评分 分数 幽默等级",
)
ID = ("id 编号", "jokeid idx uid 序号")
OPENINGS = "setup title question 铺垫 标题 问题"
ENDINGS = "punchline punch delivery answer body content selftext 包袱 笑点 答案 正文 内容"


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold()
    return simplified("".join(filter(str.isalnum, folded))) or folded.strip()


def column_named(columns: Iterable[str], *names: str) -> str | None:
    """Return the column for the first of these `names` that exactly one column has, or None."""
    columns = list(columns)
    found = (
        [name] if name in columns else [c for c in columns if _plain(c) == _plain(name)] for name in names
    )
    return next((matches[0] for matches in found if len(matches) == 1), None)


def has_name(column: str, names: str) -> bool:
    """Return whether a column has one of the space-separated `names`, or is a repeat such as `text_2`."""
    return _plain(column.removesuffix("_2")) in names.split()


def without_repeats(
    table: Table, names: list[str], read: Callable[[Sequence[Any]], Iterable[Any]] = iter
) -> list[str]:
    """Return `names`, or `text` or `label` alone if the others only repeat it, as in `Corpus.to_pandas`.

    Columns are compared as `read` gives them, apart from their spacing.
    """
    for plainest in {"text", "label"}.intersection(names) if len(names) > 1 else ():
        words = {name: [as_text(cell).split() for cell in read(table.columns[name])] for name in names}
        if all(a in ([], b) for name in names for a, b in zip(words[name], words[plainest], strict=True)):
            return [plainest]
    return names


class Headings:
    """Which role a heading names, given the names of each of the `roles`.

    With `numbered`, `Bonus 2` names what `bonus` does.
    """

    def __init__(self, roles: Mapping[str, Iterable[str]], *, numbered: bool = False) -> None:
        self._roles = {_plain(name): role for role, names in roles.items() for name in names if name}
        self._longest = 2 * max(map(len, self._roles), default=0) + 10
        self._digits = "0123456789" if numbered else ""

    def role(self, heading: str) -> str | None:
        """Return the role that a heading names, or None."""
        name = _plain(heading) if len(heading) <= self._longest else ""
        return self._roles.get(name) or self._roles.get(name.rstrip(self._digits))


@lru_cache(maxsize=8)
def corpus_headings(text: str | None, label: str | None, row_id: str | None, split: str | None) -> Headings:
    """Return the usual names of a corpus's columns, with those that the user gave for four roles."""
    usual = {"ending": [ENDINGS], "opening": [OPENINGS], "split": [], "id": ID, "label": LABEL, "text": TEXT}
    roles = {role: " ".join(tiers).split() for role, tiers in usual.items()}
    for role, given in {"split": split, "id": row_id, "label": label, "text": text}.items():
        names = (given, *re.split("[+,]", given)) if given else ()
        roles[role] += [name for name in names if name != NONE and not name.isdigit()]
    return Headings(roles)
