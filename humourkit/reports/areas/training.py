"""What a labeller says of its own scope, and what training one found."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from humourkit.corpora.table import counted
from humourkit.labelling.labellers import LABELLERS
from humourkit.labelling.labellers.scope import CategoryScope, Check, HeldOutScore, LabellerScope
from humourkit.reports.areas.phrases import interval, lines, records
from humourkit.reports.blocks import Blocks, Group, Line, Listing
from humourkit.wording import figure

if TYPE_CHECKING:  # It loads scikit-learn, which a label report does without.
    from humourkit.labelling.training import Training

_LANGUAGES = {"zh": "Chinese", "en": "English", "any": "Any language"}
_KEY = (
    "Scores are on joke families that it did not learn from. AUC is 0.5 at chance, with a 95% interval, and "
    "a category is assessed only if that interval is above what length alone scores. Calibration error is "
    "the mean gap between a probability and how often it comes true."
)


def labeller_scope(result: LabellerScope) -> Blocks:
    """Say, for each category and language, what a labeller learnt from and how it scored."""
    yield Line(f"{result.model}, under the taxonomy {result.taxonomy}", "strong")
    yield from scope(result.categories, result.names)
    yield from _credits(result.credits)


def scope(
    categories: Sequence[CategoryScope], names: Mapping[str, str], about: Mapping[str, str] | None = None
) -> Blocks:
    """Say a labeller's statements, by language. `about` tells one run's from another's in a DataFrame."""
    for language, stated in groupby(categories, lambda each: each.language):
        yield Group(
            _LANGUAGES[language], _language(list(stated), names, {**(about or {}), "language": language})
        )
    if any(each.score for each in categories):
        yield Line(_KEY, "aside")


def _language(stated: Sequence[CategoryScope], names: Mapping[str, str], about: Mapping[str, str]) -> Blocks:
    rows = [
        {
            "Category": each.category,
            "Name": names[each.category],
            "Status": str(each.check),
            "_note": each.note,
            "Learnt from": _learnt_from(each),
        }
        | _figures(each.score)
        for each in stated
        if each.score
    ]
    yield Listing("scope", rows, about=about, left=4)
    rest = sorted((each for each in stated if not each.score), key=lambda each: (each.check, each.note))
    unscored = (
        {"category": e.category, "name": names[e.category], "status": str(e.check), "note": e.note}
        for e in rest
    )
    yield Listing("scope", unscored, about=about, only="tables")
    for (check, note), alike in groupby(rest, lambda each: (each.check, each.note)):
        why = f", because {note}" if note else ", on any person's labels" * (check == Check.UNCHECKED)
        yield Line(f"{check.capitalize()}{why}: {', '.join(each.category for each in alike)}.", "caution")


def _learnt_from(stated: CategoryScope) -> str:
    """Each corpus once, since its parts would make the table too wide."""
    return ", ".join(dict.fromkeys(name.split("/")[0].split(":")[0] for name in stated.learnt_from))


def _figures(score: HeldOutScore) -> dict[str, object]:
    return {
        "Yes": score.positives,
        "No": score.negatives,
        "AUC": interval(score.auc),
        "Length AUC": figure(score.length_auc),
        "F1": figure(score.f1),
        "Calibration error": None if score.calibration_error is None else figure(score.calibration_error),
    }


def _credits(credits: Sequence[str]) -> Blocks:
    if credits:
        yield Group("It learnt from", lines(credits, "aside"))


def training(result: "Training") -> Blocks:
    """Say what a new labeller learnt from, and its held-out scores by label and by category."""
    yield from lines(result.notes, "aside")
    for each in result.languages:
        twins = f" and {each.synthetic:,} synthetic ones" if each.synthetic else ""
        copies = (
            f" Left out {each.copies_left_out:,} with a copy in the test set." if each.copies_left_out else ""
        )
        fewer = f", or {figure(each.macro_f1_as_labelled, 3)} with 0 for what is not assessed"
        fewer *= each.macro_f1_as_labelled != each.macro_f1
        yield Line(
            f"{_LANGUAGES[each.language]}: learnt from {counted(each.learnt, 'text')}{twins}, with "
            f"{each.encoder or 'no encoder'}, and held out {each.held_out:,}.{copies} "
            f"Macro-F1 is {figure(each.macro_f1, 3)}{fewer}."
        )
    yield records(
        "languages",
        result.languages,
        "language encoder learnt synthetic held_out macro_f1 macro_f1_as_labelled",
    )
    rows = (
        {"Source": each.source, "Label": each.label, "_language": each.language}
        | _figures(each.score)
        | ({"Evidence overlaps": interval(each.evidence)} if each.evidence else {})
        for each in result.labels
    )
    # With one source, these are the categories' own scores again.
    if len({each.source for each in result.labels}) > 1 or any(each.evidence for each in result.labels):
        yield Listing("labels", rows, "By each source's own labels", left=2)
    yield from scope(result.categories, result.names)
    yield from _credits(result.credits)
    model = "./" * (str(result.folder) in LABELLERS) + str(result.folder)
    if any(each.check == Check.CHECKED for each in result.categories):
        yield Line(f"Wrote {result.folder}. Use it with `humourkit label run --model {model}`.", whole=True)
    else:
        yield Line(
            f"Wrote {result.folder}, but nothing was shown to beat chance and length. It needs more labels.",
            "bad",
        )
