"""Gags with their labels, from a run or from a sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from humourkit.corpora.files.cells import unguarded
from humourkit.corpora.files.reader import RoleTable
from humourkit.corpora.table import counted, listed
from humourkit.errors import InputError
from humourkit.labelling import NO_MECHANISM, Run
from humourkit.labelling.answers import PRIMARY
from humourkit.labelling.category_cells import names_in
from humourkit.measures.formula.timings import TIMING_ROLES, timings_of
from humourkit.prompts import Taxonomy, TaxonomyEntry
from humourkit.text import normalise

_ROLES = {
    "text": "gag text joke line 包袱 文本 笑话 台词 内容",
    "id": "id 编号 序号",
    "unit": "unit routine piece part 单元 节目 作品",
    "mechanism": "mechanism mechanisms primary further 机理 搞笑机理 主要机理",
    "bonus": "bonus bonuses language_bonus 加分 语言加分",
    "G": "g g(s) g(秒)",
    "y": "y",
    # These three come from `label export`.
    "status": "status",
    "sample": "sample",
    "not_assessed": "not_assessed",
}
_NOTHING = {NO_MECHANISM, "无", "没有", "na", "null", "-", "—", "–"}
_FAILED_FIGURE = re.compile(r"#|[+-]?inf", re.IGNORECASE)
_MAY_BE_TIMED = re.compile("(?i)sec|laugh|duration|秒|时长")
_UNITS = {"G": r"\s*(s|秒)$", "y": r"^[x×]\s*|\s*[x×倍]$"}


@dataclass(frozen=True)
class Gag:
    """A gag with the ids of its labels. `part` is a run's part, or a sheet's unit."""

    part: str
    number: int
    id: str
    text: str
    mechanisms: tuple[str, ...]
    bonuses: tuple[str, ...]
    g: float | None = None
    y: float | None = None
    """A sheet's own figure, which replaces the scorer's."""
    laughter: float | None = field(default=None, repr=False)
    """The seconds of laughter that were measured."""


def gags_of_run(run: Run) -> tuple[list[Gag], list[str]]:
    """The gags of the run's rows that have an answer, and notes on what was left out."""
    gags, unanswered, tied, unseen, blind = [], 0, 0, set[str](), 0
    for labelled in run.rows():
        row, answer = labelled.row, labelled.answer
        if answer and answer.has_tied_label:
            tied += 1
        elif answer and PRIMARY in answer.not_assessed:
            blind += 1
        elif answer:
            unseen.update(answer.not_assessed)
            gags.append(Gag(row.part, row.number, row.id, row.text, answer.mechanisms, answer.bonuses))
        else:
            unanswered += 1
    ties = [f"Left out {tied:,} of the rows, whose votes tie on a label."] if tied else []
    unassessed = unassessed_notes([name for name in run.taxonomy.ids if name in unseen])
    return gags, [*_left_out(unanswered, blind), *ties, *unassessed]


def open_sheet(
    source: Any, encoding: str | None, sheet: str | None, laughter: str | None = None
) -> RoleTable:
    """Read a file or a DataFrame of gags, and check that it has something to score."""
    opened = RoleTable(source, _ROLES | TIMING_ROLES, encoding, sheet, [laughter] if laughter else ())
    if not opened.columns("mechanism") and not opened.columns("G"):
        raise InputError(
            f"{opened.name} needs a column named mechanism (机理) or G, and may have bonus (语言加分), y, "
            f"gag and unit. Its columns are {listed(opened.table.columns)}. To score jokes that have no "
            "labels yet, pass the folder that `humourkit label run` makes."
        )
    if opened.column("status") and len(set(opened.cells("sample") or ())) > 1:
        raise InputError(
            f"{opened.name} holds several samples of each row, which would be summed. Pass the run's folder."
        )
    return opened


def gags_of_sheet(
    sheet: RoleTable, taxonomy: Taxonomy, laughter_column: str | None = None
) -> tuple[list[Gag], list[str]]:
    """A sheet's gags, with their labels as the taxonomy's ids, and notes on what was left out."""
    count = len(sheet.table)
    timings, timed_from = timings_of(sheet, laughter_column)
    texts, ids, units, statuses = (
        sheet.cells(role) or [""] * count for role in ("text", "id", "unit", "status")
    )
    mechanisms = _labels(sheet, "mechanism", taxonomy.mechanisms, taxonomy)
    bonuses = _labels(sheet, "bonus", taxonomy.bonuses, taxonomy)
    figures = zip(_figures(sheet, "G"), _figures(sheet, "y"), strict=True)
    gags, unit, unanswered, named = [], "sheet", 0, any(texts)
    unjudged = [set(cell.split()) for cell in sheet.cells("not_assessed") or [""] * count]
    blind, unseen = 0, set[str]()
    for at, (held, extra, (g, y)) in enumerate(zip(mechanisms, bonuses, figures, strict=True)):
        unit = units[at] or unit  # A merged cell has its value in the first row alone.
        if statuses[at] in ("failed", "pending"):
            unanswered += 1
        elif unjudged[at].issuperset(mechanism.id for mechanism in taxonomy.mechanisms):
            blind += 1
        elif texts[at] or held or extra or (g, y) != (None, None) or not named:
            unseen |= unjudged[at]
            gags.append(Gag(unit, at + 1, ids[at] or str(at + 1), texts[at], held, extra, g, y, timings[at]))
    notes = [*sheet.table.notes, *_left_out(unanswered, blind)]
    notes += unassessed_notes([name for name in taxonomy.ids if name in unseen])
    if empty := count - len(gags) - unanswered - blind:
        notes.append(f"Skipped {counted(empty, 'row')} with no gag, label or figure.")
    used = {*timed_from, *(name for role in _ROLES for name in sheet.columns(role))}
    notes += [f"Took the measured laughter from {listed(timed_from)}."] * bool(timed_from)
    if timed_from and (untimed := sum(gag.laughter is None for gag in gags)):
        notes.append(f"Left out of k and ρ {counted(untimed, 'gag')} with no measured laughter.")
    if unused := [name for name in sheet.table.columns if name not in used]:
        notes.append(f"Did not read the columns {listed(unused)}.")
        if not timed_from and any(map(_MAY_BE_TIMED.search, unused)) and "least_seconds" not in unused:
            notes.append("If one holds measured seconds of laughter, name it with --laughter-column.")
    return gags, notes


def unassessed_notes(ids: Sequence[str]) -> list[str]:
    """Return a note on the categories with these ids, which a labeller did not assess, if there are any."""
    note = f"{', '.join(ids)}: not assessed, so the formula rests on the other categories alone."
    return [note] if ids else []


def _left_out(unanswered: int, blind: int) -> list[str]:
    reasons = {
        "whose labelling failed or is pending": unanswered,
        "in which no mechanism was assessed": blind,
    }
    return [f"Left out {counted(count, 'row')} {why}." for why, count in reasons.items() if count]


def _figures(sheet: RoleTable, role: str) -> Sequence[float | None]:
    if (column := sheet.column(role)) is None:
        return [None] * len(sheet.table)
    figures = sheet.numbers(column, _UNITS[role])
    for row, (cell, value) in enumerate(zip(sheet.texts(column), figures, strict=True), 1):
        # A figure that went wrong must not give way to a placeholder, as a blank one does.
        if value is None and _FAILED_FIGURE.match(cell):
            raise InputError(f"{sheet.name}, row {row}: {role} is {cell!r}. Correct it, or leave it blank.")
        if value is not None and not 0 <= value <= 1000:
            raise InputError(f"{sheet.name}, row {row}: {role} must be from 0 to 1,000, and is {value:g}.")
    return figures


def _labels(
    sheet: RoleTable, role: str, categories: Sequence[TaxonomyEntry], taxonomy: Taxonomy
) -> list[tuple[str, ...]]:
    nothing, ids = set(map(normalise, ["", *_NOTHING])), {NO_MECHANISM, *(c.id for c in categories)}

    @cache
    def id_of(name: str) -> str | None:
        found = taxonomy.id_of(name)
        return found if found in ids else NO_MECHANISM if normalise(name) in nothing else None

    columns = [sheet.texts(column) for column in sheet.columns(role)]
    found: list[tuple[str, ...]] = []
    for at in range(len(sheet.table)):
        names = [name for cells in columns for name in names_in(unguarded(cells[at]), id_of)]
        if unknown := [name for name in names if not id_of(name)]:
            raise InputError(
                f"{sheet.name}, row {at + 1}: {unknown[0][:40]!r} is not a {role} of {taxonomy.title}. "
                f"Use {', '.join(f'{c.name} ({c.id})' for c in categories)}, or {NO_MECHANISM}."
            )
        found.append(tuple(dict.fromkeys(n for n in map(id_of, names) if n and n != NO_MECHANISM)))
    return found
