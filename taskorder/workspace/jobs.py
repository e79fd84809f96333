"""The one runner of long work: a separate process, with progress, cancel and a stored result.

A job is named by its key. Asking for a key again finds the running job or its stored result, from any
page, tab or process. A key reads `what:form id:details`.
`python -m taskorder.workspace.jobs` is the worker, which gets its orders on standard input.
"""

import json
import os
import pkgutil
import signal
import subprocess
import sys
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, TypeAlias

from taskorder.errors import StorageError, TaskorderError
from taskorder.runtime import startup
from taskorder.store import jobs as stored
from taskorder.store import turns
from taskorder.store.database import Transaction
from taskorder.store.upkeep import sweeping
from taskorder.team.job import Job, State
from taskorder.workspace import Workspace

Task: TypeAlias = Callable[..., Any]
"""A module-level function of (workspace, progress, **arguments). Its arguments and its result must fit JSON."""

HEARTBEAT_SECONDS = 0.5
GIVE_UP_AFTER = timedelta(seconds=20)
_INTERRUPTED = 130
_PATIENCE = turns.Patience(seconds=3600)  # nobody is held up while a worker waits to store its result


def find(workspace: Workspace, key: str) -> Job | None:
    with workspace.reading() as transaction:
        return _unless_silent(workspace, stored.get(transaction, key))


def ensure(
    workspace: Workspace, key: str, task: Task, *, again: bool = False, awaited: bool = True, **arguments: Any
) -> Job:
    """The job with this key, started if it never ran or was interrupted. `again` restarts any that has ended.

    People who are filling in records come first, and work that nobody has `awaited` gets only idle time.
    """

    def stands(job: Job) -> bool:
        return job.state is State.RUNNING or not (again or job.state is State.INTERRUPTED)

    if (job := find(workspace, key)) and stands(job):
        return job
    with workspace.writing() as transaction:
        if (job := _unless_silent(workspace, stored.get(transaction, key))) and stands(job):
            return job
        if job:
            stored.stop_beating(workspace.database, job.run)
        job = stored.begin(transaction, key, uuid.uuid4().hex)
    orders = {
        "url": workspace.database.url,
        "key": key,
        "run": job.run,
        "arguments": arguments,
        "niceness": 4 if awaited else 19,
    }
    orders["task"] = f"{task.__module__}:{task.__qualname__}"
    _launch(workspace, job, orders)
    return job


def _launch(workspace: Workspace, job: Job, orders: dict[str, Any]) -> None:
    # -P keeps a user's own files in the working folder from shadowing modules.
    worker = subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE)
    threading.Thread(target=_watch, args=(workspace, job, worker, json.dumps(orders)), daemon=True).start()


def put(transaction: Transaction, key: str, result: object) -> None:
    """Store a result that other work produced along the way."""
    stored.begin(transaction, key, "")
    stored.update(transaction, key, "", state=State.DONE, progress=1.0, message="", result=result)


def cancel(workspace: Workspace, job: Job) -> None:
    """The worker sees this at its next heartbeat, and ends."""
    _update(workspace, job.key, job.run, state=State.CANCELLED, message="Cancelled.")


def _unless_silent(workspace: Workspace, job: Job | None) -> Job | None:
    if job is None or job.state is not State.RUNNING:
        return job
    silence = datetime.now(UTC) - stored.last_beat(workspace.database, job)
    return replace(job, state=State.INTERRUPTED) if silence > GIVE_UP_AFTER else job


def _update(workspace: Workspace, key: str, run: str, **changes: object) -> bool:
    with workspace.writing() as transaction:
        return stored.update(transaction, key, run, **changes)


def _watch(workspace: Workspace, job: Job, worker: "subprocess.Popen[bytes]", orders: str) -> None:
    """Report a worker that ended without a word. Then sweep: jobs recur wherever a workspace is in use."""
    worker.communicate(orders.encode())
    state = State.INTERRUPTED if abs(worker.returncode) in (_INTERRUPTED, signal.SIGINT) else State.FAILED
    message = (
        f"The work stopped unexpectedly (exit code {worker.returncode}). The computer may have run out of memory; "
        "the terminal that runs taskorder shows any details."
    )
    stored.stop_beating(workspace.database, job.run)
    with suppress(StorageError):
        if _is_running(workspace, job.key, job.run):
            _update(workspace, job.key, job.run, state=state, message=message)
        sweeping.sweep(workspace.database)


def _is_running(workspace: Workspace, key: str, run: str) -> bool:
    with workspace.reading() as transaction:
        job = stored.get(transaction, key)
    return job is not None and job.run == run and job.state is State.RUNNING


class _Worker:
    """One run of a job, as its own process sees it."""

    def __init__(self, workspace: Workspace, key: str, run: str) -> None:
        self._workspace = workspace
        self._key = key
        self._run = run
        self._latest: dict[str, object] = {}
        self._finished = threading.Event()

    def perform(self, task: str, arguments: dict[str, Any]) -> None:
        for background in (self._beat, self._report):
            threading.Thread(target=background, daemon=True).start()
        try:
            result = pkgutil.resolve_name(task)(self._workspace, self._note_progress, **arguments)
        except TaskorderError as error:
            self.end(state=State.FAILED, message=str(error))
        else:
            self.end(state=State.DONE, progress=1.0, message="", result=result)

    def end(self, **changes: object) -> None:
        with self._workspace.writing() as transaction:
            self._finished.set()  # so that the process ends normally, and worker pools clean up
            stored.update(transaction, self._key, self._run, **changes)
        stored.stop_beating(self._workspace.database, self._run)

    def _note_progress(self, share: float, activity: str) -> None:
        self._latest = {"progress": float(share), "message": activity}

    def _beat(self) -> None:
        while not self._finished.wait(HEARTBEAT_SECONDS):
            with suppress(StorageError):  # a database that is away is no reason to stop working
                if not _is_running(self._workspace, self._key, self._run) and not self._finished.is_set():
                    stored.stop_beating(self._workspace.database, self._run)
                    os._exit(0)  # cancelled; the task may be deep in compiled code
                stored.beat(self._workspace.database, self._key, self._run)

    def _report(self) -> None:
        """Store the progress when it changes. That needs the write lock, so it has a thread of its own."""
        reported: dict[str, object] = {}
        while not self._finished.wait(HEARTBEAT_SECONDS):
            with suppress(StorageError):
                if (latest := self._latest) != reported:
                    _update(self._workspace, self._key, self._run, **latest)
                    reported = latest


def _work(url: str, key: str, run: str, task: str, arguments: dict[str, Any], niceness: int) -> None:
    if hasattr(os, "nice"):
        os.nice(niceness)
    worker = _Worker(Workspace(url, create=False), key, run)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with turns.waiting_with(_PATIENCE):
            worker.perform(task, arguments)
    except KeyboardInterrupt:
        with suppress(StorageError):
            worker.end(state=State.INTERRUPTED)
        sys.exit(_INTERRUPTED)


if __name__ == "__main__":
    startup.collect_less_often()
    _work(**json.load(sys.stdin))
