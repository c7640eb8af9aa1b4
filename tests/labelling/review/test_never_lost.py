"""Hurried keys, double clicks, leaving, and a server that fails, in a real browser. Answers are synthetic."""

import pytest

from tests.labelling.review.synthetic import TAXONOMY, answer, answers_in, revisions
from tests.labelling.review.tabs import PHONE

BONUS_W = TAXONOMY.bonuses[1].id


def test_a_correction_is_saved_when_the_address_bar_leaves_it(visit, folder, url):
    tab = visit(url).keys("3 Enter", then=2).keys("ArrowLeft", then=1)
    tab.keys("6").address(2).at(2)
    assert answers_in(folder) == {1: answer("irony")}
    tab.keys("3 Enter", then=3).keys("ArrowLeft", then=2).keys("n")
    tab.page.go_back()  # The browser's own Back moves within the page too.
    request = tab.at(1).keys("1").hold_next()
    tab.address(99)
    request().abort()
    assert tab.shows("#alert", "NOT SAVED").at(1).page.url.endswith("#1")
    assert answers_in(folder) == {1: answer("irony"), 2: answer("none")}


def test_leaving_the_page_warns_and_the_end_names_what_is_not_saved(visit, folder, url):
    tab = visit(url)
    for position in (1, 2, 3, 4):
        tab.at(position).keys("3 Enter")
    tab.shows("#next-step", "Everything is saved").page.reload()
    tab.shows("#outcome", "All 4").keys("ArrowLeft", then=4).keys("6 m x")
    assert tab.dialogs == []
    tab.page.goto("about:blank")
    assert tab.dialogs == ["beforeunload"]
    tab.page.close()
    later = visit(url, None, beside=tab).shows("#outcome", "Some changes are not saved")
    later.shows("#next-step", "#4").keys("Enter", then=4).keys("Escape 6 Enter")
    later.shows("#next-step", "Everything is saved")
    assert answers_in(folder)[4] == answer("irony", note="x")


def test_a_second_tab_does_not_clear_the_first_tabs_choices(visit, folder, url):
    first = visit(url)
    second = visit(url, beside=first)
    first.keys("3 w")
    second.keys("6 Enter", then=2)
    first.page.reload()
    assert first.at(1).chosen() == ["primary:fallacy", f"bonuses:{BONUS_W}"]
    first.keys("Enter").shows("#alert", "answered elsewhere")
    assert answers_in(folder) == {1: answer("irony")}


@pytest.mark.parametrize("how", ["counted", "uncounted", "tapped"])
def test_the_second_of_two_clicks_never_acts_on_the_next_joke(visit, folder, url, how):
    tab = visit(url, frozen=True, has_touch=True, viewport=PHONE)

    def twice(button, then):
        tab.page.tap("#annotator")  # The browser counts taps by a clock that is not frozen.
        box = tab.after(1).page.locator(button).bounding_box()
        place = box["x"] + box["width"] - 9, box["y"] + box["height"] / 2
        for count in (1, 2):
            if how == "tapped":
                tab.page.touchscreen.tap(*place)
            else:
                tab.page.mouse.move(*place)
                for press in (tab.page.mouse.down, tab.page.mouse.up):
                    press(click_count=count if how == "counted" else 1)
            # A browser counts a double click for longer than the page's own pause lasts.
            tab.at(then).idle().after(0.45 if how == "counted" else 0.15)
        assert tab.page.is_hidden("#alert")

    twice("#forward", then=2)
    tab.keys("6 ArrowLeft", then=1).keys("3")  # The second joke has choices waiting.
    twice("#submit", then=2)
    tab.address(9).shows("#submit", "Go to the skipped jokes")
    twice("#submit", then=2)
    assert answers_in(folder) == {1: answer("fallacy")}
    tab.after(1).page.click("#submit")
    tab.at(3)
    assert answers_in(folder) == {1: answer("fallacy"), 2: answer("irony")}


def test_a_bounced_or_held_enter_saves_one_joke(visit, folder, url):
    tab = visit(f"{url}#2", 2, frozen=True).keys("6 ArrowLeft", then=1).keys("3 Enter", then=2)
    tab.keys("Enter").shows("#alert", "only just appeared").after(1)
    tab.page.focus("#submit")
    tab.page.keyboard.down("Enter")
    tab.at(3).idle().page.keyboard.down("Enter")
    assert tab.idle().page.is_hidden("#alert")
    tab.page.keyboard.up("Enter")
    for _ in range(3):
        tab.page.keyboard.down("ArrowRight")
        tab.at(4).idle()
    assert answers_in(folder) == {1: answer("fallacy"), 2: answer("irony")}


def test_keys_pressed_during_a_save_are_kept_and_store_nothing_unseen(visit, folder, url):
    tab = visit(url, frozen=True)
    request = tab.hold_next()
    tab.keys("3 Enter Enter 6 w m o k x Backspace Space 1 Escape u Enter 1 Enter")
    tab.shows("#state", "Saving…").shows("#submit", "Saving…").after(4).shows("#alert", "slow to answer")
    assert (tab.at(1).chosen(), answers_in(folder)) == (["primary:fallacy"], {})
    request().continue_()
    tab.at(2).shows("#alert", "before the joke was on the screen")
    assert answers_in(folder) == {1: answer("fallacy")}
    assert tab.keys("Enter", then=3).chosen() == ["primary:misdirection"]
    assert answers_in(folder) == {
        1: answer("fallacy"),
        2: answer("irony", [], [BONUS_W], unsure=True, note="ok 1"),
    }


def test_arrows_pressed_while_the_page_waits_all_count(visit, url):
    tab = visit(url)
    request = tab.hold_next("at/*")
    tab.keys("ArrowRight ArrowRight ArrowRight 3")
    request().continue_()
    assert tab.at(4).chosen() == ["primary:fallacy"]


def test_a_click_during_a_save_belongs_to_the_joke_on_the_screen(visit, folder, url):
    tab = visit(url)
    request = tab.hold_next()
    tab.keys("3 Enter").page.check(f"[value={BONUS_W}]")
    tab.page.click("#forward")
    request().continue_()
    tab.shows("#state", "not saved yet").at(1).idle().keys("Enter", then=2)
    assert (answers_in(folder), tab.chosen()) == ({1: answer("fallacy", [], [BONUS_W])}, [])


def test_a_server_that_hangs_is_given_up_on_and_the_keys_wait(visit, folder, url):
    tab = visit(url, frozen=True)
    request = tab.hold_next()
    tab.keys("3 Enter 6 ArrowRight")
    request()
    tab.after(21).shows("#alert", "NOT SAVED")
    assert tab.at(1).chosen() == ["primary:fallacy"]
    assert tab.keys("Enter", then=2).idle().at(2).chosen() == ["primary:irony"]
    assert answers_in(folder) == {1: answer("fallacy")}


def test_a_lost_reply_is_no_conflict_and_a_failed_load_is_no_failed_save(visit, folder, url):
    tab = visit(url)
    request = tab.hold_next()
    tab.keys("3 Enter")
    request().fetch()
    request().abort()
    tab.shows("#alert", "NOT SAVED").keys("Enter", then=2).keys("ArrowLeft", then=1)
    request = tab.hold_next("at/2")
    tab.keys("6 ArrowRight")
    request().abort()
    tab.shows("#alert", "Cannot load").keys("n Enter", then=2)
    assert [primary for primary, _ in revisions(folder)] == ["fallacy", "irony", "none"]


def test_a_first_load_that_fails_can_be_tried_again(visit, url):
    tab = visit(url)
    request = tab.hold_next("at/1")
    tab.page.reload()
    request().abort()
    tab.shows("#alert", "Cannot load").keys("3 ArrowRight Delete = = Enter", then=1)


def test_each_key_does_what_the_page_says(visit, folder, url):
    tab = visit(url).keys("m x Enter").shows("#alert", "or N for none").keys("n Enter", then=2)
    assert tab.keys("3 w u Backspace").chosen() == []
    assert tab.keys("3 Shift+Digit7 n").chosen() == ["primary:none"]
    tab.keys("Shift+Digit1").shows("#alert", "Choose a primary mechanism first").page.reload()
    assert tab.at(2).keys("7").chosen() == ["primary:exaggeration"]
    tab.keys("6 m a b Backspace Enter", then=3)
    assert answers_in(folder) == {1: answer("none", note="x"), 2: answer("irony", ["exaggeration"], note="a")}
