"""The ways in which a prompt's text is run together, and cut up to be searched.

A prompt puts syntax round its examples and inside them, so `readings_of` reads it with and without that.
A reading is then compared as whole examples (`examples_in`), and searched as long sections (`sections_of`).
"""

import re
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Indel

from humourkit.arrays import lengths_of, offsets
from humourkit.text import Found, letters_of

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
    """Return lines, or the values of fields, as they stand, without markup, and without asides.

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
    """Return a passage cut at the ends of its lines, table cells and string literals."""
    return _CELL_BREAK.split(text)


def examples_in(reading: Sequence[Passage]) -> Iterator[Passage]:
    """Yield each value, paragraph, line and cell of a reading, with and without a marker such as "例2："."""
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


# A row that is longer than the overlap or the context is still found, by an excerpt.
_SECTION, _OVERLAP, _CONTEXT = 5_000, 400, 100
_LONGEST_PASSAGE = 500
# Narrower than what `text` counts as CJK, since Bopomofo may annotate a row and must go.
_NOT_IDEOGRAPHS = re.compile("[^\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+")

# A passage, and what normalising keeps of it.
_Piece = tuple[Passage, str]


@dataclass(frozen=True)
class Section:
    """A stretch of a reading of the prompt at index `prompt`. Its normalised `letters` are searched."""

    prompt: int
    pieces: Sequence[_Piece]
    letters: str
    cut_ends: tuple[bool, bool]
    """Whether the reading goes on before it, and after it."""
    ideographs_only: bool

    def holds(self, found: Found) -> bool:
        """Return whether a match is clear of the cut ends. A whole row at one is in the next section too."""
        before, after = self.cut_ends
        return not (before and found.start == 0) and not (after and found.stop == len(self.letters))

    def passage(self, row: str, found: Found) -> Passage:
        """Return the line and the prompt's own wording at the place where `row` was `found`."""
        # The best window may take in a little of the neighbouring lines.
        window = self.letters[found.start : found.stop]
        blocks = [block for block in Indel.opcodes(row, window).as_matching_blocks() if block.size >= 3]
        start, stop = (blocks[0].b, blocks[-1].b + blocks[-1].size) if blocks else (0, len(window))
        starts = offsets(lengths_of([letters for _, letters in self.pieces]))
        first, last = np.searchsorted(starts, [found.start + start, found.start + stop - 1], "right") - 1
        passages = [passage for passage, _ in self.pieces[first : last + 1]]
        return passages[0][0], "\n".join(text for _, text in passages)


def sections_of(prompt: int, readings: Sequence[Reading]) -> Iterator[Section]:
    """Yield the sections of one prompt's readings, none long and none twice.

    Each reading is also taken with its ideographs alone, whatever stood between them.
    """
    seen: set[tuple[int, str, str]] = set()
    runs: set[str] = set()
    for reading in readings:
        passages = [
            (line, text[at : at + _LONGEST_PASSAGE])
            for line, text in reading
            for at in range(0, len(text), _LONGEST_PASSAGE)
        ]
        letters = letters_of([text for _, text in passages])
        for only in (False, True):
            kept = [_NOT_IDEOGRAPHS.sub("", text) for text in letters] if only else letters
            pieces = [piece for piece in zip(passages, kept, strict=True) if piece[1]]
            yield from _cut(prompt, _unseen(pieces, seen, runs), only)


def _unseen(pieces: list[_Piece], seen: set[tuple[int, str, str]], runs: set[str]) -> list[_Piece]:
    """The pieces that an earlier reading lacks, or had in another order, with their context.

    Text that comes again in the same context, such as each record's instructions, is taken once.
    """
    letters = [text for _, text in pieces]
    joints = [(line, before, text) for ((line, _), text), before in zip(pieces, ["", *letters], strict=False)]
    starts, whole, fresh = offsets(lengths_of(letters)), "".join(letters), []
    for at, (start, stop) in enumerate(pairwise(starts.tolist())):
        if joints[at] not in seen and (run := whole[max(0, start - _CONTEXT) : stop]) not in runs:
            runs.add(run)
            fresh.append(at)
    seen.update(joints)
    new = np.array(fresh, int)
    depth = np.zeros(len(pieces) + 1, int)
    np.add.at(depth, np.searchsorted(starts[1:], starts[new] - _CONTEXT), 1)
    np.add.at(depth, np.searchsorted(starts[:-1], starts[new + 1] + _CONTEXT), -1)
    return [pieces[at] for at in np.flatnonzero(depth.cumsum()).tolist()]


def _cut(prompt: int, pieces: list[_Piece], only: bool) -> Iterator[Section]:
    starts = offsets(lengths_of([letters for _, letters in pieces]))
    first = stop = 0
    while stop < len(pieces):
        stop = min(int(np.searchsorted(starts, starts[first] + _SECTION)), len(pieces))
        held = pieces[first:stop]
        yield Section(prompt, held, "".join(text for _, text in held), (first > 0, stop < len(pieces)), only)
        first = max(first + 1, int(np.searchsorted(starts, starts[stop] - _OVERLAP, "right")) - 1)
