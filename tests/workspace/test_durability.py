"""The real server, killed again and again while twenty people write."""

import itertools
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx2

from taskorder.workspace import forms
from tests.support.entering import REPAIRS, entered
from tests.support.server import Server


def test_every_acknowledged_record_is_there_exactly_once(workspace):
    forms.edit_settings(workspace, REPAIRS, retrain_after=0)
    server, acknowledged, stop = Server(None).start(), [], Event()

    def write(writer):
        def send(path, body, **headers):
            deadline = time.monotonic() + 200
            while time.monotonic() < deadline:
                try:
                    return client.post(path, json=body, headers=headers).raise_for_status().json()
                except httpx2.TransportError:
                    time.sleep(0.2)
            raise AssertionError("The server did not come back.")

        with httpx2.Client(base_url=server.url, timeout=60, trust_env=False, verify=False) as client:
            for text in (f"{writer}-{n}" for n in itertools.takewhile(lambda _: not stop.is_set(), itertools.count())):
                if writer % 2:
                    send("/api/v1/forms/repairs/records", {"values": {"report": text}}, **{"Idempotency-Key": text})
                else:
                    draft, answer = (
                        f"/ui/drafts/{uuid.uuid4().hex}",
                        {"token": uuid.uuid4().hex, "field": 0, "answer": text},
                    )
                    revision = send(f"{draft}?form=1", {"answers": [answer]})["draft"]["revision"]
                    send(f"{draft}/save?form=1", {"revision": revision})
                acknowledged.append(text)

    with ThreadPoolExecutor(20) as pool:
        writers = [pool.submit(write, writer) for writer in range(20)]
        try:
            for _ in range(3):
                goal = len(acknowledged) + 30
                while len(acknowledged) < goal and not any(each.done() for each in writers):
                    time.sleep(0.01)
                server.kill()
                server.start()
            stop.set()
            for each in writers:
                each.result()
        finally:
            stop.set()
            server.kill()
    assert len(acknowledged) >= 90
    assert sorted(row["report"] for row in entered(workspace)) == sorted(acknowledged)
