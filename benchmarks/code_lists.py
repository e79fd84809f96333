"""A generated list of 70,000 codes: loading it, a step, and a search keystroke in real Chromium.

The peers are pandas reading the same file, a list of 700 codes, and a plain substring filter in the same browser.

python -m benchmarks.code_lists
"""

import io
import random
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from taskorder.api import screens
from taskorder.forms.code_list import Code, Edition
from taskorder.runtime.progress import silent
from taskorder.tables import code_lists
from taskorder.tables.options import ReadOptions
from taskorder.tables.writing import rows_to_csv
from taskorder.workspace import Workspace, importing, learning, lists
from taskorder.workspace.filling import drafts
from taskorder.workspace.filling.walking import Passing
from tests.support.fill_page import FillPage
from tests.support.server import CHROMIUM, Server

RECORDS = 600
USED_CODES = 150
STEPS = 20
REPORT, DIAGNOSIS = range(2)

KEYSTROKE = """(input, typed) => {
  input.value = typed;
  input.dispatchEvent(new Event("input"));
  return new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
}"""
PLAIN_FILTER = "(input, typed) => window.labels.filter((label) => label.toLowerCase().includes(typed)).length"


def generated_list(size: int, draw: random.Random) -> Edition:
    syllables = [consonant + vowel for consonant in "bcdfghklmnprstv" for vowel in "aeiou"]
    words = ["".join(draw.choices(syllables, k=draw.randint(2, 4))) for _ in range(10_000)]
    codes = [Code(letter, draw.choice(words)) for letter in "ABCDEFG"]
    for parent in codes:
        if len(codes) >= size:
            break
        for digit in range(10):
            label = " ".join(draw.choices(words, k=6))
            codes.append(Code(f"{parent.code}{digit}", label, parent=parent.code))
    return Edition("generated.csv", tuple(codes[:size]))


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(workspace: Workspace, edition: Edition, draw: random.Random) -> None:
    used = draw.sample(edition.codes, USED_CODES)
    rows = [(f"{code.label} {number}", code.code) for number, code in enumerate(draw.choices(used, k=RECORDS))]
    history = importing.File(f"{len(edition.codes)}.csv", rows_to_csv([("report", "diagnosis"), *rows]))
    form_id = importing.open_file(workspace, history, ReadOptions(text=("report",))).stored.id
    content = code_lists.to_csv(edition)

    def load() -> None:
        lists.load_edition(workspace, form_id, [DIAGNOSIS], code_lists.read_edition(content, edition.name, []))

    def step(number: int) -> float:
        typed = drafts.Confirmation("token", REPORT, rows[number][0])
        key = drafts.Key(form_id, f"{form_id}-{number}")
        return cpu_seconds(
            lambda: screens.screen(workspace, drafts.confirm(workspace, key, [typed]), "next", Passing.NONE)
        )

    print(f"{len(edition.codes):,} codes, in CPU time")
    print(f"  load: {cpu_seconds(load):.2f} s; pandas: {cpu_seconds(lambda: pd.read_csv(io.BytesIO(content))):.2f} s")
    print(
        f"  training on {RECORDS} records: {cpu_seconds(lambda: learning.train_form(workspace, silent, form_id)):.1f} s"
    )
    first, *later = map(step, range(STEPS + 1))
    print(f"  step: median {1000 * np.median(later):.0f} ms, worst {1000 * max(later):.0f} ms; the first {first:.1f} s")


def keystrokes(home: Path, edition: Edition) -> None:
    last = edition.codes[-1]
    word = last.label.split()[0]
    queries = [last.label[:20], last.code.lower(), f"{word[:2]}x{word[2:]}"]
    with sync_playwright() as playwright, Server(home) as server:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        page.goto(f"{server.url}/?form={len(edition.codes)}")
        fill = FillPage(page).settle(timeout=120_000)
        fill.keys(f"={word}", "Enter")
        page.evaluate("labels => void (window.labels = labels)", [code.label for code in edition.codes])
        search = fill.search.element_handle()
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable")

        def thread_seconds() -> float:
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            return float(next(each["value"] for each in metrics if each["name"] == "ThreadTime"))

        def milliseconds(script: str, typed: str) -> float:
            start = thread_seconds()
            search.evaluate(script, typed)
            return 1000 * (thread_seconds() - start)

        beginnings = [query[:length] for query in queries for length in range(1, len(query) + 1)]
        for name, script in {"keystroke, until it is drawn": KEYSTROKE, "plain filter": PLAIN_FILTER}.items():
            times = [milliseconds(script, typed) for typed in beginnings]
            print(f"  {name}: median {np.median(times):.0f} ms, worst {max(times):.0f} ms")


def main() -> None:
    draw = random.Random(0)
    editions = [generated_list(size, draw) for size in (700, 70_000)]
    with tempfile.TemporaryDirectory() as folder:
        with closing(Workspace(Path(folder))) as workspace:
            for edition in editions:
                measure(workspace, edition, draw)
        keystrokes(Path(folder), editions[-1])


if __name__ == "__main__":
    main()
