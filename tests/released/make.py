"""Writes the files of a new format. Those of a released one are never made again.

python -m tests.released.make tests/released/format-N
"""

import gzip
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from taskorder import train
from taskorder.forms import edits
from taskorder.forms.settings import Place, Rule
from taskorder.runtime.progress import silent
from taskorder.tables import settings_file
from taskorder.tables.options import ReadOptions
from taskorder.training import with_model
from taskorder.workspace import (
    Workspace,
    forms,
    importing,
    learning,
    lists,
    models,
    people,
    queue,
    records,
)
from tests.support import samples
from tests.support.entering import CREW, PART, REPAIRS, REPORT, SYMPTOMS, SYSTEM, answer, reopen, save, submit


def main(target):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        workspace, file = (
            Workspace(home),
            importing.File.at(samples.write_csv(home / "repairs.csv", samples.repairs(150))),
        )
        importing.open_file(workspace, file, ReadOptions())
        lists.set_parent(workspace, REPAIRS, PART, SYSTEM)
        forms.edit(workspace, REPAIRS, lambda form: replace(form, rules=(Rule(CREW, Place.LAST),)))
        learning.train_form(workspace, silent, REPAIRS)
        forms.edit_field(workspace, REPAIRS, SYMPTOMS, lambda field: edits.retired(field, [field.value_id("smoke")]))
        people.add(workspace, "admin", people.Role.ADMIN, "a password")
        record_id = submit(workspace, "admin", report="pmup", crew="Green", symptoms=[])
        save(workspace, answer(workspace, reopen(workspace, record_id, "admin"), {REPORT: "pump"}))
        answer(workspace, "open", {REPORT: "valve leak"}, "admin")
        importing.add_file(
            workspace, REPAIRS, importing.File("q.csv", b"report,crew\nmotor,Red\n"), ReadOptions(), queue=True
        )
        assert queue.count(workspace, REPAIRS) == 1

        stored = forms.get(workspace, REPAIRS)
        models.current(workspace, stored).save(home / "default.model")
        train(with_model(records.load(workspace, REPAIRS, records.EVERY), "svm")).save(home / "svm.model")
        workspace.close()
        target.mkdir()
        (target / "repairs.toml").write_bytes(settings_file.dump(stored.form, stored.order, stored.reading))
        for name in ("taskorder.db", "default.model", "svm.model"):
            (target / f"{name}.gz").write_bytes(gzip.compress((home / name).read_bytes(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
