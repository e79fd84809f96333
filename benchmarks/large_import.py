"""25 clerks answer while `taskorder import` stores a large file; then such an import is killed.

python -m benchmarks.large_import [ROWS]      (500,000 by default; TASKORDER_DATABASE selects Postgres)

The file goes into the clerks' own form. The same clerks without an import are the comparison.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.clerks import Team, idle, report
from taskorder.changes.change import Act
from taskorder.changes.content import Arrival
from taskorder.changes.record import Selection
from taskorder.store import schema
from taskorder.store.upkeep import sweeping
from taskorder.tables.writing import WRITERS
from taskorder.workspace import Workspace, forms, records
from taskorder.workspace.changesets import listing
from tests.support.server import TASKORDER, Server

ROWS = 500_000
MOST_MILLISECONDS = 150
IMPORTED = Selection(arrivals=(Arrival.IMPORTED,))


def write_file(workspace: Workspace, form_id: int, path: Path, rows: int, seed: int) -> Path:
    """The form's own records, drawn at random."""
    history = records.load(workspace, form_id, IMPORTED)
    drawn = history.take(np.random.default_rng(seed).integers(len(history), size=rows))
    path.write_bytes(b"".join(WRITERS[path.suffix]([drawn])))
    return path


def importing(file: Path) -> list[str]:
    return [*TASKORDER, "import", str(file), "--form", "birdstrikes"]


def timed(command: list[str]) -> None:
    began = time.monotonic()
    subprocess.run(command, check=True)
    print(f"The import took {time.monotonic() - began:.0f} s.")


def stored_rows(workspace: Workspace) -> int:
    """Visible or not."""
    with workspace.reading() as transaction:
        return int(transaction.exec_driver_sql(f"SELECT count(*) FROM {schema.records.name}").scalar_one())


def killed_import_leaves_nothing(workspace: Workspace, form_id: int, file: Path, rows: int) -> bool:
    def visible() -> object:
        return (
            forms.every(workspace),
            listing.newest(workspace, form_id, [Act.FILE], most=100),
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
    workspace = Workspace.locate()
    team = Team(workspace)
    form_id = team.form.id
    file = write_file(workspace, form_id, folder / "large.csv", rows, seed=0)
    other_file = write_file(workspace, form_id, folder / "killed.csv", rows, seed=1)
    with Server(None) as server:
        report("with no import", team.waits_during(server.url, idle))
        waits = team.waits_during(server.url, lambda: timed(importing(file)))
    report(f"while {rows:,} rows are imported", waits)
    is_quick = bool(np.percentile(waits["answer"], 95) < MOST_MILLISECONDS)
    print(f"Answers under {MOST_MILLISECONDS} ms at the 95th percentile: {'yes' if is_quick else 'NO'}", flush=True)
    return killed_import_leaves_nothing(workspace, form_id, other_file, rows) and is_quick


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TASKORDER_HOME"] = home
        sys.exit(not main(Path(home), int(sys.argv[1]) if sys.argv[1:] else ROWS))
