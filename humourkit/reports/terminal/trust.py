"""The health, stability and accuracy of labels."""

from collections.abc import Sequence

from humourkit.corpora.table import counted
from humourkit.labelling import Health, LabelReport, Stability, Validation
from humourkit.labelling.trust.stability import Comparison
from humourkit.labelling.trust.validation import Accuracy
from humourkit.reports import label_wording as words
from humourkit.reports.plain import figure, interval, one_line
from humourkit.reports.terminal.pieces import View, line, row_heading, signed
from humourkit.reports.terminal.tables import table
from humourkit.stats import Agreement, Detection

_CONFUSIONS, _UNSTABLE_ROWS = 3, 5
_AGREEMENT = ["Agree", "Chance", "All agree", "Chance", "Cohen's κ", "Fleiss' κ", "Krippendorff's α"]


def health_view(health: Health) -> View:
    if health.not_assessed:
        yield line(words.not_assessed(health.not_assessed), "yellow")
    if health.rows:
        yield line(f"Label health. {words.health_summary(health)}")
        yield from (line(warning, "yellow", 2) for warning in words.health_warnings(health))


def stability_view(stability: Stability, *, per_label: bool) -> View:
    yield line(f"Stability under the taxonomy {stability.taxonomy}", "bold")
    for run in stability.runs:
        yield line(one_line(f"{run.name}: {words.coverage(run)}"), indent=2)
    for comparison in stability.comparisons:
        yield from _comparison_view(comparison, per_label)
    for name in stability.not_compared:
        yield line(one_line(f"Not compared, having no text in common: {name}."), "yellow")
    if stability.least_stable:
        yield ""
        yield line("Least stable rows", "bold")
    for unstable in stability.least_stable[:_UNSTABLE_ROWS]:
        yield line(f"{row_heading(unstable.row)}: {one_line(unstable.row.text, 60)}", indent=2)
        for name, answers in unstable.answers.items():
            yield line(one_line(f"{name}: {' | '.join(answers)}"), "dim", 4)
    yield ""
    yield line(words.STABILITY_LIMIT, "dim")
    yield from signed(stability.signature)


def _comparison_view(comparison: Comparison, per_label: bool) -> View:
    several = comparison.raters > 2

    def cells(found: Agreement) -> list[str]:
        unanimous = [interval(found.unanimous), figure(found.unanimous_chance)] if several else []
        coefficients = map(interval, (found.cohen_kappa, found.fleiss_kappa, found.krippendorff_alpha))
        return [interval(found.pairwise), figure(found.pairwise_chance), *unanimous, *coefficients]

    yield ""
    yield line(one_line(comparison.name), "bold")
    yield line(words.comparison_size(comparison))
    rows = {"primary mechanism": comparison.primary, **(comparison.labels if per_label else {})}
    headings = _AGREEMENT if several else _AGREEMENT[:2] + _AGREEMENT[4:]
    yield table(["Label", *headings], ([name, *cells(found)] for name, found in rows.items()))
    yield from (line(caution, "yellow") for caution in words.comparison_cautions(comparison))
    if confused := [pair for pair in comparison.confusions if pair.a != pair.b][:_CONFUSIONS]:
        yield line(f"Most confused: {'; '.join(f'{p.a} and {p.b} ({p.count:,})' for p in confused)}.")


def validation_view(validation: Validation) -> View:
    yield line(
        one_line(f"Accuracy of {validation.run.name}, under the taxonomy {validation.taxonomy}"), "bold"
    )
    yield line(
        one_line(f"{words.coverage(validation.run)} People have labelled {validation.rows:,} of them.")
    )
    yield from (line(caution, "yellow") for caution in words.validation_cautions(validation))
    for key, (title, limit) in words.SECTIONS.items():
        if checks := getattr(validation, key):
            yield ""
            yield line(title, "bold")
            yield from _accuracy_view(checks)
            yield line(limit, "dim")
    yield from map(line, words.primary_accuracy(validation))
    if validation.thresholds:
        yield from _calibration_view(validation)
    yield ""
    yield line(words.ACCURACY_KEY, "dim")
    yield from signed(validation.signature)


def _rates(found: Detection) -> list[str]:
    return [interval(found.recall), interval(found.false_positive_rate), interval(found.lift, 1)]


def _accuracy_view(checks: Sequence[Accuracy]) -> View:
    headings = ["Label", "Yes/no", "Precision", "Recall", "False positives", "Lift", "AUC", "Length AUC"]
    rows = [
        [
            words.check_name(each),
            f"{each.answered.positives:,}/{each.answered.negatives:,}",
            interval(each.answered.precision),
            *_rates(each.answered),
            interval(each.auc) if each.auc else "n/a",
            figure(each.length_auc.value),
        ]
        for each in checks
    ]
    yield table(headings, rows)


def _calibration_view(validation: Validation) -> View:
    yield ""
    yield line("Calibration", "bold")
    yield line(words.calibration_method(validation))
    yield from (line(words.threshold(each), indent=2) for each in validation.thresholds)
    rows = [
        [
            words.check_name(each),
            f"{held.calibrated.positives:,}/{held.calibrated.negatives:,}",
            *_rates(held.calibrated),
            interval(held.answered.lift, 1),
        ]
        for each in validation.checks
        if (held := each.held_out)
    ]
    if rows:
        yield table(["Held out", "Yes/no", "Recall", "False positives", "Lift", "Lift before"], rows)


def label_report_view(report: LabelReport) -> View:
    for each in report.runs:
        yield line(one_line(f"{each.run.name}: {words.coverage(each.run)}"), "bold")
        yield from health_view(each.health)
        scored = (
            each.validation
            and f"Accuracy: {counted(len(each.validation.checks), 'check')} on people's labels."
        )
        yield line(scored or f"Accuracy was not measured. {each.why_not_validated}")
    if report.stability:
        yield line(f"Stability: {counted(len(report.stability.comparisons), 'comparison')}.")
    else:
        yield line(f"Stability was not measured. {report.why_no_stability}")
    yield from signed(report.signature)
