"""What an audit says: findings, duplicates, overlap, splits and deduplicated corpora."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from humourkit import __version__
from humourkit.audit import CHECKS, AuditReport, Deduped, Finding, Match, Overlap, Split
from humourkit.audit.checks.conflicts import VERDICTS, agreement_figures
from humourkit.audit.checks.tasks import PartDuplicates
from humourkit.audit.deduplication import record_path
from humourkit.audit.duplicates import DuplicatesResult, OverlapResult
from humourkit.audit.publishing.deal import CHAINED, CLOSE_ENOUGH
from humourkit.audit.self_agreement import SelfAgreement, Verdict
from humourkit.corpora import Row, Unspecified
from humourkit.corpora.table import counted
from humourkit.reports.areas.audit_charts import audit_plots, family_data
from humourkit.reports.areas.corpora import label_meaning
from humourkit.reports.areas.phrases import ROW, lines, opening, records
from humourkit.reports.blocks import Blocks, Card, Group, Line, Listing, Plot, Quote, Title
from humourkit.wording import percent

_DROPPED = {
    "copy": "a kept copy has the same label, or they have none",
    "outvoted": "most of their copies have another label",
    "conflict": "a copy has another label",
    "bridge": "their joke family is on another side, and their group on this one",
}
_METHOD = (
    "Texts are compared after NFKC, case folding and conversion to Simplified script, keeping only letters, "
    "marks and digits. Similarity is twice the longest common subsequence over the combined length. The "
    "search is exact: it finds every pair that comparing all pairs would.",
    "Chance is the sum of the squared label shares, and a verdict also allows for chance among the rows that "
    "have copies. Agreement counts each group of copies once, with a Clopper–Pearson interval over groups.",
)
_KINDS = {
    "identical": "Equal after normalising.",
    "near": "Similarity of {} or more.",
    "retold": "Less similar, down to a floor that falls with length, and for short texts with a like ending.",
    "fragment": "One text inside a longer one. Its score is the similarity to the best window.",
    "template": "Near or retold, but different jokes: they share wording that the corpus uses as a template, "
    "and differ in the rest. They are no repeat and no conflict.",
}
_PAIRS_QUOTED, _ROWS_QUOTED = 3, 50


def audit_report(report: AuditReport) -> Blocks:
    """Say every finding, worst first. A page adds the plots, the families, the parts and the method."""
    parts = report.copies.parts
    # Beside each other, an origin of 1 and a grade of 3 must not look like a conflict.
    label_names = {
        file.name: "label" if isinstance(part.kind, Unspecified) else part.kind.name
        for part in parts
        for file in part.splits or [part]
    }
    yield Title("corpus audit", ", ".join(dict.fromkeys(p.name if "*" in p.task else p.task for p in parts)))
    rows = counted(sum(part.rows for part in report.parts), "row")
    families = counted(len(report.families), "family", "families")
    size = f"{rows} in {counted(len(parts), 'part')}, with {families} of similar rows."
    yield Plot("tally", [size, Counter(str(finding.severity) for finding in report.findings)])
    yield from opening(report.missing)
    notes = [Line(f"{part.name}: {note}", "aside") for part in report.parts for note in part.notes]
    yield Group("", notes, only="terminal")
    if synthetic := ", ".join(part.name for part in report.parts if part.source and part.source.synthetic):
        yield Line(f"Synthetic, with model-written jokes and made-up labels: {synthetic}", "caution")
    found = counted(len(report.findings), "finding")
    yield Group(f"{found} in {rows}, worst first", _findings(report, label_names), "findings")
    yield Group("Plots", audit_plots(report), "plots", only="page")
    explorer = Plot("families", [partial(family_data, report.families, label_names), report.score_counts])
    yield Group("Joke families", [explorer], "families", only="page")
    yield Group("Parts", [Listing("parts", _part_rows(report), left=2), *notes], "parts", only="page")
    yield Group("Method and citations", _method(report), "method", only="page")
    yield Group("", duplicates(report), only="tables")
    numbered = enumerate(report.families, 1)
    members = (SimpleNamespace(family=at, **vars(each)) for at, family in numbered for each in family.members)
    yield records("families", members, f"family {ROW} kind score template")


def _findings(report: AuditReport, label_names: Mapping[str, str]) -> Blocks:
    for finding in report.findings:
        yield _card(finding, label_names, unfolded=finding is report.findings[0])
    if passed := sorted(report.checks_run - {finding.check for finding in report.findings}):
        yield Line(f"Checked, with nothing found: {', '.join(passed)}.", "aside", only="page")
    if idle := [f"{name} (needs {c.needs})" for name, c in CHECKS.items() if name not in report.checks_run]:
        yield Line(f"Not checked: {', '.join(idle)}.", "aside", only="page")


def _card(finding: Finding, label_names: Mapping[str, str], unfolded: bool = False) -> Card:
    words = finding.words()
    more: list[Line | Group] = [Line(words.advice, "aside", only="page")] if words.advice else []
    if words.evidence:
        pairs = isinstance(words.evidence[0], Match)
        shown = words.evidence[: _PAIRS_QUOTED if pairs else _ROWS_QUOTED]
        rows = "The rows" if shown == words.evidence else f"The first {len(shown)} rows"
        title = "Examples" if pairs else rows
        quotes, unfolded = _quoted(shown, label_names), unfolded and pairs
        more.append(Group(title, quotes, layout="unfolded" if unfolded else "folded", only="page"))
    return Card(words.headline, [Line(words.detail), *more], str(finding.severity), finding.check)


def _quoted(evidence: Iterable[Match | Row], label_names: Mapping[str, str]) -> Blocks:
    for each in evidence:
        if isinstance(each, Row):
            yield Quote(each, label_names=label_names)
        else:
            remark = f"{'template' if each.template else each.kind} {each.score:.2f}"
            yield Quote(each.a, remark, each.b, label_names)


def _named(result: DuplicatesResult) -> list[tuple[str, PartDuplicates]]:
    return [(p.name, p) for p in result.parts] + [(f"{p.name}, splits pooled", p) for p in result.pooled]


def _part_rows(report: AuditReport) -> Iterator[dict[str, object]]:
    for name, part in _named(report):
        yield {
            "Part": name,
            "Labels": part.label_kind.name,
            "Rows": part.rows,
            "Identical groups": part.identical.groups,
            "Identical pairs": part.identical.pairs,
            "Near pairs": part.near.pairs,
            "On a template": part.near.template_pairs,
            "Agreeing": part.near.agreeing,
            "Chance": percent(part.near.chance),
            "Verdict": VERDICTS[part.near.verdict][0],
        }


def _method(report: AuditReport) -> Blocks:
    yield from lines(_METHOD)
    yield Plot("terms", [[(kind, meaning.format(report.threshold)) for kind, meaning in _KINDS.items()]])
    for source in dict.fromkeys(part.source for part in report.parts if part.source):
        origin = f" github.com/{source.repository} at {source.commit!s:.12}" if source.repository else ""
        yield Line(f"{source.citation} Licence: {source.licence}{origin}", lead=f"{source.title}.")
    yield Line(f"humourkit {__version__}, with RapidFuzz and OpenCC.", lead="This audit.")


def duplicates(result: DuplicatesResult, show: int = 3) -> Blocks:
    """Say each part's copies and how their labels agree, quoting its `show` worst conflicts."""
    yield from opening(result.missing)
    for at, (name, part) in enumerate(_named(result)):
        about = _about(part) if at < len(result.parts) else ()
        copies = _copies(name, part, result.threshold, show)
        yield Group(f"{name}: {counted(part.rows, 'row')}", [*about, *copies])
    if shared := [found for found in result.overlaps if found.copied or found.template]:
        yield _overlaps(shared, "Overlap between parts")
    elif result.overlaps:
        yield Group("Overlap between parts", [Line("No row has a copy in another part.")])
    yield from (_card(finding, {}) for finding in result.findings if finding.check == "judges")
    findings = (SimpleNamespace(**vars(f) | vars(f.words()), check=f.check) for f in result.findings)
    yield records("findings", findings, "severity check corpus share headline detail advice")


def _about(part: PartDuplicates) -> Blocks:
    if part.source and part.source.synthetic:
        yield Line("Synthetic: the jokes are model-written and the labels are made up.", "caution")
    if part.near.verdict is not Verdict.NO_LABELS or part.label_kind.caution:
        yield from label_meaning(part.label_kind)
    yield from lines(part.notes, "aside")


def _copies(name: str, part: PartDuplicates, threshold: float, show: int) -> Blocks:
    near, labelled = part.near, part.near.verdict is not Verdict.NO_LABELS
    close = {"identical": part.identical, f"near {threshold:g}": near}
    kinds = close | {"retold": part.retold, "fragment": part.fragment}
    rows = [
        {"Copies": kind, "Groups": found.groups, "Pairs": found.pairs}
        | (_agreement(found) if labelled else {})
        for kind, found in kinds.items()
        if found
    ]
    yield Listing("copies", rows, about={"part": name})
    if pairs := sum(found.template_pairs for found in kinds.values() if found):
        yield Line(
            f"Pairs that are different jokes on one template: {pairs:,}. "
            "No verdict or conflict counts them, and `audit dedupe` keeps both rows."
        )
    if labelled and near.pairs > near.template_pairs:
        differing = part.identical.verdict not in (near.verdict, Verdict.TOO_FEW)
        for kind, found in [("Identical", part.identical)] * differing + [("Identical and near", near)]:
            yield Line(f"{kind}: {agreement_figures(found)}")
            yield Line(VERDICTS[found.verdict][1], "bad" if found.verdict is Verdict.BELOW_CHANCE else "")
    if part.conflicts[:show] and near.verdict is not Verdict.BY_DESIGN:
        yield Line(f"Worst conflicts, of {near.conflicting:,}:")
        yield from _quoted(part.conflicts[:show], {})


def _agreement(found: SelfAgreement) -> dict[str, object]:
    return {
        "Agreeing": found.agreeing,
        "Rate": percent(found.agreeing / found.labelled_pairs if found.labelled_pairs else None),
        "Chance": percent(found.chance),
        "Verdict": VERDICTS[found.verdict][0],
    }


def overlap(result: OverlapResult, show: int = 3) -> Blocks:
    """Say how many rows have a copy, quoting the `show` weakest matches."""
    found = result.overlap
    yield from opening(result.missing, result.notes)
    share = f"{found.copied:,} of {found.rows:,} ({percent(found.copied / found.rows)})"
    yield _overlaps([found], f"Rows of {found.a} with a copy in {found.b}: {share}")
    if weakest := sorted(result.closest, key=lambda match: match.score)[:show]:
        yield Group("The weakest matches:", _quoted(weakest, {}))
    sides = "a.name a.text a.label b.name b.text b.label"
    yield records("matches", result.closest, f"{sides} kind score template")


def _overlaps(overlaps: Sequence[Overlap], title: str) -> Listing:
    templates = any(found.template for found in overlaps)
    rows = (
        {"Rows of": o.a, "With a copy in": o.b, "Rows": o.rows, "Identical": o.identical, "Near": o.near}
        | {"Retold": o.retold, "Fragment": o.fragment, "Template only": o.template if templates else None}
        for o in overlaps
    )
    sought = [{heading: cell for heading, cell in row.items() if cell is not None} for row in rows]
    return Listing("overlap", sought, title, left=2)


def split(result: Split, out: Path | None = None) -> Blocks:
    """Say the size and the labels of each side of a split, which was written to `out` if that is given."""
    yield from opening(result.missing, result.notes)
    rows = (
        {"Side": s.name, "Rows": len(s.corpus), "Share": percent(s.share), "Joke families": s.families}
        for s in result.sides
    )
    yield Listing("sides", rows)
    shares = (
        {"Label": label} | {s.name: percent(s.labels[label] / len(s.corpus)) for s in result.sides}
        for label in result.sides[0].labels
    )
    yield Listing("labels", shares, "Each label's share")
    if len({part.task for part in result.parts}) > 1:
        sources = (
            {"Part": p.name} | {s.name: s.parts.get(p.name, 0) for s in result.sides} for p in result.parts
        )
        yield Listing("sources", sources, "Rows from each source", most=_ROWS_QUOTED)
    yield Line(f"No joke family is on two sides. The largest has {counted(result.largest_family, 'row')}.")
    yield from how_grouped(result)
    yield from dropped_rows(result)
    grouping, uneven = result.grouping, [s for s in result.sides if abs(s.share - s.wanted) > CLOSE_ENOUGH]
    for side in uneven:
        missed = f"{side.name} has {percent(side.share)} of the rows, not {percent(side.wanted)}"
        yield Line(f"{missed}, because a {'group' if grouping else 'family'} cannot be divided.", "caution")
    if uneven and grouping and grouping.chained:
        yield Line(CHAINED, "caution")
    if out:
        record = f", with the dropped rows in {out / 'dropped'}" if result.dropped else ""
        yield Line(f"Written to {out}{record}", whole=True)


def how_grouped(result: Split) -> Blocks:
    """Say which groups a split keeps whole, if any."""
    if grouping := result.grouping:
        by = " or ".join(grouping.columns)
        yield Line(
            f"No {by} is on two sides. There are {grouping.groups:,} in all, and the most rows that had to "
            f"stay together are {grouping.largest:,}."
        )
        if grouping.ungrouped:
            yield Line(f"Rows with no {by}, which go by family alone: {grouping.ungrouped:,}.", "caution")


def dropped_rows(result: Split) -> Blocks:
    """Say how many rows a split dropped for each reason."""
    return (Line(f"Dropped {count:,}: {_DROPPED[reason]}.") for reason, count in result.dropped.items())


def deduped(result: Deduped, out: Path | None = None) -> Blocks:
    """Say what was kept and what was dropped from a corpus, which was written to `out` if that is given."""
    yield from opening(result.missing, result.notes)
    yield Line(f"Kept {len(result.corpus):,} of {counted(result.rows, 'row')}.", "strong")
    for reason, count in Counter(entry.reason for entry in result.dropped).items():
        yield Line(f"Dropped {count:,}: {_DROPPED[reason]}.")
    if result.templates:
        yield Line(f"Kept {counted(result.templates, 'row')} whose template is shared by a different joke.")
    if result.unresolved:
        yield Line(
            f"Kept {len(result.unresolved):,} rows whose labels conflict with a copy's. "
            "The record lists them. Settle them yourself, or pass --conflicts majority or --conflicts drop.",
            "caution",
        )
    if out:
        yield Line(f"Written to {out}, with the record in {record_path(out)}", whole=True)
    for name, entries in (("dropped", result.dropped), ("unresolved", result.unresolved)):
        yield records(name, entries, f"{ROW} reason other.name kind score")
