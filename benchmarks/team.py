"""A busy server: 25 clerks during a retraining, the Records page over 500,000 records, and memory over time.

python -m benchmarks.team [clerks] [records] [memory]      (Linux only; TASKORDER_DATABASE selects Postgres)
"""

import os
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

import httpx2
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import generated
from taskorder.runtime.progress import silent
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, forms, importing, jobs, learning, people, records
from tests.support.server import CHROMIUM, Server

CLERKS, SECONDS, STEPS = 25, 30, 10_000


def trained_demo() -> tuple[int, list[str], dict[str, str]]:
    """The form's id, texts to enter, and a signed-in person's cookie."""
    workspace = Workspace.locate()
    form_id = forms.named(workspace, "birdstrikes").id
    if not people.everyone(workspace):
        learning.train_form(workspace, silent, form_id)
        forms.edit_settings(workspace, form_id, retrain_after=0)
        people.add(workspace, "clerk", people.Role.ADMIN, "a password")
    cookie = {"taskorder_session": people.sign_in(workspace, "clerk", "a password")}
    return form_id, records.load(workspace, form_id, records.EVERY).texts(), cookie


def clerk(client: httpx2.Client, texts: list[str]) -> Iterator[tuple[str, float]]:
    """Fills records with what is ticked, waiting for each reply. Yields the milliseconds of each answer or Save."""

    def send(path: str, body: object) -> Any:
        return client.post(f"/ui/drafts/{path}?form={form.id}", json=body).raise_for_status().json()

    form = forms.named(Workspace.locate(), "birdstrikes")
    text_field = form.form.evidence_fields[0].id
    for text in cycle(texts):
        draft = uuid.uuid4().hex
        answer: dict[str, Any] = {"field": text_field, "answer": text}
        while answer:
            start = time.perf_counter()
            reply = send(draft, {"answers": [answer | {"token": uuid.uuid4().hex}], "show": "next"})
            milliseconds = 1000 * (time.perf_counter() - start)
            answer = {}
            if step := reply.get("step"):  # the page asks these while the person reads
                answer = {"field": step["field"], "answer": step["preselected"]}
                send(f"{draft}/ahead", answer)
                send(f"{draft}/words", {"field": step["field"], "value": step["values"][0]})
            yield "answer", milliseconds
        start = time.perf_counter()
        send(f"{draft}/save", {"revision": reply["draft"]["revision"]})
        send(uuid.uuid4().hex, {"show": "next"})
        yield "Save and a new record", 1000 * (time.perf_counter() - start)


def clerks() -> None:
    form_id, texts, cookie = trained_demo()

    def work(number: int) -> list[tuple[str, float]]:
        with httpx2.Client(base_url=server.url, cookies=cookie, timeout=60, verify=False) as client:
            steps, waits, pauses = clerk(client, texts[number::CLERKS]), [], np.random.default_rng(number)
            list(islice(steps, 1 + number % 14))  # so that they do not all save at once
            while (now := time.monotonic()) < begin + SECONDS:
                time.sleep(max(begin - now, 0) + pauses.uniform(0.5, 1.5))
                waits.append(next(steps))
            return waits

    with Server(None) as server, ThreadPoolExecutor(CLERKS) as pool:
        for retraining in (False, True):
            begin = time.monotonic() + 6
            working = [pool.submit(work, number) for number in range(CLERKS)]
            while retraining and not all(each.done() for each in working):
                job = learning.start(Workspace.locate(), form_id)  # again as soon as it ends
                time.sleep(0.5)
            waits = [wait for each in working for wait in each.result()]
            for kind in sorted(dict(waits)):
                own = [milliseconds for each, milliseconds in waits if each == kind]
                median, slow = np.percentile(own, [50, 95])
                figures = f"median {median:.0f} ms, 95th percentile {slow:.0f} ms ({len(own):,})"
                print(
                    f"{CLERKS} clerks, {'retraining' if retraining else 'no retraining'}, {kind}: {figures}", flush=True
                )
        jobs.cancel(Workspace.locate(), job)


def memory() -> None:
    _, texts, cookie = trained_demo()
    with Server(None) as server, httpx2.Client(base_url=server.url, cookies=cookie, timeout=60) as client:
        for step, _ in zip(count(1), islice(clerk(client, texts), STEPS)):
            if step % 2000 == 0 or step == 500:
                pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1])
                print(f"After {step:,} steps: {pages * os.sysconf('SC_PAGE_SIZE') / 1e6:.0f} MB", flush=True)


def records_page() -> None:
    _, _, cookie = trained_demo()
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
