"""Making a person's run or taking it up again: a blind review, or an adjudication of other runs."""

import json
import re
import unicodedata
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from humourkit.corpora import Corpus, LabelKind, Selection, Storage, as_selection
from humourkit.corpora.corpus import drawing_order
from humourkit.corpora.loader import Corpora
from humourkit.corpora.table import counted, unique_names
from humourkit.errors import InputError
from humourkit.labelling.labellers import Configuration, PersonRole
from humourkit.labelling.review import ledger, rulings
from humourkit.labelling.review.form import form_schema
from humourkit.labelling.review.sample import Race, uncertainty_of, with_repeats
from humourkit.labelling.review.summary import Review, open_review
from humourkit.labelling.runs import store
from humourkit.labelling.runs.draws import draws_in, record_draws
from humourkit.labelling.runs.raters import Runs, open_runs
from humourkit.labelling.runs.records import Run, RunPart, as_run, open_run
from humourkit.prompts import Taxonomy, load_taxonomy
from humourkit.signature import digest

RUNS = Path("runs")
_DEFAULT_SAMPLE, _LONGEST_NAME = 300, 60


def prepare_review(
    corpora: Corpora,
    annotator: str,
    *,
    sample: int | None = None,
    repeats: int | None = None,
    seed: int = 0,
    taxonomy: Taxonomy | Path | str | None = None,
    out: Path | str | None = None,
    by_uncertainty: Run | Path | str | None = None,
    focus: Sequence[str] | str = (),
    storage: Storage | None = None,
) -> Review:
    """Make a person's blind run, or reopen it. A run can grow, and never shrinks.

    The run records each row's chance of being drawn, which `estimate_labels` needs.

    Args:
        corpora: What to draw the jokes from, by name or loaded.
        annotator: The person's name.
        sample: How many jokes, each from a family of its own. A new run has 300.
        repeats: How many of them come round again. By default, one in twenty.
        seed: Decides the sample. Give every annotator the same one.
        taxonomy: The categories, or their file. A run keeps those that it began with.
        out: The run's folder. By default, one under `runs/`.
        by_uncertainty: A model's run, or its folder. The jokes that it is unsure of are then likelier to
            be drawn. Give every annotator the same one.
        focus: The categories that its uncertainty is taken over. By default, all of them.
        storage: Where the public corpora are that its labeller learnt from.

    Returns:
        Where the review stands. Pass its `folder` to `serving` or `export_workbook`.

    >>> review = prepare_review("demo", "first", sample=20)
    >>> review.rows, review.repeats, review.remaining
    (20, 1, 21)
    """
    if (sample is not None and sample < 1) or (repeats is not None and repeats < 0):
        raise InputError("--sample must be at least 1, and --repeats at least 0.")
    focus = [focus] if isinstance(focus, str) else focus
    if focus and by_uncertainty is None:
        raise InputError("--focus says what --by-uncertainty looks at. Name a model's run with that too.")
    selection = as_selection(corpora)
    parts, notes = selection.parts, list(selection.notes)
    run = PersonalRun(annotator, PersonRole.HUMAN, seed, load_taxonomy(taxonomy), parts, out)
    if taxonomy is not None:  # A later release may reword the default one, and a run keeps its own.
        run.check_taxonomy()
    queued = [showing.key for showing in ledger.showings_in(run.folder)]
    hashes, order = {name for name, _ in queued}, drawing_order(parts, seed)
    texts = [parts[part].texts[row] for part, row in order]
    if not texts:
        raise InputError("The corpus has no rows with text.")

    wanted = sample or len(hashes) or _DEFAULT_SAMPLE
    if changed := bool(hashes and _has_changed(run, selection, hashes, texts)):
        notes.append("The corpus has changed since the sample was drawn. The sample stays as it was.")
    growth = 0 if changed else max(0, wanted - len(hashes))
    earlier, guide = draws_in(run.folder), None if by_uncertainty is None else as_run(by_uncertainty)
    by = next((draw.by_uncertainty for draw in earlier if draw.by_uncertainty), None)
    drawn, draw = [], None
    # A sample from before draws were recorded gets its record when it is taken up again.
    if not changed and (growth or guide or not earlier):
        uncertainty = uncertainty_of(guide, focus, texts, storage) if guide else None
        race = Race(texts, seed, uncertainty)
        if hashes and (by or guide) and race.identity not in (each.identity for each in earlier):
            how = f"by the uncertainty that {by} had then" if by else "without --by-uncertainty"
            raise run.mixed(f"a sample that was drawn {how}")
        drawn = race.after(hashes, growth)
        draw = race.draw_of(hashes | {race.hashes[index] for index in drawn})
        by = uncertainty.whose if uncertainty else None
    if by:
        notes.append(f"Drawn by the uncertainty of {by}, and shuffled. No answer of the model is shown.")
    if len(drawn) < growth:
        usable = " that could correct the model" * bool(by)
        notes.append(
            f"The corpus has only {len(hashes) + len(drawn):,} joke families{usable}, and all are drawn."
        )
    elif wanted < len(hashes):
        notes.append(f"The run already has {len(hashes):,} rows, and keeps them all.")
    turns = with_repeats(queued, [store.text_hash(texts[index]) for index in drawn], repeats, seed)

    with run.writing() as book:
        for at, part in enumerate(parts) if drawn else ():
            rows = [order[index].row for index in drawn if order[index].part == at]
            book.run.add_rows(part, rows, 1, [each.name for each in parts])
        book.enqueue((key, {}) for key in turns)
        record_draws(book.run, filter(None, [draw]))
    limit = None if changed or by else _covering_limit(texts, hashes | {name for name, _ in turns})
    return replace(
        open_review(run.folder), covering_limit=limit, notes=tuple(notes), missing=selection.missing
    )


def _has_changed(run: "PersonalRun", selection: Selection, hashes: set[str], texts: list[str]) -> bool:
    """Whether the corpus was edited. One that lacks most of the sample is another corpus, and is refused."""
    if {part.fingerprint for part in run.parts} == {part.fingerprint for part in selection.parts}:
        return False
    if 2 * len(hashes.intersection(map(store.text_hash, texts))) <= len(hashes):
        raise run.mixed(f"a sample of other jokes, drawn from {', '.join(part.name for part in run.parts)}")
    return True


def _covering_limit(texts: list[str], hashes: set[str]) -> int | None:
    for count, text in enumerate(texts, 1):
        hashes.discard(store.text_hash(text))
        if not hashes:
            return count
    return None


def prepare_adjudication(
    runs: Runs,
    annotator: str,
    *,
    corpora: Corpora | None = None,
    sample: int | None = None,
    seed: int = 0,
    out: Path | str | None = None,
) -> Review:
    """Make a run of the rows on which other runs disagree, or bring it up to date. It is not blind.

    Args:
        runs: The runs to compare, or their folders. One alone is compared with its own samples.
        annotator: The adjudicator's name.
        corpora: Keeps to the rows of these corpora.
        sample: Keeps to so many of the most disputed rows, each from a family of its own, from now on.
        seed: Orders the rows that are equally disputed.
        out: The run's folder. By default, one under `runs/`.

    Returns:
        Where the review stands, as for `prepare_review`.
    """
    if sample is not None and sample < 1:
        raise InputError("--sample must be at least 1.")
    annotator = checked_name(annotator)
    # The second time, a pattern such as runs/* also names the run that the first time made.
    own = (PersonRole.ADJUDICATOR, annotator)
    named = [run for run in open_runs(runs) if (run.configuration.labeller, run.configuration.model) != own]
    compared = sorted(open_runs(named), key=lambda run: run.folder.resolve())
    folders = [run.folder.resolve().name for run in compared]
    makers = [str(run.configuration.labelled_by) for run in compared]
    names = (f"{by} ({at})" if makers.count(by) > 1 else by for by, at in zip(makers, folders, strict=True))
    sources = dict(zip(unique_names(names), compared, strict=True))
    selection = None if corpora is None else as_selection(corpora)

    given = (rulings.answers_of(name, source, len(sources) == 1) for name, source in sources.items())
    answers = rulings.side_by_side(given, sources)
    wanted = {text for part in selection.parts for text in part.texts} if selection else set(answers)
    if not wanted & answers.keys():
        sampled = ", or one made with --samples" * any(r.configuration.labeller == "model" for r in compared)
        raise InputError(f"No row has two answers to compare. Name runs that share rows{sampled}.")
    parts = selection.parts if selection else compared[0].parts
    run = PersonalRun(annotator, PersonRole.ADJUDICATOR, seed, compared[0].taxonomy, parts, out, folders)
    queued = ledger.showings_in(run.folder)
    if queued and not any(turn.others.keys() <= answers.get(turn.text, {}).keys() for turn in queued):
        raise run.mixed("an adjudication of other runs")
    run.check_taxonomy()
    disputed = {text for text in wanted & answers.keys() if rulings.is_disputed(answers[text])}
    if not queued and not disputed - rulings.still_to_see_blind(compared, annotator):
        why = _held_back(len(disputed), annotator) if disputed else "The answers agree."
        raise InputError(f"There is nothing to adjudicate. {why}")

    with run.writing() as book:
        limit = sample or book.run.meta(rulings.SCOPE, {}).get("sample")
        only = sorted(map(store.text_hash, wanted)) if selection else None
        book.follow(sources)
        book.run.set_meta(rulings.SCOPE, {"sample": limit, "only": only})
        held_back = book.catch_up().held_back
    notes, missing = (selection.notes, selection.missing) if selection else ((), ())
    notes = (*notes, _held_back(held_back, annotator)) if held_back else tuple(notes)
    return replace(open_review(run.folder), notes=notes, missing=missing)


def _held_back(rows: int, annotator: str) -> str:
    return f"Left out {counted(rows, 'disputed row')} until {annotator} has given a blind answer."


class PersonalRun:
    """One person's run, which may not exist yet. A folder that holds anybody else's is refused.

    It is in `out`, or else in a folder named after the person, the `parts` and the runs `adjudicated`.
    """

    def __init__(
        self,
        annotator: str,
        labeller: str,
        seed: int,
        taxonomy: Taxonomy,
        parts: Sequence[Corpus[LabelKind] | RunPart],
        out: Path | str | None,
        adjudicated: Sequence[str] = (),
    ) -> None:
        made = Configuration(checked_name(annotator), "", form_schema(taxonomy), {"seed": seed}, labeller)
        self.configuration, self._taxonomy = made, taxonomy
        self.folder = self._default_folder(parts, adjudicated) if out is None else Path(out)
        self._earlier = open_run(self.folder) if store.holds_run(self.folder) else None
        self.parts = self._earlier.parts if self._earlier else ()  # Those that it holds so far.
        if self._earlier and (held := self._foreign(self._earlier)):
            raise self.mixed(held)

    def check_taxonomy(self) -> None:
        """Raise InputError if the run began under another taxonomy than the one given."""
        if self._earlier and (difference := self._earlier.taxonomy.difference(self._taxonomy)):
            raise self.mixed(f"labels under another taxonomy ({difference})")

    def check_sample(self, source: Run) -> None:
        """Raise InputError if the run has rows of another corpus than those of the review `source`."""
        if not {part.fingerprint for part in self.parts} <= {part.fingerprint for part in source.parts}:
            raise self.mixed("a sample of another corpus")

    def mixed(self, held: str) -> InputError:
        """Return the error for a folder that holds something else, which `held` describes."""
        return InputError(f"{self.folder} holds {held}, and runs are never mixed. Choose another --out.")

    def writing(self) -> AbstractContextManager[ledger.Ledger]:
        """Make the run, or reopen it as it began, and give its ledger for the length of a `with`."""
        if self._earlier:
            return ledger.writing(self.folder, self._earlier.configuration, self._earlier.taxonomy)
        return ledger.writing(self.folder, self.configuration, self._taxonomy)

    def _foreign(self, run: Run) -> str | None:
        """What makes a run somebody else's, or this person's run of another kind."""
        ours, theirs = self.configuration, run.configuration
        if (theirs.by_person, theirs.model) != (True, ours.model):
            return f"the labels of {theirs.labelled_by}"
        if theirs.labeller != ours.labeller:
            return "blind labels" if theirs.labeller == PersonRole.HUMAN else "labels that are not blind"
        if theirs.sampling != ours.sampling:
            return f"a sample drawn with --seed {theirs.sampling.get('seed')}"
        if not ledger.holds_review(run.folder) and any(record.answer for record in run.records()):
            return "labels that `label review` did not make"
        return None

    def _default_folder(
        self, parts: Sequence[Corpus[LabelKind] | RunPart], adjudicated: Sequence[str]
    ) -> Path:
        """Named by what the user chose and by nothing of this release, so an upgrade finds it again."""
        made = self.configuration
        tasks = dict.fromkeys(Path(part.name).stem if Path(part.name).suffix else part.task for part in parts)
        corpus, person = ("-".join(re.findall(r"\w+", words))[:30] for words in (" ".join(tasks), made.model))
        chosen = [
            [made.labelled_by, made.sampling["seed"], self._taxonomy.name],
            sorted(Path(part.name).name for part in parts),
            sorted(adjudicated),
        ]
        words = [corpus, person, "adjudicated" if adjudicated else "", digest(json.dumps(chosen))[:8]]
        return RUNS / "-".join(filter(None, words))


def checked_name(annotator: str) -> str:
    """Return a person's name in the one spelling that is stored, or raise InputError."""
    name = unicodedata.normalize("NFC", " ".join(annotator.split()))
    if not name or len(name) > _LONGEST_NAME or not name.isprintable():
        raise InputError(f"--annotator needs a name of 1 to {_LONGEST_NAME} printable characters.")
    return name
