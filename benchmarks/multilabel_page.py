"""How long the Multi-label F1 page takes to show its result in real Chromium: at first, and once it is kept.

python -m benchmarks.multilabel_page
"""

import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.multilabel_clock import timed
from tests.support.server import CHROMIUM, Server


def main() -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as home:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        with timed() as spent, Server(Path(home)) as server:
            for visit in ("First visit, which imports debian and runs the experiment", "Second visit"):
                page, start = browser.new_page(), time.perf_counter()
                page.goto(f"{server.url}/multilabel")
                page.get_by_text("F1 of the chosen method").wait_for(timeout=600_000)
                print(f"{visit}: {time.perf_counter() - start:.1f} s")
                page.close()
        print(f"The server and its job, from launch: {spent}")


if __name__ == "__main__":
    main()
