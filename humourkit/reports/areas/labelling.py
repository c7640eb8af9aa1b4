"""What labelling says: a taxonomy, a plan, a run, its health and its exports."""

import math
from collections.abc import Mapping, Sequence

from humourkit.corpora.table import counted
from humourkit.labelling import NO_MECHANISM, Calibration, Health, Plan, RunResult
from humourkit.labelling.runs.export import ConsensusExport, Export
from humourkit.labelling.runs.plan import Preview
from humourkit.languages import find_language
from humourkit.prompts import Taxonomy
from humourkit.reports.areas.phrases import NOT_ASSESSED, ROW, interval, lines, opening, records
from humourkit.reports.blocks import Blocks, Group, Line, Listing, Plot
from humourkit.stats import FEWEST_FAMILIES
from humourkit.stats.intervals import UNDEFINED
from humourkit.wording import Shown, percent

_FAILURES_SHOWN = 10


def taxonomy(result: Taxonomy) -> Blocks:
    """Say each category, its value, and which of its fields are the book's."""
    yield Line(result.title, "strong")
    if result.origin == "reconstruction":
        attested = "Only the fields listed as attested are the book's."
        yield Line(f"A reconstruction, not the book's taxonomy. {attested}", "caution")
    rows, english = [], result.in_language("en").names
    english = {} if english == result.names else english
    for each in result.categories:
        value = Shown(
            each.g or each.y, f"G = {each.g:g} s" if each.g else f"y = {each.y:g}" if each.y else ""
        )
        fields = ", ".join(name for name, how in each.provenance.items() if how == "attested") or "nothing"
        group = each.group or "bonus"
        names = {"Name": each.name} | ({"English": english[each.id]} if english else {})
        rows.append({"Id": each.id, **names, "Group": group, "Value": value, "Attested": fields})
    yield Listing("categories", rows, left=len(rows[0]))


def work_to_do(plan: Plan) -> Blocks:
    """Say what a run is about to ask, and what it has stored already."""
    yield from opening(plan.selection.missing, (*plan.selection.notes, *plan.notes))
    checked = "The prompt leaks no row. " if plan.labeller.prompts() else ""
    yield Line(f"{checked}Taxonomy: {plan.taxonomy.title}. Model: {plan.configuration.model}.")
    if code := plan.labeller.prompt_language:
        provider = plan.configuration.sampling.get("provider")
        written_for = f" Requests are written for {provider}." if provider else ""
        yield Line(f"The prompt is in {find_language(code).name}, which --language can change.{written_for}")
    rows, texts = counted(sum(map(len, plan.rows)), "row"), counted(len(plan.texts), "distinct text")
    yield Line(
        f"{rows} with {texts}, {counted(plan.samples, 'sample')} each: "
        f"{plan.requests - plan.stored:,} to ask, {plan.stored:,} already stored."
    )


def dry_run(plan: Plan) -> Blocks:
    """Say a plan's preview, and the work that it would do."""
    return preview(plan.preview(), work_to_do(plan))


def preview(result: Preview, work: Blocks | None = None) -> Blocks:
    """Say the first request of a run as it would be sent, and then the `work` or a line on it."""
    if not result.messages:
        yield Line(result.configuration.prompt, whole=True)
    for message in result.messages:
        yield Line(f"--- {message['role']} ---", "aside")
        yield Line(message["content"], whole=True)
    yield Listing("messages", result.messages, only="tables")
    to_ask = f"{result.requests - result.stored:,} to ask, {result.stored:,} already stored."
    yield Group("The work to do", work or [*opening(result.missing), Line(to_ask)])
    if result.prompt_tokens:
        tokens = f"about {result.prompt_tokens:,} in and {result.completion_tokens:,} out"
        yield Line(f"Tokens: {tokens}, estimated without the model's tokenizer.")
        yield Line(
            "For the cost, give --input-price and --output-price, each for a million tokens."
            if result.cost is None
            else f"Cost: about {_money(result.cost)} at your prices. --max-cost sets a firm limit."
        )
    yield Line(f"Nothing was sent. Answers would go to {result.folder}", whole=True)


def _money(amount: float) -> str:
    return (
        f"{amount:,.2f}" if amount >= 1 or not amount else f"{amount:.{2 - math.floor(math.log10(amount))}f}"
    )


def run_result(result: RunResult) -> Blocks:
    """Say what a run labelled, at what cost, how healthy the labels are, and what failed."""
    asked_in = f"asked in {find_language(code).name}, " if (code := result.prompt_language) else ""
    yield Line(
        f"{result.made_by.capitalize()} {result.labelled:,} of {counted(result.rows, 'row')} "
        f"with {result.model}, {asked_in}under the taxonomy {result.taxonomy}.",
        "strong",
    )
    if result.empty_rows:
        yield Line(f"Left out {counted(result.empty_rows, 'row')} with no text.")
    if unread := result.unread_rows:
        yield Line(f"Left out {counted(unread, 'row')} with no {result.language}, which it cannot read.")
    seconds = result.seconds
    speed = f" in {seconds:,.1f} s ({result.asked / seconds:,.2f} a second)" if seconds else ""
    yield Line(f"Asked {result.asked:,}{speed}, and reused {counted(result.reused, 'stored answer')}.")
    if result.prompt_tokens:
        cache = "not reported" if result.cache_hit_rate is None else percent(result.cache_hit_rate)
        tokens = f"{result.prompt_tokens:,} in, {result.completion_tokens:,} out"
        yield Line(f"Tokens: {tokens}. Prefix cache hits: {cache}.")
    if result.cost is not None:
        yield Line(f"Cost: {_money(result.cost)} at your prices.")
    if without := result.without_probabilities:
        yield Line(
            f"{without:,} new answers came with no probabilities for some or all categories, since the "
            f"logprobs were too few to fix them. Those {result.absent_probabilities:,} are left empty.",
            "caution",
        )
    yield from health(result.health)
    if result.stopped:
        yield Line(f"Stopped early, because {result.stopped}", "bad")
    for failure in result.failures[:_FAILURES_SHOWN]:
        yield Line(f"Failed: {failure.row.name}, sample {failure.sample}: {failure.reason}", "bad")
    if (more := len(result.failures) - _FAILURES_SHOWN) > 0:
        yield Line(f"And {more:,} more failures, which --json lists.", "bad")
    yield records("failures", result.failures, f"{ROW} sample reason")
    if result.rerun_helps:
        yield Line("Run the same command again to ask for the rest.")
    yield Line(f"Stored in {result.folder}. `humourkit label export` writes it as a table.", whole=True)


def health(result: Health, names: Mapping[str, str] | None = None, run: str | None = None) -> Blocks:
    """Say whether a `run`'s labels tell rows apart. A page plots each category's share, under its `names`."""
    if result.rows:
        yield from _shares(result, names or {}, {"run": run} if run else {})
    yield from not_assessed(result.not_assessed)


def _shares(result: Health, names: Mapping[str, str], about: Mapping[str, str]) -> Blocks:
    left_out = f" Left out: {counted(result.left_out, 'row')} with no answer." if result.left_out else ""
    tied = f" The votes tie on some label of {counted(result.unsettled, 'row')}." if result.unsettled else ""
    unseen = result.mechanisms_not_assessed
    tied += f" In {unseen:,}, no mechanism was assessed." if unseen else ""
    yield Line(
        f"Label health. Of {counted(result.rows, 'labelled row')}, {result.no_mechanism:,} have no "
        f"mechanism, {result.purely_logical:,} only logical ones and {result.purely_imagistic:,} only "
        f"imagistic ones.{tied}{left_out}",
        "aside",
    )
    warnings, counts = early_warnings(result), {**result.counts, NO_MECHANISM: result.no_mechanism}
    rows = [
        {"Category": name, "Status": "assessed", "Rows": count, "Share": interval(result.shares[name])}
        for name, count in counts.items()
    ] + [
        {"Category": name, "Status": NOT_ASSESSED, "Rows": None, "Share": interval(UNDEFINED)}
        for name in result.not_assessed
    ]
    yield Plot("shares", [rows, names, warnings], listing=Listing("health", rows, about=about), only="page")
    yield from lines(warnings.values(), "caution")
    if result.unused:
        yield Line(f"Never used: {', '.join(result.unused)}.", "caution")
    if not result.c1_testable:
        yield Line(
            f"Too few rows to test claim C1: {result.purely_imagistic:,} are purely imagistic and "
            f"{result.purely_logical:,} purely logical, and it needs {FEWEST_FAMILIES} joke families "
            "of each.",
            "caution",
        )


def early_warnings(result: Health) -> dict[str, str]:
    """Return the warnings on health that need no complete run, each under the category that it is about."""
    unit = "rows" if result.families == result.rows else "joke families"
    warnings = {
        name: f"{name} is on {percent(result.shares[name].value)} of {unit}, so it says little."
        for name in result.overused
    }
    if result.mostly_no_mechanism:
        warnings[NO_MECHANISM] = f"{percent(result.shares[NO_MECHANISM].value)} of {unit} have no mechanism."
    return warnings


def not_assessed(categories: Sequence[str]) -> Blocks:
    """Say which categories the labeller could not assess, if there are any."""
    if listed := ", ".join(categories):
        yield Line(f"The labeller cannot detect {listed}, so these are not assessed.", "caution")


def export(result: Export) -> Blocks:
    """Say how many records were written, and where."""
    yield from opening((), result.notes)
    written = counted(result.labelled, f"{result.made_by} record")
    yield Line(f"Wrote {written} ({result.taxonomy}) to {result.out}", whole=True)
    if result.calibrated:
        yield Line(f"Set by calibrated thresholds: {', '.join(result.calibrated)}.")
    if result.failed or result.pending:
        unlabelled = f"{result.failed:,} failed and {result.pending:,} pending records"
        yield Line(f"{unlabelled} are there without labels.", "caution")


def consensus_export(result: ConsensusExport) -> Blocks:
    """Say on how many rows a consensus was written, and where."""
    yield from opening((), result.notes)
    left_out = f" Left out {result.left_out:,} that not every run labelled." if result.left_out else ""
    tied = f" The votes tie on {result.unsettled:,}: see the column unsettled." if result.unsettled else ""
    yield Line(f"Wrote the consensus on {result.rows:,} rows to {result.out}.{tied}{left_out}", whole=True)


def calibration(result: Calibration) -> Blocks:
    """Say the probability from which each category counts as present."""
    rows = ({"Category": name, "Threshold": Shown(at, f"{at:.4g}")} for name, at in result.thresholds.items())
    yield Listing("thresholds", rows, f"Thresholds for {result.model}")
