"""Seeing through the tags, field names and markers that a prompt puts round and inside its examples."""

import re
from collections.abc import Iterator, Sequence

# A line number, and some text that starts on it.
Passage = tuple[int, str]

_ROLE = r"(?:user|assistant|system|human|model|gpt)"
_NAME = r"[A-Za-z][\w-]{0,24}"
_CHINESE_NAME = (
    r"(?:文本|笑[话話点點]|段子|[铺鋪][垫墊]|包袱|[问問][题題]|答案|回答|"
    r"[输輸][入出]|[标標][签籤]|解[释釋]|用[户戶]|助手)"
)
_MARKUP = re.compile(
    "|".join(
        [
            r"<[/|]?[A-Za-z\u4e00-\u9fff][^<>\n]{0,80}>",
            r"\[/?[A-Z_]{3,}\]",
            rf"""["']{_ROLE}["']|\A{_ROLE}\Z""",
            r"""["']\w{1,30}["']\s*[:=]""",
            rf"(?<![A-Za-z] )\b{_NAME}(?: \d+)?[*_]*\s*[:：=]",
            rf"(?<![\u4e00-\u9fff]){_CHINESE_NAME}\d*[*_]*\s*[:：]",
        ]
    )
)
_MARKER = re.compile(r"\W*(?:\d+[.)、）]\W*)?(?:(?:示例|例子?|例如)\s*[\d一二三四五六七八九十]*\s*[:：.、])?")
_CELL_BREAK = re.compile(r"\||\t|->|=>|→")
_NEIGHBOURS = 2


def without_markup(passages: Sequence[Passage]) -> list[Passage]:
    """The pieces of text between tags and field names, which would otherwise count as edits."""
    return [
        (line, piece)
        for line, text in passages
        for piece in _MARKUP.split(text)
        if any(map(str.isalnum, piece))
    ]


def near_markup(lines: Sequence[Passage]) -> list[Passage]:
    """The lines that have markup, with their neighbours. Plain prose needs no second reading."""
    marked = (at for at, (_, text) in enumerate(lines) if _MARKUP.search(text))
    near = {at + step for at in marked for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
    return [line for at, line in enumerate(lines) if at in near]


def examples_in(reading: Sequence[Passage]) -> Iterator[Passage]:
    """Each value, paragraph, line and table cell, with and without a marker such as "例2："."""
    paragraph: list[Passage] = []
    for line, passage in [*reading, (0, "")]:
        if passage.strip():
            paragraph.append((line, passage))
        elif paragraph:
            yield paragraph[0][0], "\n".join(text for _, text in paragraph)
            paragraph = []
        pieces = [passage, *(cell for row in passage.split("\n") for cell in (row, *_CELL_BREAK.split(row)))]
        bare = [_MARKER.sub("", piece, count=1) for piece in pieces]
        # Rules and brackets lay a file out. They are not examples, though a row may be punctuation alone.
        for unit in dict.fromkeys(pieces + bare):
            if not unit.isascii() or any(map(str.isalnum, unit)):
                yield line, unit
