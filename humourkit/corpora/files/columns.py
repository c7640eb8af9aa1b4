"""Finding the text, label and id columns of a table."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from humourkit.corpora.files.labels import as_number
from humourkit.corpora.table import Table, as_text, listed
from humourkit.errors import InputError

NO_COLUMN = "none"

# Each role's usual names. A second set counts only when no column has a name from the first.
_TEXT = (
    "text joke texts jokes joketext content sentence body tweet headline "
    "文本 笑话 笑話 内容 內容 句子 段子 正文 文字 笑话内容 笑話內容",
)
# Beside these, a body is likely to be only half of the joke.
_OPENINGS, _BODIES = (
    ("title", "setup", "question", "标题", "標題"),
    ("body", "content", "正文", "内容", "內容"),
)
_LABEL = (
    "label 标签 標籤 標簽",
    "labels grade rating score class category target funniness humor humour humorlevel humourlevel level "
    "ishumor 等级 等級 类别 類別 评分 評分 分数 分數 幽默等级 幽默等級",
)
_ID = ("id 编号 編號", "jokeid idx uid 序号 序號")
_USUAL = {name for role in (_TEXT, _LABEL, _ID) for names in role for name in names.split()}


@dataclass(frozen=True)
class FileOptions:
    """How to read a user's own data. Whatever is left as None is worked out from the data."""

    text_column: str | None = None
    """`setup+punchline` joins two columns. In any of these, `a,b` takes the first that a file has."""
    label_column: str | None = None
    """`none` reads no labels."""
    label_kind: str | None = None
    id_column: str | None = None
    split_column: str | None = None
    judge_columns: Sequence[str] = ()
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    labels_needed: bool = True
    """When off, several columns that could be the labels give no labels, not an error."""

    def known_names(self, cells: Sequence[str]) -> int:
        """How many of these cells name a column that is usual or was asked for."""
        asked = (self.text_column, self.label_column, self.id_column, self.split_column)
        each = (name for given in asked if given for name in (given, *re.split("[+,]", given)))
        names = _USUAL | {_plain(name) for name in each if name and not name.isdigit()}
        return sum(len(cell) < 80 and _plain(cell) in names for cell in cells)


@dataclass(frozen=True)
class Roles:
    text: tuple[str, ...]
    label: str | None
    id: str | None
    split: str | None
    judges: tuple[str, ...]
    unused: tuple[str, ...]


def find_roles(table: Table, options: FileOptions, where: str) -> Roles:
    columns = _Columns(table, where)
    text = columns.named(options.text_column, "--text-column", joined=True)
    split = columns.named(options.split_column, "--split-column")
    judges = [name for wanted in options.judge_columns for name in columns.named(wanted, "--judge-columns")]
    label = columns.named(options.label_column, "--label-column")
    row_id = columns.named(options.id_column, "--id-column")
    if options.label_column is None:
        label = columns.usual(_LABEL)
        label = columns.one(label, "--label-column") if options.labels_needed or len(label) == 1 else []
    if options.id_column is None:
        row_id = columns.one(columns.usual(_ID), "--id-column")
    text = text or columns.text(header_is_certain=options.header is not None)
    label_name, id_name, split_name = (names[0] if names else None for names in (label, row_id, split))
    return Roles(tuple(text), label_name, id_name, split_name, tuple(judges), tuple(columns.free))


def holds_classes(cells: Sequence[Any]) -> bool:
    """Whether a column is numbers, or a few short words repeated, rather than text."""
    filled = [text for cell in cells[:1000] if (text := as_text(cell).strip())]
    words = set(filled)
    repeated = 2 * len(words) <= len(filled) and max(map(len, words), default=0) <= 16
    return bool(filled) and (repeated or all(as_number(word) is not None for word in words))


class _Columns:
    """A table's columns, each of which is given at most one role unless it is asked for by name."""

    def __init__(self, table: Table, where: str) -> None:
        self._table, self._where = table, where
        self.free = [name for name in table.columns if name.strip()]

    def named(self, wanted: str | None, option: str, *, joined: bool = False) -> list[str]:
        names = list(self._table.columns)
        if wanted is None or (wanted == NO_COLUMN and wanted not in names):
            return []
        if wanted in names:
            return self._taken([wanted])
        for choice in wanted.split(","):
            parts = choice.split("+") if joined else [choice]
            found = [[p] if p in names else [n for n in names if _plain(n) == _plain(p)] for p in parts]
            if all(len(matches) == 1 for matches in found):
                return self._taken([name for (name,) in found])
        raise InputError(
            f"{self._where} has no column {wanted!r} for {option}. Its columns are {listed(names)}. "
            f"If your files differ, list a name for each, as in {option} a,b."
        )

    def usual(self, tiers: Sequence[str]) -> list[str]:
        # The reader renames the second of two columns with one name, which is as ambiguous.
        found = ([n for n in self.free if _plain(n.removesuffix("_2")) in tier.split()] for tier in tiers)
        return next(filter(None, found), [])

    def one(self, found: list[str], option: str) -> list[str]:
        if len(found) > 1:
            raise InputError(f"{self._where}: choose one of the columns {listed(found)} with {option}.")
        return self._taken(found)

    def text(self, header_is_certain: bool) -> list[str]:
        wordy = [name for name in self.free if not holds_classes(self._table.columns[name])]
        # A column named joke may well say whether the row is one.
        found = [name for name in self.usual(_TEXT) if name in wordy or not wordy]
        openings = [name for name in wordy if _plain(name) in _OPENINGS]
        if len(found) == 1 and openings and _plain(found[0]) in _BODIES:
            self.one([found[0], f"{openings[0]}+{found[0]}"], "--text-column")
        # A lone unknown name may be no header at all, but the first joke.
        if not found and len(self.free) == 1 and (len(self._table.columns) > 1 or header_is_certain):
            found = wordy
        if not found:
            raise InputError(
                f"{self._where}: which column holds the text? Choose one of "
                f"{listed(self._table.columns)} with --text-column. "
                "If the first row is data and not a header, pass --no-header."
            )
        return self.one(found, "--text-column")

    def _taken(self, names: list[str]) -> list[str]:
        self.free = [name for name in self.free if name not in names]
        return names


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))
