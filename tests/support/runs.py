"""Runs whose answers are synthetic, written straight to the store."""

from pathlib import Path

from humourkit.corpora import as_selection
from humourkit.labelling import Answer
from humourkit.labelling.labellers import Configuration, Outcome, Question
from humourkit.labelling.runs import store
from humourkit.prompts import load_taxonomy


def said(primary="none", *bonuses, further=(), unsure=False, **probabilities):
    """With any probability given, the other categories get 0."""
    everything = dict.fromkeys((category.id for category in TAXONOMY.categories), 0.0) | probabilities
    return Answer(primary, tuple(further), bonuses, None, everything if probabilities else None, unsure)


TAXONOMY = load_taxonomy()


def drawn(draw, *, probabilities=False):
    mechanisms = draw.sample(["irony", "fallacy", "exaggeration"], draw.randrange(3))
    given = {"irony": draw.choice([0.1, 0.3, 0.7, 0.9])} if probabilities else {}
    return said(
        *(mechanisms[:1] or ["none"]), *["rhyme"][: draw.randrange(2)], further=mechanisms[1:], **given
    )


def synthetic_run(
    folder, corpora, answer, *, samples=1, model=None, labeller="model", taxonomy=TAXONOMY, take=None
):
    """`answer(row, sample)` gives an Answer, or None for a failure. `take(part)` gives the rows' indices."""
    configuration = Configuration(model or folder, "a prompt", {}, {"seed": 0}, labeller)
    with store.writing(Path(folder), configuration, taxonomy) as run:
        done = run.answered()
        for part in as_selection(corpora).parts:
            indices = take(part) if take else range(len(part))
            run.add_rows(part, indices, samples, [part.name])
            for row, sample in ((part.row(i), s) for i in indices for s in range(1, samples + 1)):
                if (key := (store.text_hash(row.text), sample)) not in done:
                    done.add(key)
                    given = answer(row, sample)
                    failure = None if given else "a synthetic failure"
                    run.add_outcomes([Outcome(Question(key, row.text), given, failure)])
    return folder
