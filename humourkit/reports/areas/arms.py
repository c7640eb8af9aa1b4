"""What the comparison of the reward experiment's arms says, and its curves."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from humourkit.corpora.table import counted
from humourkit.reports.areas.measure_charts import Axis, Chart
from humourkit.reports.areas.phrases import first_few, lines, records
from humourkit.reports.areas.rewards import MEASURES, formula_limits, signed
from humourkit.reports.blocks import Blocks, Card, Group, Line, Listing, Medium, Plot, Title
from humourkit.rl import Arm, ArmComparison
from humourkit.rl.comparison import ComparedRun
from humourkit.rl.effects import ArmChange, Blame, EffectVerdict, Pathology, Transfer
from humourkit.wording import Shown, figure, one_line

_STYLES = {Arm.FORMULA: "one", Arm.PROXY: "two", Arm.RANDOM: "plain"}
_LEGEND = [(style, str(arm)) for arm, style in _STYLES.items()]
_HARMS = {
    "length": "Shorter outputs",
    "lexical": "Less lexical diversity",
    "semantic": "Less semantic diversity",
    "copies": "More copies",
}
_EFFECTS = (EffectVerdict.RISES, EffectVerdict.FALLS)
_RULE = (
    "A change is an effect only if it exceeds the spread, which is the range of its seeds' changes, and "
    "leads the control's by more than either arm's spread."
)
_ENOUGH_SEEDS, _POINTS, _WINDOWS, _PROMPTS_ON_A_PAGE = 3, 200, 8, 4


def arm_comparison(result: ArmComparison) -> Blocks:
    """Say the findings, each arm's changes, the curves, and samples from before and after."""
    recipe, seeds = result.setup.recipe, Counter(run.arm for run in result.runs)
    yield Title("reward experiment", recipe.model)
    arms = ", ".join(f"{arm} with {counted(count, 'seed')}" for arm, count in seeds.items())
    yield Line(f"{recipe.model}, trained for {counted(recipe.steps, 'step')}: {arms}.", "strong")
    yield from formula_limits(result.setup)
    if min(seeds[arm] for arm in Arm) < _ENOUGH_SEEDS:
        yield Line(
            "Run three seeds of each of formula, proxy and random. With one no effect can be named, and "
            "with two a change often passes by chance.",
            "caution",
        )
    yield from lines(result.notes, "aside")
    yield Group("Findings", _findings(result), "findings")
    yield Group("Changes on held-out prompts", _changes(result), "changes")
    curves = (Plot("chart", [_curves(result.runs, measure)]) for measure in ("formula", "proxy", "length"))
    yield Group("During training", curves, "curves", "columns", only="page")
    yield Group("Samples", _samples(result.runs), "samples")
    for run in result.runs:
        about = {"arm": run.arm, "seed": run.seed}
        yield records("steps", run.steps, "step formula proxy length", **about)
        for stage, samples in (("before", run.samples_before), ("after", run.samples_after)):
            yield records("samples", samples, "prompt text formula proxy is_copy", **about, stage=stage)
            yield Listing("runs", [getattr(run, stage)], about=about | {"stage": stage}, only="tables")
    yield records("transfers", result.transfers, "arm measure share least most verdict")
    yield records("pathologies", result.pathologies, "measure blame")


def _findings(result: ArmComparison) -> Blocks:
    for change in result.changes:
        if change.measure == change.arm:
            yield Line(_own_reward(change), lead=f"The {change.arm} arm:")
    for transfer in result.transfers:
        yield Line(_transfer(transfer), lead=f"Transfer from the {transfer.arm} arm:")
    for pathology in result.pathologies:
        yield Line(_pathology(pathology), lead=f"{_HARMS[pathology.measure]}:")
    yield Line(_RULE, "aside")


def _own_reward(change: ArmChange) -> str:
    if change.verdict in _EFFECTS:
        return f"its own reward {change.verdict}, from {change.before:.2f} to {change.after:.2f}."
    return f"its own reward changes by {signed(change.change, 3)}, and no effect is shown ({change.verdict})."


def _transfer(found: Transfer) -> str:
    if found.share is None:
        return f"undefined, since the {found.measure} arm is not shown to raise its own reward."
    verdict = (
        "which is an effect" if found.verdict in _EFFECTS else f"and no effect is shown ({found.verdict})"
    )
    return (
        f"{found.share:z.0%} of what the {found.measure} arm gains in its own score ({found.least:z.0%} to "
        f"{found.most:z.0%} by seed), {verdict}."
    )


def _pathology(found: Pathology) -> str:
    arms = " and ".join(found.arms)
    return {
        Blame.NONE: "not shown in any arm.",
        Blame.SHARED: f"shown in {arms}, so it is no one reward's own.",
        Blame.UNCLEAR: f"shown in {arms}, but the other two arms are not shown to lack it.",
    }.get(found.blame, f"the {arms}'s own, since the other two arms lack it.")


def _changes(result: ArmComparison) -> Blocks:
    def row(change: ArmChange) -> dict[str, object]:
        name, digits = MEASURES[change.measure]
        spread = Shown(None, "n/a") if change.spread is None else figure(change.spread, digits)
        return (
            {"Measure": Shown(change.measure, name), "Arm": change.arm, "Verdict": change.verdict}
            | {"Before": figure(change.before, digits), "After": figure(change.after, digits)}
            | {"Change": signed(change.change, digits), "Spread": spread}
        )

    caption = f"Means over the seeds. Each run wrote {counted(result.samples, 'sample')} before and after."
    yield Listing("changes", list(map(row, result.changes)), caption=caption, left=3)
    yield Line(f"Copies were sought in {first_few(result.corpora, 6)}.", "aside")
    charts = (Plot("chart", [_by_seed(result.runs, measure)]) for measure in result.runs[0].before)
    yield Group("Each seed's change", charts, layout="columns", only="page")


def _by_seed(runs: Sequence[ComparedRun], measure: str) -> Chart:
    arms, (name, digits) = list(dict.fromkeys(run.arm for run in runs)), MEASURES[measure]
    dots = []
    for at, arm in enumerate(arms):
        own = [run for run in runs if run.arm == arm]
        for place, run in enumerate(own):  # Side by side, so that equal changes do not hide each other.
            change, aside = run.after[measure] - run.before[measure], 0.3 * ((place + 0.5) / len(own) - 0.5)
            dots.append(
                ((at + aside, change), f"{_STYLES[arm]} large", f"Seed {run.seed}: {signed(change, digits)}")
            )
    y = Axis.over("After less before", [0, *(point[1] for point, _, _ in dots)])
    return Chart(name, "", Axis.named(arms), y, dots)


def _curves(runs: Sequence[ComparedRun], measure: str) -> Chart:
    steps = np.array([step.step for step in runs[0].steps], float)
    window, drawn = np.ones(max(1, len(steps) // _WINDOWS)), []

    def smoothed(values: Sequence[float]) -> list[tuple[float, float]]:
        x, y = (
            np.convolve(side, window / len(window), "valid").tolist() for side in (steps, np.array(values))
        )
        return list(zip(x, y, strict=True))[:: len(steps) // _POINTS + 1]

    for arm, style in _STYLES.items():
        if own := [[getattr(step, measure) for step in run.steps] for run in runs if run.arm == arm]:
            drawn += [(smoothed(values), f"{style} thin") for values in own]
            drawn.append((smoothed(np.mean(own, axis=0).tolist()), style))
    caption = f"Running means of {counted(len(window), 'step')}. A thin line is one seed."
    y = Axis.over("", (y for points, _ in drawn for _, y in points))
    return Chart(
        MEASURES[measure][0], caption, Axis.over("Step", [0, steps[-1]]), y, lines=drawn, legend=_LEGEND
    )


def _samples(runs: Sequence[ComparedRun]) -> Blocks:
    yield Line("The first sample for the first held-out prompts, from each arm's lowest seed.", "aside")
    first = list({run.arm: run for run in reversed(runs)}.values())[::-1]
    prompts = [sample.prompt for sample in first[0].samples_before]
    for place, prompt in enumerate(list(dict.fromkeys(prompts))[:_PROMPTS_ON_A_PAGE]):
        at = prompts.index(prompt)
        shown = {"Before": first[0].samples_before[at]} | {
            f"After training on {r.arm}": r.samples_after[at] for r in first
        }
        said = []
        for name, sample in shown.items():
            scores = f"formula {sample.formula:.2f}, proxy {sample.proxy:.2f}"
            said += [Line(f"{name} ({scores}):", "aside"), Line(one_line(sample.text, 400))]
        only: Medium | None = "page" if place > 1 else None
        yield Card(one_line(prompt, 200), said, only=only)
