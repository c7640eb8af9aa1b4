"""The consensus rule, on answers alone."""

import random
from dataclasses import replace
from itertools import permutations

import pytest

from humourkit.labelling.answers import PRIMARY, disagreement, left_unassessed, majority_of
from tests.support.runs import TAXONOMY, drawn, said


def blind_to(answer, *names):
    return replace(answer, not_assessed=left_unassessed(TAXONOMY, set(TAXONOMY.ids) - set(names)))


@pytest.mark.parametrize(
    ("votes", "primary", "labels", "tied"),
    [
        ("none none irony fallacy+irony exaggeration+irony", "irony", "irony", ""),
        ("none none none irony irony", "none", "", ""),
        ("none none irony fallacy exaggeration", None, "", "irony fallacy exaggeration"),
        ("none irony", None, "", "irony"),
        ("irony fallacy", None, "", "irony fallacy"),
        ("irony+fallacy fallacy+irony", None, "irony fallacy", ""),
        ("irony+fallacy irony", "irony", "irony", "fallacy"),
    ],
)
def test_the_majority_and_its_ties(votes, primary, labels, tied):
    answers = [said(first, further=rest) for first, *rest in (vote.split("+") for vote in votes.split())]
    found = majority_of(answers, TAXONOMY)
    assert (None if PRIMARY in found.unsettled else found.primary) == primary
    assert (set(found.labels), set(found.unsettled) - {PRIMARY}) == (set(labels.split()), set(tied.split()))


def test_only_one_labellers_samples_are_settled_by_its_probabilities():
    answers = [said("none", "rhyme", rhyme=0.9), said("none", rhyme=0.4)]
    assert majority_of(answers, TAXONOMY, by_probability=True).labels == ("rhyme",)
    assert majority_of(answers, TAXONOMY).unsettled == ("rhyme",)


def test_no_order_of_answers_changes_their_consensus():
    draw = random.Random(0)
    for trial in range(150):
        answers = [drawn(draw, probabilities=trial % 2) for _ in range(draw.randrange(2, 5))]
        first, *others = (
            (majority_of(order, TAXONOMY, by_probability=True), disagreement(order))
            for order in permutations(answers)
        )
        assert all(other == first for other in others)
        for name in ("irony", "fallacy", "rhyme"):
            lead = 2 * sum(name in answer.labels for answer in answers) - len(answers)
            assert lead <= 0 or name in first[0].labels
            assert lead or trial % 2 or name in (*first[0].labels, *first[0].unsettled)


@pytest.mark.parametrize(
    ("yes", "no", "verdict"), [(2, 1, "yes"), (1, 2, "no"), (2, 2, "tie"), (3, 2, "yes")]
)
def test_a_bonus_needs_over_half_of_the_votes(yes, no, verdict):
    found = majority_of([said("none", "rhyme")] * yes + [said()] * no, TAXONOMY)
    assert (found.bonuses == ("rhyme",), found.unsettled == ("rhyme",)) == (
        verdict == "yes",
        verdict == "tie",
    )


def test_the_probabilities_are_the_mean_or_else_absent():
    sure, doubtful = said(irony=0.9), said(irony=0.2)
    assert majority_of([sure, doubtful], TAXONOMY).probabilities["irony"] == pytest.approx(0.55)
    assert majority_of([sure, doubtful, said()], TAXONOMY).probabilities is None


def test_what_an_answer_did_not_assess_or_left_tied_is_no_vote():
    blind, tied = blind_to(said(), "rhyme", "irony"), replace(said(), unsettled=("rhyme",))
    found = majority_of([blind, blind, tied, said("none", "rhyme")], TAXONOMY)
    assert (found.labels, found.unknown) == (("rhyme",), ())
    found = majority_of([blind, blind_to(said(), "rhyme")], TAXONOMY)
    assert (found.not_assessed, found.unsettled) == (("rhyme",), ())


def test_with_no_mechanism_assessed_the_primary_is_not_none():
    deaf = blind_to(said(), *(mechanism.id for mechanism in TAXONOMY.mechanisms))
    assert majority_of([deaf, deaf, said("irony")], TAXONOMY).primary == "irony"
    found = majority_of([deaf, deaf], TAXONOMY)
    assert (PRIMARY in found.not_assessed, found.unsettled) == (True, ())


@pytest.mark.parametrize(
    ("a", "b", "distance"),
    [
        (said("irony", "rhyme"), said("irony", "rhyme"), 0),
        (said("irony", "rhyme"), said("irony"), 0.25),
        (said("irony"), said("fallacy"), 1),
        (said("irony", "rhyme"), blind_to(said(), "irony", "rhyme"), 0),
    ],
)
def test_disagreement(a, b, distance):
    assert disagreement([a, b]) == distance
