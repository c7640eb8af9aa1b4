"""A study in plain words. The terminal and the page both use these."""

from collections.abc import Iterator

from humourkit.corpora.table import counted
from humourkit.reports.plain import figure, interval, percent
from humourkit.reports.withheld import withheld
from humourkit.reports.wording import VERDICTS, agreement_figures
from humourkit.stats import Interval
from humourkit.study import ClaimResult, ClaimVerdict, Difference, Kind, ModelResult, Study, TaskStudy
from humourkit.study.claims import Side

DIGITS = 3
ZERO = "An interval that spans zero leaves the question open. It does not show that there is no effect."
_RARELY = 0.05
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


def model_names(task: TaskStudy, study: Study) -> dict[str, str]:
    """A table copied on its own still says when its formula is a reconstruction."""
    mark = " (reconstruction)" if study.reconstructed else ""
    return {model.name: _MODELS[model.kind].format(model.score or mark) for model in task.models}


def contrast_name(difference: Difference, names: dict[str, str]) -> str:
    baseline = names[difference.baseline].removesuffix(" (reconstruction)")
    same_mark = "(reconstruction)" in names[difference.model]
    return f"{names[difference.model]} − {baseline if same_mark else names[difference.baseline]}"


def side_of_zero(estimate: Interval) -> str:
    if estimate.low is None or estimate.high is None:
        return "no interval"
    return "above zero" if estimate.low > 0 else "below zero" if estimate.high < 0 else "spans zero"


def provenance(study: Study) -> str:
    scorer = f" Formula: {study.scorer}." if study.scorer and study.scorer != study.taxonomy else ""
    who = study.labelled_by.partition(":")[2]
    made = study.made_by.capitalize() + (f" by {who}" if who else "")
    return f"{made}, under the taxonomy {study.taxonomy}.{scorer}"


def rows_studied(task: TaskStudy) -> str:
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
    names = model_names(task, study)
    if task.source and task.source.synthetic:
        yield f"Synthetic. {task.source.title}."
    if 2 * task.without_mechanism > task.rows:
        yield (
            f"{percent(task.without_mechanism / task.rows)} of the rows have no mechanism, "
            "and the formula gives them all 0 s."
        )
    permuted = task.sensitivity and task.sensitivity.permuted
    ahead = any(d.model == Kind.FORMULA and side_of_zero(d.delta) == "above zero" for d in task.differences)
    if ahead and permuted and permuted.as_good > _RARELY * permuted.draws:
        yield (
            f"The formula beats the average permutation of its values, but {permuted.as_good} of "
            f"{permuted.draws} permutations do at least as well."
        )
    sides = {model.name: side_of_zero(model.rho) for model in task.models}
    for found in task.differences:
        backwards = sides[found.baseline] == "below zero" and sides[found.model] != "above zero"
        if backwards and side_of_zero(found.delta) == "above zero":
            yield (
                f"The lead of {names[found.model]} over {names[found.baseline]} shows no skill: the second "
                "ranks the scored jokes backwards, and the first does not beat chance."
            )
    if flat := [names[model.name] for model in task.models if model.rho.value is None]:
        yield f"Undefined, because the scores or the held-out grades never vary: {', '.join(flat)}."
    for model in filter(_runs_backwards, task.models):
        yield f"{names[model.name]} is lower for funnier jokes. It is not reversed here, so compare its size."


def _runs_backwards(model: ModelResult) -> bool:
    return model.kind is Kind.SCORE and side_of_zero(model.rho) == "below zero"


def draws(task: TaskStudy) -> Iterator[str]:
    if task.sensitivity and (drawn := task.sensitivity.drawn):
        yield (
            f"Over {drawn.draws} draws of each mechanism's G on its own, ρ runs from "
            f"{figure(drawn.least, DIGITS)} to {figure(drawn.most, DIGITS)}."
        )
    if task.sensitivity and (permuted := task.sensitivity.permuted):
        yield (
            f"Over {permuted.draws} permutations of the values, ρ runs from {figure(permuted.least, DIGITS)} "
            f"to {figure(permuted.most, DIGITS)}, and {permuted.as_good} do at least as well as the formula."
        )


def weights_caption(task: TaskStudy) -> str:
    rows = "all rows, and so scored on none" if task.design.folds else "the training rows"
    return f"The change in grade when a category is present and the others stay. Fitted to {rows}."


def weights_withheld(task: TaskStudy) -> Iterator[str]:
    return withheld((weight.id, weight.weight) for weight in task.weights if weight.rows is not None)


def claim_evidence(result: ClaimResult) -> str:
    claim = result.claim
    higher, lower = " or ".join(claim.higher), " or ".join(claim.lower) or "the rest"
    sides = f"Compared {_side(higher, result.higher)} with {_side(lower, result.lower)}."
    both = f" Left out {counted(result.on_both_sides, 'row')} with both." if result.on_both_sides else ""
    if result.verdict is ClaimVerdict.NOT_ASSESSED:
        return f"The labeller does not assess {', '.join(result.not_assessed)}."
    both += f" Not assessed, so on neither side: {', '.join(result.not_assessed)}." * bool(
        result.not_assessed
    )
    if result.verdict is ClaimVerdict.UNTESTABLE:
        fewest = counted(min(result.higher.families, result.lower.families), "family", "families")
        return f"{sides}{both} No interval: {result.difference.why_not}. The smaller side has {fewest}."
    still_open = " Either could be the funnier." if result.verdict is ClaimVerdict.UNCONFIRMED else ""
    return f"{sides}{both} The difference in mean grade is {interval(result.difference, DIGITS)}.{still_open}"


def _side(name: str, side: Side) -> str:
    mean = "" if side.mean_grade is None else f", mean grade {figure(side.mean_grade)}"
    return f"{name} ({counted(side.rows, 'row')}{mean})"


def limits(task: TaskStudy, study: Study) -> Iterator[tuple[str, str]]:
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
        yield "Not measured, with one answer a row. Label with `--samples 3`, or add `--stability-with RUN`."
    for found in study.stability:
        primary = found.primary
        yield (
            f"{found.name}: over {counted(found.rows, 'text')}, two answers give the same primary mechanism "
            f"{percent(primary.pairwise.value)} of the time, against {percent(primary.pairwise_chance)} by "
            f"chance, so κ is {interval(primary.cohen_kappa)}."
        )
