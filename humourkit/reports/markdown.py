"""Blocks drawn as Markdown. All their text is escaped, so none of it becomes a link, a tag or a heading."""

import re
from collections.abc import Iterable, Iterator

from humourkit.reports.blocks import Block, Card, Group, Line, Listing, Title, drawn
from humourkit.wording import one_line

# Markup anywhere, what starts a list or a rule, and what makes a bare address a link.
_ACTIVE = re.compile(r"[\\`*\[\]<>|&~#$@{]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|:(?=\S)|(?<=www)\.", re.I)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def to_markdown(blocks: Iterable[Block]) -> str:
    """Return titles, groups, cards, lines and listings as Markdown."""
    return "\n\n".join(_pieces(blocks)) + "\n"


def _pieces(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Title(_, text):
                yield f"# {_escaped(text)}"
            case Group(title, inside):
                yield f"## {_escaped(title)}"
                yield from _pieces(inside)
            case Card(headline, inside, badge, tag):
                yield f"### {_escaped(f'{badge.capitalize()} ({tag}): {headline}' if badge else headline)}"
                yield from _pieces(inside)
            case Line(text, whole=True):
                fence = "`" * max(3, 1 + text.count("`"))
                yield f"{fence}\n{text}\n{fence}"
            case Line(text):
                yield f"**{_escaped(block.lead)}** {_escaped(text)}" if block.lead else _escaped(text)
            case Listing():
                headings, cells = drawn(block)
                rule = ["---" if at < block.left else "---:" for at in range(len(headings))]
                rows = [map(_escaped, headings), rule, *(map(_escaped, row) for row in cells)]
                yield from ["\n".join(f"| {' | '.join(row)} |" for row in rows)] * bool(cells)


def _escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _ACTIVE.sub(r"\\\g<0>", one_line(text).strip()))
