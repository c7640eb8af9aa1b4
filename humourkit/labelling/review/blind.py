"""Starting a blind review, or taking one up again."""

from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from pathlib import Path

from humourkit.corpora import Selection, as_selection
from humourkit.corpora.corpus import drawing_order
from humourkit.corpora.loader import Corpora
from humourkit.errors import InputError
from humourkit.labelling.review import ledger
from humourkit.labelling.review.folders import (
    check_taxonomy,
    configuration_for,
    default_folder,
    earlier_run,
    mixed,
)
from humourkit.labelling.review.sample import DEFAULT_SAMPLE, first_of_each_family, with_repeats
from humourkit.labelling.review.summary import Review, open_review
from humourkit.labelling.runs.configuration import Labeller
from humourkit.labelling.runs.records import Run
from humourkit.labelling.runs.store import text_hash
from humourkit.prompts import Taxonomy, load_taxonomy


def prepare_review(
    corpora: Corpora,
    annotator: str,
    *,
    sample: int | None = None,
    repeats: int | None = None,
    seed: int = 0,
    taxonomy: Taxonomy | Path | str | None = None,
    out: Path | str | None = None,
) -> Review:
    """Make a person's run, with one row from each of `sample` joke families, or reopen it.

    A new run has 300 rows, of which one in twenty comes round again. A run can grow, and never shrinks.
    """
    if (sample is not None and sample < 1) or (repeats is not None and repeats < 0):
        raise InputError("--sample must be at least 1, and --repeats at least 0.")
    selection = as_selection(corpora)
    chosen = load_taxonomy(taxonomy)
    configuration = configuration_for(annotator, Labeller.HUMAN, seed, chosen)
    folder = Path(out) if out is not None else default_folder(selection.parts, configuration, chosen)
    if earlier := earlier_run(folder, configuration):
        if taxonomy is not None:
            check_taxonomy(earlier, chosen)
        # A person keeps the definitions that they started with, whatever a later release ships.
        configuration, chosen = earlier.configuration, earlier.taxonomy
    queued = [showing.key for showing in ledger.showings_in(folder)]
    hashes = {name for name, _ in queued}
    order = drawing_order(selection.parts, seed)
    texts = [selection.parts[part].texts[row] for part, row in order]
    if not texts:
        raise InputError("The corpus has no rows with text.")

    notes = list(selection.notes)
    wanted = sample or len(hashes) or DEFAULT_SAMPLE
    changed = bool(earlier and hashes and _has_changed(earlier, selection, hashes, texts))
    if changed:
        notes.append("The corpus has changed since the sample was drawn. The sample stays as it was.")
    growth = 0 if changed else max(0, wanted - len(hashes))
    drawn = list(islice(first_of_each_family(texts, hashes), growth))
    if len(drawn) < growth:
        notes.append(f"The corpus has only {len(hashes) + len(drawn):,} joke families, and all are drawn.")
    elif wanted < len(hashes):
        notes.append(f"The run already has {len(hashes):,} rows, and keeps them all.")
    turns = with_repeats(queued, [text_hash(texts[index]) for index in drawn], repeats, seed)

    with ledger.writing(folder, configuration, chosen) as book:
        if drawn:
            names = [part.name for part in selection.parts]
            for at, part in enumerate(selection.parts):
                book.run.add_rows(part, [order[i].row for i in drawn if order[i].part == at], 1, names)
        book.enqueue((key, {}) for key in turns)
    return replace(
        open_review(folder),
        covering_limit=None if changed else _covering_limit(texts, hashes | {name for name, _ in turns}),
        notes=tuple(notes),
        missing=selection.missing,
    )


def _has_changed(earlier: Run, selection: Selection, hashes: Collection[str], texts: list[str]) -> bool:
    """Whether the corpus was edited. One that lacks most of the sample is another corpus, and is refused."""
    if {part.fingerprint for part in earlier.parts} == {part.fingerprint for part in selection.parts}:
        return False
    if 2 * len(set(map(text_hash, texts)).intersection(hashes)) <= len(hashes):
        names = ", ".join(part.name for part in earlier.parts)
        raise mixed(earlier.folder, f"a sample of other jokes, drawn from {names}")
    return True


def _covering_limit(texts: list[str], hashes: set[str]) -> int | None:
    for count, text in enumerate(texts, 1):
        hashes.discard(text_hash(text))
        if not hashes:
            return count
    return None
