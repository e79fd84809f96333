"""A team of simulated clerks on the birdstrikes demo, for the benchmarks of a busy server."""

import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from typing import Any

import httpx2
import numpy as np

from taskorder.runtime.progress import silent
from taskorder.team.person import Role
from taskorder.workspace import Workspace, forms, learning, people, records

CLERKS = 25
SECONDS = 30
CORRECTED_SHARE = 0.25
Waits = dict[str, list[float]]
"""The milliseconds of each kind of step."""


class Team:
    def __init__(self, workspace: Workspace) -> None:
        self.form = forms.named(workspace, "birdstrikes")
        names = [f"clerk {number}" for number in range(CLERKS)]
        if not people.everyone(workspace):
            learning.train_form(workspace, silent, self.form.id)
            forms.edit_settings(workspace, self.form.id, retrain_after=0)
            for name in names:
                people.add(workspace, name, Role.ADMIN, "a password")
        self.cookies = [{"taskorder_session": people.sign_in(workspace, name, "a password")} for name in names]
        self._texts = records.load(workspace, self.form.id, records.EVERY).texts()

    def waits_during(self, url: str, task: Callable[[], object]) -> Waits:
        """Each clerk answers about once a second until the task returns."""
        waits = defaultdict(list)
        ready = threading.Barrier(CLERKS + 1, timeout=120)
        over = threading.Event()

        def work(number: int) -> None:
            pauses = np.random.default_rng(number)
            steps = self.steps(url, number)
            list(islice(steps, 1 + number % 14))  # so that they do not all save at once
            ready.wait()
            while not over.wait(pauses.uniform(0.5, 1.5)):
                kind, milliseconds = next(steps)
                waits[kind].append(milliseconds)

        with ThreadPoolExecutor(CLERKS) as pool:
            working = [pool.submit(work, number) for number in range(CLERKS)]
            try:
                ready.wait()
                task()
            finally:
                over.set()
            for each in working:
                each.result()
        return waits

    def steps(self, url: str, number: int) -> Iterator[tuple[str, float]]:
        """One clerk sends what the Fill page sends. Yields the milliseconds of each answer's or Save's replies."""
        chance = np.random.default_rng(number)
        cookies = self.cookies[number]
        with httpx2.Client(base_url=url, cookies=cookies, verify=False, timeout=60) as client:
            client.params = httpx2.QueryParams(form=self.form.id)
            for text in cycle(self._texts[number::CLERKS]):
                yield from _record(client, {"field": self.form.form.evidence_fields[0].id, "answer": text}, chance)


def idle() -> None:
    time.sleep(SECONDS)


def report(heading: str, waits: Waits) -> None:
    print(f"{CLERKS} clerks, {heading}:")
    for kind, own in sorted(waits.items()):
        median, slow = np.percentile(own, [50, 95])
        figures = f"median {median:.0f} ms, 95th percentile {slow:.0f} ms, slowest {max(own):.0f} ms"
        print(f"  {kind}: {figures} ({len(own):,})", flush=True)


def _record(client: httpx2.Client, answer: dict[str, Any], chance: np.random.Generator) -> Iterator[tuple[str, float]]:
    def send(path: str, body: object) -> Any:
        return client.post(f"/ui/drafts/{path}", json=body).raise_for_status().json()

    draft = uuid.uuid4().hex
    prepared = None
    while answer:
        start = time.perf_counter()
        reply = send(draft, {"answers": [answer | {"token": uuid.uuid4().hex}], "show": None if prepared else "next"})
        milliseconds = 1000 * (time.perf_counter() - start)
        answer = {}
        if step := (prepared or reply).get("step"):  # the page asks these while the person reads
            answer = {"field": step["field"], "answer": step["preselected"]}
            prepared = send(f"{draft}/ahead", answer)
            send(f"{draft}/words", {"field": step["field"], "value": step["values"][0]})
            if chance.random() < CORRECTED_SHARE:
                answer["answer"] = step["values"][1:2]
                prepared = None
        yield "answer", milliseconds
    start = time.perf_counter()
    send(f"{draft}/save", {"revision": reply["draft"]["revision"]})
    send(uuid.uuid4().hex, {"show": "next"})
    client.get("/ui/drafts").raise_for_status()
    yield "Save and a new record", 1000 * (time.perf_counter() - start)
