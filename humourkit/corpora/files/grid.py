"""From rows of cells to a table, less whatever lies round it."""

from collections.abc import Sequence
from typing import Any

from humourkit.corpora.files.columns import FileOptions, holds_classes
from humourkit.corpora.files.headers import Record, find_header, starts_with_data
from humourkit.corpora.files.labels import as_number
from humourkit.corpora.table import Skipped, Table, as_text, counted, unique_names
from humourkit.errors import InputError

_FOOTERS = {"total", "grand total", "sum", "average", "合计", "总计", "合計", "總計", "平均", "```"}


def is_blank(cells: Sequence[Any]) -> bool:
    return not any(map(str.strip, map(as_text, cells)))


def table_from_grid(
    everything: Sequence[Record], options: FileOptions, where: str, separator: str = ""
) -> Table:
    records = [record for record in everything if not is_blank(record[1])]
    if not records:
        raise InputError(f"{where} has no rows.")
    notes = [f"Skipped {counted(blank, 'blank row')}."] if (blank := len(everything) - len(records)) else []
    at, known = find_header(records, options)
    if options.header is False or (options.header is None and not known and starts_with_data(records)):
        width = _usual_width(records)
        body, names = records, [str(number) for number in range(1, width + 1)]
        notes.append("There is no header, so the columns are numbered from 1.")
    else:
        header = records[at][1]
        body = [record for record in records[at + 1 :] if record[1] != header]
        names = [as_text(cell).strip() for cell in header]
        notes += [f"Skipped line {line}, above the header: {_shown(cells)}" for line, cells in records[:at]]
        if repeats := len(records) - at - 1 - len(body):
            notes.append(f"Skipped {counted(repeats, 'repeat')} of the header.")
        second = [text for cell in (body[0][1] if body else ()) if (text := as_text(cell).strip())]
        if options.known_names(second) == len(second) > 1:
            line, cells = body.pop(0)
            notes.append(f"Skipped line {line}, a second header: {_shown(cells)}")
    if body and len(names) > 1 and _is_footer(body[-1][1]):
        line, cells = body.pop()
        notes.append(f"Skipped line {line}, below the table: {_shown(cells)}")
    rows = _squared(body, len(names), separator, where, notes)
    columns = list(zip(*rows, strict=True)) if rows else [()] * len(names)
    used = [index for index, name in enumerate(names) if name or not is_blank(columns[index])]
    table = dict(zip(unique_names(names[i] for i in used), (columns[i] for i in used), strict=True))
    if body is records and not (options.text_column or options.label_column):
        table = _named_by_content(table, notes)
    kept = {line for line, _ in body}
    skipped = (
        Skipped.of(f"line {line}", [cells])
        for line, cells in records
        if line not in kept and not (known and cells == records[at][1])
    )
    return Table(table, tuple(notes), skipped=tuple(skipped))


def _is_footer(cells: Sequence[Any]) -> bool:
    """A spreadsheet's row of totals, or the fence round a table that was pasted from a chat."""
    first, *others = (text for cell in cells if (text := as_text(cell).strip()))
    return first.rstrip(":：").casefold() in _FOOTERS and all(as_number(text) is not None for text in others)


def _usual_width(records: Sequence[Record]) -> int:
    widths = [len(cells) for _, cells in records[:1000]]
    return max(set(widths), key=widths.count)


def _named_by_content(columns: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    """Name the columns of a headerless table, if only one reading of them makes sense."""
    classes = [name for name, cells in columns.items() if holds_classes(cells)]
    counters = [name for name in classes if len(set(columns[name])) == len(columns[name]) > 5]
    roles = {
        "text": [name for name in columns if name not in classes],
        "label": [name for name in classes if name not in counters],
        "id": counters,
    }
    if not roles["text"] or any(len(names) > 1 for names in roles.values()):
        return columns
    renamed = {names[0]: role for role, names in roles.items() if names}
    notes.append("Took " + ", ".join(f"column {name} as the {role}" for name, role in renamed.items()) + ".")
    return {renamed[name]: cells for name, cells in columns.items()}


def _squared(
    body: Sequence[Record], width: int, separator: str, where: str, notes: list[str]
) -> list[Sequence[Any]]:
    rows = [cells for _, cells in body]
    short, long = [], []
    for index, (line, cells) in enumerate(body):
        if len(cells) < width:
            short.append(line)
            rows[index] = [*cells, *[""] * (width - len(cells))]
        elif len(cells) > width:
            rows[index] = cells[:width]
            if not is_blank(cells[width:]):
                long.append(line)
                rows[index] = [*cells[: width - 1], separator.join(cells[width - 1 :])]
    if long:
        whole = [cells for _, cells in body if len(cells) == width][:1000]
        sizes = [sum(len(as_text(cells[index])) for cells in whole) for index in range(width)]
        # Only when the text comes last is it certain which cell the stray separator belongs to.
        if not whole or sizes[-1] < max(sizes):
            raise InputError(
                f"{where} has more than {counted(width, 'cell')} on {_lines(long)}. "
                f"Put quotes round text that holds {separator!r}."
            )
        notes.append(f"Kept {separator!r} as part of the last column on {_lines(long)}.")
    if short:
        notes.append(f"Read the last cells as empty on {_lines(short)}.")
    return rows


def _lines(lines: Sequence[int]) -> str:
    return f"line {lines[0]}" if len(lines) == 1 else f"{len(lines):,} lines, from line {lines[0]}"


def _shown(cells: Sequence[Any]) -> str:
    return repr(" ".join(filter(None, map(as_text, cells)))[:60])
