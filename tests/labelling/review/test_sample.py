"""Which jokes a person gets, and whose run a folder is."""

from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humourkit.audit import families_of
from humourkit.corpora import as_selection
from humourkit.errors import InputError
from humourkit.labelling import open_run, plan_run
from humourkit.labelling.review import prepare_review
from humourkit.labelling.review.sample import with_repeats
from humourkit.prompts import taxonomy as taxonomies
from tests.labelling.review.synthetic import TAXONOMY, answer, answers_in, give, model_run, queue
from tests.support.made_up import unrelated, write_csv
from tests.test_docs import ROOT, blocks


def texts_of(review):
    return [showing.text for showing in queue(review.folder)]


def jokes(texts, name="jokes.csv"):
    return write_csv(name, [(text, n % 3) for n, text in enumerate(texts)])


def test_every_annotator_gets_the_same_jokes_in_the_same_order_and_a_run_of_their_own():
    first, second = (prepare_review("demo", name, sample=40) for name in ("synthetic-a", "合成/乙"))
    assert texts_of(first) == texts_of(second)
    assert (first.rows, first.repeats, first.remaining) == (40, 2, 42)
    assert first.folder != second.folder and second.folder.parent == Path("runs")
    assert open_run(second.folder).configuration.labelled_by == "human:合成/乙"
    assert set(texts_of(prepare_review("demo", "synthetic-a", sample=40, seed=1))) != set(texts_of(first))


def test_the_order_of_the_file_does_not_matter():
    texts = unrelated(50)
    forward, backward = (
        prepare_review(jokes(rows, name), "synthetic", sample=9)
        for rows, name in ((texts, "a.csv"), (texts[::-1], "b.csv"))
    )
    assert texts_of(forward) == texts_of(backward)


def test_one_row_is_drawn_from_each_family_even_across_parts_and_as_the_sample_grows():
    everything = [text for part in as_selection("demo").parts for text in part.texts if text.strip()]
    family = dict(zip(everything, families_of(everything).tolist(), strict=True))
    prepare_review("demo", "synthetic", sample=30)
    review = prepare_review("demo", "synthetic", sample=1000)
    drawn = [labelled.row.text for labelled in open_run(review.folder).rows()]
    assert sorted(family[text] for text in drawn) == sorted(set(family.values()))
    assert len(drawn) < len(set(everything))
    assert f"only {len(drawn)} joke families" in review.notes[-1]


def test_a_models_limit_covers_the_sample():
    review = prepare_review("demo", "synthetic", sample=70, seed=3)

    def covered(limit):
        plan = plan_run("demo", "synthetic", base_url="http://127.0.0.1:9/v1", limit=limit, seed=3)
        return set(texts_of(review)) <= set(plan.texts.values())

    assert covered(review.covering_limit) and not covered(review.covering_limit - 1)


@settings(max_examples=40)
@given(st.lists(st.integers(1, 150), min_size=1, max_size=3), st.integers(0, 5))
def test_a_repeat_comes_well_after_its_first_showing(batches, seed):
    keys, count = [], 0
    for size in batches:
        before = set(keys)
        keys += with_repeats(keys, [str(n) for n in range(count, count + size)], None, seed)
        count += size
        for name, _ in (key for key in keys if key[1] == 2 and key not in before):
            assert keys.index((name, 2)) - keys.index((name, 1)) > min(40, count // 3)
    assert len(set(keys)) == len(keys)
    assert [name for name, sample in keys if sample == 1] == [str(n) for n in range(count)]
    assert len(keys) - count == (0 if count == 1 else -(-count // 20))


def test_a_sample_grows_at_its_end_and_never_shrinks():
    small = prepare_review("demo", "synthetic", sample=10)
    before = texts_of(small)
    give(small.folder, {2: answer("irony")})
    assert prepare_review("demo", "synthetic").rows == 10
    larger = prepare_review("demo", "synthetic", sample=25, repeats=4)
    assert texts_of(larger)[:11] == before
    assert set(texts_of(larger)) == set(texts_of(prepare_review("demo", "synthetic-b", sample=25)))
    assert Counter(Counter(texts_of(larger)).values()) == {1: 21, 2: 4}
    assert "keeps them all" in prepare_review("demo", "synthetic", sample=5).notes[-1]
    assert (len(queue(small.folder)), answers_in(small.folder)) == (29, {2: answer("irony")})


def test_an_edited_corpus_keeps_its_sample_and_another_is_refused():
    texts = unrelated(30)
    review = prepare_review(jokes(texts), "synthetic", sample=6)
    before = texts_of(review)
    give(review.folder, {1: answer("irony")})
    again = prepare_review(jokes([text for text in texts if text != before[0]]), "synthetic", sample=9)
    assert "has changed" in again.notes[-1]
    with pytest.raises(InputError, match="a sample of other jokes"):
        prepare_review(jokes(unrelated(30, seed=1)), "synthetic")
    assert (texts_of(again), answers_in(review.folder)) == (before, {1: answer("irony")})


def test_a_release_that_rewords_the_taxonomy_reopens_the_run_with_its_own_definitions(monkeypatch):
    review = prepare_review("demo", "synthetic", sample=3)
    reworded = Path("reworded.toml")
    reworded.write_text(TAXONOMY.toml.replace(TAXONOMY.mechanisms[0].definition, "另一种说法。"), "utf-8")
    with pytest.raises(InputError, match="another taxonomy"):
        prepare_review("demo", "synthetic", taxonomy=reworded)
    monkeypatch.setattr(taxonomies, "RECONSTRUCTION", reworded)
    assert prepare_review("demo", "synthetic").folder == review.folder
    assert open_run(review.folder).taxonomy.categories == TAXONOMY.categories


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("demo --annotator synthetic-b --out mine", "holds the labels of human:synthetic-a"),
        ("demo --annotator synthetic-a --out mine --seed 2", "drawn with --seed 0"),
        ("demo --annotator model --out model", "holds the labels of model:model"),
        ("--annotator synthetic-a --out mine --adjudicate model", "holds blind labels"),
        ("demo --annotator synthetic-a --sample 0", "--sample must be at least 1"),
        ("demo --annotator synthetic-a --sample 9 --repeats 7", "at most 6 repeats"),
        ("demo --annotator \x07", "printable"),
        ("--annotator synthetic-a", "Name a corpus"),
    ],
)
def test_bad_options_change_nothing(cli, options, cause):
    give(prepare_review("demo/test", "synthetic-a", sample=3, out="mine").folder, {1: answer("irony")})
    model_run("model", "demo/test", lambda row, sample: answer(["irony", "none"][sample - 1]), samples=2)
    ran = cli("label review --workbook sheet.xlsx", options)
    assert (ran.code, cause in ran.err) == (2, True), ran.err
    assert answers_in("mine") == {1: answer("irony")}
    assert not Path("runs").exists() and not Path("sheet.xlsx").exists()


def test_the_documented_program_runs(capsys):
    exec(*blocks(ROOT / "docs/review.md", "python"), {})
    assert capsys.readouterr().out.split()[-1] == "53" and Path("first.xlsx").exists()
