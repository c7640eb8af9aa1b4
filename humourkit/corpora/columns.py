"""Finding the text, label and id columns of a table."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from humourkit.corpora.table import Table
from humourkit.errors import InputError

NO_COLUMN = "none"

# Each role's usual names. The second set counts only when no column has a name from the first.
_TEXT = (
    "text joke 文本 笑话 笑話",
    "texts jokes joketext content sentence body tweet headline "
    "内容 內容 句子 段子 正文 文字 笑话内容 笑話內容",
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
    """`setup+punchline` joins two columns."""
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
        asked = [*(self.text_column or "").split("+"), self.label_column, self.id_column, self.split_column]
        names = _USUAL | {_plain(name) for name in asked if name and not name.isdigit()}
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
    names = list(table.columns)

    def named(wanted: str, option: str) -> str:
        found = [wanted] if wanted in names else [name for name in names if _plain(name) == _plain(wanted)]
        if len(found) != 1:
            raise InputError(
                f"{where} has no column {wanted!r} for {option}. Its columns are {_listed(names)}."
            )
        return found[0]

    def choose(
        wanted: str | None, usual: Sequence[str], option: str, taken: Sequence[str | None]
    ) -> str | None:
        if wanted is not None:
            return None if wanted == NO_COLUMN and wanted not in names else named(wanted, option)
        for tier in usual:
            # The reader renames the second of two columns with one name, which is as ambiguous.
            found = [n for n in names if _plain(n.removesuffix("_2")) in tier.split() and n not in taken]
            if len(found) > 1 and usual is _LABEL and not options.labels_needed:
                return None
            if len(found) > 1:
                raise InputError(f"{where}: choose one of the columns {_listed(found)} with {option}.")
            if found:
                return found[0]
        return None

    asked = options.text_column or ""
    text = [
        named(name, "--text-column") for name in ([asked] if asked in names else asked.split("+")) if asked
    ]
    split = choose(options.split_column, (), "--split-column", ())
    judges = [named(name, "--judge-columns") for name in options.judge_columns]
    label = choose(options.label_column, _LABEL, "--label-column", [*text, split, *judges])
    row_id = choose(options.id_column, _ID, "--id-column", [*text, label])
    others = [name for name in names if name.strip() and name not in (label, row_id, split, *judges)]
    if not text:
        usual = choose(None, _TEXT, "--text-column", [label, row_id, split])
        # A lone unknown name may be no header at all, but the first joke.
        if usual is None and not (len(others) == 1 and (len(names) > 1 or options.header is not None)):
            raise InputError(
                f"{where}: which column holds the text? Choose one of {_listed(names)} with --text-column. "
                "If the first row is data and not a header, pass --no-header."
            )
        text = [usual or others[0]]
    unused = tuple(name for name in others if name not in text)
    return Roles(tuple(text), label, row_id, split, tuple(judges), unused)


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name if len(name) <= 40 else name[:40] + "…") for name in names[:30])
