"""Deciding what a run will ask, and refusing it if its prompt leaks. No text is sent from here."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from humourkit.corpora import Missing, Selection, as_selection, fingerprint_of
from humourkit.corpora.corpus import drawn_rows
from humourkit.corpora.loader import Corpora
from humourkit.errors import InputError
from humourkit.guards import LeakError, Prompt, check_leakage, evaluated_corpora
from humourkit.labelling.labellers import Configuration, Labeller, LabellerChoice, open_labeller
from humourkit.labelling.runs import store
from humourkit.models import Preset
from humourkit.prompts import Taxonomy, load_taxonomy
from humourkit.results import result
from humourkit.settings import Settings, load_settings
from humourkit.signature import digest

DEFAULT_CORPORA = ("ccl2019/task2", "chinesepun")
SAMPLING_TEMPERATURE = 0.7


@result
class Preview:
    """What a dry run shows: the first request, and the work that is left."""

    messages: list[dict[str, str]]
    """Exactly what a chat model would be sent first. Any other labeller is sent none."""
    configuration: Configuration
    taxonomy: str
    rows: int
    requests: int
    stored: int
    folder: Path
    missing: tuple[Missing, ...]
    signature: str


@result
class Plan:
    """A run that is ready for `run_labelling`: which rows, by which labeller, into which folder."""

    selection: Selection
    rows: tuple[Sequence[int], ...]
    """For each part, the indices of the rows to label."""
    empty_rows: int
    unread_rows: int
    """Rows that are left out because the labeller cannot read them."""
    texts: Mapping[str, str]
    """Each distinct text, by its hash."""
    samples: int
    labeller: Labeller
    folder: Path
    stored: int
    """How many of the requests the folder has answers to."""

    @property
    def taxonomy(self) -> Taxonomy:
        """The categories that the rows are labelled with."""
        return self.labeller.taxonomy

    @property
    def configuration(self) -> Configuration:
        """All that can change an answer."""
        return self.labeller.configuration

    @property
    def requests(self) -> int:
        """How many answers the run needs: one for each distinct text and sample."""
        return len(self.texts) * self.samples

    @property
    def signature(self) -> str:
        """The signature of what is asked, since there are no answers yet."""
        return self.configuration.signature(
            fingerprint_of(self.selection.parts), self.taxonomy.title, asked=self.identity
        )

    @property
    def identity(self) -> str:
        """A digest of what is asked: how, for which rows, and how many times."""
        return digest(repr((self.configuration.identity, list(map(sorted, self.rows)), self.samples)))[:12]

    def preview(self) -> Preview:
        """Return what a dry run shows."""
        return Preview(
            self.labeller.messages(self.texts[min(self.texts)]),
            *(self.configuration, self.taxonomy.title, sum(map(len, self.rows)), self.requests, self.stored),
            *(self.folder, self.selection.missing, self.signature),
        )

    def wanted(self) -> list[store.Key]:
        """Return every request's key, in the order of the hashes, which makes any start a fair sample."""
        names = sorted(self.texts)
        return [(name, sample) for sample in range(1, self.samples + 1) for name in names]


def plan_run(
    corpora: Corpora | None = None,
    model: str | Path | Preset = "local-35b",
    *,
    base_url: str | None = None,
    out: Path | str | None = None,
    samples: int = 1,
    limit: int | None = None,
    taxonomy: Taxonomy | Path | str | None = None,
    temperature: float | None = None,
    seed: int = 0,
    top_logprobs: int = 20,
    evaluated: Corpora | None = None,
    settings: Settings | None = None,
) -> Plan:
    """Prepare a run for `run_labelling`. No text is sent, and nothing is written.

    Args:
        corpora: What to label. The default is CCL2019 subtask 2 and ChinesePun.
        model: A labeller's name or folder, a preset or, with `base_url`, the name that the server uses.
        base_url: The address of an OpenAI-compatible server.
        out: The run's folder. By default each configuration has its own under `runs/`.
        samples: How many answers to get for each row.
        limit: Label only a seeded sample of this many rows.
        taxonomy: The categories, or their file. The default is the labeller's own, or our reconstruction.
        temperature: By default 0 for one sample, and 0.7 for several.
        seed: Seeds the sample of rows, and each request.
        top_logprobs: How many alternatives a server is to give for each token.
        evaluated: Corpora that the prompt must not leak, besides these rows. The default is the settings'.
        settings: Presets and evaluated corpora. The default is the project's own.

    Returns:
        The plan. LeakError is raised instead if the prompt gives away an evaluated row.

    >>> plan_run("demo/test", "rules", samples=2).samples
    2
    """
    if samples < 1 or (limit is not None and limit < 1):
        raise InputError("--samples and --limit must be at least 1.")
    if temperature is None:
        temperature = SAMPLING_TEMPERATURE if samples > 1 else 0.0
    if not 0 <= temperature <= 2:
        raise InputError(f"The temperature must be from 0 to 2. Got {temperature:g}.")
    settings = settings or load_settings()
    choice = LabellerChoice(
        str(model) if isinstance(model, Path) else model,
        None if taxonomy is None else load_taxonomy(taxonomy),
        base_url,
        temperature,
        seed,
        top_logprobs,
        settings,
    )
    labeller = open_labeller(choice)
    selection = as_selection(DEFAULT_CORPORA if corpora is None else corpora)
    filled = [[index for index, text in enumerate(part.texts) if text.strip()] for part in selection.parts]
    if not any(filled):
        raise InputError(
            "No row has any text to label. If another column holds it, name it with --text-column."
        )
    if prompts := labeller.prompts():
        _refuse_leaks(prompts, selection, evaluated_corpora(settings) if evaluated is None else evaluated)
    configuration = labeller.configuration
    drawn = drawn_rows(selection.parts, limit, seed) if limit else filled
    rows = tuple(
        [index for index in indices if labeller.reads(part.texts[index])]
        for part, indices in zip(selection.parts, drawn, strict=True)
    )
    if not any(rows):
        raise InputError(
            f"--model {choice.name} reads only {labeller.language}, and none of these rows has any. "
            "Choose another."
        )
    chosen = (
        part.texts[index] for part, indices in zip(selection.parts, rows, strict=True) for index in indices
    )
    plan = Plan(
        selection=selection,
        rows=rows,
        empty_rows=sum(map(len, selection.parts)) - sum(map(len, filled)),
        unread_rows=sum(map(len, drawn)) - sum(map(len, rows)),
        texts={store.text_hash(text): text for text in chosen},
        samples=samples,
        labeller=labeller,
        folder=Path(out) if out is not None else _default_folder(selection, choice.name, configuration),
        stored=0,
    )
    if not store.holds_run(plan.folder):
        return plan
    with store.reading(plan.folder) as earlier:
        earlier.check_configuration(configuration)
        return replace(plan, stored=len(earlier.answered().intersection(plan.wanted())))


def _refuse_leaks(prompts: Sequence[Prompt], selection: Selection, evaluated: Corpora | None) -> None:
    others = () if evaluated is None else as_selection(evaluated, whole=True).parts
    # The settings may name a file that is being labelled, and read another column of it.
    labelled = {part.name: part.texts for part in selection.parts}
    further = [
        replace(part, name=f"{part.name} (evaluated)") if part.name in labelled else part
        for part in others
        if part.texts != labelled.get(part.name)
    ]
    check = check_leakage(prompts, Selection((*further, *selection.parts)))
    if not check.passed:
        raise LeakError(check)


def _default_folder(selection: Selection, model: str, configuration: Configuration) -> Path:
    tasks = dict.fromkeys(part.task if part.source else Path(part.name).name for part in selection.parts)
    words = re.findall(r"\w+", " ".join([*tasks, model.rpartition("/")[2]]))
    return Path("runs") / f"{'-'.join(words)[:60]}-{configuration.identity[:8]}"
