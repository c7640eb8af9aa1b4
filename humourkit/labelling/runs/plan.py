"""Deciding what a run will ask, and refusing it if its prompt leaks. No text is sent from here."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from humourkit.corpora import Missing, Selection, as_selection, fingerprint_of
from humourkit.corpora.corpus import drawn_rows
from humourkit.corpora.loader import Corpora
from humourkit.errors import InputError
from humourkit.guards import LeakError, Prompt, check_leakage, evaluated_corpora
from humourkit.labelling.labellers import Configuration, Labeller, LabellerChoice, open_labeller
from humourkit.labelling.labellers.costs import price_from
from humourkit.labelling.runs import store
from humourkit.languages import LANGUAGES, detect_language, find_language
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
    prompt_language: str | None
    prompt_tokens: int
    """About how many tokens a chat model would read for the requests that are left."""
    completion_tokens: int
    cost: float | None
    """About what they would cost, if a price was given."""
    notes: tuple[str, ...]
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
    notes: tuple[str, ...] = ()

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
        answered = set[store.Key]()
        if self.stored:
            with store.reading(self.folder) as earlier:
                answered = earlier.answered()
        labeller = self.labeller
        tokens = labeller.tokens_for([self.texts[key[0]] for key in self.wanted() if key not in answered])
        return Preview(
            labeller.messages(self.texts[min(self.texts)]),
            *(self.configuration, self.taxonomy.title, sum(map(len, self.rows)), self.requests, self.stored),
            *(labeller.prompt_language, *tokens, labeller.price.of(*tokens) if labeller.price else None),
            *(self.notes, self.folder, self.selection.missing, self.signature),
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
    provider: str | None = None,
    language: str | None = None,
    out: Path | str | None = None,
    samples: int = 1,
    limit: int | None = None,
    taxonomy: Taxonomy | Path | str | None = None,
    temperature: float | None = None,
    seed: int = 0,
    top_logprobs: int = 20,
    input_price: float | None = None,
    output_price: float | None = None,
    evaluated: Corpora | None = None,
    settings: Settings | None = None,
) -> Plan:
    """Prepare a run for `run_labelling`. No text is sent, and nothing is written.

    Args:
        corpora: What to label. The default is CCL2019 subtask 2 and ChinesePun.
        model: A labeller's name or folder, a preset or, on a server, the name that it uses.
        base_url: The address of an OpenAI-compatible server.
        provider: The kind of server, such as `ollama` or `openai`, which also gives its usual address.
        language: The code of the language to ask a chat model in. The default is that of most rows.
        out: The run's folder. By default each configuration has its own under `runs/`.
        samples: How many answers to get for each row.
        limit: Label only a seeded sample of this many rows.
        taxonomy: The categories, or their file. The default is the labeller's own, or our reconstruction.
        temperature: By default 0 for one sample, and 0.7 for several.
        seed: Seeds the sample of rows, and each request.
        top_logprobs: How many alternatives a server is to give for each token.
        input_price: The price of a million tokens that a chat model reads, for estimates and limits.
        output_price: The same for those that it writes.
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
        provider,
        language and find_language(language).code,
        price_from(input_price, output_price),
    )
    labeller = open_labeller(choice)
    selection = as_selection(DEFAULT_CORPORA if corpora is None else corpora)
    filled = [[index for index, text in enumerate(part.texts) if text.strip()] for part in selection.parts]
    if not any(filled):
        raise InputError(
            "No row has any text to label. If another column holds it, name it with --text-column."
        )
    labeller = labeller.for_texts(text for part in selection.parts for text in part.texts)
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
    plan = replace(plan, notes=tuple(_lack_of_wording(labeller, chosen=bool(language))))
    if not store.holds_run(plan.folder):
        beside = () if out is not None or language else _runs_in_other_languages(plan)
        return replace(plan, notes=(*plan.notes, *beside))
    with store.reading(plan.folder) as earlier:
        _check_language(earlier, labeller)
        earlier.check_configuration(configuration)
        earlier.check_identity(labeller.identity)
        return replace(plan, stored=len(earlier.answered().intersection(plan.wanted())))


def _lack_of_wording(labeller: Labeller, *, chosen: bool) -> Iterator[str]:
    wanted, used = labeller.choice.language, labeller.prompt_language
    if wanted and used and wanted != used:
        lack = f"The taxonomy has no wording in {find_language(wanted).name}"
        if chosen:
            raise InputError(f"{lack}. Add a [wording.{wanted}] table to it, or leave out --language.")
        yield f"{lack}, the language of most of these jokes, so it is used in {find_language(used).name}."


def _check_language(earlier: store.Store, labeller: Labeller) -> None:
    if labeller.prompt_language and earlier.changes_in(labeller.configuration) == ["prompt"]:
        prompts = earlier.meta("configuration")["prompt"], labeller.configuration.prompt
        theirs, ours = (detect_language([prompt])[0] for prompt in prompts)
        if theirs != ours:
            raise InputError(
                f"{earlier.folder} was asked in {theirs.name}, and this run would ask in {ours.name}. To "
                f"continue it, use --language {theirs.code}. To ask in {ours.name}, choose another --out."
            )


def _runs_in_other_languages(plan: Plan) -> Iterator[str]:
    """A run that starts afresh beside one of these would pay for its answers again, unawares."""
    choice = plan.labeller.choice
    for other in (each for each in LANGUAGES if plan.labeller.prompt_language not in (None, each.code)):
        configuration = open_labeller(replace(choice, language=other.code)).configuration
        if store.holds_run(folder := _default_folder(plan.selection, choice.name, configuration)):
            yield f"{folder} has this run in {other.name}. To continue that one, use --language {other.code}."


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
