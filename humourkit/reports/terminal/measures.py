"""Surprisal, frames and puns."""

import shutil
from collections.abc import Iterable

from rich.table import Table
from rich.text import Text

from humourkit.corpora.table import counted
from humourkit.measures import FramesResult, PunsResult, SurprisalResult
from humourkit.measures.rows import Measured
from humourkit.measures.surprisal import TextSurprisal
from humourkit.reports import measure_wording as wording
from humourkit.reports.plain import figure, one_line
from humourkit.reports.terminal.pieces import View, line, missing_parts, noted, signed
from humourkit.reports.terminal.tables import empty_table, table

_LONGEST_BAR, _SHOWN = 40, 3


def surprisal_view(result: SurprisalResult) -> View:
    yield from _opening(result, f"{counted(result.rows, 'text')}, as read by {result.model}.")
    if result.rows == 1:
        yield ""
        yield _token_bars(result.texts[0])
    yield from _listings([wording.surprisal_listing(result)])
    if any(text.punchline for text in result.texts):
        yield ""
        yield line(result.caution, "dim")
    yield from signed(result.signature)


def _token_bars(text: TextSurprisal) -> Table:
    tokens = text.tokens
    longest = min(_LONGEST_BAR, shutil.get_terminal_size().columns // 2)
    scale, grid = min(2, longest / max(1, *(token.bits or 0 for token in tokens))), empty_table()
    grid.add_column("Token", overflow="fold")
    grid.add_column("Bits", justify="right")
    grid.add_column("░ set-up  █ punchline" if text.punchline else "")
    for token in tokens:
        name = one_line(token.text) + (f" ({token.model_tokens} tokens)" if token.model_tokens > 1 else "")
        bar = ("█" if token.in_punchline or not text.punchline else "░") * round(scale * (token.bits or 0))
        grid.add_row(Text(name), "none" if token.bits is None else figure(token.bits), Text(bar, "blue"))
    return grid


def frames_view(result: FramesResult) -> View:
    yield from _opening(result, wording.frames_headline(result))
    yield from _listings(wording.frame_listings(result))
    if cautions := list(wording.frame_cautions(result)):
        yield ""
        yield from map(line, cautions)
    yield from signed(result.signature)


def puns_view(result: PunsResult) -> View:
    yield from _opening(result, wording.pun_headline(result))
    yield from _listings(wording.pun_listings(result))
    yield from map(line, wording.pun_cautions(result))
    if result.rows > _SHOWN:
        yield ""
        yield line("The most ambiguous", "bold")
    for score in sorted(result.sentences, key=lambda score: -score.ambiguity)[:_SHOWN]:
        yield ""
        yield line(one_line(score.row.text, 200))
        figures = (
            f"ambiguity {wording.small(score.ambiguity)}, distinctiveness {figure(score.distinctiveness)}"
        )
        yield line(figures, indent=2)
        for meaning, words in zip(score.meanings, score.support, strict=True):
            yield line(one_line(f"for {meaning}: {wording.supporters(words)}", 200), indent=2)
    yield from signed(result.signature)


def _opening(result: Measured, headline: str) -> View:
    yield from missing_parts(result.missing)
    yield from noted(result.notes)
    yield from (line(reason, "yellow") for reason in wording.unscored_lines(result))
    yield line(headline)


def _listings(listings: Iterable[wording.Listing]) -> View:
    for listing in listings:
        yield ""
        yield line(listing.title, "bold")
        yield table(listing.headings, listing.rows)
