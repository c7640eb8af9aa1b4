"""A study of funniness."""

from humourkit.measures.formula.values import RANGES
from humourkit.reports import study_wording as words
from humourkit.reports.plain import figure, interval, one_line, percent
from humourkit.reports.study_wording import DIGITS
from humourkit.reports.terminal.pieces import View, line, noted, signed
from humourkit.reports.terminal.tables import table
from humourkit.study import ClaimVerdict, Study, TaskStudy

_TONES = {ClaimVerdict.SUPPORTED: "green", ClaimVerdict.CONTRADICTED: "red"}


def study_view(study: Study) -> View:
    for part in study.left_out:
        yield line(one_line(f"Left out. {part.reason}"), "yellow")
    yield line(one_line(words.provenance(study)))
    yield from noted(study.notes)
    for task in study.tasks:
        yield from _heading(f"{task.name}: what predicts funniness?")
        yield line(one_line(words.rows_studied(task)))
        yield from (line(one_line(caution), "yellow") for caution in words.cautions(task, study))
        yield from _models(task, study)
        yield from _heading("Claims")
        for result in task.claims:
            heading = f"{result.claim.id} is {result.verdict}: {result.claim.statement}"
            yield line(one_line(heading), _TONES.get(result.verdict, ""))
            yield line(one_line(words.claim_evidence(result)), indent=2)
        yield from _heading("Limits")
        yield from (line(one_line(f"{name}. {text}")) for name, text in words.limits(task, study))
        yield from _details(task)
    yield from signed(study.signature)


def _heading(text: str) -> View:
    yield ""
    yield line(one_line(text), "bold")


def _models(task: TaskStudy, study: Study) -> View:
    names = words.model_names(task, study)
    yield ""
    yield table(
        ["Model", "Spearman's ρ", "Interval"],
        [(names[m.name], interval(m.rho, DIGITS), words.side_of_zero(m.rho)) for m in task.models],
    )
    yield ""
    yield table(
        ["Paired difference", "Δρ", "Positive", "Ranks alike (ρ)"],
        [
            (
                words.contrast_name(d, names),
                interval(d.delta, DIGITS),
                percent(d.positive),
                figure(d.rankings),
            )
            for d in task.differences
        ],
    )
    yield line(words.ZERO, "dim")


def _details(task: TaskStudy) -> View:
    yield from _heading("Fitted weights")
    yield line(words.weights_caption(task), "dim")
    yield table(
        ["Category", "Group", "Rows", "Weight"],
        [
            (
                f"{w.name} {w.id}",
                w.group,
                *(("", "not assessed") if w.rows is None else (w.rows, interval(w.weight))),
            )
            for w in task.weights
        ],
        left=2,
    )
    yield from (line(one_line(reason), "yellow") for reason in words.weights_withheld(task))
    if not task.sensitivity:
        return
    yield from _heading("The formula with other values")
    if varied := task.sensitivity.variations:
        yield line(RANGES, "dim")
        rows = [(each.varies, each.setting, interval(each.rho, DIGITS)) for each in varied]
        yield table(["", "Setting", "Spearman's ρ"], rows, left=2)
    yield from map(line, words.draws(task))
