"""Another program holds the write lock, and far more saves wait than the server has threads."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from anyio.to_thread import current_default_thread_limiter

from taskorder.store import turns
from taskorder.store.database import Database
from taskorder.workspace import forms
from tests.support.entering import REPAIRS, entered

THREADS = 4
SAVES = 40
FORM = "/api/v1/forms/repairs"


@pytest.fixture
def other_program(workspace):
    with closing(Database(workspace.database.url)) as database:
        yield database


@pytest.fixture
def threads(client, workspace):
    """The server's pool of threads, cut down as Streamlit cuts it."""
    forms.edit_settings(workspace, REPAIRS, retrain_after=0)
    with client:
        limiter = client.portal.call(current_default_thread_limiter)
        client.portal.call(setattr, limiter, "total_tokens", THREADS)
        yield limiter


def send_saves(client, pool):
    return [pool.submit(client.post, f"{FORM}/records", json={"values": {"report": f"r{n}"}}) for n in range(SAVES)]


def test_reads_go_on_while_saves_wait_and_the_saves_then_arrive(client, workspace, other_program, threads, monkeypatch):
    monkeypatch.setattr(turns, "WAIT_SECONDS", 60)
    with ThreadPoolExecutor(SAVES) as pool, other_program.writing():
        saves = send_saves(client, pool)
        deadline = time.monotonic() + 30
        while threads.borrowed_tokens < SAVES:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        reads = [client.get("/healthz"), client.get(FORM), client.post(f"{FORM}/suggest", json={"values": {}})]
        assert [reply.status_code for reply in reads] == [200] * 3
        assert not any(save.done() for save in saves)
    assert {save.result().status_code for save in saves} == {201}
    assert len(entered(workspace)) == SAVES
    assert threads.total_tokens == THREADS


def test_every_save_gives_up_and_names_the_lock(client, other_program, threads, monkeypatch):
    with ThreadPoolExecutor(SAVES) as pool, other_program.writing():
        monkeypatch.setattr(turns, "WAIT_SECONDS", 0.5)
        replies = [save.result() for save in send_saves(client, pool)]
    assert {reply.status_code for reply in replies} == {503}
    assert all("is locked by another writer" in reply.json()["detail"] for reply in replies)
