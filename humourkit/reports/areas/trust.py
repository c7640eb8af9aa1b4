"""What the stability and the accuracy of labels say, and the report that holds both."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from humourkit.corpora.table import counted
from humourkit.labelling import NO_MECHANISM, LabelReport, Stability, Validation
from humourkit.labelling.answers import PRIMARY
from humourkit.labelling.runs.raters import Coverage
from humourkit.labelling.trust.report import RunReport
from humourkit.labelling.trust.stability import Between, Comparison, UnstableRow
from humourkit.labelling.trust.validation import Accuracy
from humourkit.prompts.wording import phrases_in
from humourkit.reports.areas.estimates import not_allowed_for, rests_on, shares
from humourkit.reports.areas.labelling import health, not_assessed
from humourkit.reports.areas.phrases import NOT_ASSESSED, ROW, interval, lines, records, withheld
from humourkit.reports.areas.training import scope
from humourkit.reports.blocks import Blocks, Group, Line, Listing, Plot, Quote, Title
from humourkit.stats import Agreement, Detection
from humourkit.stats.intervals import UNDEFINED
from humourkit.wording import Shown, figure

_STABILITY_LIMIT = (
    "Agreement is not accuracy: raters can share a mistake. Each coefficient is 0 at chance, and undefined "
    "when only one label is used. Intervals are 95%, with each joke family counted as one."
)
_ACCURACY_KEY = (
    "Lift is recall over the false-positive rate, and is 1 at chance. AUC is 0.5 at chance. Length AUC is "
    "what the texts' length alone scores. Intervals are 95%, with each joke family counted as one. "
    "A run with several samples is scored by their consensus."
)
_SECTIONS = {
    "puns": (
        "Puns, against ChinesePun",
        "Each control is less every copy of a ChinesePun text, but may hold other puns. CCL2018 反转 "
        "is the cleaner one: people put its jokes in another class.",
    ),
    "mechanisms": (
        "Categories, against public corpora",
        "Those annotators used their own categories, which map onto ours only roughly.",
    ),
    "people": (
        "Categories, against people's runs",
        "Where several people labelled a row, the majority counts, and a tie is left out.",
    ),
}
_TIED = "unsettled, because the votes tie"
_CONFUSIONS_NAMED, _UNSTABLE_IN_TERMINAL = 3, 5
_Names = Mapping[str, str]


def label_report(report: LabelReport) -> Blocks:
    """Say health, stability and accuracy in full on a page, and in a terminal only what was measured."""
    names = report.taxonomy.names | {NO_MECHANISM: phrases_in(report.taxonomy.language)["none"]}
    # Where a name stands without its id beside it, a reader of English needs that too.
    with_ids = {own: name if name.isascii() else f"{name} {own}" for own, name in names.items()}
    yield Title("label report", ", ".join(each.run.name for each in report.runs))
    ours = " It is a reconstruction, not the book's own." * (report.taxonomy.origin == "reconstruction")
    yield Line(f"Under the taxonomy {report.taxonomy.title}.{ours}")
    if corrected := [
        Group(each.run.name, [*rests_on(each.basis), *shares(each.prevalence, {"run": each.run.name})])
        for each in report.runs
        if each.basis
    ]:
        yield Group("What would people find?", corrected, "corrected")
    runs = (Group(each.run.name, _health(each, names)) for each in (*report.runs, report.team) if each)
    yield Group("Do the labels say anything?", runs, "health", "columns")
    if any(each.puns for each in report.runs):
        puns = (Group(each.run.name, _puns(each, with_ids)) for each in report.runs if each.puns)
        yield Group("What carries the puns?", puns, "puns", only="page")
    yield Group("How stable are they?", _stability_in_report(report, with_ids), "stability")
    accuracy = (Group(each.run.name, _accuracy_in_report(each, names)) for each in report.runs)
    yield Group("How accurate are they?", accuracy, "accuracy")
    sources = lines((source.citation for source in report.sources), "aside")
    signatures = lines((each.run.signature for each in report.runs), "signature")
    yield Group("Sources", [*sources, *signatures], "sources", only="page")


def _health(each: RunReport, names: _Names) -> Blocks:
    yield Line(_coverage(each.run), "aside")
    yield from not_allowed_for("its shares", each.why_not_corrected)
    if each.basis:
        yield Line("These are its own labels, uncorrected.", "aside")
    yield from health(each.health, names, each.run.name)


def _puns(each: RunReport, names: _Names) -> Blocks:
    yield Line(
        "Rows that it calls puns, drawn by lot. The mark is on the words likeliest to carry each.", "aside"
    )
    for pun in each.puns:
        heard = f", sounds like {pun.sounds_like}" if pun.sounds_like else ""
        yield Quote(
            replace(pun.row, label=None),
            f"{names[pun.category]} {figure(pun.probability)}{heard}",
            marked=pun.evidence,
        )
    yield records("puns", each.puns, f"{ROW} category probability evidence sounds_like", run=each.run.name)


def _stability_in_report(report: LabelReport, names: _Names) -> Blocks:
    if not report.stability:
        yield Line(f"Stability was not measured. {report.why_no_stability}", "caution")
        return
    yield Line(f"Stability: {counted(len(report.stability.comparisons), 'comparison')}.", only="terminal")
    yield Group("", stability(report.stability, names=names), only="page")


def _accuracy_in_report(each: RunReport, names: _Names) -> Blocks:
    if any(stated.score for stated in each.scope):
        own = scope(each.scope, names, {"run": each.run.name})
        yield Group(
            "Its own scores, from its training",
            own,
            layout="folded" if each.validation else "unfolded",
            only="page",
        )
    if not each.validation:
        yield Line(f"Accuracy was not measured. {each.why_not_validated}", "caution", only="terminal")
        yield Line(f"Not measured. {each.why_not_validated}", "caution", only="page")
        return
    checks = counted(len(each.validation.checks), "check")
    yield Line(f"Accuracy: {checks} on people's labels.", only="terminal")
    yield Group("", validation(each.validation), only="page")


def _coverage(run: Coverage) -> str:
    left_out = f" Left out: {run.left_out:,} failed or pending." if run.left_out else ""
    hard = f" Drawn by the uncertainty of {run.by_uncertainty}, so harder than most." * bool(
        run.by_uncertainty
    )
    return f"{counted(run.texts, f'distinct {run.made_by} text')} in {run.folder}.{left_out}{hard}"


def _unassessed(table: str, categories: Iterable[str], about: Mapping[str, str]) -> Listing:
    """Rows with no figures, so that a DataFrame says why a category is absent."""
    rows = ({"label": name, "status": NOT_ASSESSED} for name in categories)
    return Listing(table, rows, about=about, only="tables")


def _left_out(why: str, counts: Mapping[str, int]) -> Blocks:
    if listed := "; ".join(f"{name} ({count:,})" for name, count in counts.items() if count):
        yield Line(f"Texts left out as {why}: {listed}.", "caution")


def stability(result: Stability, per_label: bool = True, names: _Names | None = None) -> Blocks:
    """Say how far raters agree on the primary mechanism and, `per_label`, on each category."""
    names = names or {}
    runs = lines(f"  {run.name}: {_coverage(run)}" for run in result.runs)
    yield Group(f"Stability under the taxonomy {result.taxonomy}", runs, only="terminal")
    sizes = [(comparison, _size(comparison)) for comparison in result.comparisons]
    key = "The dot is the rate, the bar its 95% interval, and the upright line is chance."
    yield Plot("primary", [sizes], "Agreement on the primary mechanism", f"{key} Blue is above chance.")
    for at, each in enumerate(result.comparisons):
        yield Group(each.name, _comparison(each, per_label, names), layout="folded" if at else "unfolded")
    for name in result.not_compared:
        yield Line(f"Not compared, having no text in common: {name}.", "caution")
    if rows := result.least_stable:
        shown = (
            Group("", _unstable(each, names), only=None if at < _UNSTABLE_IN_TERMINAL else "page")
            for at, each in enumerate(rows)
        )
        yield Group("Least stable rows", shown, layout="folded")
    yield records("least_stable", rows, f"{ROW} disagreement")
    yield Line(_STABILITY_LIMIT, "aside")


def _size(comparison: Comparison) -> str:
    left_out = f", leaving out {comparison.left_out:,} that not all answered" if comparison.left_out else ""
    caution = " One side saw the other runs' answers." if comparison.between is Between.NOT_BLIND else ""
    caution += f" Left out {comparison.learnt:,} that a labeller learnt from." if comparison.learnt else ""
    families = counted(comparison.families, "family", "families")
    return f"{counted(comparison.rows, 'common text')} in {families}{left_out}.{caution}"


def _comparison(comparison: Comparison, per_label: bool, names: _Names) -> Blocks:
    labels = {"primary mechanism": comparison.primary, **comparison.labels}
    about = {"comparison": comparison.name}
    yield Line(_size(comparison), only="terminal")
    yield Plot("alphas", [labels, names], caption="Krippendorff's α for each label.")
    rows = (
        {"Label": name, "_status": "assessed"} | _agreement(found, comparison.raters)
        for name, found in labels.items()
    )
    yield Listing("agreement", rows, about=about, most=None if per_label else 1)
    absent = [name for name in comparison.not_assessed if name not in (*labels, PRIMARY)]
    yield _unassessed("agreement", absent, about)
    yield from _left_out(_TIED, {name: found.unsettled for name, found in labels.items()})
    yield from _left_out("not assessed by one side", comparison.not_assessed)
    yield from withheld(("κ and α", found.cohen_kappa) for found in labels.values())
    if confused := [f"{p.a} and {p.b} ({p.count:,})" for p in comparison.confusions if p.a != p.b]:
        yield Line(f"Most confused: {'; '.join(confused[:_CONFUSIONS_NAMED])}.", only="terminal")
    counts = {frozenset((pair.a, pair.b)): pair.count for pair in comparison.confusions}
    in_order = dict.fromkeys([*names, *comparison.labels, NO_MECHANISM])
    used = [name for name in in_order if any(name in pair for pair in counts)]
    triangle = [[counts.get(frozenset((a, b)), 0) for b in used] for a in used]
    key = "Pairs of answers by their two primary mechanisms. Blue pairs agree, and red pairs differ."
    yield Plot("triangle", [[names.get(name, name) for name in used], triangle, True], caption=key)
    yield records("confusions", comparison.confusions, "a b count", **about)


def _agreement(found: Agreement, raters: int) -> dict[str, object]:
    unanimous = {"All agree": interval(found.unanimous), "All by chance": figure(found.unanimous_chance)}
    return {
        "Agree": interval(found.pairwise),
        "Chance": figure(found.pairwise_chance),
        **(unanimous if raters > 2 else {}),
        "Cohen's κ": interval(found.cohen_kappa),
        "Fleiss' κ": interval(found.fleiss_kappa),
        "Krippendorff's α": interval(found.krippendorff_alpha),
    }


def _unstable(unstable: UnstableRow, names: _Names) -> Blocks:
    yield Quote(unstable.row, f"disagreement {figure(unstable.disagreement)}")
    for rater, answers in unstable.answers.items():
        named = (" + ".join(names.get(label, label) for label in answer.split()) for answer in answers)
        yield Line(f"  {rater}: {' | '.join(named)}", "aside")


def validation(result: Validation) -> Blocks:
    """Say how accurate a run is against people's labels, and the thresholds that were fitted to them."""
    run, about = result.run, {"run": result.run.name}
    yield Line(f"Accuracy of {run.name}, under the taxonomy {result.taxonomy}", "strong", only="terminal")
    yield Line(f"{_coverage(run)} People have labelled {result.rows:,} of them.")
    yield from _validation_cautions(result)
    if curved := [each for each in result.checks if each.curve]:
        key = "AUC of the probabilities, with its 95% interval. Blue is above chance."
        yield Plot("aucs", [curved], caption=key)
    for section, (title, limit) in _SECTIONS.items():
        rows = map(_accuracy, getattr(result, section))
        yield Listing("accuracy", rows, title, limit, about=about | {"against": section})
    yield _unassessed("accuracy", result.not_assessed, about)
    if found := result.primary:
        reasons = {"that people were unsure of": found.unsure, _TIED: found.unsettled}
        reasons[NOT_ASSESSED] = found.not_assessed
        left_out = "".join(f" Left out: {count:,} {why}." for why, count in reasons.items() if count)
        yield Line(
            f"The primary mechanism matches people's on {interval(found.agreement.pairwise)} of "
            f"{counted(found.rows, 'text')}, against {figure(found.agreement.pairwise_chance)} by chance. "
            f"Cohen's κ is {interval(found.agreement.cohen_kappa)}.{left_out}"
        )
        yield Group("", [Listing("primary", [_agreement(found.agreement, 2)], about=about)], only="tables")
    if result.thresholds:
        yield Group("Calibration", _calibration(result))
    if curved:
        key = "The red ring is the run's own answers, and the blue dot the threshold on held-out families."
        yield Plot("curves", [curved], "What each threshold would give", key)
    yield Line(_ACCURACY_KEY, "aside")


def _validation_cautions(result: Validation) -> Blocks:
    checks = result.checks
    if result.learnt:
        yield Line(f"Left out {counted(result.learnt, 'more text')} that it learnt from, or copies of those.")
    if result.thinned:
        texts = counted(result.thinned, "more text")
        yield Line(f"Left out {texts} by lot, since people's sample favoured the rows that a model doubts.")
    if result.set_aside:
        rulings = counted(result.set_aside, "ruling")
        yield Line(f"Set aside {rulings} made in sight of its answers. The annotators' vote stands instead.")
    yield from not_assessed(result.not_assessed)
    if any(each.control is None for each in result.puns):
        remedy = "Label some of ccl2018/type into it."
        yield Line(f"The run has no control, so only recall is known. {remedy}", "caution")
    if all(each.auc is None for each in checks):
        yield Line("The run has no probabilities, so it has no AUC and cannot be calibrated.", "caution")
    yield from _left_out(_TIED, {each.name: each.unsettled for each in checks})
    figures = [*(("lift", each.answered.lift) for each in checks), *(("AUC", each.auc) for each in checks)]
    yield from withheld([*figures, ("κ", result.primary.agreement.cohen_kappa if result.primary else None)])


def _accuracy(check: Accuracy) -> dict[str, object]:
    return {
        "Label": check.name,
        "_status": "assessed",
        **_detection(check.answered),
        "AUC": interval(check.auc) if check.auc else Shown(UNDEFINED, "n/a"),
        "Length AUC": figure(check.length_auc.value),
    }


def _detection(found: Detection) -> dict[str, object]:
    return {
        "Yes": found.positives,
        "No": found.negatives,
        "Precision": interval(found.precision),
        "Recall": interval(found.recall),
        "False positives": interval(found.false_positive_rate),
        "Lift": interval(found.lift, 1),
    }


def _calibration(result: Validation) -> Blocks:
    recall, about = result.target_recall, {"run": result.run.name}
    aim = "most recall less false positives" if recall is None else f"a recall of {recall:g}"
    halves = "on half of the joke families, and are scored on the other half"
    yield Line(f"Thresholds were fitted for {aim} {halves}.")
    for fitted in result.thresholds:
        examples = f"{fitted.positives:,} positive and {fitted.negatives:,} negative examples"
        at = fitted.threshold
        said = (
            f"has no threshold: {fitted.why_not}"
            if at is None
            else f"is present from a probability of {at:.4g}"
        )
        yield Line(f"  {fitted.category} {said} ({examples}).", "aside" if at is None else "")
    yield records("thresholds", result.thresholds, "category threshold positives negatives why_not", **about)
    rows = (
        {"Held out": c.name, **_detection(held.calibrated), "Lift before": interval(held.answered.lift, 1)}
        for c in result.checks
        if (held := c.held_out)
    )
    yield Listing("held_out", rows, about=about)
