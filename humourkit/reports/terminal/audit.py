"""Duplicates, overlap and findings."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.text import Text

from humourkit.audit import (
    DuplicatesResult,
    Finding,
    Match,
    Overlap,
    OverlapResult,
    PartDuplicates,
    SelfAgreement,
    Severity,
    Verdict,
)
from humourkit.corpora.table import counted
from humourkit.reports.plain import one_line, percent
from humourkit.reports.terminal.pieces import View, line, missing_parts, noted, row_heading, signed
from humourkit.reports.terminal.tables import table
from humourkit.reports.wording import VERDICTS, agreement_figures, words_for
from humourkit.text import Change, Marked, differences

_COLOURS = {Severity.PROBLEM: "bold red", Severity.WARNING: "bold yellow", Severity.NOTE: "bold"}
_CONTEXT = 24


def duplicates_view(result: DuplicatesResult, show: int) -> View:
    yield from missing_parts(result.missing)
    for part in result.parts:
        yield from _part(part, "", result.threshold, show)
    for part in result.pooled:
        yield from _part(part, ", splits pooled", result.threshold, show)
    if result.overlaps:
        shared = [overlap for overlap in result.overlaps if overlap.copied or overlap.template]
        yield line("Overlap between parts", "bold")
        yield _overlaps(shared) if shared else line("No row has a copy in another part.")
    for finding in result.findings:
        if finding.check == "judges":
            yield ""
            yield from _finding(finding)
    yield from signed(result.signature)


def _part(part: PartDuplicates, remark: str, threshold: float, show: int) -> View:
    yield line(f"{one_line(part.name)}{remark}: {counted(part.rows, 'row')}", "bold")
    labelled = part.near.verdict is not Verdict.NO_LABELS
    if not remark:
        if part.source and part.source.synthetic:
            yield line("Synthetic: the jokes are model-written and the labels are made up.", "yellow")
        if labelled:
            yield line(f"Labels: {part.label_kind.name}. They record {part.label_kind.explain()}.")
        if part.label_kind.caution:
            yield line(part.label_kind.caution, "yellow")
        yield from noted(part.notes)
    kinds = {
        "identical": part.identical,
        f"near {threshold:g}": part.near,
        "retold": part.retold,
        "fragment": part.fragment,
    }
    headings = ["Copies", "Groups", "Pairs", "Agreeing", "Rate", "Chance", "Verdict"][
        : None if labelled else 3
    ]
    yield table(
        headings, [(name, *_figures(found))[: len(headings)] for name, found in kinds.items() if found]
    )
    if pairs := sum(found.template_pairs for found in kinds.values() if found):
        yield line(
            f"Pairs that are different jokes on one template: {pairs:,}. "
            "No verdict or conflict counts them, and `audit dedupe` keeps both rows."
        )
    if labelled and part.near.pairs > part.near.template_pairs:
        differing = part.identical.verdict not in (part.near.verdict, Verdict.TOO_FEW)
        for name, found in [("Identical", part.identical)] * differing + [("Identical and near", part.near)]:
            yield line(f"{name}: {agreement_figures(found)}")
            yield line(
                VERDICTS[found.verdict][1], "bold red" if found.verdict is Verdict.BELOW_CHANCE else ""
            )
    if part.conflicts[:show] and part.near.verdict is not Verdict.BY_DESIGN:
        yield line(f"Worst conflicts, of {part.near.conflicting:,}:")
        for match in part.conflicts[:show]:
            yield from match_view(match)
    yield ""


def _figures(found: SelfAgreement) -> tuple[object, ...]:
    rate = percent(found.agreeing / found.labelled_pairs if found.labelled_pairs else None)
    return found.groups, found.pairs, found.agreeing, rate, percent(found.chance), VERDICTS[found.verdict][0]


def overlap_view(result: OverlapResult, show: int) -> View:
    overlap = result.overlap
    yield from missing_parts(result.missing)
    yield from noted(result.notes)
    share = percent(overlap.copied / overlap.rows)
    yield line(
        f"Rows of {overlap.a} with a copy in {overlap.b}: {overlap.copied:,} of {overlap.rows:,} ({share})",
        "bold",
    )
    yield _overlaps([overlap])
    if weakest := sorted(result.closest, key=lambda match: match.score)[:show]:
        yield ""
        yield line("The weakest matches:")
        for match in weakest:
            yield from match_view(match)
    yield from signed(result.signature)


def _overlaps(overlaps: Sequence[Overlap]) -> RenderableType:
    figures = {
        "Rows": "rows",
        "Identical": "identical",
        "Near": "near",
        "Retold": "retold",
        "Fragment": "fragment",
    }
    figures = {heading: name for heading, name in figures.items() if getattr(overlaps[0], name) is not None}
    if any(overlap.template for overlap in overlaps):
        figures["Template only"] = "template"
    rows = [
        (overlap.a, overlap.b, *(getattr(overlap, name) for name in figures.values())) for overlap in overlaps
    ]
    return table(["Rows of", "With a copy in", *figures], rows, left=2)


def findings_view(result: DuplicatesResult) -> View:
    yield from missing_parts(result.missing)
    for part in result.parts:
        yield from noted(f"{part.name}: {note}" for note in part.notes)
    if synthetic := [part.name for part in result.parts if part.source and part.source.synthetic]:
        yield line(
            f"Synthetic, with model-written jokes and made-up labels: {', '.join(synthetic)}", "yellow"
        )
    rows = counted(sum(part.rows for part in result.parts), "row")
    yield line(f"{counted(len(result.findings), 'finding')} in {rows}, worst first.")
    for finding in result.findings:
        yield ""
        yield from _finding(finding)
    yield from signed(result.signature)


def _finding(finding: Finding) -> View:
    words = words_for(finding)
    yield Text.assemble(
        (f"{finding.severity} [{finding.check}] ", _COLOURS[finding.severity]), one_line(words.headline)
    )
    yield line(words.detail, indent=2)


def failing_view(findings: Sequence[Finding]) -> View:
    for finding in findings:
        yield line(f"Failed on {finding.check}: {words_for(finding).headline}.", "bold red")


def match_view(match: Match) -> View:
    sides = differences(one_line(match.a.text), one_line(match.b.text))
    # Where the wording is the same, the marks show what else differs.
    marked = max((change for side in sides for _, change in side), default=Change.SAME) or Change.WORDING
    kind = "template" if match.template else match.kind
    yield line(f"{kind} {match.score:.2f}: {row_heading(match.a)} / {row_heading(match.b)}", "cyan", 2)
    for side, sign, colour in zip(sides, "-+", ("red", "green"), strict=True):
        yield _marked(side, marked, sign, colour)


def _marked(stretches: Marked, marked: Change, sign: str, colour: str) -> Text:
    text, unmarked = Text("    "), ""
    for stretch, change in stretches:
        if change == marked:
            text.append(_shortened(unmarked)).append(f"[{sign}{_shortened(stretch)}{sign}]", f"bold {colour}")
            unmarked = ""
        else:
            unmarked += stretch
    text.append(_shortened(unmarked))
    text.truncate(1200, overflow="ellipsis")
    return text


def _shortened(text: str) -> str:
    reach = _CONTEXT * (3 if text.isascii() else 1)
    return text if len(text) <= 3 * reach else f"{text[:reach]} … {text[-reach:]}"
