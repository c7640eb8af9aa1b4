import shutil
from pathlib import Path

import pytest

from humourkit.corpora import load
from humourkit.labelling import label_health, measure_stability
from humourkit.labelling.labellers import PersonRole
from humourkit.prompts import load_taxonomy
from tests.support.made_up import HOSTILE, unrelated, write_csv
from tests.support.runs import TAXONOMY, said, synthetic_run

JOKES = unrelated(8)
NAMES = {"f": "fallacy", "i": "irony", "e": "exaggeration", "n": "none"}


def run(folder, *samples, jokes=JOKES, **options):
    """Each sample is a letter for each row's primary mechanism, or - for a failure."""
    corpus = write_csv(f"{folder}.csv", [(joke, 1) for joke in jokes])

    def answer(row, sample):
        letter = samples[sample - 1][row.number - 1]
        return letter != "-" and said(NAMES[letter])

    return synthetic_run(folder, corpus, answer, samples=len(samples), **options)


def test_two_models(cli):
    result = cli("label stability --json", run("a", "ffffiiii"), run("b", "fffiiiie")).json
    (pair,) = result["comparisons"]
    assert (pair["between"], pair["rows"]) == ("models", 8)
    assert (pair["primary"]["pairwise"]["value"], pair["primary"]["pairwise_chance"]) == (0.75, 0.4375)
    assert pair["primary"]["cohen_kappa"]["value"] == pytest.approx(5 / 9)
    assert pair["labels"]["fallacy"]["pairwise"]["value"] == 7 / 8
    assert {"a": "fallacy", "b": "irony", "count": 1} in pair["confusions"]
    assert [row["text"] for row in result["least_stable"]] == [JOKES[3], JOKES[7]]


def test_three_samples_and_their_consensus_against_another_model():
    result = measure_stability([run("a", "ffffiiii", "ffiiiiee", "fffeiiie"), run("b", "ffffiiie")])
    across, within = result.comparisons
    assert (within.raters, within.primary.unanimous.value) == (3, 0.5)
    assert within.primary.pairwise.value == pytest.approx((4 * 3 + 3) / 24)
    assert across.primary.pairwise.value == 1


def test_one_label_only_is_undefined_not_perfect(cli):
    runs = run("a", "f" * 8), run("b", "f" * 8)
    primary = cli("label stability --json", *runs).json["comparisons"][0]["primary"]
    assert primary["pairwise"]["value"] == 1
    assert [primary[name]["value"] for name in ("cohen_kappa", "fleiss_kappa", "krippendorff_alpha")] == [
        None
    ] * 3
    assert "undefined" in cli("label stability", *runs).out


def test_partial_runs_are_compared_on_their_common_texts(cli):
    runs = run("a", "ffii-fii"), run("b", "iiffi", jokes=JOKES[4::-1])
    result = measure_stability(runs)
    assert (result.common_rows, result.runs[0].left_out, result.comparisons[0].left_out) == (4, 1, 4)
    assert result.comparisons[0].primary.pairwise.value == 0.5
    assert "4 common texts" in cli("label stability", *runs).out


def test_copies_count_once_or_are_resampled_together():
    jokes = [JOKES[0], JOKES[0], JOKES[0] + "啊", JOKES[1]]
    (found,) = measure_stability(run("a", "fffi", "ffii", jokes=jokes)).comparisons
    assert (found.rows, found.families) == (3, 2)


def test_people_are_told_from_models():
    runs = [
        run("model", "ffffiiii"),
        run("first", "ffffiiii", "fi------", labeller="human"),
        run("second", "ffffiiee", labeller="human"),
        run("judge", "ffffiiii", labeller="human-not-blind"),
    ]
    found = {each.name: each for each in measure_stability(runs, resamples=20).comparisons}
    assert found["first and second"].between == "people"
    assert found["model and first"].between == found["model and the people's consensus"].between
    assert found["model and judge, not blind"].between == "not-blind"
    twice = found["first, asked twice"]
    assert (twice.rows, twice.primary.pairwise.value) == (2, 0.5)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [("说反话，", "说假话，", 2), ('name = "xiangsheng-', 'name = "my-', 2), ("不要勉强", "不必勉强", 0)],
)
def test_other_categories_are_refused_and_other_guidance_is_not(cli, old, new, code):
    Path("mine.toml").write_text(TAXONOMY.toml.replace(old, new), "utf-8")
    ran = cli("label stability", run("a", "f" * 8), run("b", "f" * 8, taxonomy=load_taxonomy("mine.toml")))
    assert (ran.code, "different taxonomies" in ran.err) == (code, bool(code))


def test_a_backup_of_a_persons_run_gets_no_vote(cli):
    run("first", "ffffiiii", labeller=PersonRole.HUMAN), run("second", "fffiiiie", labeller=PersonRole.HUMAN)
    shutil.copytree("first", "backup")
    assert cli("label stability first second").code == 0
    for command in ("stability first second backup", "validate first --against backup"):
        ran = cli("label", command)
        assert (ran.code, "is a copy of" in ran.err) == (2, True)


def test_nothing_to_compare_is_an_error(cli):
    run("a", "f" * 8), run("b", "f" * 8, jokes=unrelated(8, seed=1))
    for runs, message in (
        ("a", "--samples 3"),
        ("a b", "no labelled text in common"),
        ("a ./a", "named twice"),
    ):
        ran = cli("label stability", runs)
        assert (ran.code, message in ran.err) == (2, True)


def test_the_consensus_export(cli):
    runs = run("a", "ffffiii-"), run("b", "ffiiiiee"), run("c", "fefeiiee")
    judge = run("judge", "n", jokes=JOKES[3:4], labeller="human-not-blind")
    assert cli("label stability --consensus all.csv --json", *runs, judge).json["consensus"]["left_out"] == 1
    columns = load("all.csv", label_column="primary").table.columns
    assert list(columns["primary"]) == [NAMES[letter] for letter in "fffniie"]
    assert "".join(columns["primary_votes"]) == "3220332"
    assert list(columns["labelled_by"][2:4]) == ["model:a + model:b + model:c", "human-not-blind:judge"]
    assert cli("label stability a b --consensus all.csv").code == 2


def test_hostile_text_stays_text(cli):
    out = cli("label stability", run("a", "fffff", "iiiii", jokes=HOSTILE)).out
    assert "[/bold]" in out
    assert "\x1b" not in out
    assert "::error::" not in out


@pytest.mark.parametrize(("fallacies", "overused"), [(67, ("fallacy",)), (55, ())])
def test_health(fallacies, overused):
    letters = "f" * fallacies + "ee" + "n" * (98 - fallacies) + "-"
    health = label_health(run("a", letters, jokes=unrelated(101)))
    assert (health.rows, health.left_out, health.overused) == (100, 1, overused)
    assert (health.no_mechanism, health.purely_imagistic, health.c1_testable) == (98 - fallacies, 2, False)
    assert len(health.unused) == 14


def test_health_warns_early_and_at_the_end(cli, server):
    write_csv("jokes.csv", [(joke, 1) for joke in unrelated(110)])
    ran = cli("label run jokes.csv", server.options)
    assert ran.err.count("misunderstanding is on 100% of rows") == 1
    assert "Early warning, after 30 answers" in ran.err
    assert all(words in ran.out for words in ("is on 100% of rows", "Never used: misdirection", "claim C1"))
