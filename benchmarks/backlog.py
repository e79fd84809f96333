"""Coding a queue: its speed with and without 25 clerks at work, and the precision that it gets on held-out records.

python -m benchmarks.backlog [speed] [precision]      (precision needs TASKORDER_REFERENCE_DATA)
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace

import numpy as np

import taskorder
from benchmarks import suggestions
from benchmarks.clerks import Team, idle, report
from benchmarks.large_import import IMPORTED
from taskorder.changes.change import Act
from taskorder.changes.changeset import Count
from taskorder.forms.records import Records, as_column
from taskorder.suggesting.filling import sure_answers
from taskorder.tables.options import ReadOptions
from taskorder.tables.writing import to_json_lines
from taskorder.team.job import State
from taskorder.workspace import Workspace, importing, records
from taskorder.workspace.backlog import coding
from taskorder.workspace.changesets import listing
from tests.support.server import Server

QUEUED = 30_000
LEAST_A_SECOND = 1_000
PRECISION = 0.95
MOST_RECORDS = 8_000
TEXT = suggestions.TEXT | {"osha_injuries": ["narrative"]}


def without_choices(whole: Records) -> Records:
    blank = as_column([None] * len(whole))
    return replace(
        whole, columns=tuple(blank if each.is_choice else whole.columns[each.id] for each in whole.form.fields)
    )


def run(form_id: int) -> None:
    """As the page starts it, with the worker's start-up."""
    workspace = Workspace.locate()
    began = time.monotonic()
    used = sum(os.times()[2:4])
    coding.start(workspace, form_id, None, saves_unseen=True)
    while (job := coding.job_of(workspace, form_id)) and job.state is State.RUNNING:
        time.sleep(0.2)
    rate = QUEUED / (time.monotonic() - began)
    time.sleep(1)  # until the worker has ended, and is counted among the children
    cpu_rate = QUEUED / (sum(os.times()[2:4]) - used)
    answers = listing.newest(workspace, form_id, [Act.CODING], most=1)[0].changeset.counts[Count.ANSWERS]
    print(f"{answers:,} answers, {rate:,.0f} records a second (at least {LEAST_A_SECOND:,} wanted),", end=" ")
    print(f"and {cpu_rate:,.0f} a second of CPU.", flush=True)


def speed() -> None:
    workspace = Workspace.locate()
    team = Team(workspace)
    form_id = team.form.id
    history = records.load(workspace, form_id, IMPORTED)
    drawn = without_choices(history.take(np.random.default_rng(0).integers(len(history), size=QUEUED)))
    importing.add_file(workspace, form_id, importing.File("q.jsonl", to_json_lines(drawn)), ReadOptions(), queue=True)
    print(f"{QUEUED:,} queued records, with no clerks:", flush=True)
    run(form_id)
    with Server(None) as server:
        report("with no run", team.waits_during(server.url, idle))
        command = [sys.executable, "-c", f"from benchmarks.backlog import run; run({form_id})"]
        report("during a run", team.waits_during(server.url, lambda: subprocess.run(command, check=True)))


def precision() -> None:
    """Each training part's last fifth is coded from its text alone, by a model of the records before it."""
    for name, text in TEXT.items():
        whole = taskorder.read_records(suggestions.path_of(name, "train"), text=text, separator="|")
        used = np.arange(len(whole))[-MOST_RECORDS:]
        earlier, later = map(whole.take, np.split(used, [4 * len(used) // 5]))
        assistant = taskorder.train(earlier)
        right = [
            set(cell.values)
            == {cell.field.choices.values[each] for each in later.columns[cell.field.id][cell.row] or ()}
            for cell in sure_answers(assistant.state.suggester, without_choices(later), assistant.order, PRECISION)
        ]
        share = len(right) / len(later) / len(assistant.order)
        print(f"{name}: {share:.0%} of the blanks coded, and {sum(right):,} of those {len(right):,} right", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TASKORDER_HOME"] = home
        PARTS = {"speed": speed, "precision": precision}
        for chosen in sys.argv[1:] or PARTS:
            PARTS[chosen]()
