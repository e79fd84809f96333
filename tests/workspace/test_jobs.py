import os
import signal
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from taskorder.store.jobs import last_beat
from taskorder.workspace import Workspace, jobs
from taskorder.workspace.jobs import State
from tests.support import tasks


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    return Workspace(tmp_path)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ended(workspace):
    until(lambda: jobs.find(workspace, "job").state is not State.RUNNING)
    return jobs.find(workspace, "job")


@pytest.fixture
def lingering(workspace, tmp_path):
    job = jobs.ensure(workspace, "job", tasks.linger, pid_file=str(tmp_path / "pid"))
    until(lambda: jobs.find(workspace, "job").message == "Lingering")
    yield int((tmp_path / "pid").read_text())
    jobs.cancel(workspace, job)


def test_a_job_runs_once_in_another_process_and_its_result_is_kept(workspace):
    started = jobs.ensure(workspace, "job", tasks.double, number=21)
    assert jobs.ensure(workspace, "job", tasks.double, number=21).run == started.run
    assert ended(workspace).result["double"] == 42
    assert jobs.ensure(workspace, "job", tasks.double, number=21).result["process"] != os.getpid()


@pytest.mark.parametrize(("task", "message"), [(tasks.refuse, "The table is too small."), (tasks.die, "exit code 9")])
def test_a_failure_is_reported_and_waits_to_be_started_again(workspace, task, message):
    jobs.ensure(workspace, "job", task)
    assert message in ended(workspace).message
    assert jobs.ensure(workspace, "job", task).state is State.FAILED
    jobs.ensure(workspace, "job", tasks.double, again=True, number=1)
    assert ended(workspace).state is State.DONE


def test_cancel_ends_the_process(workspace, lingering):
    assert jobs.find(workspace, "job").progress == 0.25
    jobs.cancel(workspace, jobs.find(workspace, "job"))

    def gone():
        try:
            os.kill(lingering, 0)
        except ProcessLookupError:
            return True

    until(gone)
    assert jobs.find(workspace, "job").state is State.CANCELLED


def test_an_interrupted_job_starts_again_by_itself(workspace, lingering):
    os.kill(lingering, signal.SIGTERM)
    assert ended(workspace).state is State.INTERRUPTED
    jobs.ensure(workspace, "job", tasks.double, number=2)
    assert ended(workspace).result["double"] == 4


def test_a_silent_job_is_given_up_on(workspace, lingering, monkeypatch):
    monkeypatch.setattr(jobs, "GIVE_UP_AFTER", timedelta(0))
    assert jobs.find(workspace, "job").state is State.INTERRUPTED


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_a_job_is_heard_while_another_writer_holds_the_lock(workspace, request, tmp_path, monkeypatch, kind):
    if kind == "postgres":
        workspace = Workspace(request.getfixturevalue("postgres").create())
    jobs.ensure(workspace, "job", tasks.wait_for, file=str(tmp_path / "go"))
    until(lambda: jobs.find(workspace, "job").message == "Waiting")
    with workspace.writing():
        locked_at = datetime.now(UTC)
        (tmp_path / "go").touch()  # its result must wait for the lock too
        until(lambda: last_beat(workspace.database, jobs.find(workspace, "job")) > locked_at + timedelta(seconds=1))
        with monkeypatch.context() as patch:
            patch.setattr(jobs, "GIVE_UP_AFTER", datetime.now(UTC) - locked_at)
            assert jobs.find(workspace, "job").state is State.RUNNING
    assert ended(workspace).state is State.DONE
    workspace.close()
