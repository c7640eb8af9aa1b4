"""The label report, in a real browser. The answers are synthetic."""

import random
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.made_up import HOSTILE, unrelated, write_csv
from tests.support.runs import said, synthetic_run


@pytest.fixture
def page(browser):
    page, troubles = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    yield page
    assert troubles == []
    page.close()


def test_a_model_and_a_person(cli, page):
    corpus = write_csv("jokes.csv", [(text, at % 2) for at, text in enumerate(HOSTILE + unrelated(95))])
    draw = random.Random(0)

    def model(row, sample):
        primary = "exposure" if row.text in HOSTILE and sample == 2 else "irony"
        return said(primary, "homophone", homophone=(int(row.label) + 1.5 * draw.random()) / 2.5)

    synthetic_run("model", corpus, model, samples=2, model="<b>model")
    synthetic_run(
        "person", corpus, lambda row, _: said("irony", *["homophone"][: int(row.label)]), labeller="human"
    )
    result = cli("label report model person --out page.html --resamples 100 --json").json
    page.goto(Path("page.html").resolve().as_uri())
    expect(page.locator("header")).to_contain_text("<b>model")
    expect(page.locator("header")).to_contain_text("reconstruction")
    expect(page.locator("#health")).to_contain_text("homophone is on 100% of rows")
    assert set(HOSTILE[:3]) <= set(page.locator("#stability .joke p").all_text_contents())
    assert (page.evaluate("window.hacked"), page.locator("svg.curve").count()) == (None, 1)
    auc = next(each for each in result["runs"][0]["validation"]["people"] if each["label"] == "homophone")[
        "auc"
    ]
    track = page.locator("#accuracy .track")
    box, dot = track.bounding_box(), track.locator(".dot").bounding_box()
    assert (dot["x"] + dot["width"] / 2 - box["x"]) / box["width"] == pytest.approx(auc["value"], abs=0.01)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_one_run_says_what_could_not_be_measured(cli, page):
    synthetic_run("model", write_csv("jokes.csv", [("a", 1)]), lambda *_: None)
    assert "Stability was not measured" in cli("label report model").out
    page.goto(Path("labels.html").resolve().as_uri())
    expect(page.locator("#stability")).to_contain_text("--samples 3")
    expect(page.locator("#accuracy")).to_contain_text("Not measured")
