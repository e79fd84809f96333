"""The work that `updates.py` times. It uses only names that the earlier commit has too."""

import json
import os
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path

from taskorder.cli import main
from taskorder.workspace import Workspace, forms
from taskorder.workspace.filling import drafts, saving
from taskorder.workspace.filling.drafts import Confirmation, Key

RECORDS = 100_000
SAVES = 200
WORDS = ("pump", "valve", "leak", "noise", "seal", "shaft", "night", "crew", "found", "again", "near", "unit", "heat")


def export(name: str, numbers: Iterable[int], changed_every: int = 0) -> Path:
    def row(number: int) -> str:
        text = " ".join(WORDS[number * step // 7 % len(WORDS)] for step in range(3, 15))
        crew = f"crew {(number + (changed_every and number % changed_every == 0)) % 9}"
        return f"T-{number},{text} {number},system {number % 20},part {number % 200},{crew}"

    path = Path(f"{name}.csv")
    path.write_text("\n".join(["ticket,report,system,part,crew", *map(row, numbers)]))
    return path


def timed(work: Callable[[], object]) -> tuple[float, float]:
    began = time.perf_counter()
    used = time.process_time()
    work()
    return time.perf_counter() - began, time.process_time() - used


def imported(form: str, file: Path, *flags: str) -> tuple[float, float]:
    return timed(lambda: main(["import", str(file), "--form", form, *flags], standalone_mode=False))


def one_save(workspace: Workspace, form_id: int) -> tuple[float, float]:
    key = Key(form_id, uuid.uuid4().hex)
    answers: list[str | list[str]] = [key.draft_id, "pump leak", ["system 1"], ["part 1"], ["crew 1"]]
    given = [Confirmation(str(field_id), field_id, answer) for field_id, answer in enumerate(answers)]
    revision = drafts.confirm(workspace, key, given).row.revision
    return timed(lambda: saving.save(workspace, key, revision))


def all_work() -> dict[str, tuple[float, float]]:
    imported("tickets", export("first", range(RECORDS, RECORDS + 500)))
    main(["retrain", "tickets"], standalone_mode=False)
    workspace = Workspace.locate()
    saves = [one_save(workspace, forms.named(workspace, "tickets").id) for _ in range(SAVES)]
    whole, changed = export("whole", range(RECORDS)), export("changed", range(RECORDS), changed_every=1)
    return {
        "Importing them": imported("tickets", whole),
        "Undoing that": imported("tickets", whole, "--undo"),
        "Making a form of them": imported("new", whole),
        "Updating them all": imported("new", changed),
        "Undoing that update": imported("new", changed, "--undo"),
        "Updating 1% of them": imported("new", export("few", range(RECORDS), changed_every=100)),
        "Importing 10 rows": imported("new", export("ten", range(RECORDS - 5, RECORDS + 5), changed_every=1)),
        "A Save": (statistics.median(save[0] for save in saves), statistics.median(save[1] for save in saves)),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TASKORDER_HOME"] = folder
        os.chdir(folder)
        print(json.dumps(all_work()))
