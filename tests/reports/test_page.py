"""The report, in a real browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.made_up import CHINESE, HOSTILE, unrelated, write_csv


@pytest.fixture
def opened(browser, cli):
    page, troubles, requests = browser.new_page(offline=True), [], []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def open_report(*corpora):
        assert cli("audit report --out report.html", *corpora).code == 0
        page.goto(Path("report.html").resolve().as_uri())
        return page

    yield open_report
    assert (troubles, len(requests)) == ([], 1)
    page.close()


def test_findings_come_first_then_plots_families_and_citations(opened):
    page = opened("demo")
    assert [section.get_attribute("id") for section in page.locator("section").all()] == [
        "findings",
        "plots",
        "families",
        "parts",
        "method",
    ]
    expect(page.locator(".finding h3").first).to_contain_text("less often than chance")
    for figure in ("agreement", "scores", "confusions", "overlap"):
        expect(page.locator(f"#{figure}")).to_be_visible()
    expect(page.locator(".signature")).to_contain_text("threshold:0.8")
    expect(page.locator("header")).to_contain_text("Synthetic")
    track = page.locator(".track").last
    box, dot, chance = (
        part.bounding_box() for part in (track, track.locator(".dot"), track.locator(".chance"))
    )
    assert (dot["x"] + dot["width"] / 2 - box["x"]) / box["width"] == pytest.approx(1 / 17, abs=0.01)
    assert (chance["x"] - box["x"]) / box["width"] == pytest.approx(0.395, abs=0.01)


def test_families_can_be_searched_filtered_and_paged(opened):
    page = opened("demo")
    families = page.locator(".family")
    expect(families).to_have_count(20)
    page.click("#more")
    expect(families).to_have_count(23)
    page.fill("#query", "包子铺")
    expect(families.locator("mark.c2")).to_have_text(["馅", "陷"])
    expect(families.locator(".label").first).to_contain_text("funniness")
    page.fill("#query", "INBOX zero by")
    expect(families).to_have_count(1)
    page.fill("#query", "")
    page.select_option("#filter", "fragment")
    expect(families).to_have_count(2)


def test_users_text_stays_text(opened):
    rows = [
        (text, text + end, text if end else "b")
        for text in [*HOSTILE, "</script><!-- 😀 {{ 7 * 7 }} `tick`"]
        for end in ("", "！")
    ]
    page = opened(write_csv("hostile.csv", rows, ("id", "text", "label")))
    assert page.evaluate("window.hacked") is None
    expect(page.locator("img")).to_have_count(0)
    assert set(page.locator(".family p").all_text_contents()) == {text for _, text, _ in rows}


def test_a_large_report_draws_only_what_is_shown(opened):
    texts = unrelated(3000)
    page = opened(
        write_csv("large.csv", [(text, n % 3) for n, text in enumerate(texts * 2 + [CHINESE] * 500)])
    )
    assert page.evaluate("document.querySelectorAll('*').length") < 2000
    page.fill("#query", texts[-1][:8])
    expect(page.locator("#count")).to_have_text("Showing 1 of 1")
    page.fill("#query", "排班")
    page.click(".family button")
    expect(page.locator(".family .joke")).to_have_count(208)


@pytest.mark.parametrize("width", [340, 1400])
def test_nothing_overflows(opened, width):
    page = opened("demo", write_csv(f"{'long_name_' * 9}.csv", [("x" * 300, "y" * 90), ("x" * 300, "z")]))
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach(node => node.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
