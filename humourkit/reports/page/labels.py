"""Label health, stability and accuracy as one self-contained HTML page."""

from pathlib import Path

from humourkit.labelling import NO_MECHANISM, LabelReport
from humourkit.labelling.trust.stability import Comparison
from humourkit.reports import label_wording
from humourkit.reports.page.document import render, save_page
from humourkit.reports.page.plots import shade


def write_label_page(report: LabelReport, out: Path | str, *, overwrite: bool = False) -> None:
    names = {**{category.id: category.name for category in report.taxonomy.categories}, NO_MECHANISM: "无"}

    def confusions(comparison: Comparison) -> list[tuple[str, list[int]]]:
        """The lower triangle, over the mechanisms that were used."""
        counts = {frozenset((pair.a, pair.b)): pair.count for pair in comparison.confusions}
        used = [name for name in names if any(name in pair for pair in counts)]
        return [(a, [counts.get(frozenset((a, b)), 0) for b in used[: at + 1]]) for at, a in enumerate(used)]

    page = render(
        "labels.html", report=report, names=names, confusions=confusions, shade=shade, words=label_wording
    )
    save_page(page, Path(out), (), overwrite)
