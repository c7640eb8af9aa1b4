"""What a study of funniness says."""

import math
from collections.abc import Iterator, Mapping

from humourkit.audit.checks.conflicts import VERDICTS, agreement_figures
from humourkit.corpora.table import counted
from humourkit.measures.formula.values import RANGES
from humourkit.reports.areas.estimates import evidence, not_allowed_for, rests_on
from humourkit.reports.areas.phrases import NOT_ASSESSED, interval, lines, records, withheld
from humourkit.reports.blocks import Blocks, Card, Group, Line, Listing, Plot, Title
from humourkit.stats import Interval
from humourkit.study import ClaimResult, ClaimVerdict, Kind, Study, TaskStudy
from humourkit.study.claims import Side
from humourkit.wording import Shown, figure, percent

_DIGITS, _RARELY, _MOST_STEPS = 3, 0.05, 4
_ZERO = "An interval that spans zero leaves the question open. It does not show that there is no effect."
_MARK = " (reconstruction)"
_MODELS = {
    Kind.FORMULA: "Formula{}",
    Kind.PERMUTED: "Permuted formula{}",
    Kind.CATEGORIES: "Fitted categories",
    Kind.PROBABILITIES: "Fitted probabilities",
    Kind.LENGTH: "Length",
    Kind.FITTED_LENGTH: "Fitted length",
    Kind.NGRAMS: "N-grams",
    Kind.NGRAMS_WITH_CATEGORIES: "N-grams with categories",
    Kind.SCORE: "Score “{}”",
    Kind.NGRAMS_WITH_SCORE: "N-grams with “{}”",
}
_METHOD = (
    "A joke family is a set of identical, near, retold or excerpted copies. No family is on both sides of a "
    "split, and each family counts once.",
    "The formula is y·G, after 《相声的有限元》 (Li Hongye and Zheng Yu, 2012). Its control is the mean ρ "
    "over permutations of G among the mechanisms and of y among the bonuses.",
    "The fitted models are ridge regressions, and n-grams are of one to three characters. Fitted length "
    "learns whether long or short jokes are the funnier. Nothing is fitted or tuned on the rows "
    "that it scores.",
    "Claims use every row. No interval allows for how many are shown.",
)
_WIDENED = (
    "In cross-validation each row also trains the other folds, so the fitted models' intervals are widened "
    "by √2. That is right when there is no effect, and cautious when there is one."
)


def study_report(study: Study) -> Blocks:
    """Say, for each task, how well each model predicts funniness, what the claims come to, and the limits."""
    yield Title("study", "Do the labels predict funniness?")
    yield from lines((f"Left out. {part.reason}" for part in study.left_out), "caution")
    scorer = f" Formula: {study.scorer}." if study.scorer and study.scorer != study.taxonomy else ""
    who = study.labelled_by.partition(":")[2]
    made = study.made_by.capitalize() + (f" by {who}" if who else "")
    yield Line(f"{made}, under the taxonomy {study.taxonomy}.{scorer}")
    yield from lines(study.notes, "aside")
    for task in study.tasks:
        yield Group(f"{task.name}: what predicts funniness?", _task(task, study))
    widened = [_WIDENED] * any(task.design.folds for task in study.tasks)
    yield Group("Method", lines([*_METHOD, *widened], "aside"), only="page")


def _task(task: TaskStudy, study: Study) -> Blocks:
    names, about = _model_names(task, study), {"task": task.name}
    yield Line(f"{_rows_studied(task)} The grades record {task.label_kind.explain()}.")
    if task.learnt_rows:
        yield Line(
            f"The labeller learnt from {task.learnt_rows:,} of these rows, or from copies of them. It saw "
            "their categories and no grade, so its labels are better there than on new jokes."
        )
    yield from lines(cautions(task, study), "caution")
    rows = [
        {"Model": names[m.name], "Spearman's ρ": interval(m.rho, _DIGITS), "Interval": _side_of_zero(m.rho)}
        for m in task.models
    ]
    key = "The dot is Spearman's ρ with the grade, the bar its 95% interval, and the upright line is zero."
    title = "How well does each model rank held-out jokes?"
    yield _forest(Listing("models", rows, about=about), title, f"{key} Grey bars span zero.")
    yield Line(_ZERO, "aside")
    limits = list(_limits(task, study))
    yield Plot("terms", [limits], "Limits")
    yield _differences(task, names)
    yield Group("Claims", _claims(task, study))
    yield records("claims", task.claims, "claim.id claim.statement verdict difference", **about)
    yield Group("Limits", lines(f"{name}. {text}" for name, text in limits), only="terminal")
    yield from _weights(task)
    yield from _sensitivity(task)
    key = "Spearman's ρ between two models' scores. Two that do equally well may still see different things."
    yield Plot("rankings", [task.models, names], "Do the models rank jokes alike?", key)
    if task.source:
        yield Line(f"Corpus: {task.source.citation}", "aside", only="page")


def _forest(listing: Listing, title: str, caption: str) -> Plot:
    """A plot of a listing's intervals, under each row's `Group` and beside its `_remark`."""
    marks, ends = [], [0.0]
    for row in listing.rows:
        name = " ".join(map(str, list(row.values())[: listing.left]))
        for cell in row.values():
            if isinstance(cell, Shown) and isinstance(found := cell.value, Interval):
                marks.append((row.get("Group"), name, row.get("_remark", ""), cell))
                ends += [end for end in (found.value, found.low, found.high) if end is not None]
    # Round ticks that take in zero and every interval.
    rough = (max(ends) - min(ends)) / _MOST_STEPS or 1.0
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
    first, last = math.floor(min(ends) / step), math.ceil(max(ends) / step)
    ticks = [step * tick for tick in range(first, max(last, first + 1) + 1)]
    return Plot("effects", [marks, ticks], title, caption, listing)


def _model_names(task: TaskStudy, study: Study) -> dict[str, str]:
    """A table copied on its own still says when its formula is a reconstruction."""
    mark = _MARK if study.reconstructed else ""
    return {model.name: _MODELS[model.kind].format(model.score or mark) for model in task.models}


def _side_of_zero(estimate: Interval) -> str:
    if estimate.low is None or estimate.high is None:
        return "no interval"
    return "above zero" if estimate.low > 0 else "below zero" if estimate.high < 0 else "spans zero"


def _differences(task: TaskStudy, names: Mapping[str, str]) -> Plot:
    rows = [
        {
            "Paired difference": f"{model} − {baseline.removesuffix(_MARK) if _MARK in model else baseline}",
            "Δρ": interval(found.delta, _DIGITS),
            "Positive": percent(found.positive),
            "Ranks alike (ρ)": figure(found.rankings),
            "_remark": "" if found.positive is None else f"{percent(found.positive)} of resamples positive",
        }
        for found in task.differences
        for model, baseline in [(names[found.model], names[found.baseline])]
    ]
    key = "Δρ, with both models scored on the same resamples."
    return _forest(
        Listing("differences", rows, about={"task": task.name}), "Does one model beat another?", key
    )


def _weights(task: TaskStudy) -> Blocks:
    fitted_to = "all rows, and so scored on none" if task.design.folds else "the training rows"
    key = f"The change in grade when a category is present and the others stay. Fitted to {fitted_to}."
    rows = [
        {"Category": f"{w.name} {w.id}", "Group": w.group, "Rows": w.rows}
        | (
            {"Weight": Shown(w.weight, NOT_ASSESSED), "_status": NOT_ASSESSED}
            if w.rows is None
            else {"Weight": interval(w.weight), "_status": "assessed", "_remark": counted(w.rows, "row")}
        )
        for w in task.weights
    ]
    yield _forest(Listing("weights", rows, caption=key, about={"task": task.name}), "Fitted weights", key)
    yield from withheld((weight.id, weight.weight) for weight in task.weights if weight.rows is not None)


def _sensitivity(task: TaskStudy) -> Blocks:
    if not (found := task.sensitivity):
        return
    if found.variations:
        rows = [
            {"Varies": each.varies, "Setting": each.setting, "Spearman's ρ": interval(each.rho, _DIGITS)}
            for each in found.variations
        ]
        key = f"Spearman's ρ as the placeholders move. {RANGES}"
        listing = Listing("sensitivity", rows, caption=key, about={"task": task.name}, left=2)
        yield _forest(listing, "The formula with other values", key)
    if drawn := found.drawn:
        span = f"{figure(drawn.least, _DIGITS)} to {figure(drawn.most, _DIGITS)}"
        yield Line(f"Over {drawn.draws} draws of each mechanism's G on its own, ρ runs from {span}.")
    if drawn := found.permuted:
        span = f"{figure(drawn.least, _DIGITS)} to {figure(drawn.most, _DIGITS)}"
        as_good = f"{drawn.as_good} do at least as well as the formula"
        yield Line(f"Over {drawn.draws} permutations of the values, ρ runs from {span}, and {as_good}.")


def _rows_studied(task: TaskStudy) -> str:
    design, scored = task.design, counted(task.scored_rows, "row")
    if design.published:
        split = f"on the published split, which scores the {scored} of {', '.join(task.scored_parts)}"
    elif design.folds:
        split = f"cross-validated by family in {design.folds} folds"
    else:
        split = f"of which {scored} were held out by family"
    if task.copies_left_out:
        split += f". Training leaves out {counted(task.copies_left_out, 'row')} of the same families"
    if len(task.parts) > 1:
        split += ". Grades are compared only within a split, so a shift earns nothing"
    lacking = "".join(
        f" Left out {counted(count, 'row')} with no {what}." for what, count in task.rows_left_out.items()
    )
    return (
        f"{counted(task.rows, 'row')} in {counted(task.families, 'joke family', 'joke families')}, {split}. "
        f"The 95% intervals are from {design.resamples:,} resamples. A family counts once.{lacking}"
    )


def cautions(task: TaskStudy, study: Study) -> Iterator[str]:
    """Yield each reason to read one task's figures with care."""
    names = _model_names(task, study)
    if task.source and task.source.synthetic:
        yield f"Synthetic. {task.source.title}."
    if 2 * task.without_mechanism > task.rows:
        yield (
            f"{percent(task.without_mechanism / task.rows)} of the rows have no mechanism, "
            "and the formula gives them all 0 s."
        )
    permuted = task.sensitivity and task.sensitivity.permuted
    ahead = any(d.model == Kind.FORMULA and _side_of_zero(d.delta) == "above zero" for d in task.differences)
    if ahead and permuted and permuted.as_good > _RARELY * permuted.draws:
        yield (
            f"The formula beats the average permutation of its values, but {permuted.as_good} of "
            f"{permuted.draws} permutations do at least as well."
        )
    sides = {model.name: _side_of_zero(model.rho) for model in task.models}
    for found in task.differences:
        backwards = sides[found.baseline] == "below zero" and sides[found.model] != "above zero"
        if backwards and _side_of_zero(found.delta) == "above zero":
            yield (
                f"The lead of {names[found.model]} over {names[found.baseline]} shows no skill: the second "
                "ranks the scored jokes backwards, and the first does not beat chance."
            )
    if flat := [names[model.name] for model in task.models if model.rho.value is None]:
        yield f"Undefined, because the scores or the held-out grades never vary: {', '.join(flat)}."
    advice = "It is not reversed here, so compare its size."
    for model in task.models:
        if model.kind is Kind.SCORE and sides[model.name] == "below zero":
            yield f"{names[model.name]} is lower for funnier jokes. {advice}"


def _claims(task: TaskStudy, study: Study) -> Blocks:
    if study.basis and task.claims[0].corrected:
        yield from rests_on(study.basis)
        yield Line("Only the claims are corrected. The models and weights are about the run's own labels.")
    else:
        outside = "These people's labels bear on none of this task's rows." if study.basis else None
        yield from not_allowed_for("the claims and weights", study.why_not_corrected or outside)
    for result in task.claims:
        said = evidence(result.corrected) if result.corrected else [_evidence(result)]
        yield Card(
            f"{result.claim.id} is {result.verdict}: {result.claim.statement}", lines(said), result.verdict
        )


def _evidence(result: ClaimResult) -> str:
    claim = result.claim
    higher, lower = " or ".join(claim.higher), " or ".join(claim.lower) or "the rest"
    sides = f"Compared {_side(higher, result.higher)} with {_side(lower, result.lower)}."
    both = f" Left out {counted(result.on_both_sides, 'row')} with both." if result.on_both_sides else ""
    unseen = ", ".join(result.not_assessed)
    if result.verdict is ClaimVerdict.NOT_ASSESSED:
        return f"The labeller does not assess {unseen}."
    both += f" Not assessed, so on neither side: {unseen}." if unseen else ""
    if result.verdict is ClaimVerdict.UNTESTABLE:
        fewest = counted(min(result.higher.families, result.lower.families), "family", "families")
        return f"{sides}{both} No interval: {result.difference.why_not}. The smaller side has {fewest}."
    still_open = " Either could be the funnier." if result.verdict is ClaimVerdict.UNCONFIRMED else ""
    return (
        f"{sides}{both} The difference in mean grade is {interval(result.difference, _DIGITS)}.{still_open}"
    )


def _side(name: str, side: Side) -> str:
    mean = "" if side.mean_grade is None else f", mean grade {figure(side.mean_grade)}"
    return f"{name} ({counted(side.rows, 'row')}{mean})"


def _limits(task: TaskStudy, study: Study) -> Iterator[tuple[str, str]]:
    """Each with a heading."""
    yield "Seconds are not grades", study.domain
    yield "The grades' self-agreement", _self_agreement(task)
    yield "The labels' stability", " ".join(_stability(study))
    if study.scorer:
        yield "Not from the book", " ".join(study.assumptions)
    if any(model.score for model in task.models):
        yield "Your scores", "If one was fitted or tuned on these jokes or their copies, its ρ is too high."


def _self_agreement(task: TaskStudy) -> str:
    found = task.self_agreement
    said = f"Identical and near copies among {counted(found.rows, 'row')}: {agreement_figures(found.near)}"
    if found.near.by_group:
        said += f" {VERDICTS[found.near.verdict][1]}"
    if found.judges and found.judges.ceiling is not None:
        said += f" The judges' disagreement caps any correlation at about {found.judges.ceiling:.2f}."
    return said


def _stability(study: Study) -> Iterator[str]:
    if not study.stability:
        # Only a chat model answers differently when it is asked again.
        advice = "Label with `--samples 3`, or add" if study.labelled_by.startswith("model:") else "Add"
        yield f"Not measured, with one answer a row. {advice} `--stability-with RUN`."
    for found in study.stability:
        primary = found.primary
        yield (
            f"{found.name}: over {counted(found.rows, 'text')}, two answers give the same primary mechanism "
            f"{percent(primary.pairwise.value)} of the time, against {percent(primary.pairwise_chance)} by "
            f"chance, so κ is {interval(primary.cohen_kappa)}."
        )
