"""A busy server: 25 clerks during a retraining, the Records page over 500,000 records, and memory over time.

python -m benchmarks.team [clerks] [records] [memory]      (Linux only; TASKORDER_DATABASE selects Postgres)
"""

import os
import sys
import tempfile
import time
from itertools import count, islice
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import generated
from benchmarks.clerks import SECONDS, Team, idle, report
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, importing, jobs, learning
from tests.support.server import CHROMIUM, Server

STEPS = 10_000


def clerks() -> None:
    workspace = Workspace.locate()
    team = Team(workspace)

    def retrain() -> None:
        end = time.monotonic() + SECONDS
        while time.monotonic() < end:
            job = learning.start(workspace, team.form.id)  # again as soon as it ends
            time.sleep(0.5)
        jobs.cancel(workspace, job)

    with Server(None) as server:
        report("with no retraining", team.waits_during(server.url, idle))
        report("during a retraining", team.waits_during(server.url, retrain))


def memory() -> None:
    team = Team(Workspace.locate())
    with Server(None) as server:
        for step, _ in zip(count(1), islice(team.steps(server.url, 0), STEPS)):
            if step % 2000 == 0 or step == 500:
                pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1])
                print(f"After {step:,} steps: {pages * os.sysconf('SC_PAGE_SIZE') / 1e6:.0f} MB", flush=True)


def records_page() -> None:
    cookie = Team(Workspace.locate()).cookies[0]
    with tempfile.TemporaryDirectory() as folder:
        file = importing.File.at(generated.write(Path(folder) / "large.csv", 500_000))
        importing.open_file(Workspace.locate(), file, ReadOptions(text=("report",)))
    with Server(None) as server, sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=CHROMIUM).new_context()
        context.add_cookies([{"name": name, "value": value, "url": server.url} for name, value in cookie.items()])
        page = context.new_page()
        page.goto(f"{server.url}/records?form=large")
        page.get_by_role("gridcell", include_hidden=True).first.wait_for(state="attached")

        def until(text: str, start: float) -> float:
            page.wait_for_function("text => document.body.innerText.includes(text)", arg=text, polling=20)
            return time.perf_counter() - start

        waits: dict[str, list[float]] = {
            "listing": [],
            "search that finds nothing": [],
            "search for a common value": [],
        }
        for attempt in range(5):
            page.get_by_role("tab", name="Queue").click()
            until("The queue holds", 0)
            page.wait_for_timeout(500)
            page.get_by_role("tab", name="Saved").dispatch_event("click")
            waits["listing"].append(until("newest first", time.perf_counter()))
            for name, words, text in zip(
                list(waits)[1:], (f"absent{attempt}", f"v{attempt}"), ("No record fits", "newest first"), strict=True
            ):
                page.get_by_role("textbox", name="Search").fill(words)
                page.keyboard.press("Enter")
                waits[name].append(until(text, time.perf_counter()))
        for name, seconds in waits.items():
            print(
                f"Records page, 500,000 generated records, {name}: median {np.median(seconds):.2f} s, slowest "
                f"{max(seconds):.2f} s"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TASKORDER_HOME"] = home
        PARTS = {"clerks": clerks, "memory": memory, "records": records_page}
        for chosen in sys.argv[1:] or PARTS:
            PARTS[chosen]()
