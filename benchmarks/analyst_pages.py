"""How long each analyst's page takes to draw in real Chromium, once idle time has prepared its results.

python -m benchmarks.analyst_pages [FILE]

Without FILE it is the debian demo. The Records page, which has no chart, is timed alike for comparison.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

from taskorder.runtime.locations import PREPARE_VARIABLE
from taskorder.runtime.progress import silent
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, forms, importing, learning
from taskorder.workspace.analysis import effort, kept, multilabel
from taskorder.workspace.forms import StoredForm
from tests.support.server import CHROMIUM, Server

CHARTS = {"Preferences": 2, "Order": 1, "Effort": 7, "Multi-label F1": 8, "Records": 0}
TARGET_SECONDS = 2
VISITS = 4
_PATIENCE_MS = 120_000


def trained_form(workspace: Workspace, file: str | None) -> StoredForm:
    if file:
        form = importing.open_file(workspace, importing.File.at(Path(file)), ReadOptions()).stored
    else:
        form = forms.named(workspace, "debian")
    learning.train_form(workspace, silent, form.id)
    return forms.get(workspace, form.id)


def wait_until_prepared(workspace: Workspace, form: StoredForm) -> None:
    labels = multilabel.usual_labels(workspace, form)
    for analysis in (effort.saving(form.id), multilabel.experiment(form.id, labels, quick=True)):
        while (standing := kept.find(workspace, analysis)).result is None:
            if standing.failure:
                sys.exit(standing.failure)
            time.sleep(1)


def seconds_to_draw(page: Page, title: str) -> float:
    """From the click on its link until the page has run and every chart stands."""
    start = time.perf_counter()
    page.get_by_role("link", name=title).click()
    page.wait_for_function(
        """([title, charts]) => document.querySelector("h1")?.textContent === title
            && document.querySelector("[data-testid=stApp]").dataset.testScriptState === "notRunning"
            && document.querySelectorAll(".js-plotly-plot").length === charts""",
        arg=[title, CHARTS[title]],
        timeout=_PATIENCE_MS,
    )
    return time.perf_counter() - start


def newcomer(browser: Browser, address: str) -> Page:
    page = browser.new_page()
    page.goto(address)
    expect(page.get_by_role("heading", name="Records", level=1)).to_be_visible(timeout=_PATIENCE_MS)
    return page


def main(file: str | None = None) -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as home:
        workspace = Workspace(Path(home))
        form = trained_form(workspace, file)
        with Server(Path(home), env=os.environ | {PREPARE_VARIABLE: "1"}) as server:
            start = time.perf_counter()
            wait_until_prepared(workspace, form)
            print(f"Prepared {time.perf_counter() - start:.0f} s after the server's start.")
            browser = playwright.chromium.launch(executable_path=CHROMIUM)
            address = f"{server.url}/records?form_id={form.id}"
            page = newcomer(browser, address)
            visits = [{title: seconds_to_draw(page, title) for title in CHARTS} for _ in range(VISITS)]
            in_a_new_browser = seconds_to_draw(newcomer(browser, address), "Preferences")
    print(f"Preferences for a later visitor whose browser has yet to load Plotly: {in_a_new_browser:.1f} s")
    for title in CHARTS:
        first, *later = (visit[title] for visit in visits)
        median = sorted(later)[len(later) // 2]
        print(f"{title}: {median:.1f} s (target {TARGET_SECONDS}), and {first:.1f} s for the server's first visitor")


if __name__ == "__main__":
    main(*sys.argv[1:])
