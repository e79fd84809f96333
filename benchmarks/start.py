"""From starting the app to typing, and to a learned suggestion, in real Chromium, beside an earlier commit.

python -m benchmarks.start [COMMIT] [ROUNDS]      (3054470, the release of format 2, and 3)

Each round is a first start, with nothing compiled by Numba, and then three later ones. Times are medians.
An app of one stock Streamlit widget shows the least that any start costs.
"""

import compileall
import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from benchmarks.earlier import ROOT, SECOND_RELEASE, checked_out
from tests.support.fill_page import FillPage
from tests.support.server import CHROMIUM, Server

LATER_STARTS = 3
HAS_LEARNED = "() => !document.querySelector('[data-testid=stProgress]')"


def start(browser: Browser, source: Path, home: Path, form: str) -> Iterator[tuple[str, float]]:
    """The browser is open already, but has nothing cached."""
    environment = os.environ | {"PYTHONPATH": str(source), "NUMBA_CACHE_DIR": str(home / "compiled")}
    page, began = browser.new_page(), time.perf_counter()
    with Server(home, env=environment, cwd=source) as server:
        page.goto(f"{server.url}/?form={form}")
        fill = FillPage(page).settle(timeout=300_000)
        yield "to typing", time.perf_counter() - began
        if form == "debian":
            fill.keys("=gnuchess", "Enter", "=chess engine", "Enter")
            fill.options.first.wait_for()
        page.wait_for_function(HAS_LEARNED, timeout=300_000, polling=50)
        fill.settle()
        yield "to a learned suggestion", time.perf_counter() - began
        page.close()


def bare_start(browser: Browser) -> float:
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "bare.py")).write_text("import streamlit; streamlit.text_input('Anything')")
        page, began = browser.new_page(), time.perf_counter()
        with Server(None, [sys.executable, "-m", "streamlit", "run", script], "--server.port", cwd=ROOT) as server:
            page.goto(server.url)
            page.wait_for_function("() => document.querySelector('input')", polling=15)
            took = time.perf_counter() - began
            page.close()
    return took


def main(commit: str = SECOND_RELEASE, rounds: str = "3") -> None:
    with sync_playwright() as playwright, checked_out(commit) as earlier:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        cases = {
            "debian": (ROOT, "debian"),
            f"debian at {commit}": (earlier, "debian"),
            "the first demo": (ROOT, "made-up invoices"),
        }
        for source in (ROOT, earlier):
            compileall.compile_dir(source / "taskorder", quiet=1)  # as installing does
        seconds: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for name, (source, form) in [*cases.items()] * int(rounds):
            with tempfile.TemporaryDirectory() as home:
                for which in ("First", *["Later"] * LATER_STARTS):
                    for moment, took in start(browser, source, Path(home), form):
                        seconds[f"{which} start, {moment}"][name].append(took)
        print(f"One stock widget: {median(bare_start(browser) for _ in range(LATER_STARTS)):.1f} s")
    for work, by_case in seconds.items():
        print(f"{work}: {'; '.join(f'{name} {median(times):.1f} s' for name, times in by_case.items())}")


if __name__ == "__main__":
    main(*sys.argv[1:])
