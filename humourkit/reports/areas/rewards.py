"""What a proxy, a ranking of drafts and a training run say."""

from collections.abc import Sequence

from humourkit.corpora.table import counted
from humourkit.reports.areas.phrases import ROW, and_more, interval, opening, records, withheld
from humourkit.reports.blocks import Blocks, Card, Group, Line, Listing, Title
from humourkit.rl import GrpoRun, ProxyFit, Ranking
from humourkit.rl.formula import HELD_G, FormulaWorking, Term
from humourkit.rl.proxy import ProxyWorking
from humourkit.rl.ranking import BestOf, RankedDraft
from humourkit.rl.runs import RunCard
from humourkit.wording import Shown, figure, one_line, percent

MEASURES = {
    "formula": ("Formula, s", 3),
    "proxy": ("Proxy, grade", 3),
    "length": ("Length, characters", 1),
    "lexical": ("Lexical diversity", 3),
    "semantic": ("Semantic diversity", 3),
    "copies": ("Copies", 1),
}
"""Each measure's heading, and its decimal places."""
_DRAFTS_SHOWN, _DRAFTS_BESIDE_BEST_OF, _TERMS_SHOWN = 30, 3, 4


def signed(value: float, digits: int) -> Shown:
    """Show a change with its sign."""
    return Shown(value, f"{value:+z.{digits}f}")


def proxy_fit(result: ProxyFit) -> Blocks:
    """Say what a proxy learnt from, and how it ranks the held-out rows beside the baselines."""
    yield Title("proxy", result.corpus)
    yield from opening(result.missing, result.notes)
    yield Line(f"Wrote a proxy to {result.folder}", "strong", whole=True)
    reads = (
        f"character n-grams, length and {result.encoder}"
        if result.encoder
        else "character n-grams and length"
    )
    yield Line(f"It learnt from {counted(result.learnt, 'row')} of {result.corpus}, and reads {reads}.")
    rows = (
        {"Model": each.model, "ρ [95%]": interval(each.rho, 3)}
        | ({"Proxy's lead [95%]": interval(each.proxy_lead, 3)} if each.proxy_lead else {})
        for each in result.models
    )
    yield Listing(
        "models", rows, f"Spearman's ρ with the grades of {counted(result.held_out, 'held-out row')}"
    )
    yield from withheld((each.model, each.rho) for each in result.models)
    if (result.models[0].rho.low or 0) <= 0:
        yield Line("The proxy cannot be told from chance, so training on it will say little.", "caution")


def ranking(result: Ranking, every_row: bool = False) -> Blocks:
    """Say the first drafts, or `every_row`, with the working of each, and then any best-of-n."""
    yield Title("ranking", result.scorer)
    yield from opening(result.missing, result.notes)
    yield Line(
        f"{counted(len(result.drafts), 'draft')}, ranked by the {result.reward}: {result.scorer}", "strong"
    )
    if result.proxy_rho:
        yield Line(f"Its ρ with held-out grades is {interval(result.proxy_rho)}.")
    else:
        yield Line(f"Not from the book: {' '.join(result.assumptions)}", "caution")
        yield Line("G and y are means over the labeller's probabilities. They do not measure funniness.")
    most = None if every_row else _DRAFTS_BESIDE_BEST_OF if result.best_of else _DRAFTS_SHOWN
    yield Group("The working", map(_draft, result.drafts[:most]))
    yield from and_more(result.drafts, most, "--all and --json give")
    parts = "mean grams length encoder" if result.proxy_rho else "g y g_is_held evidence"
    working = " ".join(f"working.{part}" for part in [*parts.split(), "was_read"])
    yield records("drafts", result.drafts, f"rank {ROW} score {working}")
    if result.best_of:
        yield from _best_of(result.best_of)


def _draft(draft: RankedDraft) -> Card:
    working = draft.working
    if not working.was_read:
        said = ["Not read."]
    else:
        said = _proxy_working(working) if isinstance(working, ProxyWorking) else _formula_working(working)
    lines = [Line(text, "aside" if at else "") for at, text in enumerate(said)]
    return Card(f"{draft.rank}. {one_line(draft.row.text, 200)}  (row {draft.row.number})", lines)


def _proxy_working(working: ProxyWorking) -> list[str]:
    parts = {"n-grams": working.grams, "length": working.length, "the encoder": working.encoder}
    added = "".join(f" {'−' if v < 0 else '+'} {abs(v):.2f} from {name}" for name, v in parts.items() if v)
    kept = abs(working.mean + sum(parts.values()) - working.score) > 1e-4
    return [f"mean {working.mean:.2f}{added} = {working.score:.2f}{', the end of its range' * kept}"]


def _formula_working(working: FormulaWorking) -> list[str]:
    def listed(terms: Sequence[Term], form: str) -> str:
        named = [f"{t.category} {percent(t.probability)} ({form.format(t.value)})" for t in terms]
        return ", ".join(named[:_TERMS_SHOWN]) + ", …" * (len(named) > _TERMS_SHOWN)

    g = "held, since no mechanism is assessed" if working.g_is_held else listed(working.mechanisms, "{:g} s")
    pun = f". Likeliest pun: {one_line(working.evidence, 40)}" if working.evidence else ""
    return [
        f"y {working.y:.2f} × G {working.g:.2f} s = {working.score:.2f} s",
        f"y: {listed(working.bonuses, '×{:g}') or 'no bonus'}{pun}",
        f"G: {g or 'no mechanism'}",
    ]


def _best_of(found: BestOf) -> Blocks:
    rows = (
        {"n": gain.n, "By the reward [95%]": interval(gain.by_reward, 3)}
        | {"By length [95%]": interval(gain.by_length, 3), "By the grade itself": figure(gain.by_grade, 3)}
        for gain in found.gains
    )
    caption = (
        f"On {counted(found.rows, 'held-out joke')}, whose mean grade is {found.mean_grade:.2f} with a "
        f"standard deviation of {found.grade_sd:.2f}."
    )
    yield Listing("best_of", rows, "How much funnier the pick of n is than a random joke", caption)
    yield from withheld((f"n = {gain.n}", gain.by_reward) for gain in found.gains)
    if found.learnt_rows:
        yield Line(f"Left out {counted(found.learnt_rows, 'row')} that it learnt from, or copies.", "aside")


def formula_limits(card: RunCard) -> Blocks:
    """Yield what the formula's reward rests on in a run."""
    held = f" No mechanism is among them, so G is held at {HELD_G:g} s and only y varies." * card.g_is_held
    yield Line(
        f"The formula has the values of {card.taxonomy}, and the labels of {card.labeller}, which assesses "
        f"{', '.join(card.assessed)} in this language.{held}",
        "caution",
    )


def grpo_run(result: GrpoRun) -> Blocks:
    """Say how a run moved both scores and the length."""
    card, steps = result.card, result.card.recipe.steps
    yield Title("training run", card.recipe.model)
    resumed = "" if not result.resumed_from else f" It resumed after step {result.resumed_from:,}."
    resumed = " It had ended already." if result.resumed_from == steps else resumed
    yield Line(
        f"Trained {card.recipe.model} on the {card.reward} reward for {counted(steps, 'step')}.{resumed}",
        "strong",
    )
    yield Line(f"The adapter is in {result.adapter}", whole=True)
    yield from formula_limits(card)
    rows = (
        {"Measure": name, "Before": figure(each.before, digits), "After": figure(each.after, digits)}
        | {"Change": signed(each.after - each.before, digits)}
        for each in result.shifts
        for name, digits in [MEASURES[each.measure]]
    )
    yield Listing("shifts", rows, f"Means of {counted(result.samples, 'sample')} for held-out prompts")
    yield Line(
        "One run cannot show an effect. `humourkit rl report` compares seeds and the control.", "aside"
    )
