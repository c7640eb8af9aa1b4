"""`humourkit rl`: proxy, rank, run and report."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from humourkit.cli.console import APP_SETTINGS, show, tell
from humourkit.cli.options import AsJson, Corpora, Overwrite, Places, Reader, TaxonomyFile
from humourkit.defaults import DEFAULT_LABELLER, POLICY, PROXY_FOLDER

app = typer.Typer(help="Use the formula, or people's grades, as a reward.", **APP_SETTINGS)

Against = Annotated[
    list[str] | None,
    Option(metavar="CORPUS", help="A further corpus whose jokes are not to be copied. May be repeated."),
]


@dataclass(frozen=True)
class _Scores:
    """Where the two scores come from."""

    proxy: Annotated[Path, Option(help="A folder from `rl proxy`.")] = Path(PROXY_FOLDER)
    labeller: Annotated[str, Option(help="The formula's labeller: what `label run --model` takes.")] = (
        DEFAULT_LABELLER
    )
    taxonomy: TaxonomyFile = None
    assume_largest: Annotated[
        bool,
        Option("--assume-largest", help="With the book's values, let the largest of several labels count."),
    ] = False


@dataclass(frozen=True)
class _Recipe:
    """The fields of `humourkit.rl.Recipe`, which is too slow to import for `--help`."""

    model: Annotated[str, Option(help="An instruction model's Hub name or folder.")] = POLICY
    steps: Annotated[int, Option(help="How many times the adapter is updated.")] = 200
    learning_rate: Annotated[float, Option(help="It stays constant.")] = 5e-5
    group: Annotated[int, Option(help="How many completions of a prompt are set against each other.")] = 8
    prompts_per_step: Annotated[int, Option(help="How many groups go into one update.")] = 2
    max_tokens: Annotated[int, Option(help="Where a completion is cut off.")] = 128
    temperature: Annotated[float, Option(help="For training and for the held-out samples.")] = 1.0
    rank: Annotated[int, Option(help="The rank of the LoRA adapter.")] = 16
    layers: Annotated[int | None, Option(help="Adapt only the last so many layers. Default: all.")] = None
    kl: Annotated[float, Option(help="The weight of the penalty for leaving the starting model.")] = 0.0
    samples: Annotated[int, Option(help="Completions of each held-out prompt, before and after.")] = 4


@app.command()
def proxy(
    reader: Reader,
    names: Corpora,
    out: Annotated[Path, Option(help="The folder to write.")] = Path(PROXY_FOLDER),
    encoder: Annotated[
        str, Option(help="A Hub name or folder, or none. auto takes one if the local extra is installed.")
    ] = "auto",
    seed: Annotated[int, Option(help="Seeds the held-out families.")] = 0,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Fit a proxy of people's funniness grades. It is scored beside n-grams and length."""
    from humourkit.rl import fit_proxy

    show(fit_proxy(reader.load(names), out, encoder=encoder, seed=seed, overwrite=overwrite), as_json)


@app.command()
def rank(
    reader: Reader,
    scores: _Scores,
    names: Annotated[list[str], Argument(metavar="FILE", help="Drafts, in any form that a corpus has.")],
    reward: Annotated[str, Option(help="formula or proxy.")] = "formula",
    best_of: Annotated[
        list[int] | None,
        Option(metavar="N", help="On graded jokes, measure how much funnier the pick of N is. Repeatable."),
    ] = None,
    every_row: Annotated[bool, Option("--all", help="Show every draft's working, however many.")] = False,
    seed: Annotated[int, Option(help="Seeds the intervals of --best-of.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Rank drafts by a reward, and show the working."""
    from humourkit.rl import rank_drafts

    drafts = reader.load(names, labels=bool(best_of))
    options = {"best_of": best_of or (), "seed": seed, "storage": reader.storage, **vars(scores)}
    show(rank_drafts(drafts, reward, **options), as_json, every_row=every_row)


@app.command()
def run(
    places: Places,
    scores: _Scores,
    recipe: _Recipe,
    reward: Annotated[str, Option(help="formula, proxy, or random for the control.")],
    out: Annotated[Path | None, Option(help="The run's folder. Default: rl-runs/REWARD-SEED.")] = None,
    seed: Annotated[int, Option(help="Seeds the adapter, the order of prompts and every sample.")] = 0,
    prompts: Annotated[
        Path | None, Option(metavar="FILE", help="Requests for a joke, one a line. Default: our own.")
    ] = None,
    against: Against = None,
    device: Annotated[str | None, Option(help="cpu or cuda. Default: a GPU if there is one.")] = None,
    save_every: Annotated[int, Option(help="The steps between checkpoints.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Train with GRPO on one reward, or resume. Every reward is logged."""
    from humourkit.corpora import load_parts
    from humourkit.rl import Recipe, run_grpo

    ran = run_grpo(
        *(reward, out, Recipe(**vars(recipe))),
        prompts=prompts,
        against=load_parts(*against, storage=places.storage, whole=True) if against else None,
        seed=seed,
        device=device,
        save_every=save_every,
        **vars(scores),
    )
    show(ran, as_json)


@app.command()
def report(
    places: Places,
    folders: Annotated[list[Path], Argument(metavar="DIR", help="Runs, or a folder that holds them.")],
    out: Annotated[Path | None, Option(help="Write an HTML page, with the curves.")] = None,
    embedder: Annotated[
        str, Option(help="For semantic diversity, or none. auto takes one if the local extra is installed.")
    ] = "auto",
    against: Against = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Compare the arms: both scores, transfer, length, diversity and copies."""
    from humourkit.corpora import load_parts
    from humourkit.reports.page import check_page_destination
    from humourkit.reports.page.rl import write_arms_page
    from humourkit.rl import compare_arms

    further = load_parts(*against, storage=places.storage, whole=True) if against else None
    if out:
        check_page_destination(out, further.files if further else (), overwrite)
    result = compare_arms(folders, embedder=embedder, against=further)
    if out:
        write_arms_page(result, out, overwrite=overwrite)
    show(result, as_json)
    tell(f"Wrote {out}" if out else "Add --out arms.html for the curves and more samples.")
