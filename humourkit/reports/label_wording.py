"""What health, stability and accuracy figures mean, in words that the terminal and the page share."""

from collections.abc import Iterator, Mapping

from humourkit.corpora.table import counted
from humourkit.labelling import NO_MECHANISM, Health, Validation
from humourkit.labelling.runs.raters import Coverage
from humourkit.labelling.trust.stability import Between, Comparison
from humourkit.labelling.trust.validation import Accuracy, Threshold
from humourkit.reports.plain import figure, interval, percent
from humourkit.reports.withheld import withheld
from humourkit.stats import FEWEST_FAMILIES

STABILITY_LIMIT = (
    "Agreement is not accuracy: raters can share a mistake. Each coefficient is 0 at chance, and undefined "
    "when only one label is used. Intervals are 95%, with each joke family counted as one."
)
ACCURACY_KEY = (
    "Lift is recall over the false-positive rate, and is 1 at chance. AUC is 0.5 at chance. Length AUC is "
    "what the texts' length alone scores. Intervals are 95%, with each joke family counted as one."
)
SECTIONS = {
    "puns": (
        "Puns, against ChinesePun",
        "Each control is less every copy of a ChinesePun text, but may hold other puns. CCL2018 反转 "
        "is the cleaner one: people put its jokes in another class.",
    ),
    "mechanisms": (
        "Categories, against public corpora",
        "Those annotators used their own categories, which the taxonomy file maps to ours only roughly.",
    ),
    "people": (
        "Categories, against people's runs",
        "Where several people labelled a row, the majority counts, and a tie is left out.",
    ),
}


def coverage(run: Coverage) -> str:
    left_out = f" Left out: {run.left_out:,} failed or pending." if run.left_out else ""
    return f"{counted(run.texts, f'distinct {run.made_by} text')} in {run.folder}.{left_out}"


def early_warnings(health: Health) -> dict[str, str]:
    """Those that need no complete run, each under a name that stays as the figures move."""
    unit = "rows" if health.families == health.rows else "joke families"
    warnings = {
        name: f"{name} is on {percent(health.shares[name].value)} of {unit}, so it says little."
        for name in health.overused
    }
    if health.mostly_no_mechanism:
        warnings["none"] = f"{percent(health.shares[NO_MECHANISM].value)} of {unit} have no mechanism."
    return warnings


def health_warnings(health: Health) -> Iterator[str]:
    yield from early_warnings(health).values()
    if health.unused:
        yield f"Never used: {', '.join(health.unused)}."
    if not health.c1_testable:
        yield (
            f"Too few rows to test claim C1: {health.purely_imagistic:,} are purely imagistic and "
            f"{health.purely_logical:,} purely logical, and it needs {FEWEST_FAMILIES} joke families of each."
        )


def health_summary(health: Health) -> str:
    left_out = f" Left out: {counted(health.left_out, 'row')} with no answer." if health.left_out else ""
    tied = (
        f" The samples tie on some label of {counted(health.unsettled, 'row')}." if health.unsettled else ""
    )
    return (
        f"Of {counted(health.rows, 'labelled row')}, {health.no_mechanism:,} have no mechanism, "
        f"{health.purely_logical:,} only logical ones and {health.purely_imagistic:,} only imagistic ones."
        f"{tied}{left_out}"
    )


def not_assessed(names: tuple[str, ...]) -> str:
    return f"The labeller cannot detect {', '.join(names)}, so these are not assessed."


def comparison_size(comparison: Comparison) -> str:
    left_out = f", leaving out {comparison.left_out:,} that not all answered" if comparison.left_out else ""
    caution = " One side saw the other runs' answers." if comparison.between is Between.NOT_BLIND else ""
    families = counted(comparison.families, "family", "families")
    return f"{counted(comparison.rows, 'common text')} in {families}{left_out}.{caution}"


def _ties(counts: Mapping[str, int]) -> Iterator[str]:
    if tied := [f"{name} ({count:,})" for name, count in counts.items() if count]:
        yield f"Texts left out as unsettled, because the votes tie: {'; '.join(tied)}."


def comparison_cautions(comparison: Comparison) -> Iterator[str]:
    labels = {"primary mechanism": comparison.primary, **comparison.labels}
    yield from _ties({name: found.unsettled for name, found in labels.items()})
    if unseen := [f"{name} ({count:,})" for name, count in comparison.not_assessed.items()]:
        yield f"Texts left out as not assessed by one side: {'; '.join(unseen)}."
    yield from withheld(("κ and α", found.cohen_kappa) for found in labels.values())


def check_name(accuracy: Accuracy) -> str:
    return accuracy.name


def validation_cautions(validation: Validation) -> Iterator[str]:
    if validation.not_assessed:
        yield not_assessed(validation.not_assessed)
    if any(each.control is None for each in validation.puns):
        yield "The run has no control, so only recall is known. Label some of ccl2018/type into it."
    if all(each.auc is None for each in validation.checks):
        yield "The run has no probabilities, so it has no AUC and cannot be calibrated."
    yield from _ties({check_name(each): each.unsettled for each in validation.checks})
    yield from withheld(
        [
            *(("lift", each.answered.lift) for each in validation.checks),
            *(("AUC", each.auc) for each in validation.checks),
            ("κ", validation.primary.agreement.cohen_kappa if validation.primary else None),
        ]
    )


def primary_accuracy(validation: Validation) -> Iterator[str]:
    if found := validation.primary:
        unsure = f" Left out: {found.unsure:,} that people were unsure of." if found.unsure else ""
        tied = f" Left out: {found.unsettled:,} unsettled, because the votes tie." if found.unsettled else ""
        tied += f" Left out: {found.not_assessed:,} not assessed." if found.not_assessed else ""
        yield (
            f"The primary mechanism matches people's on {interval(found.agreement.pairwise)} of "
            f"{counted(found.rows, 'text')}, against {figure(found.agreement.pairwise_chance)} by chance. "
            f"Cohen's κ is {interval(found.agreement.cohen_kappa)}.{unsure}{tied}"
        )


def calibration_method(validation: Validation) -> str:
    recall = validation.target_recall
    aim = "most recall less false positives" if recall is None else f"a recall of {recall:g}"
    return f"Thresholds were fitted for {aim} on half of the joke families, and are scored on the other half."


def threshold(fitted: Threshold) -> str:
    examples = f"{fitted.positives:,} positive and {fitted.negatives:,} negative examples"
    if fitted.threshold is None:
        return f"{fitted.category} has no threshold: {fitted.why_not} ({examples})."
    return f"{fitted.category} is present from a probability of {fitted.threshold:.4g} ({examples})."
