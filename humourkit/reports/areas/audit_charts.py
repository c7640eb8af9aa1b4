"""The figures behind an audit's plots and its list of joke families."""

from collections.abc import Mapping, Sequence
from typing import Any

from humourkit.audit import AuditReport, Family, MatchKind
from humourkit.audit.checks.conflicts import VERDICTS, agreement_figures
from humourkit.audit.report import SCORE_BINS
from humourkit.corpora.table import counted
from humourkit.reports.blocks import Blocks, Plot
from humourkit.text import differences, normalise_all


def audit_plots(report: AuditReport) -> Blocks:
    """Yield the plots of agreement, of scores, of the labels that copies carry, and of overlap."""
    named = [(part.name, part) for part in report.parts] + [(f"{p.name}, pooled", p) for p in report.pooled]
    rates = [
        (name, kind, found, agreement_figures(found), VERDICTS[found.verdict][0])
        for name, part in sorted(named, key=lambda entry: entry[1].name + "/~")
        for kind, found in (("identical", part.identical), ("near", part.near))
        if found.by_group
    ]
    key = (
        "The dot is the rate over groups of copies, the bar its 95% interval, and the upright line is "
        "chance. The fainter line is chance among the rows that have copies, where that is lower. Near "
        "includes identical. Grey means no verdict."
    )
    title = "Do copies agree on their label?"
    yield Plot("agreement", [rates], title, key if rates else "No two copies are both labelled.")
    # The identical all score 1. The other kinds share an axis, which starts at a round score.
    counts = {
        k: bins for k, bins in report.score_counts.items() if k is not MatchKind.IDENTICAL and any(bins)
    }
    lowest = min((at for bins in counts.values() for at, count in enumerate(bins) if count), default=0)
    scale = ", each kind on its own vertical scale" if counts else ""
    identical = counted(report.score_counts[MatchKind.IDENTICAL][-1], "identical pair")
    key = f"Pairs of rows by score, within and between parts{scale}. Left out: {identical}."
    yield Plot(
        "scores", [counts, min(lowest // 4 * 4, SCORE_BINS // 2)], "How alike are the similar rows?", key
    )
    if report.confusions:
        key = "Identical and near pairs of one joke by their two labels. Blue agree, and red conflict."
        yield Plot("confusions", [report.confusions], "Which labels do copies carry?", key)
    if overlaps := {(overlap.a, overlap.b): overlap for overlap in report.overlaps}:
        key = "The share of each row's part that has a copy, of any kind, in the numbered column's part."
        yield Plot("overlap", [report.parts, overlaps], "How much do the parts overlap?", key)


def family_data(families: Sequence[Family], label_names: Mapping[str, str]) -> list[dict[str, Any]]:
    """Return the families in the compact form that the page's script draws from."""
    texts = list({member.row.text: None for family in families for member in family.members})
    # The script folds case and width for its search, but cannot convert Traditional characters.
    simplified = {
        text: plain
        for text, plain in zip(texts, normalise_all(texts), strict=True)
        if not (plain.isascii() or set(plain) <= set(text.casefold()))
    }
    return [_family(family, simplified, label_names) for family in families]


def _family(family: Family, simplified: dict[str, str], label_names: Mapping[str, str]) -> dict[str, Any]:
    members, rows = [], [member.row for member in family.members]
    for member, row in zip(family.members, rows, strict=True):
        label = row.label and f"{label_names.get(row.part, 'label')} {row.label}"
        entry: dict[str, Any] = {"part": row.part, "id": row.id, "label": label, "text": row.text}
        if row.text in simplified:
            entry["plain"] = simplified[row.text]
        if member.via is not None:
            kind = "template" if member.template else str(member.kind)
            entry |= {"via": member.via, "kind": kind, "score": round(member.score or 0, 3)}
            if (earlier := rows[member.via].text) != row.text:
                entry["marks"] = [
                    [number for stretch, change in side for number in (len(stretch), int(change))]
                    for side in differences(earlier, row.text)
                ]
        members.append(entry)
    weakest, least = rows.index(family.weakest.b), round(family.least_similarity, 3)
    return {"members": members, "weakest": weakest, "least": least, "conflict": family.conflicting}
