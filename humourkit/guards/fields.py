"""Seeing through the syntax that a prompt puts round its examples and inside them."""

import re
import string
from collections.abc import Iterator, Sequence

# A line number, and some text that starts on it.
Passage = tuple[int, str]
# One way to run a prompt's text together.
Reading = tuple[Passage, ...]

_ROLE = r"(?:user|assistant|system|human|model|gpt)"
_NAME = r"[A-Za-z][\w-]{0,24}"
_CHINESE_NAME = (
    r"(?:文本|笑[话話点點]|段子|[铺鋪][垫墊]|包袱|[问問][题題]|答案|回答|"
    r"[输輸][入出]|[标標][签籤]|解[释釋]|用[户戶]|助手)"
)


def _between(opening: str, closing: str) -> str:
    """A span that may cover lines. It stops at a second opening, so that unclosed ones cost little."""
    return rf"{opening}(?s:(?!{opening}).){{0,2000}}?{closing}"


# The tags and comments of Jinja, Handlebars, ERB, HTML and JavaScript, and ruby annotations.
_TAGS = [
    _between(opening, closing)
    for opening, closing in [
        (r"\{%", r"%\}"),
        (r"\{\{", r"\}\}"),
        (r"\{#", r"#\}"),
        (r"\$\{", r"\}"),
        ("<%", "%>"),
        ("<!--", "-->"),
        (r"/\*", r"\*/"),
        (r"<r[tp]\b", "(?:</r[tp]>|(?=</ruby>))"),
    ]
]
_MARKUP = re.compile(
    "|".join(
        [
            *_TAGS,
            r"\{[\w.]+\}",
            r"\x1b\[[\d;]*m",
            r"<[/|]?[A-Za-z\u4e00-\u9fff][^<>\n]{0,80}>",
            r"<[A-Za-z][\w-]* [\w-]+=[^<>]{0,1000}>",
            r"\[/?[A-Z_]{3,}\]",
            rf"""["']{_ROLE}["']|\A{_ROLE}\Z""",
            r"""["']\w{1,30}["']\s*[:=]""",
            rf"(?<![A-Za-z] )\b{_NAME}(?: \d+)?[*_]*\s*[:：=]",
            rf"(?<![\u4e00-\u9fff]){_CHINESE_NAME}\d*[*_]*\s*[:：]",
        ]
    )
)
_SYLLABLE = r"(?:[zcs]h|[b-df-hj-np-tw-z])?[aeiouvüà-üāēěīōūǎ-ǜ]{1,3}+(?:ng|[nr])?[1-5]?"
# What may be said beside an example's own words. These are a joke's own too often to count as markup.
_ASIDE = re.compile(
    "|".join(
        [
            _between(r"\{%[-+]?\s*if\b", r"\{%[-+]?\s*(?:else|endif)\s*[-+]?%\}"),
            _between(r"\{\{[#^]", r"\{\{(?:else|/[\w.]+)\}\}"),
            *_TAGS,
            r"\{(?![^{}\n\0]*:\s*[\"'\[])[^{}\n\0]*\}",
            r"[(（][^()（）\"\n\0]{0,200}(?<!')[)）]",
            r"[\[【][^\[\]【】\"'\n\0]{0,80}[\]】](?!\()",
            r"(?<=[\"'`,+\0])[ \t]*+(?:#|//)[^\n\0]*",
            rf"(?<=[\u3400-\u9fff])(?: ?(?:{_SYLLABLE}){{1,6}}(?![A-Za-z]))+",
            r"(?<![^\0\n])(?:\d++[\0\n])?[\d:,.]++ --> [\d:,.]+",  # A subtitle's number and times.
            r"[\u3100-\u312f\u02c7-\u02d9]+",
        ]
    )
)
_MARKER = re.compile(r"\W*(?:\d+[.)、）]\W*)?(?:(?:示例|例子?|例如)\s*[\d一二三四五六七八九十]*\s*[:：.、])?")
_COLUMN_BREAK = re.compile(r"\||\t|->|=>|→")
# Prose has a space after a comma, and a word before a quotation. Tables and source code need not.
_CELL_BREAK = re.compile(
    rf"""{_COLUMN_BREAK.pattern}|\n|[,;](?!\ )
    | (?:^|[(\[{{,;=:+\n]|["'`]\ )\ *+(?:[fbruFBRU]{{1,2}}|[$@])?["'`]++
    | (?<!["'`])["'`]++\ *+(?:[,;)\]}}:+\#]|//|$)""",
    re.VERBOSE,
)
_LAYOUT = f"{string.punctuation}{string.digits} “”「」"
_NEIGHBOURS = 2


def readings_of(passages: Reading, *, are_fields: bool = False) -> list[Reading]:
    """Lines, or the values of fields: as they stand, without markup, and without asides.

    Sorted keys put a punchline before its set-up, so fields are read backwards too.
    """
    fields = _without_markup(passages if are_fields else _near_markup(passages))
    bare = _without_asides(passages)
    return [passages, fields, fields[::-1], _without_markup(bare) if bare != passages else ()]


def _without_markup(passages: Reading) -> Reading:
    """The pieces of text between tags and field names, which would otherwise count as edits."""
    pieces = ((line, piece) for line, text in passages for piece in _MARKUP.split(text))
    return tuple((line, piece) for line, piece in pieces if _may_be_text(piece))


def _near_markup(lines: Reading) -> Reading:
    """The lines that have markup, with their neighbours. Plain prose needs no second reading."""
    marked = (at for at, (_, text) in enumerate(lines) if _MARKUP.search(text))
    near = {at + step for at in marked for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
    return tuple(line for at, line in enumerate(lines) if at in near)


def _without_asides(passages: Reading) -> Reading:
    """An aside may cover several passages, so they are joined by a character that none of them has."""
    joined = "\0".join(text.replace("\0", " ") for _, text in passages)
    texts = _ASIDE.sub(lambda aside: "\0" * aside[0].count("\0"), joined).split("\0")
    return tuple((line, text) for (line, _), text in zip(passages, texts, strict=False))


def _may_be_text(piece: str) -> bool:
    """Rules and brackets lay a file out. They are not examples, though a row may be punctuation alone."""
    return not piece.isascii() or any(map(str.isalnum, piece))


def cells_in(text: str) -> list[str]:
    """A passage cut at the ends of its lines, table cells and string literals."""
    return _CELL_BREAK.split(text)


def examples_in(reading: Sequence[Passage]) -> Iterator[Passage]:
    """Each value, paragraph, line and cell, with and without a marker such as "例2："."""
    paragraph: list[Passage] = []
    for line, passage in [*reading, (0, "")]:
        if passage.strip():
            paragraph.append((line, passage))
        elif paragraph:
            yield paragraph[0][0], "\n".join(text for _, text in paragraph)
            paragraph = []
        columns = (cell for row in passage.split("\n") for cell in (row, *_COLUMN_BREAK.split(row)))
        pieces = dict.fromkeys([passage, *columns, *cells_in(passage)])
        bare = [_MARKER.sub("", piece, count=1) for piece in pieces]
        # Emoji are compared as typed, so the marks round them must go.
        bare += [piece.strip(_LAYOUT) for piece in pieces if not any(map(str.isalpha, piece))]
        yield from ((line, unit) for unit in dict.fromkeys([*pieces, *bare]) if _may_be_text(unit))
