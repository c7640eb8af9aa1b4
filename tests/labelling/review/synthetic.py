"""Synthetic answers and runs. No person gave any of them."""

from pathlib import Path

from humourkit.corpora import as_selection
from humourkit.labelling import Answer, open_run
from humourkit.labelling.labellers import Configuration
from humourkit.labelling.review import ledger, prepare_review
from humourkit.labelling.runs import store
from humourkit.prompts import load_taxonomy
from tests.support.made_up import write_csv

TAXONOMY = load_taxonomy()
MECHANISMS = [mechanism.id for mechanism in TAXONOMY.mechanisms]


def answer(primary, further=(), bonuses=(), **more):
    return Answer(primary, tuple(further), tuple(bonuses), None, None, **more)


def model_run(name, corpus, answer_for, samples=1, taxonomy=TAXONOMY):
    """`answer_for` takes a row's index and a sample's number, and gives an answer or None."""
    parts = as_selection(corpus).parts
    with store.writing(Path(name), Configuration(name, "synthetic", {}, {"seed": 0}), taxonomy) as run:
        for part in parts:
            run.add_rows(part, range(len(part)), samples, [each.name for each in parts])
        texts = dict.fromkeys(text for part in parts for text in part.texts)
        with run.database:
            for index, text in enumerate(texts):
                for sample in range(1, samples + 1):
                    if given := answer_for(index, sample):
                        run.stage_answer((store.text_hash(text), sample), given)
    return Path(name)


def queue(folder):
    return ledger.showings_in(Path(folder))


def answers_in(folder):
    """By position, as the code that reads any run finds them."""
    stored = {(store.text_hash(r.row.text), r.sample): r.answer for r in open_run(folder).records()}
    return {showing.position: stored[showing.key] for showing in queue(folder) if stored.get(showing.key)}


def give(folder, answers):
    """Store answers, by position."""
    run = open_run(folder)
    with ledger.writing(run.folder, run.configuration, run.taxonomy) as book:
        book.save([(book.at(position), given) for position, given in answers.items()], "synthetic")


def revisions(folder):
    with store.reading(Path(folder)) as run:
        query = "SELECT json_extract(answer, '$.primary'), source FROM review_revisions ORDER BY rowid"
        return run.database.execute(query).fetchall()


def say(folder, primaries, **more):
    """Store or correct a person's answers, by text."""
    run = open_run(folder)
    with ledger.writing(run.folder, run.configuration, run.taxonomy) as book:
        turns = {showing.text: showing for showing in book.showings()}
        book.save([(turns[text], answer(name, **more)) for text, name in primaries.items()], "synthetic")


def two_annotators(texts, disputed, folders=("runs/a", "runs/b")):
    """Both say irony, but the second says fallacy of the `disputed` texts."""
    corpus = write_csv("jokes.csv", [(text, "") for text in texts])
    for name, folder in zip("ab", folders, strict=True):
        prepare_review(corpus, f"synthetic-{name}", repeats=0, out=folder)
        say(folder, {text: "fallacy" if name == "b" and text in disputed else "irony" for text in texts})
    return [Path(folder) for folder in folders]


def asked(folder):
    """By text, the primary mechanisms that an adjudicator is shown."""
    with ledger.reading(Path(folder)) as book:
        return {s.text: [given["primary"] for given in s.others.values()] for s in book.showings()}


def rulings_in(folder):
    return {row.row.text: row.answer and row.answer.primary for row in open_run(folder).rows()}
