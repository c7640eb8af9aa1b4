"""Labelling runs and taxonomies."""

from humourkit.corpora.table import counted
from humourkit.labelling import Plan, RunResult
from humourkit.labelling.runs.export import Export
from humourkit.prompts import Taxonomy
from humourkit.reports.plain import one_line, percent
from humourkit.reports.terminal.pieces import Unbroken, View, line, missing_parts, noted, signed
from humourkit.reports.terminal.tables import table
from humourkit.reports.terminal.trust import health_view

_SHOWN_FAILURES = 10


def plan_view(plan: Plan) -> View:
    yield from missing_parts(plan.selection.missing)
    yield from noted(plan.selection.notes)
    rows = counted(sum(map(len, plan.rows)), "row")
    checked = "The prompt leaks no row. " if plan.labeller.prompts() else ""
    yield line(f"{checked}Taxonomy: {plan.taxonomy.title}. Model: {plan.configuration.model}.")
    yield line(
        f"{rows} with {counted(len(plan.texts), 'distinct text')}, {counted(plan.samples, 'sample')} each: "
        f"{plan.requests - plan.stored:,} to ask, {plan.stored:,} already stored."
    )


def dry_run_view(plan: Plan) -> View:
    if not (messages := plan.preview().messages):
        yield Unbroken(plan.configuration.prompt)
    for message in messages:
        yield line(f"--- {message['role']} ---", "dim")
        yield Unbroken(message["content"])
    yield ""
    yield from plan_view(plan)
    yield Unbroken(f"Nothing was sent. Answers would go to {plan.folder}")
    yield from signed(plan.signature)


def run_view(result: RunResult) -> View:
    yield line(
        f"{result.made_by.capitalize()} {result.labelled:,} of {counted(result.rows, 'row')} "
        f"with {result.model}, under the taxonomy {result.taxonomy}.",
        "bold",
    )
    if result.empty_rows:
        yield line(f"Left out {counted(result.empty_rows, 'row')} with no text.")
    if result.unread_rows:
        yield line(
            f"Left out {counted(result.unread_rows, 'row')} with no {result.language}, which it cannot read."
        )
    speed = (
        f" in {result.seconds:,.1f} s ({result.asked / result.seconds:,.2f} a second)"
        if result.seconds
        else ""
    )
    yield line(f"Asked {result.asked:,}{speed}, and reused {counted(result.reused, 'stored answer')}.")
    if result.prompt_tokens:
        cache = "not reported" if result.cache_hit_rate is None else percent(result.cache_hit_rate)
        yield line(
            f"Tokens: {result.prompt_tokens:,} in, {result.completion_tokens:,} out. "
            f"Prefix cache hits: {cache}."
        )
    if result.without_probabilities:
        yield line(
            f"{result.without_probabilities:,} new answers came with no probabilities, which are left empty.",
            "yellow",
        )
    yield from health_view(result.health)
    if result.stopped:
        yield line(f"Stopped early, because {result.stopped}", "bold red")
    for failure in result.failures[:_SHOWN_FAILURES]:
        yield line(one_line(f"Failed: {failure.row.name}, sample {failure.sample}: {failure.reason}"), "red")
    if len(result.failures) > _SHOWN_FAILURES:
        yield line(
            f"And {len(result.failures) - _SHOWN_FAILURES:,} more failures, which --json lists.", "red"
        )
    if not result.complete:
        yield line("Run the same command again to ask for the rest.")
    yield Unbroken(f"Stored in {result.folder}. `humourkit label export` writes it as a table.")
    yield from signed(result.signature)


def export_view(export: Export) -> View:
    yield from noted(export.notes)
    records = counted(export.labelled, f"{export.made_by} record")
    yield Unbroken(f"Wrote {records} ({export.taxonomy}) to {export.out}")
    if export.calibrated:
        yield line(f"Set by calibrated thresholds: {', '.join(export.calibrated)}.")
    if export.failed or export.pending:
        yield line(
            f"{export.failed:,} failed and {export.pending:,} pending records are there without labels.",
            "yellow",
        )
    yield from signed(export.signature)


def taxonomy_view(taxonomy: Taxonomy) -> View:
    yield line(taxonomy.title, "bold")
    if taxonomy.origin == "reconstruction":
        yield line(
            "A reconstruction, not the book's taxonomy. Only the fields listed as attested are the book's.",
            "yellow",
        )
    rows = [
        (
            category.id,
            category.name,
            category.group or "bonus",
            f"G = {category.g:g} s" if category.g else f"y = {category.y:g}" if category.y else "",
            ", ".join(name for name, status in category.provenance.items() if status == "attested")
            or "nothing",
        )
        for category in taxonomy.categories
    ]
    yield table(["Id", "Name", "Group", "Value", "Attested"], rows, left=5)
