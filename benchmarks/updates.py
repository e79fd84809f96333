"""Updating by id: 100,000 records of which 1% changed, and 10 rows into 500,000 records.

python -m benchmarks.updates      (TASKORDER_DATABASE selects Postgres)

The comparison is reading the same file, which any import must do.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterable

from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, importing
from taskorder.workspace.importing import File

WORDS = ("pump", "valve", "leak", "noise", "seal", "shaft", "night", "crew", "found", "again", "near", "unit", "heat")


def export(numbers: Iterable[int], changed_every: int = 0) -> File:
    def row(number: int) -> str:
        text = " ".join(WORDS[number * step // 7 % len(WORDS)] for step in range(3, 15))
        crew = "moved" if changed_every and number % changed_every == 0 else f"crew {number % 9}"
        return f"T-{number},{text} {number},system {number % 20},part {number % 200},{crew}"

    return File("tickets.csv", "\n".join(["ticket,report,system,part,crew", *map(row, numbers)]).encode())


def timed(work: Callable[[], object]) -> str:
    began = time.perf_counter()
    used = time.process_time()
    work()
    return f"{time.perf_counter() - began:.2f} s ({time.process_time() - used:.2f} s of CPU)"


def update(stored: int, file: File, most_seconds: int) -> None:
    workspace = Workspace.locate()
    name = f"tickets {stored}"
    importing.into(workspace, name, export(range(stored)), ReadOptions())
    done = []
    took = timed(lambda: done.append(importing.into(workspace, name, file, ReadOptions())))
    counts = f"{done[0].added:,} added, {done[0].changed:,} changed and {done[0].left:,} left"
    print(f"Into {stored:,} records, {counts}: {took}; under {most_seconds} s wanted.")
    print(f"  Reading the file alone: {timed(lambda: file.read(ReadOptions()))}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TASKORDER_HOME"] = home
        update(100_000, export(range(100_000), changed_every=100), most_seconds=15)
        update(500_000, export(range(499_995, 500_005), changed_every=1), most_seconds=1)
