"""Deciding what a run will ask, and refusing it if its prompt leaks. No text is sent from here."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from humourkit.corpora import Missing, Selection, as_selection, fingerprint_of
from humourkit.corpora.corpus import drawn_rows
from humourkit.corpora.loader import Corpora
from humourkit.errors import InputError
from humourkit.guards import LeakError, check_leakage, evaluated_corpora, prompts_of
from humourkit.labelling.runs import store
from humourkit.labelling.runs.configuration import Configuration
from humourkit.models import Endpoint, Preset, Sampling, find_preset, locate
from humourkit.prompts import Taxonomy, answer_schema, instructions_for, load_taxonomy, messages_for
from humourkit.results import result
from humourkit.settings import Settings, load_settings
from humourkit.signature import digest

DEFAULT_CORPORA = ("ccl2019/task2", "chinesepun")
SAMPLING_TEMPERATURE = 0.7


@result
class Preview:
    messages: list[dict[str, str]]
    """The first request's, exactly."""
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
    selection: Selection
    rows: tuple[Sequence[int], ...]
    """For each part, the indices of the rows to label."""
    empty_rows: int
    unread_rows: int
    """Rows with no Chinese, which the rules leave out."""
    texts: Mapping[str, str]
    """Each distinct text, by its hash."""
    samples: int
    taxonomy: Taxonomy
    configuration: Configuration
    endpoint: Endpoint
    folder: Path
    stored: int
    """How many of the requests the folder has answers to."""

    @property
    def requests(self) -> int:
        return len(self.texts) * self.samples

    @property
    def signature(self) -> str:
        return self.configuration.signature(
            fingerprint_of(self.selection.parts), self.taxonomy.title, asked=self.identity
        )

    @property
    def identity(self) -> str:
        """A digest of what is asked: how, for which rows, and how many times."""
        return digest(repr((self.configuration.identity, list(map(sorted, self.rows)), self.samples)))[:12]

    def preview(self) -> Preview:
        messages = messages_for(self.configuration.prompt, self.texts[min(self.texts)])
        work = sum(map(len, self.rows)), self.requests, self.stored
        return Preview(
            messages,
            self.configuration,
            self.taxonomy.title,
            *work,
            self.folder,
            self.selection.missing,
            self.signature,
        )

    def wanted(self) -> list[store.Key]:
        """In the order of their hashes, so that the first answers are a fair sample of a sorted corpus."""
        names = sorted(self.texts)
        return [(name, sample) for sample in range(1, self.samples + 1) for name in names]


def plan_run(
    corpora: Corpora | None = None,
    model: str | Preset = "local-35b",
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
    """Prepare a run for `run_labelling`. Raises LeakError if the prompt gives away an evaluated row.

    The temperature is 0 for one sample and 0.7 for several. `limit` takes a seeded sample of rows.
    `evaluated` defaults to the corpora in the settings, and the rows to label are always checked.
    """
    if samples < 1 or (limit is not None and limit < 1):
        raise InputError("--samples and --limit must be at least 1.")
    if temperature is None:
        temperature = SAMPLING_TEMPERATURE if samples > 1 else 0.0
    if not 0 <= temperature <= 2:
        raise InputError(f"The temperature must be from 0 to 2. Got {temperature:g}.")
    settings = settings or load_settings()
    preset = model if isinstance(model, Preset) else find_preset(model, base_url, settings)
    taxonomy = load_taxonomy(taxonomy)
    selection = as_selection(DEFAULT_CORPORA if corpora is None else corpora)
    filled = [[index for index, text in enumerate(part.texts) if text.strip()] for part in selection.parts]
    if not any(filled):
        raise InputError(
            "No row has any text to label. If another column holds it, name it with --text-column."
        )
    if preset.engine == "rules":  # They have no prompt to leak.
        from humourkit.labelling.labellers.rules import rules_configuration

        endpoint, configuration = locate(preset), rules_configuration(taxonomy)
    else:
        _refuse_leaks(taxonomy, selection, evaluated_corpora(settings) if evaluated is None else evaluated)
        endpoint = locate(preset)
        sampling = Sampling(
            temperature=float(temperature),
            seed=seed,
            top_logprobs=max(0, top_logprobs),
            max_tokens=80 + 20 * len(taxonomy.categories),
        )
        configuration = Configuration(
            endpoint.model,
            instructions_for(taxonomy),
            answer_schema(taxonomy),
            asdict(sampling),
            precision=endpoint.precision,
        )
    rows = drawn_rows(selection.parts, limit, seed) if limit else filled
    drawn = sum(map(len, rows))
    if preset.engine == "rules":
        rows = _in_chinese(selection, rows)
    chosen = (
        part.texts[index] for part, indices in zip(selection.parts, rows, strict=True) for index in indices
    )
    plan = Plan(
        selection=selection,
        rows=tuple(rows),
        empty_rows=sum(map(len, selection.parts)) - sum(map(len, filled)),
        unread_rows=drawn - sum(map(len, rows)),
        texts={store.text_hash(text): text for text in chosen},
        samples=samples,
        taxonomy=taxonomy,
        configuration=configuration,
        endpoint=endpoint,
        folder=Path(out) if out is not None else _default_folder(selection, preset, configuration),
        stored=0,
    )
    if not store.holds_run(plan.folder):
        return plan
    with store.reading(plan.folder) as earlier:
        earlier.check_configuration(configuration)
        return replace(plan, stored=len(earlier.answered().intersection(plan.wanted())))


def _in_chinese(selection: Selection, rows: Sequence[Sequence[int]]) -> list[list[int]]:
    """The rules would answer "none" for a text that they cannot read."""
    from humourkit.labelling.labellers.rules import CLAUSE

    kept = [
        [index for index in indices if CLAUSE.search(part.texts[index])]
        for part, indices in zip(selection.parts, rows, strict=True)
    ]
    if not any(kept):
        raise InputError(
            "The rules read only Chinese, and none of these rows has any. Choose another --model."
        )
    return kept


def _refuse_leaks(taxonomy: Taxonomy, selection: Selection, evaluated: Corpora | None) -> None:
    others = () if evaluated is None else as_selection(evaluated, whole=True).parts
    # The settings may name a file that is being labelled, and read another column of it.
    labelled = {part.name: part.texts for part in selection.parts}
    further = [
        replace(part, name=f"{part.name} (evaluated)") if part.name in labelled else part
        for part in others
        if part.texts != labelled.get(part.name)
    ]
    result = check_leakage(prompts_of(taxonomy), Selection((*further, *selection.parts)))
    if not result.passed:
        raise LeakError(result)


def _default_folder(selection: Selection, preset: Preset, configuration: Configuration) -> Path:
    tasks = dict.fromkeys(part.task if part.source else Path(part.name).name for part in selection.parts)
    words = re.findall(r"\w+", " ".join([*tasks, preset.name.rpartition("/")[2]]))
    return Path("runs") / f"{'-'.join(words)[:60]}-{configuration.identity[:8]}"
