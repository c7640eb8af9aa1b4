"""The figures behind the page's plots. The template draws them in HTML, so they reflow on a phone."""

from dataclasses import dataclass

from humourkit.audit import AuditReport, MatchKind, Overlap, SelfAgreement
from humourkit.audit.report import SCORE_BINS


@dataclass(frozen=True)
class Histogram:
    kind: MatchKind
    start: float
    bars: list[tuple[float, float, int]]
    """Each bin's lowest score, its highest, and its pairs."""
    tallest: int
    total: int


def agreement_rows(report: AuditReport) -> list[tuple[str, list[tuple[str, SelfAgreement]]]]:
    named = [(part.name, part) for part in report.parts] + [
        (f"{part.name}, pooled", part) for part in report.pooled
    ]
    rows = [
        (
            name,
            [
                (kind, found)
                for kind, found in (("identical", part.identical), ("near", part.near))
                if found.by_group
            ],
        )
        for name, part in sorted(named, key=lambda entry: entry[1].name + "/~")
    ]
    return [(name, kinds) for name, kinds in rows if kinds]


def histograms(report: AuditReport) -> list[Histogram]:
    """One for each kind but the identical, which all score 1, on a shared axis."""
    counts = {
        kind: bins
        for kind, bins in report.score_counts.items()
        if kind is not MatchKind.IDENTICAL and any(bins)
    }
    lowest = min((at for bins in counts.values() for at, count in enumerate(bins) if count), default=0)
    first = min(lowest // 4 * 4, SCORE_BINS // 2)
    return [
        Histogram(
            kind,
            first / SCORE_BINS,
            [(at / SCORE_BINS, (at + 1) / SCORE_BINS, bins[at]) for at in range(first, SCORE_BINS)],
            max(bins),
            sum(bins),
        )
        for kind, bins in counts.items()
    ]


def overlap_grid(report: AuditReport) -> list[tuple[str, list[Overlap | None]]]:
    found = {(overlap.a, overlap.b): overlap for overlap in report.overlaps}
    return [(a.name, [found.get((a.name, b.name)) for b in report.parts]) for a in report.parts]


def shade(share: float) -> str:
    """The square root keeps small shares visible."""
    return f"{0.62 * share**0.5:.3f}"
