"""`humourkit label`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from humourkit.cli.commands.audit import report_leakage
from humourkit.cli.console import APP_SETTINGS, aside, show, tell
from humourkit.cli.failures import FOUND, INTERRUPTED
from humourkit.cli.options import NAMING, AsJson, OneSet, Overwrite, Reader, TaxonomyFile, corpus_names
from humourkit.errors import InputError

if TYPE_CHECKING:
    from humourkit.labelling import Progress

app = typer.Typer(help="Label how jokes work, and ask how far to trust the labels.", **APP_SETTINGS)


@app.command()
def run(
    reader: Reader,
    model: Annotated[
        str,
        Option(
            help="learned-fast, learned, local-35b, rules, a folder from `label train`, another preset, "
            "or with --provider or --base-url the server's name for it."
        ),
    ],
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="CORPUS",
            autocompletion=corpus_names,
            help=f"{NAMING} Default: ccl2019/task2 and chinesepun.",
        ),
    ] = None,
    base_url: Annotated[
        str | None, Option(help="An OpenAI-compatible server. Its key goes in HUMOURKIT_API_KEY.")
    ] = None,
    provider: Annotated[
        str | None,
        Option(help="vllm, sglang, llama.cpp, ollama, openai, deepseek or dashscope. Default: vllm."),
    ] = None,
    language: Annotated[
        str | None, Option(help="Ask a chat model in zh or en. Default: the language of most of the jokes.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="The run's folder. Default: one under runs/ for this configuration.")
    ] = None,
    samples: Annotated[int, Option(help="How many answers to get for each row.")] = 1,
    limit: Annotated[int | None, Option(help="Label a seeded sample of this many rows.")] = None,
    taxonomy: TaxonomyFile = None,
    temperature: Annotated[
        float | None, Option(help="Default: 0 for one sample, and 0.7 for several.")
    ] = None,
    seed: Annotated[int, Option(help="Seeds the sample of rows and the model's sampling.")] = 0,
    top_logprobs: Annotated[
        int, Option(help="Lower it for a server that allows fewer. 0 asks for none.")
    ] = 20,
    concurrency: Annotated[
        int | None, Option(help="Requests at a time. Default: the preset's, or the provider's.")
    ] = None,
    timeout: Annotated[float, Option(help="Seconds to wait for one answer.")] = 600,
    retries: Annotated[int, Option(help="Further tries after a time-out or a 5xx.")] = 4,
    input_price: Annotated[float | None, Option(help="The price of a million tokens read.")] = None,
    output_price: Annotated[float | None, Option(help="The price of a million tokens written.")] = None,
    max_cost: Annotated[
        float | None, Option(help="Stop before this command spends more than this, at those prices.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the prompt, the tokens and the cost, and send nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Label a corpus, or resume. If the prompt leaks an evaluated row, nothing is sent."""
    from humourkit.guards import LeakError, evaluated_corpora
    from humourkit.labelling import plan_run, run_labelling
    from humourkit.labelling.runs.plan import DEFAULT_CORPORA
    from humourkit.reports.areas.labelling import work_to_do
    from humourkit.settings import load_settings

    settings = load_settings()
    selection = reader.load(names or DEFAULT_CORPORA, labels=False)
    try:
        plan = plan_run(
            selection,
            model,
            base_url=base_url,
            provider=provider,
            language=language,
            out=out,
            samples=samples,
            limit=limit,
            taxonomy=taxonomy,
            temperature=temperature,
            seed=seed,
            top_logprobs=top_logprobs,
            input_price=input_price,
            output_price=output_price,
            evaluated=evaluated_corpora(settings, reader.storage),
            settings=settings,
        )
    except LeakError as error:
        tell("The prompt leaks, so nothing was sent.")
        report_leakage(error.result, as_json)
        return
    if dry_run:
        show(plan.preview() if as_json else plan, as_json)
        return
    aside(work_to_do(plan))
    try:
        with _progress_bar() as advance:
            result = run_labelling(
                plan,
                concurrency=concurrency,
                timeout=timeout,
                retries=retries,
                max_cost=max_cost,
                on_progress=advance,
            )
    except KeyboardInterrupt:
        tell(f"Interrupted. The answers so far are in {plan.folder}, and the same command resumes.")
        raise typer.Exit(INTERRUPTED) from None
    show(result, as_json)
    if not result.complete:
        raise typer.Exit(FOUND)


@contextmanager
def _progress_bar() -> Iterator[Callable[["Progress"], None]]:
    from humourkit.progress import progress_bar
    from humourkit.reports.areas.labelling import early_warnings

    bar = None
    warned: set[str] = set()

    def advance(progress: "Progress") -> None:
        nonlocal bar
        if bar is None:  # Made late, so that a server's start-up does not count towards the rate.
            bar = stack.enter_context(progress_bar("Labelling", progress.total, "answer"))
        if progress.failed:
            bar.set_postfix_str(f"{progress.failed:,} failed", refresh=False)
        bar.update(progress.done + progress.failed - bar.n)
        for name, warning in (early_warnings(progress.health) if progress.health else {}).items():
            if name not in warned:
                warned.add(name)
                bar.write(f"Early warning, after {progress.done:,} answers: {warning}", sys.stderr)

    with ExitStack() as stack:
        yield advance
    if bar is not None and not sys.stderr.isatty():
        tell(str(bar))  # A log of a run always says how far it got.


@app.command()
def serve(
    name: Annotated[str, Argument(metavar="NAME", help="A preset, such as local-35b.")],
    vllm_args: Annotated[
        list[str] | None,
        Argument(metavar="-- VLLM_OPTION", help="Passed on to vLLM, such as -- --data-parallel-size 4."),
    ] = None,
) -> None:
    """Start vLLM for a preset. It serves on 127.0.0.1 until Ctrl-C."""
    from humourkit import models
    from humourkit.labelling.labellers import LABELLERS
    from humourkit.settings import load_settings

    if name in LABELLERS:
        raise InputError(f"{name} needs no server. Use it directly: label run --model {name}")
    try:
        models.serve(models.find_preset(name, settings=load_settings()), vllm_args or ())
    except KeyboardInterrupt:
        tell("Stopped.")


@app.command()
def export(
    folders: OneSet,
    out: Annotated[Path, Option(help="A CSV, JSONL, Parquet or xlsx file.")],
    calibration: Annotated[
        Path | None, Option(help="Thresholds from `label validate --save-calibration`, to set the labels by.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Write a run's labels and probabilities. There is one record for each row and sample."""
    from humourkit.labelling import export_run

    show(export_run(folders, out, calibration=calibration, overwrite=overwrite), as_json)
