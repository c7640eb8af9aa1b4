"""Driving the page in a real browser."""

import re
import time

from playwright.sync_api import expect

PATIENCE_MS = 60_000
PHONE, LAPTOP = {"width": 390, "height": 844}, {"width": 1366, "height": 768}


class Tab:
    def __init__(self, page):
        self.page, self.dialogs = page, []
        page.on("dialog", lambda dialog: (self.dialogs.append(dialog.type), dialog.accept()))

    def keys(self, keys, then=None):
        for key in keys.split():
            self.page.keyboard.press(key)
        return self.at(then) if then else self

    def at(self, position):
        return self.shows("#position", re.compile(rf"\b{position}\b"))

    def shows(self, where, text):
        expect(self.page.locator(where).filter(visible=True).first).to_contain_text(text, timeout=PATIENCE_MS)
        return self

    def chosen(self):
        return self.page.eval_on_selector_all(
            "input:checked", "inputs => inputs.map(input => `${input.name}:${input.value}`)"
        )

    def ime_key(self, code, key="Process"):
        """A key as an input method passes it on."""
        event = {"type": "rawKeyDown", "key": key, "code": code, "windowsVirtualKeyCode": 229}
        self.page.context.new_cdp_session(self.page).send("Input.dispatchKeyEvent", event)

    def address(self, place):
        self.page.evaluate("place => { location.hash = place; }", str(place))
        return self

    def after(self, seconds):
        """Moves on the clock of a tab that was opened `frozen`."""
        self.page.clock.run_for(int(1000 * seconds))
        return self

    def idle(self):
        expect(self.page.locator("body")).to_have_attribute("aria-busy", "false", timeout=PATIENCE_MS)
        return self

    def hold_next(self, path="answers/*"):
        """Returns a function that waits for the next such request, and gives it to be let go or aborted."""
        held = []
        self.page.route(f"**/api/{path}", lambda route: route.fallback() if held else held.append(route))

        def request():
            deadline = time.monotonic() + PATIENCE_MS / 1000
            while not held:
                assert time.monotonic() < deadline, "no request came"
                self.page.wait_for_timeout(10)
            return held[0]

        return request
