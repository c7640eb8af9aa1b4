"""An adjudicator's page while the annotators go on, in a real browser. Answers are synthetic."""

import csv
import shlex
from pathlib import Path

import pytest

from humourkit.labelling.review import prepare_adjudication, serving
from tests.labelling.review.synthetic import asked, rulings_in, say, two_annotators
from tests.labelling.review.tabs import LAPTOP, PHONE
from tests.support.made_up import unrelated

TEXTS = unrelated(4)


@pytest.fixture
def settled():
    return prepare_adjudication(two_annotators(TEXTS, TEXTS[:2]), "judge", out="runs/settled").folder


def test_a_ruling_on_answers_that_changed_behind_the_page_is_asked_again(visit, settled):
    first, second = asked(settled)
    with serving(settled, port=0) as url:
        tab = visit(url, frozen=True)
        say("runs/b", {first: "exposure"})
        tab.keys("3 m x Enter").shows("#alert", "have just changed").shows("#others", "Self-exposure").at(1)
        tab.keys("Enter").shows("#alert", "only just appeared")
        assert rulings_in(settled) == {first: None, second: None}
        tab.after(1).keys("Enter", then=2)
        say("runs/b", {second: "irony"})
        tab.keys("3 Enter").shows("#alert", "joke 2 have come to agree").shows("#outcome", "All 1")
    assert rulings_in(settled) == {first: "fallacy"}


def test_an_open_page_follows_the_annotators(visit, settled):
    first, second = asked(settled)
    with serving(settled, port=0) as url:
        tab = visit(url, frozen=True).keys("3")

        def looks():
            tab.idle().page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
            return tab

        say("runs/b", {first: "exposure"})
        tab.after(2).shows("#others", "Self-exposure").shows("#alert", "have just changed")
        assert tab.chosen() == ["primary:fallacy"]
        tab.keys("4 Enter", then=2)
        say("runs/a", {second: "fallacy"})
        looks().shows("#alert", "needs no ruling").at(2).keys("ArrowRight").shows("#outcome", "All 1")
        say("runs/a", {first: "none", TEXTS[3]: "none"})
        looks().shows("#outcome", "need a ruling: 2").keys("Enter", then=1).shows("#alert", "have changed")
        assert tab.chosen() == []
        tab.keys("n Enter", then=3).keys("ArrowLeft", then=1).keys("ArrowRight", then=3)
        tab.keys("6 Enter").shows("#outcome", "All 2")
    assert rulings_in(settled) == {first: "none", TEXTS[3]: "irony"}


def test_the_end_page_gives_a_command_that_writes_the_final_labels(visit, cli):
    runs = two_annotators(TEXTS, TEXTS[:1], ["it's $HOME; 甲", "-b"])
    with serving(prepare_adjudication(runs, "judge").folder, port=0) as url:
        tab = visit(url).keys("4 Enter").shows("#labels", "final labels")
        program, *words = shlex.split(tab.page.text_content("#command"))
    # As a Path, a word reaches the program whole, but would lose its leading dot.
    ran = cli(*(Path(word) if " " in word else word for word in words))
    assert (program, ran.code) == ("humourkit", 0), ran.err
    with Path("final-labels.csv").open(encoding="utf-8-sig") as file:
        labels = {row["text"]: row["primary"] for row in csv.DictReader(file)}
    assert labels == dict.fromkeys(TEXTS, "irony") | {TEXTS[0]: "exposure"}


@pytest.mark.parametrize("viewport", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_a_long_joke_and_the_annotators_cards_are_both_in_sight(visit, viewport):
    text = "\n".join(unrelated(60))
    with serving(prepare_adjudication(two_annotators([text], [text]), "judge").folder, port=0) as url:
        tab = visit(url, viewport=viewport).shows("#more", "The joke goes on")
        boxed = "nodes => nodes.some(node => node.scrollHeight > node.clientHeight + 1)"
        assert not tab.page.eval_on_selector_all("#reading, #joke, #others", boxed)
        joke, cards, footer = (tab.page.locator(n).bounding_box() for n in ("#joke", "#others", "footer"))
        assert cards["y"] - joke["y"] > viewport["height"] / 2
        assert cards["y"] + cards["height"] <= footer["y"] + 1
        tab.page.evaluate("by => scrollBy(0, by)", joke["y"] + joke["height"] - cards["y"] + 20)
        tab.page.wait_for_selector("#more", state="hidden")
        joke, cards = (tab.page.locator(name).bounding_box() for name in ("#joke", "#others"))
        assert 0 < joke["y"] + joke["height"] <= cards["y"] < footer["y"]
