"""What a model's score on leaked and on clean rows says."""

from collections import Counter
from collections.abc import Iterator

from humourkit.audit import MatchKind
from humourkit.audit.scoring.figures import LeakVerdict, Score, SubsetScores
from humourkit.audit.scoring.scores import BenchmarkScore
from humourkit.corpora import Unspecified
from humourkit.corpora.table import counted
from humourkit.reports.areas.corpora import label_meaning
from humourkit.reports.areas.phrases import ROW, and_more, first_few, interval, opening, records, withheld
from humourkit.reports.blocks import Blocks, Group, Line, Listing, Tone
from humourkit.wording import Shown, figure, p_value, percent

_MOST_LABELS = 20
_HEADINGS = {"accuracy": "Accuracy", "macro_f1": "Macro-F1", "rho": "ρ", "rmse": "RMSE"}
_VERDICTS: dict[LeakVerdict, tuple[str, Tone]] = {
    LeakVerdict.INFLATED: (
        "The leaked rows flatter this model, by more than their mix of labels explains. "
        "Report the clean score.",
        "bad",
    ),
    LeakVerdict.DEFLATED: (
        "Label for label, this model does worse on the leaked rows. Their copies may have other labels.",
        "caution",
    ),
    LeakVerdict.LABEL_MIX: (
        "The gap is mostly label mix: the majority baseline gains on the leaked rows too, and the model "
        "cannot be shown to gain from the leak itself.",
        "strong",
    ),
    LeakVerdict.NOT_SHOWN: ("The model cannot be shown to gain from the leaked rows.", "strong"),
    LeakVerdict.TOO_FEW: (
        "The leaked or the clean rows are too few, or have too few labels, to tell whether the leak helps.",
        "caution",
    ),
    LeakVerdict.NO_LEAKS: ("No scored row is leaked, so the score on all rows is the clean score.", "good"),
    LeakVerdict.ALL_LEAKED: ("Every scored row is leaked, so there is no clean score.", "bad"),
}


def benchmark_score(result: BenchmarkScore) -> Blocks:
    """Say the model's scores beside the baselines' on each set of rows, and then the verdict."""
    yield from opening(result.missing, result.notes)
    if not isinstance(result.label_kind, Unspecified):
        yield from label_meaning(result.label_kind)
    yield Line(_what_is_leaked(result))
    subsets = {"all": result.all}
    if result.leaked.rows and result.clean.rows:
        subsets |= {"leaked": result.leaked, "clean": result.clean}
    for name, subset in subsets.items():
        title = (
            f"{name.capitalize()} rows: {subset.rows:,}, in {counted(subset.families, 'family', 'families')}"
        )
        rows = [{"Predictor": who} | dict(_cells(score)) for who, score in _predictors(subset)]
        yield Listing("scores", rows, title, about={"rows": name})
    if len(subsets) > 1:
        recalls = (
            {"Label": each.label, "Leaked rows": each.leaked_rows, "Recall on leaked": figure(each.leaked, 3)}
            | {"Clean rows": each.clean_rows, "Recall on clean": figure(each.clean, 3)}
            for each in result.recalls
        )
        yield Listing("recalls", recalls, "The model, label by label", most=_MOST_LABELS)
        yield from and_more(result.recalls, _MOST_LABELS)
    if result.all.rival:
        yield Listing("rival", _tests(subsets), "The model less its rival, on the same rows", left=2)
    yield Group("Verdict", _verdict(result))
    yield from withheld(
        (f"{_HEADINGS[metric]} on {name} rows", found)
        for name, subset in subsets.items()
        for _, score in _predictors(subset)
        for metric, found in score.figures.items()
    )
    yield records("leaks", result.leaks, f"{ROW} hit copy_of kind score template")


def _what_is_leaked(result: BenchmarkScore) -> str:
    rows, share = counted(result.all.rows, "scored row"), percent(result.leaked.rows / result.all.rows)
    said = [f"Leaked: {result.leaked.rows:,} of the {rows} of {result.corpus} ({share})."]
    if result.training:
        kinds = Counter(leak.kind for leak in result.leaks)
        matched = ", ".join(f"{kinds[kind]:,} {kind}" for kind in MatchKind if kinds[kind])
        said.append(f"By closest match in {first_few(result.training, 3)}: {matched or 'none'}.")
    if templates := sum(leak.template for leak in result.leaks):
        said.append(f"For {templates:,}, that is another joke on the same template.")
    if (hit := sum(leak.hit for leak in result.leaks)) or not result.training:
        said.append(f"The scan found {hit:,}.")
    return " ".join(said)


def _predictors(subset: SubsetScores) -> Iterator[tuple[str, Score]]:
    scores = {"model": subset.model, "rival": subset.rival, **subset.baselines}
    return ((name, score) for name, score in scores.items() if score and score.figures)


def _cells(score: Score) -> Iterator[tuple[str, Shown]]:
    return ((f"{_HEADINGS[metric]} [95%]", interval(found, 3)) for metric, found in score.figures.items())


def _tests(subsets: dict[str, SubsetScores]) -> Iterator[dict[str, object]]:
    for name, subset in subsets.items():
        for metric, test in (subset.against_rival or {}).items():
            p = Shown(test.p, "" if test.p is None else p_value(test.p))
            yield {
                "Rows": name,
                "Figure": _HEADINGS[metric],
                "Difference [95%]": interval(test.difference, 3),
                "p": p,
            }


def _verdict(result: BenchmarkScore) -> Blocks:
    yield Line(*_VERDICTS[result.verdict])
    if not (result.leaked.rows and result.clean.rows):
        return
    metric, name = ("accuracy", "accuracy") if result.advantage_in == "recall" else ("rmse", "RMSE")

    def both(leaked: Score, clean: Score) -> str:
        a, b = (figure(score.figures[metric].value, 3) for score in (leaked, clean))
        return f"{a} on leaked rows and {b} on clean ones"

    own = both(result.leaked.model, result.clean.model)
    majority = both(result.leaked.baselines["majority"], result.clean.baselines["majority"])
    yield Line(f"The model's {name} is {own}. The majority's is {majority}.")
    if result.advantage.value is not None:
        gain = interval(result.advantage, 3)
        yield Line(f"Label for label, its advantage on leaked rows is {gain} in {result.advantage_in}.")
