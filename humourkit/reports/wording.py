"""Each finding in plain words. The terminal and the page both use these."""

from dataclasses import dataclass
from functools import singledispatch

from humourkit.audit import Finding, MatchKind, Overlap, SelfAgreement, Verdict
from humourkit.audit.checks.balance import Imbalance
from humourkit.audit.checks.conflicts import Conflicts
from humourkit.audit.checks.duplication import Duplication
from humourkit.audit.checks.empty import EmptyRows, UnlabelledRows
from humourkit.audit.checks.garbled import GarbledRows
from humourkit.audit.checks.judges import JudgeAgreement
from humourkit.audit.checks.label_meaning import MisreadLabel
from humourkit.audit.checks.overlap import SharedRows
from humourkit.audit.checks.repeated_ids import RepeatedIds
from humourkit.audit.checks.shift import Shift
from humourkit.audit.checks.shortcuts import Cue, Shortcut
from humourkit.audit.checks.split_leakage import SplitLeak
from humourkit.audit.self_agreement import FEWEST_GROUPS
from humourkit.corpora.table import counted
from humourkit.reports.plain import p_value, percent

VERDICTS = {
    Verdict.NO_LABELS: ("no labels", "There are no labels to compare."),
    Verdict.ONE_LABEL: ("one label", "Every row has the same label, so agreement says nothing."),
    Verdict.TOO_FEW: (
        "too few",
        f"Too few pairs for a verdict, which takes {FEWEST_GROUPS} separate groups.",
    ),
    Verdict.BY_DESIGN: (
        "by design",
        "Near-copies here are different jokes by design, so there is no verdict.",
    ),
    Verdict.FINE_SCALE: (
        "fine scale",
        "These labels are on a fine scale and are seldom exactly equal, so read the difference instead.",
    ),
    Verdict.BELOW_CHANCE: (
        "below chance",
        "Copies agree less often than chance. Annotator noise cannot do that: it pulls agreement towards "
        "chance, never below. This is the mark of deduplication within each class, which removes the copies "
        "that agree and leaves those that do not. True annotator agreement cannot be recovered from it.",
    ),
    Verdict.AT_CHANCE: (
        "may be chance",
        "Copies cannot be shown to agree more often than unrelated rows do. The labels may depend little "
        "on the text, or the copies that agreed may have been removed.",
    ),
    Verdict.ABOVE_CHANCE: (
        "above chance",
        "Copies agree more often than chance, but not always, so no model that reads only the text can fit "
        "every label. This is not annotator agreement: a copy may have inherited its label.",
    ),
    Verdict.CONSISTENT: (
        "consistent",
        "Copies always carry the same label. That does not show that annotators agree: a copy may have "
        "inherited its label.",
    ),
}


@dataclass(frozen=True)
class Words:
    headline: str
    detail: str
    advice: str = ""


def agreement_figures(agreement: SelfAgreement) -> str:
    estimate = agreement.by_group
    if estimate is None:
        return "No two copies are both labelled."
    if agreement.verdict is Verdict.FINE_SCALE:
        return (
            f"Over {counted(agreement.labelled_repeats, 'pair')}, the labels of two copies differ by "
            f"{agreement.gap:.2f} (root mean square), against {agreement.chance_gap:.2f} for unrelated rows."
        )
    test = "" if agreement.p_value is None else f" ({p_value(agreement.p_value)})"
    chance = f"{percent(agreement.chance)} by chance"
    if (agreement.chance_among_copies or 1) < (agreement.chance or 0) - 0.005:
        chance += f", or {percent(agreement.chance_among_copies)} among the rows that have copies"
    return (
        f"{agreement.labelled_repeats - agreement.conflicting:,} of "
        f"{counted(agreement.labelled_repeats, 'pair')} agree. Over "
        f"{counted(estimate.groups, 'group')} the rate is {percent(estimate.rate)} (95% interval "
        f"{percent(estimate.low)} to {percent(estimate.high)}), against {chance}{test}."
    )


def _template_remark(pairs: int) -> str:
    """Says that some similar pairs were not counted as repeats, or nothing if there were none."""
    left_out = "is left out" if pairs == 1 else "are left out"
    return f"{counted(pairs, 'pair')} of different jokes on one template {left_out}." if pairs else ""


def _by_kind(overlap: Overlap) -> str:
    counts = overlap.identical, overlap.near - overlap.identical, overlap.retold, overlap.fragment
    listed = ", ".join(f"{count:,} {kind}" for kind, count in zip(MatchKind, counts, strict=True) if count)
    less = f", less {overlap.template:,} that share only a template" if overlap.template else ""
    return f"By closest match: {listed}{less if overlap.copied else ''}."


def _rows_have(count: int, of: str) -> str:
    return f"{counted(count, 'row')} of {of} {'has' if count == 1 else 'have'}"


@singledispatch
def words_for(finding: Finding) -> Words:
    raise TypeError(f"No wording for {type(finding).__name__}")


@words_for.register
def _(finding: MisreadLabel) -> Words:
    return Words(
        f"The labels of {finding.corpus} record {finding.kind.explain()}", finding.kind.caution or ""
    )


@words_for.register
def _(finding: Conflicts) -> Words:
    agreement = finding.agreement
    copies = "identical copies" if finding.among is MatchKind.IDENTICAL else "copies"
    headline = (
        f"In {finding.corpus}, {copies} of a joke agree on its label less often than chance"
        if agreement.verdict is Verdict.BELOW_CHANCE
        else f"In {finding.corpus}, labels differ in {agreement.conflicting:,} of "
        f"{counted(agreement.labelled_repeats, 'pair')} of {copies}"
    )
    advice = "`audit dedupe` lists every conflict, and settles them only if asked to."
    return Words(headline, f"{agreement_figures(agreement)} {VERDICTS[agreement.verdict][1]}", advice)


@words_for.register
def _(finding: Duplication) -> Words:
    counts = finding.identical_pairs, finding.near_pairs - finding.identical_pairs
    kinds = zip(MatchKind, (*counts, finding.retold_pairs, finding.fragment_pairs), strict=True)
    listed = ", ".join(f"{count:,} {kind}" for kind, count in kinds if count)
    return Words(
        f"In {finding.corpus}, copies add {counted(finding.redundant, 'row')} but no new joke "
        f"({percent(finding.share)})",
        f"Pairs: {listed}. A repeated joke counts more than once in any score. "
        f"{_template_remark(finding.template_pairs)}".strip(),
        "`audit dedupe` drops the close ones, or with `--kinds all`, all.",
    )


@words_for.register
def _(finding: SplitLeak) -> Words:
    overlap, baseline = finding.overlap, finding.baseline
    detail = [_by_kind(overlap), finding.by_design or ""]
    if baseline and baseline.metric == "accuracy":
        detail.append(
            f"Copying the copy's label, and otherwise guessing the commonest, scores "
            f"{percent(baseline.copying)} accuracy against {percent(baseline.constant)} for the guess "
            f"alone: {100 * (baseline.copying - baseline.constant):+.1f} points."
        )
    elif baseline:
        detail.append(
            f"Copying the copy's label, and otherwise guessing the median, has a mean absolute error of "
            f"{baseline.copying:.3f} against {baseline.constant:.3f} for the guess alone."
        )
    return Words(
        f"{_rows_have(overlap.copied, overlap.a)} a copy in {overlap.b} ({percent(finding.share)})"
        if overlap.copied
        else f"{_rows_have(overlap.template, overlap.a)} the template of another joke in {overlap.b}",
        " ".join(filter(None, detail)),
        "`audit split` makes a split that no copy or template crosses.",
    )


@words_for.register
def _(finding: SharedRows) -> Words:
    overlap = finding.overlap
    return Words(
        f"{_rows_have(overlap.copied, overlap.a)} a copy in {overlap.b} ({percent(finding.share)})",
        f"{_by_kind(overlap)} On these rows, neither is an independent test or control for the other.",
        "`audit overlap` lists them.",
    )


@words_for.register
def _(finding: Imbalance) -> Words:
    counts = ", ".join(f"{label}: {count:,}" for label, count in finding.counts.items())
    return Words(
        f"{percent(finding.share)} of the labels in {finding.corpus} are {finding.label}",
        f"Always guessing it scores that accuracy. Rows by label: {counts}.",
        "Report that baseline, or a score that weights the classes equally.",
    )


@words_for.register
def _(finding: Shift) -> Words:
    label, (before, after) = max(finding.shares.items(), key=lambda item: abs(item[1][0] - item[1][1]))
    return Words(
        f"The labels of {finding.corpus} are distributed unlike those of {finding.earlier}",
        f"{percent(finding.share)} of them would have to change to match ({p_value(finding.p_value)}). "
        f"Label {label} moves most, from {percent(before)} to {percent(after)}.",
        "`audit split` makes a stratified split.",
    )


def _described(cue: Cue) -> str:
    if cue.feature == "length":
        return f"of {cue.value} characters"
    article = "no" if not cue.present else "an" if cue.value[0] in "aeiou" else "a"
    return f"with {article} {cue.value}" + (" in the other corpora" if cue.feature == "presence" else "")


@words_for.register
def _(finding: Shortcut) -> Words:
    what = "presence in another corpus" if finding.cue.feature == "presence" else finding.cue.feature
    rows = f"{finding.rows:,} rows {_described(finding.cue)}"
    count = (
        f"All {rows}"
        if finding.with_label == finding.rows
        else f"Of the {rows}, {percent(finding.with_label / finding.rows)}"
    )
    rho = "" if finding.rho is None else f" Length and grade have a rank correlation of {finding.rho:.2f}."
    return Words(
        f"In {finding.corpus}, {what} predicts the label",
        f"{count} have label {finding.label}, against a base rate of {percent(finding.base_rate)}.{rho}",
        "A model can use this without understanding the joke, so compare against a baseline that uses it.",
    )


@words_for.register
def _(finding: JudgeAgreement) -> Words:
    found = finding.reliability
    alpha = "undefined" if found.alpha is None else f"{found.alpha:.2f}"
    detail = (
        f"Over {found.grades:,} grades of {found.items:,} rows, two judges give the same grade "
        f"{percent(found.agreement)} of the time, against {percent(found.chance)} by chance. "
        f"Krippendorff's alpha is {alpha}."
    )
    if found.ceiling is None:
        return Words(f"Every row of {finding.corpus} has the same mean grade", detail)
    return Words(
        f"In {finding.corpus}, the judges' disagreement caps any correlation with the mean "
        f"grade at about {found.ceiling:.2f}",
        f"{detail} The mean grade has a reliability of {found.mean_reliability:.2f}, "
        "and the cap is its square root.",
        "Read a model's correlation against that cap, not against 1.",
    )


@words_for.register
def _(finding: EmptyRows) -> Words:
    return Words(
        f"{_rows_have(len(finding.rows), finding.corpus)} no text", "They are kept, and match nothing."
    )


@words_for.register
def _(finding: UnlabelledRows) -> Words:
    detail = "They are searched for copies, and left out of every figure on labels."
    return Words(f"{_rows_have(len(finding.rows), finding.corpus)} no label", detail)


@words_for.register
def _(finding: GarbledRows) -> Words:
    detail = (
        "They hold lost or control characters, leftover HTML, or text that was read in the wrong encoding."
    )
    return Words(f"{_rows_have(len(finding.rows), finding.corpus)} garbled text", detail)


@words_for.register
def _(finding: RepeatedIds) -> Words:
    repeated = counted(len({row.id for row in finding.rows}), "id")
    return Words(
        f"{len(finding.rows):,} rows of {finding.corpus} share {repeated}",
        "They stay apart here, but a join on the id would merge or multiply them.",
    )
