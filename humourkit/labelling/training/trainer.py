"""`label train`: from sources to a labeller's folder, with a held-out score for each category."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from humourkit.corpora import FileOptions, Storage
from humourkit.errors import InputError
from humourkit.labelling.labellers import CARD
from humourkit.labelling.labellers.learned import folders
from humourkit.labelling.labellers.learned.units import ANY
from humourkit.labelling.labellers.scope import CategoryScope, LearntRows
from humourkit.labelling.training.examples import Examples, examples_of
from humourkit.labelling.training.fit import FEWEST_EXAMPLES
from humourkit.labelling.training.models import ENCODERS, LanguageTraining, ModelTrainer
from humourkit.labelling.training.scores import LabelScore
from humourkit.labelling.training.sources import LabelSource, load_sources, source_of, taxonomy_for
from humourkit.labelling.training.tables import OWN_CLASSES
from humourkit.labelling.training.twins import twins_of
from humourkit.models.local.loader import check_local_extra, has_local_extra
from humourkit.outputs import whole_folder
from humourkit.prompts import Taxonomy
from humourkit.prompts.taxonomy import RECONSTRUCTION
from humourkit.results import result
from humourkit.signature import digest, sign

# Training holds every row in memory: about 200 kB with an encoder, and 50 kB without.
MOST_ROWS, MOST_ENCODED_ROWS = 200_000, 50_000


@result
class Training:
    """What `train_labeller` made, and how it scored on rows that it did not learn from."""

    folder: Path
    taxonomy: str
    languages: tuple[LanguageTraining, ...]
    categories: tuple[CategoryScope, ...]
    labels: tuple[LabelScore, ...]
    """The same held-out rows, by each source's own labels."""
    credits: tuple[str, ...]
    names: Mapping[str, str]
    """Each category's name, by its id."""
    notes: tuple[str, ...]
    signature: str


def train_labeller(
    sources: Any,
    out: Path | str,
    *,
    test: Any = (),
    taxonomy: Taxonomy | Path | str | None = None,
    classes: bool = False,
    encoder: str = "auto",
    fine_tune: int = 0,
    language: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    options: FileOptions | None = None,
    storage: Storage | None = None,
) -> Training:
    """Learn a labeller, score it on held-out joke families, and write it to a folder for `--model`.

    Args:
        sources: One or a list of: public corpora, labelled files or DataFrames, and runs or their folders.
        out: The folder to write.
        test: Sources to score on, in place of a fifth of the joke families. Their copies are not learnt from.
        taxonomy: The categories, or their file. The default is a run's own, or else our reconstruction.
        classes: Learn the sources' own labels as classes. That is the default if none names a category.
        encoder: A Hub name or folder, or `none`. `auto` takes one for each language if `local` is installed.
        fine_tune: For how many epochs to train the encoder itself.
        language: `zh` or `en` learns only that language, and `any` learns one model from every text.
        seed: Chooses the held-out families, the synthetic twins and the order of training.
        overwrite: Replace `out` if it holds a labeller.
        options: How to read files.
        storage: Where public corpora are kept.

    Returns:
        The held-out scores, and which categories the labeller therefore assesses.
    """
    out, notes = Path(out), list[str]()
    _check_options(out, encoder, fine_tune, language, seed, overwrite)
    if encoder == "auto" and not has_local_extra():
        encoder = "none"
        notes.append('No encoder was used, since the local extra is not installed: pip install ".[local]"')
    loaded, tests = (
        load_sources(_several(each), options or FileOptions(), storage) for each in (sources, test)
    )
    chosen = taxonomy_for([*loaded, *tests], taxonomy, classes)
    real, tested = ([source_of(each, chosen) for each in side] for side in (loaded, tests))
    _check_sources([*real, *tested], out, MOST_ROWS if encoder == "none" else MOST_ENCODED_ROWS)
    notes += [note for source in (*real, *tested) for note in source.notes]
    twins = [] if language == ANY else twins_of(real, seed)
    by_language = examples_of([*real, *twins], tested, language, _taught(real, tested, storage), seed)
    one_each = chosen.name == OWN_CLASSES and all(_has_one_class_each(source) for source in real)
    with whole_folder(out) as folder:
        trainer = ModelTrainer(chosen, one_each, encoder, fine_tune, seed, folder)
        tried = {code: trainer.model(by_language[code]) for code in ENCODERS if code in by_language}
        notes += [
            f"Too few rows are in the language {code} to learn it." for code in tried if not tried[code]
        ]
        models = list(filter(None, tried.values()))
        if tested and not any(examples.learnt.any() for examples in by_language.values()):
            raise InputError("Every row to learn from is in the test set too, or is a copy of a row there.")
        if not models:
            raise InputError(
                f"There is too little to learn from: a category needs {FEWEST_EXAMPLES} joke families that "
                "have it and as many that lack it, in one language, besides those that are held out."
            )
        ties = sum(
            np.any([e.lead_of(name) == 0 for name in chosen.ids], axis=0)[e.real].sum()
            for e in by_language.values()
        )
        notes += [f"The sources tie on a category of {ties:,} texts, which are left out for it."] * bool(ties)
        scope = tuple(each for model in models for each in model.scope)
        credits = tuple(dict.fromkeys(source.credit for source in real))
        learnt = _record(real, [by_language[model.summary.language] for model in models], folder)
        card = folders.LabellerCard(
            folders.FORMAT,
            out.resolve().name,
            {m.summary.language: m.card for m in models},
            one_each,
            scope,
            credits,
            learnt,
        )
        folders.write_labeller(folder, card, {model.summary.language: model.weights for model in models})
        if chosen.toml != RECONSTRUCTION.read_text(encoding="utf-8"):
            (folder / folders.TAXONOMY).write_text(chosen.toml, encoding="utf-8")
        scored = digest(repr([(source.texts, source.truth) for source in (*real, *tested)]))[:12]
        signature = sign(
            sources=scored, taxonomy=chosen.title, weights=folders.identity_of(folder, card), seed=seed
        )
    labels = tuple(each for model in models for each in model.labels)
    return Training(
        out,
        chosen.title,
        tuple(m.summary for m in models),
        scope,
        labels,
        credits,
        chosen.names,
        tuple(notes),
        signature,
    )


def _several(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]


def _taught(
    sources: Sequence[LabelSource], tests: Sequence[LabelSource], storage: Storage | None
) -> list[str]:
    """What the labellers of runs learnt from. It matters only if people's labels are there to score on."""
    teachers = [source.inherited for source in sources if source.inherited != LearntRows()]
    return (
        [text for each in teachers for text in each.texts(storage)]
        if tests or len(teachers) < len(sources)
        else []
    )


def _has_one_class_each(source: LabelSource) -> bool:
    return all(sum(map(bool, row)) <= 1 for row in zip(*source.truth.values(), strict=True))


def _check_options(
    out: Path, encoder: str, epochs: int, language: str | None, seed: int, overwrite: bool
) -> None:
    if epochs < 0 or seed < 0:
        raise InputError("--fine-tune and --seed must be at least 0.")
    if language not in (None, *ENCODERS):
        raise InputError(f"--language must be {' or '.join(ENCODERS)}, not {language!r}.")
    if epochs and encoder == "none":
        raise InputError("--fine-tune trains an encoder, so it cannot go with --encoder none.")
    if epochs or encoder not in ("auto", "none"):
        check_local_extra()
    if out.is_file():
        raise InputError(f"{out} is a file. A labeller needs a folder.")
    held = sorted(path.name for path in out.iterdir()) if out.is_dir() else []
    ours = {CARD, folders.TAXONOMY, folders.OWN_TEXTS}
    ours |= {name for code in ENCODERS for name in (f"weights-{code}.npz", f"encoder-{code}")}
    if held and (CARD not in held or not ours.issuperset(held)):
        raise InputError(f"{out} holds files that are not a labeller's. Choose another --out.")
    if held and not overwrite:
        raise InputError(f"{out} holds a labeller. Choose another --out, or pass --overwrite.")


def _check_sources(sources: Sequence[LabelSource], out: Path, most: int) -> None:
    if any(
        out.resolve() in file.resolve().parents
        for source in sources
        for file in source.files
        if file.name != folders.TAXONOMY
    ):
        raise InputError(f"{out} holds a source, which would be lost. Choose another --out.")
    rows = sum(len(source.labelled) for source in sources)
    if not rows:
        raise InputError("No row has a label. If a column holds them, name it with --label-column.")
    if rows > most:
        raise InputError(
            f"The sources have {rows:,} labelled rows. The limit is {MOST_ENCODED_ROWS:,} with an encoder, "
            f"and {MOST_ROWS:,} with --encoder none. Train on a sample."
        )


def _record(sources: Sequence[LabelSource], used: Sequence[Examples], folder: Path) -> LearntRows:
    """Public rows by their places, and any others' texts in a file of the folder."""
    learnt = {
        examples.texts[at]
        for examples in used
        for at in np.flatnonzero(examples.learnt & examples.real).tolist()
    }
    bits, own = dict[str, int](), set[str]()
    for source in sources:
        own.update(source.inherited.own_texts())
        for part, number in source.inherited.public.items():
            bits[part] = bits.get(part, 0) | int(number, 16)
        for at in (at for at, text in enumerate(source.texts) if text in learnt):
            if source.corpus is None:
                own.add(source.texts[at])
            else:
                row = source.corpus.row(at)
                bits[row.part] = bits.get(row.part, 0) | 1 << row.number - 1
    content = json.dumps(sorted(own), ensure_ascii=False, indent=0)
    if own:
        (folder / folders.OWN_TEXTS).write_text(content, encoding="utf-8", errors="replace")
    return LearntRows(
        {part: f"{number:x}" for part, number in bits.items()},
        {digest(content)[:32]: folders.OWN_TEXTS} if own else {},
    )
