"""How long the Fill page makes a person wait, in real Chromium, beside a form of stock Streamlit widgets.

python -m benchmarks.fill_page
"""

import random
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.start import HAS_LEARNED
from tests.support.fill_page import FillPage
from tests.support.server import CHROMIUM, Server

RECORDS = 8
LOOK_MS = 300
"""Nobody reads a question and its suggestions more quickly."""

# The peer has no model and no database: it is the least that a rerun for each field costs.
STOCK_FORM = """
import streamlit as st
step = st.session_state.setdefault("step", 0)
st.header(f"Field {step}")
st.multiselect("Values", list("abcde"), key=step)
st.button("Next", shortcut="Enter", on_click=lambda: st.session_state.update(step=step + 1))
"""

# From the key going down to the first frame that shows another heading.
STOPWATCH = """root => {
  const heading = () => root.querySelector("h2")?.textContent;
  window.timeNextKey = () => new Promise((done) => {
    const before = heading();
    new MutationObserver((_, observer) => {
      if (!heading() || heading() === before) return;
      observer.disconnect();
      requestAnimationFrame(() => done(performance.now() - window.pressedAt));
    }).observe(root, { childList: true, characterData: true, subtree: true });
  });
}"""
KEY_CLOCK = "addEventListener('keydown', (event) => (window.pressedAt = event.timeStamp), true)"


def open_page(browser: Browser, url: str) -> Page:
    page = browser.new_page()
    page.add_init_script(KEY_CLOCK)
    page.goto(url)
    return page


def time_key(page: Page, key: str) -> float:
    page.wait_for_timeout(LOOK_MS)
    page.evaluate("void (window.wait = timeNextKey())")
    page.keyboard.press(key)
    return float(page.evaluate("window.wait"))


def other_answer(fill: FillPage, draw: random.Random) -> str:
    """Return the key that gives an answer other than the ticks: any row's number, or Enter after a changed tick."""
    digit = str(draw.choice([0, 2, 3, 4, 5]))
    if not fill.options.locator("kbd").get_by_text(digit, exact=True).count():
        return "ArrowRight"
    if digit == "0" or not fill.page.locator(".options.several").count():
        return digit
    fill.page.wait_for_timeout(LOOK_MS)
    fill.keys(digit)
    return "Enter"


def our_steps(browser: Browser, url: str, fields: int, key_for: Callable[[FillPage], str]) -> list[float]:
    fill, waits = FillPage(open_page(browser, url)).settle(timeout=300_000), []
    fill.page.wait_for_function(HAS_LEARNED, timeout=300_000)
    fill.page.locator(".fill").evaluate(STOPWATCH)
    for _ in range(RECORDS):
        fill.click("Try an example")
        waits += [time_key(fill.page, key_for(fill)) for _ in range(fields)]
        fill.keys("Enter")
    fill.page.close()
    return waits


def stock_steps(browser: Browser, folder: Path) -> list[float]:
    (folder / "stock.py").write_text(STOCK_FORM)
    command = [sys.executable, "-m", "streamlit", "run", str(folder / "stock.py")]
    with Server(None, command, "--server.port", cwd=Path(__file__).parents[1]) as server:  # with our settings
        page = open_page(browser, server.url)
        page.get_by_role("button", name="Next").wait_for()
        page.locator("body").evaluate(STOPWATCH)
        return [time_key(page, "Enter") for _ in range(12 * RECORDS)]


def report(name: str, waits: list[float]) -> None:
    median, slow = np.percentile(waits, [50, 95])
    print(f"Key to next field, {name}: median {median:.0f} ms, 95th percentile {slow:.0f} ms ({len(waits)} keys)")


def main() -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser, home = playwright.chromium.launch(executable_path=CHROMIUM), Path(folder)
        with Server(home) as server:
            for name, fields in (("debian", 11), ("birdstrikes", 12)):
                url = f"{server.url}/?form={name}"
                report(f"{name}, accepting the ticks", our_steps(browser, url, fields, lambda _: "Enter"))
                report(
                    f"{name}, any other answer",
                    our_steps(browser, url, fields, partial(other_answer, draw=random.Random(0))),
                )
        report("stock widgets", stock_steps(browser, home))


if __name__ == "__main__":
    main()
