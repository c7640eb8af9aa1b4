"""What a scan of a dump says."""

from humourkit.audit import Contamination
from humourkit.audit.contamination.scan import TOO_SHORT
from humourkit.corpora.table import counted
from humourkit.reports.areas.phrases import ROW, and_more, first_few, opening, records
from humourkit.reports.blocks import Blocks, Line
from humourkit.wording import one_line, percent

_FOUND_SHOWN, _UNREAD_SHOWN, _NAMED = 10, 20, 10


def contamination(result: Contamination) -> Blocks:
    """Say which rows were found and where, what was not read or not judged, and the verdict."""
    yield from opening(result.missing, result.notes)
    for found in result.found_rows[:_FOUND_SHOWN]:
        place = f"{found.file}, document {found.document}, characters {found.start} to {found.end}"
        more = f", and in {counted(found.documents - 1, 'other document')}" if found.documents > 1 else ""
        yield Line(
            one_line(f"{found.row.name} is in {place} (similarity {found.similarity:.3f}){more}"),
            "bad",
            whole=True,
        )
        yield Line(f"  {one_line(found.row.text, 200)}")
    yield from and_more(result.found_rows, _FOUND_SHOWN, "--hits and --json list")
    for unread in result.unread[:_UNREAD_SHOWN]:
        line = f", line {unread.line}," if unread.line else ""
        yield Line(one_line(f"Not read: {unread.file}{line} {unread.reason}."), "caution", whole=True)
    yield from and_more(result.unread, _UNREAD_SHOWN)
    for skipped in result.skipped[:_NAMED]:
        yield Line(one_line(f"Skipped {skipped.name}: {skipped.reason}."), "aside", whole=True)
    yield from and_more(result.skipped, _NAMED)
    if result.too_short:
        names = first_few([row.name for row in result.too_short], _NAMED)
        short = f"Too short to judge ({TOO_SHORT}): {counted(len(result.too_short), 'row')}, {names}."
        yield Line(one_line(short), "caution")
    scanned = f"{counted(result.documents, 'document')} in {counted(result.files, 'file')}"
    yield Line(f"Scanned {scanned} ({result.bytes / 1e6:,.1f} MB).")
    if not result.complete:
        lost = f"{counted(result.unread_lines, 'line')} and {counted(result.unread_files, 'file')}"
        yield Line(f"The scan is incomplete: {lost} could not be read, and may hold more rows.", "caution")
    judged = result.rows - len(result.too_short)
    if result.clean:
        yield Line(f"No row was found in the dump, of the {judged:,} that could be judged.", "good")
    else:
        share = f"{result.found:,} of {counted(result.rows, 'row')} ({percent(result.found / result.rows)})"
        yield Line(f"Found {share}{'' if result.complete else ' in what was read'}.", "strong")
    yield records("found", result.found_rows, f"{ROW} documents file document start end similarity")
    yield records("too_short", result.too_short, "part number id text label")
    yield records("unread", result.unread, "file line reason")
