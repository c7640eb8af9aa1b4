"""From Enter to the next joke on the screen, in Chromium, with the answer on disk. The answers are synthetic.

The run is written under the current folder, so that the time includes a real disk's.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import pandas
from playwright.sync_api import Page, sync_playwright

from benchmarks.inputs import CHINESE_PARTS, recombined, texts_of
from humourkit.corpora import from_frame
from humourkit.labelling.review import open_review, prepare_review, serving

TARGET_MS = 100
# A task that is queued from an animation frame runs once that frame has been painted.
STOPWATCH = """() => {
    window.shown = new Promise((resolve) => {
        let pressed;
        addEventListener("keydown", (event) => { pressed = event.timeStamp; }, { once: true, capture: true });
        new MutationObserver((_, observer) => {
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - pressed)));
        }).observe(document.getElementById("joke"), { childList: true });
    });
}"""


def milliseconds_to_next(page: Page) -> float:
    page.keyboard.press("3")
    page.evaluate(STOPWATCH)
    page.keyboard.press("Enter")
    return float(page.evaluate("window.shown"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=40_000)
    parser.add_argument("--answers", type=int, default=100)
    options = parser.parse_args()
    corpus = from_frame(pandas.DataFrame({"text": recombined(texts_of(*CHINESE_PARTS), options.rows)}))
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with tempfile.TemporaryDirectory(dir=".") as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking", "--disable-component-update"]
        )
        for sample in (300, options.rows):
            folder = Path(scratch) / str(sample)
            for step in ("draw", "resume"):
                started = time.perf_counter()
                review = prepare_review(
                    corpus, "synthetic", sample=sample if step == "draw" else None, out=folder
                )
                print(
                    f"{time.perf_counter() - started:6.2f} s   {step} {review.rows:,} of {len(corpus):,} rows"
                )
            with serving(folder, port=0) as url, browser.new_page() as page:
                page.goto(url)
                page.wait_for_selector("#work")
                times = [milliseconds_to_next(page) for _ in range(options.answers)]
            assert open_review(folder).answered == options.answers
            median, late = statistics.median(times), sum(each > TARGET_MS for each in times)
            print(
                f"{median:6.1f} ms  next joke, median of {len(times)}; "
                f"slowest {max(times):.1f} ms; {late} over {TARGET_MS} ms",
                flush=True,
            )


if __name__ == "__main__":
    main()
