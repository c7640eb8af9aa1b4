"""Whose answers an adjudicator had seen when they ruled. Such a ruling never scores that labeller."""

from collections.abc import Sequence
from pathlib import Path

from humourkit.labelling.labellers import Configuration, PersonRole
from humourkit.labelling.review import ledger
from humourkit.labelling.review.rulings import Watcher, source_of
from humourkit.labelling.runs.records import Run


def texts_ruled_in_sight(
    adjudication: Run, scored: Sequence[Run], _passed: frozenset[Path] = frozenset()
) -> set[str]:
    """Return the texts for which an adjudicator was shown an answer by the labeller of one of `scored`.

    Every turn counts, with those that have since lapsed, and so does an answer seen through another
    adjudicator's ruling. Where it cannot be known what was shown, it is taken to have been that labeller.
    """
    if (folder := adjudication.folder.resolve()) in _passed:
        return set()
    if not (turns := ledger.showings_in(folder)):
        return {each.row.text for each in adjudication.rows()}
    sources, made = Watcher(adjudication).standing().sources, [run.configuration for run in scored]
    everything = {turn.text for turn in turns}

    def swayed_by(name: str) -> set[str]:
        if (source := sources.get(source_of(name, sources))) is None:
            unscored = not any(name.startswith(each.labelled_by) for each in made)
            return set() if name.startswith(f"{PersonRole.HUMAN}:") and unscored else everything
        if any(same_labeller(source.configuration, each) for each in made):
            return everything
        if source.configuration.labeller == PersonRole.ADJUDICATOR:
            return texts_ruled_in_sight(source, scored, _passed | {folder})
        return set()

    swayed = {name: swayed_by(name) for name in {name for turn in turns for name in turn.others}}
    return {turn.text for turn in turns if any(turn.text in swayed[name] for name in turn.others)}


def same_labeller(one: Configuration, other: Configuration) -> bool:
    """Return whether two runs are one labeller's, whose mistakes carry over to any prompt, seed or server."""
    if one.by_person or other.by_person:
        return one.by_person == other.by_person and one.model == other.model
    # Servers name a model with or without its publisher and tag. A trained labeller's folder may be renamed.
    names = (each.model.rstrip("/").removesuffix(":latest") for each in (one, other))
    ours, theirs = (name.rpartition("/")[2].casefold() for name in names)
    return ours == theirs or (one.labeller == other.labeller == "learned" and one.prompt == other.prompt)
