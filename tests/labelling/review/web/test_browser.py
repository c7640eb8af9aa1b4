"""The page in a real browser, from the keyboard. Every answer is synthetic."""

import csv
import sys
from pathlib import Path

import pytest
import regex

from humourkit.labelling.review import prepare_adjudication, prepare_review, serving
from tests.labelling.review.synthetic import (
    MECHANISMS,
    TAXONOMY,
    answer,
    answers_in,
    model_run,
    queue,
    revisions,
    two_annotators,
)
from tests.support.made_up import HOSTILE, unrelated, write_csv
from tests.support.needs import slow
from tests.support.processes import free_port, start

BONUS_W = TAXONOMY.bonuses[1].id


@pytest.fixture
def command():
    started = []

    def run(options):
        started.append(process := start(f"label review {options}"))
        return process, next(line.split()[1] for line in process.stdout if line.startswith("Open "))

    yield run
    for process in started:
        process.kill()
        process.communicate()


def test_from_the_first_key_to_the_stability_table(visit, cli):
    corpus = write_csv("jokes.csv", [(text, "") for text in unrelated(6)])
    texts = unrelated(6)
    # The model gives each joke its own mechanism. The first person agrees, and the second on half.
    model_run("model", corpus, lambda row, _: answer(MECHANISMS[row]))
    for name, keys in (("a", "123456"), ("b", "123nnn")):
        review = prepare_review(corpus, f"synthetic-{name}", repeats=2, out=name)
        with serving(review.folder, port=0) as address:
            tab = visit(address)
            for position in range(1, 9):
                joke = tab.at(position).page.text_content("#joke")
                assert tab.chosen() == []
                tab.keys(f"{keys[texts.index(joke)]} Enter")
            tab.shows("#outcome", "All 8 are answered")
    comparisons = cli("label stability a b model --resamples 50 --json").json["comparisons"]
    agreement = {
        each["name"]: (each["between"], each["rows"], each["primary"]["pairwise"]["value"])
        for each in comparisons
    }
    assert agreement["synthetic-a and synthetic-b"] == ("people", 6, 0.5)
    assert agreement["model and synthetic-a"] == ("model-and-people", 6, 1)
    assert agreement["model and synthetic-b"] == ("model-and-people", 6, 0.5)
    assert agreement["synthetic-b, asked twice"] == ("samples", 2, 1)
    assert "synthetic-a and synthetic-b" in cli("label stability a b model --resamples 50").out
    assert cli("label validate model --against b --resamples 50").code == 0
    assert cli("label export b --out b.csv").code == 0
    with Path("b.csv").open(encoding="utf-8-sig") as file:
        records = list(csv.DictReader(file))
    assert sorted(record["sample"] for record in records) == list("11111122")
    assert {record["labelled_by"] for record in records} == {"human:synthetic-b"}


def test_every_part_of_an_answer_and_back_and_skip(visit, folder, url):
    tab = visit(url).keys("Enter").shows("#alert", "Choose a primary mechanism")
    tab.keys("2 3 Shift+Digit7 Shift+Digit0 Shift+Digit0 w q q u m a 1 Shift+Enter b Enter", then=2)
    assert answers_in(folder) == {
        1: answer("fallacy", ["exaggeration"], [BONUS_W], unsure=True, note="a1\nb")
    }
    tab.keys("ArrowRight", then=3).keys("1 Shift+Digit2 n Enter", then=4).shows("#progress", "2 of 4")
    tab.keys("ArrowLeft", then=3).shows("#state", "saved")
    assert tab.chosen() == ["primary:none"]
    tab.keys("5 Delete")
    assert tab.chosen() == ["primary:none"]
    tab.keys("6 ArrowRight", then=4)  # Leaving a correction saves it.
    tab.keys("Numpad8 Control+Digit2 8 NumpadEnter").shows("#outcome", "Skipped: 1")
    tab.keys("Enter", then=2).keys("9 Enter").shows("#outcome", "All 4")
    primaries = [given.primary for given in answers_in(folder).values()]
    assert primaries == ["fallacy", "imitation", "irony", "personification"]


def test_the_mouse_works_too_and_enter_still_saves_after_a_click(visit, folder, url):
    tab = visit(url)
    tab.page.click("#forward")
    tab.at(2).page.get_by_text("Faulty logic").click()
    tab.page.check("[name=further][value=irony]")
    tab.page.click("#examples")
    tab.keys("Enter", then=3)
    assert answers_in(folder) == {2: answer("fallacy", ["irony"])}


def test_with_a_chinese_input_method_on(visit, folder, url):
    tab = visit(url, locale="zh-CN").shows("#progress", "已标 0 / 4")
    for code, key in [("Digit3", "３"), ("KeyW", "Process"), ("Slash", "、"), ("KeyM", "Process")]:
        tab.ime_key(code, key)
    tab.shows(".example", TAXONOMY.mechanisms[0].example)
    ime = tab.page.context.new_cdp_session(tab.page)
    ime.send("Input.imeSetComposition", {"text": "he'cheng", "selectionStart": 8, "selectionEnd": 8})
    # These choose a candidate or end the composition, and must not label, save or leave the note.
    for code, key in [("Digit1", "1"), ("Escape", "Escape"), ("Enter", "Enter")]:
        tab.ime_key(code, key)
    ime.send("Input.insertText", {"text": "合成"})
    tab.ime_key("Enter", "Enter")
    tab.keys("Escape u Enter", then=2).keys("=").shows("#progress", "1 of 4")
    assert answers_in(folder) == {1: answer("fallacy", [], [BONUS_W], unsure=True, note="合成")}


def test_a_reload_keeps_what_was_chosen_and_a_second_tab_overwrites_nothing(visit, folder, url):
    first, second = visit(url).keys("3 w m x Escape"), visit(url)
    second.keys("6 Enter", then=2)
    first.page.reload()
    assert first.at(1).chosen() == ["primary:fallacy", f"bonuses:{BONUS_W}"]
    first.keys("Enter").shows("#alert", "answered elsewhere meanwhile: Irony")
    assert answers_in(folder) == {1: answer("irony")}
    first.keys("Enter", then=2).keys("1 Enter", then=3)
    assert answers_in(folder)[1] == answer("fallacy", [], [BONUS_W], note="x")
    second.keys("2 Enter").shows("#alert", "NOT SAVED").keys("Delete")
    assert second.chosen() == ["primary:misdirection"]
    assert [primary for primary, _ in revisions(folder)] == ["irony", "fallacy", "misdirection"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@slow
def test_a_killed_server_loses_nothing_and_the_open_tab_carries_on(visit, command):
    port = free_port()
    options = f"demo/test --annotator synthetic --sample 4 --out mine --port {port}"
    server, address = command(options)
    tab = visit(address).keys("3 Enter", then=2)
    server.kill()
    server.wait()
    tab.keys("6 Enter").shows("#alert", "NOT SAVED. The server does not answer").at(2)
    assert answers_in("mine") == {1: answer("fallacy")}
    other = prepare_review("demo/test", "synthetic-b", sample=4).folder
    with serving(other, port=port):
        tab.keys("ArrowRight").shows("#alert", "NOT SAVED. This address now serves another review").at(2)
    assert answers_in(other) == {}
    server, _ = command(options)
    tab.keys("Enter", then=3)
    assert answers_in("mine") == {1: answer("fallacy"), 2: answer("irony")}
    visit(address, position=3)
    server.terminate()
    closing = server.communicate(timeout=60)[1]
    assert "has answered 2 of 5" in closing
    assert "humourkit label export mine --out synthetic-labels.csv" in closing
    assert (server.returncode, list(Path("mine").glob("*-wal"))) == (0, [])


def test_adjudication_shows_answers_side_by_side_and_all_of_it_is_text(visit):
    texts = [HOSTILE[1], "x" * 400 + "\n{total} $& {{ 7 * 7 }}"]
    corpus = write_csv("jokes.csv", [(text, "") for text in texts])
    runs = [
        model_run("a", corpus, lambda *_: answer("irony", [], ["rhyme"], note=HOSTILE[1])),
        model_run("b", corpus, lambda *_: answer("none")),
    ]
    review = prepare_adjudication(runs, "<img src=x>")
    with serving(review.folder, port=0, language="zh") as address:
        tab = visit(address).shows("#mode", "非盲标").shows("#taxonomy", "reconstruction")
        left, right = tab.page.locator("#others article").all()
        assert left.all_inner_texts()[0].split("\n")[:3] == ["model:a", "反语讽刺", "+ 押韵对仗"]
        assert left.locator("p").text_content() == HOSTILE[1]
        assert left.bounding_box()["y"] == right.bounding_box()["y"]
        for showing in queue(review.folder):
            assert tab.at(showing.position).page.text_content("#joke") == showing.text
            for width in (340, 1400):
                tab.page.set_viewport_size({"width": width, "height": 800})
                assert tab.page.evaluate("document.documentElement.scrollWidth") <= width
            assert tab.page.evaluate("[window.hacked, document.images.length]") == [None, 0]
            tab.keys("1 Enter")
        tab.shows("#outcome", "已全部标完")


def test_the_page_is_wholly_in_its_readers_language_and_switching_keeps_the_choices(visit):
    texts = ["Thyme well spent.", "A second line, quite unlike it."]
    settled = prepare_adjudication(two_annotators(texts, texts), "judge").folder
    with serving(settled, port=0) as address:
        tab = visit(address, locale="de-DE").keys("3 w ?")
        for code, other in (("en", "zh"), ("zh", "en")):
            shown = tab.shows("#others", TAXONOMY.in_language(code).names["irony"]).page.inner_text("#work")
            assert [words for words in words_of(code) if words not in shown] == []
            assert [words for words in words_of(other) if words in shown] == []
            assert bool(regex.search(r"\p{Han}", shown)) == (code == "zh")
            assert tab.chosen() == ["primary:fallacy", f"bonuses:{BONUS_W}"]
            tab.keys("=")


def words_of(code):
    taxonomy = TAXONOMY.in_language(code)
    explained = [words for c in taxonomy.categories for words in (c.name, c.definition, c.example)]
    return [*explained, taxonomy.guidance["mechanisms"].strip(), taxonomy.guidance["bonuses"].strip()]


def test_a_taxonomy_in_chinese_alone_is_shown_as_written_with_its_glosses(visit):
    Path("mine.toml").write_text(TAXONOMY.toml.replace("道理却站不住", "其实不通"), "utf-8")
    with serving(prepare_review("demo/test", "synthetic", taxonomy="mine.toml").folder, port=0) as address:
        tab = visit(address).shows("#mechanisms", "歪理 faulty logic").shows("#mechanisms", "其实不通")
        assert "faulty logic" not in tab.keys("=").shows("#mode", "盲标").page.inner_text("#work")
