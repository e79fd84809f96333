"""Coding a queue: how fast a sample is drawn and a run is made, with and without 25 clerks at work.

python -m benchmarks.backlog
"""

import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.clerks import Team, idle, report
from benchmarks.large_import import IMPORTED
from taskorder.changes.change import Act
from taskorder.entry import opening_of
from taskorder.forms.records import Records, as_column
from taskorder.tables.options import ReadOptions
from taskorder.tables.writing import to_json_lines
from taskorder.team.job import State
from taskorder.workspace import Workspace, forms, importing, queue, records
from taskorder.workspace.backlog import coding, proposing, runs, sampling
from taskorder.workspace.changesets import listing, reverting
from taskorder.workspace.filling import drafts, saving
from taskorder.workspace.filling.drafts import Confirmation, Key
from tests.support.server import Server

QUEUED = 30_000
SAMPLED = 200
PRECISION = 0.9
"""Low enough for so small a sample to vouch for much, so that the run has work to do."""


def without_choices(whole: Records) -> Records:
    blank = as_column([None] * len(whole))
    return replace(
        whole, columns=tuple(blank if each.is_choice else whole.columns[each.id] for each in whole.form.fields)
    )


def timed(activity: str, form_id: int, start: Callable[[Workspace], None]) -> None:
    """As the page starts it, with the worker's start-up."""
    workspace = Workspace.locate()
    began = time.monotonic()
    start(workspace)
    while (job := proposing.job_of(workspace, form_id)) and job.state is State.RUNNING:
        time.sleep(0.2)
    assert job and job.state is State.DONE, job
    print(f"{activity}: {QUEUED / (time.monotonic() - began):,.0f} records a second", flush=True)


def run(form_id: int) -> None:
    timed("The run", form_id, lambda workspace: coding.start(workspace, form_id, None, saves_unseen=True))


def answer_the_sample(workspace: Workspace, form_id: int, history: Records) -> None:
    """Give each record the answers that it had in the history."""
    truth = dict(zip(history.texts(), history.rows(), strict=True))
    for _ in range(SAMPLED):
        key = Key(form_id, uuid.uuid4().hex)
        queue.claim(workspace, key)
        draft = drafts.get(workspace, key)
        row = truth[opening_of(draft.form, draft.answers).text]
        given = [Confirmation(str(own.id), own.id, own.show(row[own.id])) for own in draft.form.choice_fields]
        saving.save(workspace, key, drafts.confirm(workspace, key, given).row.revision)


def speed() -> None:
    workspace = Workspace.locate()
    team = Team(workspace)
    form_id = team.form.id
    forms.edit_settings(workspace, form_id, precision=PRECISION)
    history = records.load(workspace, form_id, IMPORTED)
    drawn = without_choices(history.take(np.random.default_rng(0).integers(len(history), size=QUEUED)))
    importing.add_file(
        workspace, form_id, importing.File("q.jsonl", b"".join(to_json_lines([drawn]))), ReadOptions(), queue=True
    )
    timed(f"Drawing from {QUEUED:,}", form_id, lambda own: sampling.start(own, form_id, SAMPLED))
    answer_the_sample(workspace, form_id, history)
    for look in ("first", "second"):
        began = time.monotonic()
        status = sampling.status(workspace, form_id)
        print(f"The page's {look} look: {time.monotonic() - began:.2f} s, {status and status.fillable:,} to fill")
    run(form_id)
    [first] = listing.newest(workspace, form_id, [Act.CODING], most=1)
    began = time.monotonic()
    runs.aftermath(workspace, first.changeset)
    print(f"Counting its corrections: {time.monotonic() - began:.2f} s")
    reverting.revert(workspace, form_id, first.changeset.id, None)
    with Server(None) as server:
        report("with no run", team.waits_during(server.url, idle))
        command = [sys.executable, "-c", f"from benchmarks.backlog import run; run({form_id})"]
        report("during a run", team.waits_during(server.url, lambda: subprocess.run(command, check=True)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TASKORDER_HOME"] = home
        speed()
