"""Bodies that are costly for their size, sent to a real server."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest

from taskorder.api.bodies import MAX_VALUES
from tests.support.server import Server

FORM = "/api/v1/forms/repairs"
DRAFT = f"/ui/drafts/{'a' * 32}"
ALLOWED = MAX_VALUES // 2 - 10
JSON = {"content-type": "application/json"}


def listed(item, count):
    return f"[{','.join([item] * count)}]"


def values(answer, name="m"):
    return f'{{"values": {{"{name}": {answer}}}}}'


def names(count):
    return json.dumps(dict.fromkeys(range(count), True))


BODIES = {
    "empty lists": (f"{FORM}/records", lambda: values(listed("[]", 1_300_000)), 413),
    "empty lists to suggest": (f"{FORM}/suggest", lambda: values(listed("[]", 1_300_000)), 413),
    "empty lists to the Fill page": (f"{DRAFT}?form=1", lambda: f'{{"answers": {listed("[]", 1_300_000)}}}', 413),
    "empty lists in UTF-16": (
        f"{FORM}/records",
        lambda: values(listed("[]", 1_000_000), name="\u0122").encode("utf-16"),
        413,
    ),
    "empty lists after an escape": (f"{FORM}/records", lambda: values(listed("[]", 10**6), name=r"\"\\"), 413),
    "texts": (f"{FORM}/records", lambda: values(listed('""', 2_000_000)), 413),
    "deep nesting": (f"{FORM}/records", lambda: values("[" * ALLOWED + "]" * ALLOWED), 400),
    "deeper nesting": (f"{FORM}/records", lambda: "[" * 7_000_000, 413),
    "a long number": (f"{FORM}/records", lambda: values("9" * 7_000_000), 400),
    "faults under a long name": (f"{FORM}/records", lambda: values(listed("[]", ALLOWED), name="n" * 7_000_000), 422),
    "a long unknown name": (f"{FORM}/records", lambda: values('"x"', name="n" * 7_000_000), 422),
    "faulty fields": (f"{FORM}/records", lambda: f'{{"values": {names(2 * ALLOWED)}}}', 422),
    "unknown keys": (f"{FORM}/records", lambda: names(2 * ALLOWED), 422),
    "faulty records": (f"{FORM}/queue", lambda: f'{{"records": {listed(names(190), 1000)}}}', 422),
    "faulty answers": (f"{DRAFT}?form=1", lambda: f'{{"answers": {listed("{}", ALLOWED)}}}', 422),
    "a faulty list": (f"{DRAFT}/ahead?form=1", lambda: f'{{"field": 1, "answer": {listed("1", 2 * ALLOWED)}}}', 422),
    "a sign-in": ("/sign-in", lambda: "a&" * 2_000_000, 413),
    "a download": ("/downloads/x", lambda: listed("[]", 1_300_000), 405),
    "chunks": (f"{FORM}/records", lambda: iter([b"[", b"]"]), 411),
}


@pytest.fixture(scope="module")
def server(trained_home, tmp_path_factory):
    with Server(shutil.copytree(trained_home, tmp_path_factory.mktemp("served") / "home")) as server:
        yield server


def post(server, path, content):
    return httpx2.post(server.url + path, content=content, headers=JSON, timeout=120, trust_env=False)


def peak_megabytes(server):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) // 1000


@pytest.mark.parametrize("kind", BODIES)
def test_a_costly_body_is_refused_within_a_gigabyte(server, kind):
    path, make_body, status = BODIES[kind]
    assert (post(server, path, make_body()).status_code, peak_megabytes(server) < 1000) == (status, True)


def test_many_large_bodies_at_once_keep_within_a_gigabyte(server):
    body = values(listed("[]", 2_600_000)).encode()
    with ThreadPoolExecutor(100) as senders:
        statuses = set(senders.map(lambda _: post(server, f"{FORM}/records", body).status_code, range(100)))
    assert (statuses, peak_megabytes(server) < 1000) == ({413}, True)


def test_brackets_and_commas_in_a_text_are_no_values(server):
    body = json.dumps({"values": {"report": '[{",' * MAX_VALUES}})
    assert post(server, f"{FORM}/suggest", body).status_code == 200
