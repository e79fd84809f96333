"""25 clerks answer while `taskorder import` stores a large file; then such an import is killed.

python -m benchmarks.large_import [ROWS]      (500,000 by default; TASKORDER_DATABASE selects Postgres)

The file goes into the clerks' own form. The same clerks without an import are the comparison.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import httpx2
import numpy as np

from benchmarks.team import CLERKS, SECONDS, clerk, trained_demo
from taskorder.store import schema
from taskorder.store.upkeep import sweeping
from taskorder.tables.writing import writer_for
from taskorder.workspace import Workspace, forms, records
from tests.support.server import TASKORDER, Server

ROWS = 500_000
MOST_MILLISECONDS = 150
IMPORTED = records.Selection((records.Origin.IMPORTED,))


def write_file(workspace: Workspace, form_id: int, path: Path, rows: int, seed: int) -> Path:
    """The form's own records, drawn at random."""
    history = records.load(workspace, form_id, IMPORTED)
    drawn = history.take(np.random.default_rng(seed).integers(len(history), size=rows))
    path.write_bytes(writer_for(path)(drawn))
    return path


def importing(file: Path) -> list[str]:
    return [*TASKORDER, "import", str(file), "--form", "birdstrikes"]


def waits_during(command: list[str], url: str, texts: list[str], cookie: dict[str, str]) -> dict[str, list[float]]:
    """The milliseconds of each kind of step that the clerks take while a command runs."""
    waits = defaultdict(list)
    ready = threading.Barrier(CLERKS + 1, timeout=120)
    over = threading.Event()

    def work(number: int) -> None:
        pauses = np.random.default_rng(number)
        with httpx2.Client(base_url=url, cookies=cookie, timeout=60, verify=False) as client:
            steps = clerk(client, texts[number::CLERKS])
            list(islice(steps, 1 + number % 14))  # so that they do not all save at once
            ready.wait()
            while not over.wait(pauses.uniform(0.5, 1.5)):
                kind, milliseconds = next(steps)
                waits[kind].append(milliseconds)

    with ThreadPoolExecutor(CLERKS) as pool:
        working = [pool.submit(work, number) for number in range(CLERKS)]
        try:
            ready.wait()
            began = time.monotonic()
            subprocess.run(command, check=True)
            print(f"It took {time.monotonic() - began:.0f} s.")
        finally:
            over.set()
        for each in working:
            each.result()
    return waits


def report(waits: dict[str, list[float]]) -> None:
    for kind, own in sorted(waits.items()):
        median, slow = np.percentile(own, [50, 95])
        print(
            f"  {kind}: median {median:.0f} ms, 95th percentile {slow:.0f} ms, slowest {max(own):.0f} ms ({len(own):,})"
        )


def stored_rows(workspace: Workspace) -> int:
    """Visible or not."""
    with workspace.reading() as transaction:
        return int(transaction.exec_driver_sql(f"SELECT count(*) FROM {schema.records.name}").scalar_one())


def killed_import_leaves_nothing(workspace: Workspace, form_id: int, file: Path, rows: int) -> bool:
    def visible() -> object:
        return (
            forms.every(workspace),
            forms.sources(workspace, form_id),
            records.count(workspace, form_id, records.EVERY),
        )

    seen = visible()
    before = stored_rows(workspace)
    with subprocess.Popen(importing(file)) as process:
        while process.poll() is None and stored_rows(workspace) < before + rows // 4:
            time.sleep(0.2)
        process.kill()
    hidden = stored_rows(workspace) - before
    unchanged = visible() == seen
    time.sleep(sweeping.GIVE_UP_AFTER.total_seconds())
    sweeping.sweep(workspace.database)
    left = stored_rows(workspace) - before
    print(
        f"Killed after {hidden:,} rows: {'nothing' if unchanged else 'SOMETHING'} shows, and a sweep leaves {left:,}."
    )
    return unchanged and left == 0


def main(folder: Path, rows: int) -> bool:
    form_id, texts, cookie = trained_demo()
    workspace = Workspace.locate()
    file = write_file(workspace, form_id, folder / "large.csv", rows, seed=0)
    other_file = write_file(workspace, form_id, folder / "killed.csv", rows, seed=1)
    with Server(None) as server:
        print(f"{CLERKS} clerks, with no import:", flush=True)
        report(waits_during(["sleep", str(SECONDS)], server.url, texts, cookie))
        print(f"{CLERKS} clerks, while {rows:,} rows are imported:", flush=True)
        report(waits := waits_during(importing(file), server.url, texts, cookie))
    is_quick = bool(np.percentile(waits["answer"], 95) < MOST_MILLISECONDS)
    print(f"Answers under {MOST_MILLISECONDS} ms at the 95th percentile: {'yes' if is_quick else 'NO'}", flush=True)
    return killed_import_leaves_nothing(workspace, form_id, other_file, rows) and is_quick


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TASKORDER_HOME"] = home
        sys.exit(not main(Path(home), int(sys.argv[1]) if sys.argv[1:] else ROWS))
