"""Writes the files of a new format. Those of a released one are never made again.

python -m tests.released.make tests/released/format-N
"""

import gzip
import shutil
import sys
import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from taskorder import train
from taskorder.changes.change import Act
from taskorder.forms import edits
from taskorder.forms.settings import Place, Rule
from taskorder.runtime.progress import silent
from taskorder.tables import settings_file
from taskorder.tables.options import ReadOptions
from taskorder.tables.writing import rows_to_csv
from taskorder.training import with_model
from taskorder.workspace import (
    Workspace,
    field_edits,
    forms,
    importing,
    learning,
    models,
    people,
    queue,
    records,
)
from taskorder.workspace.backlog import coding, sampling
from taskorder.workspace.changesets import listing, reverting
from taskorder.workspace.filling import drafts, saving
from taskorder.workspace.filling.drafts import Confirmation, Key
from tests.support import backlog, invoices, papers, samples
from tests.support.entering import CREW, PART, REPAIRS, REPORT, SYMPTOMS, SYSTEM, answer, reopen, save, submit


def add_visits(workspace, home):
    """A form with what format 2 added: an id, a code list, a condition, and an observed record with a passed answer."""
    (home / "parts.csv").write_text("code,title,parent\n1,Arm,\n11,Hand,1\n12,Elbow,1\n")
    rows = [
        {"id": f"V-{n}", "note": f"cut hand {n}", "hurt": ["yes", "no"][n % 2], "part": ["11", ""][n % 2]}
        for n in range(30)
    ]
    options = ReadOptions(text=("note",), id="id", codes=(("part", "parts.csv"),))
    file = importing.File.at(samples.write_csv(home / "visits.csv", rows))
    with chdir(home):  # so that no path of this machine is stored
        form_id = importing.open_file(workspace, file, options).stored.id
    forms.edit_field(workspace, form_id, 3, lambda field: field.with_logic(condition="${hurt} = 'yes'"))
    learning.train_form(workspace, silent, form_id)
    key = Key(form_id, "visit", "admin")
    given = [Confirmation("text", 1, "sore elbow"), Confirmation("hurt", 2, ["yes"], passed=True)]
    saving.save(workspace, key, drafts.confirm(workspace, key, [*given, Confirmation("part", 3, ["12"])]).row.revision)
    return forms.get(workspace, form_id)


def add_invoices(workspace):
    """A form with what format 3 added to fields and models: documents, and typed fields that have suggestions."""
    rows = [invoices.invoice(seed) for seed in range(24)]
    texts = {f"{number}.txt": row["file"].text for number, row in enumerate(rows)}
    table = rows_to_csv([rows[0], *([name, *list(row.values())[1:]] for name, row in zip(texts, rows, strict=True))])
    file = importing.File("invoices.zip", papers.zipped(texts | {"invoices.csv": table}))
    form_id = importing.open_file(
        workspace, file, ReadOptions(documents=("file",), text=("supplier", "address"))
    ).stored.id
    learning.train_form(workspace, silent, form_id)
    return forms.get(workspace, form_id)


def add_checks(workspace):
    """What format 3 added to records: an undone file, a sample with its coding run, and a second answer."""
    importing.add_file(workspace, REPAIRS, importing.File("wrong.csv", b"report,crew\nwrong file,Red\n"), ReadOptions())
    [wrong] = listing.newest(workspace, REPAIRS, [Act.FILE], most=1)
    reverting.revert(workspace, REPAIRS, wrong.changeset.id, "admin")
    forms.edit_settings(workspace, REPAIRS, precision=0.7)
    backlog.enqueue(workspace, *["pump leak found today,,,"] * 20)
    with patch.object(sampling, "LOOK_EVERY", 12):
        sampling.draw(workspace, silent, REPAIRS, 12)
        backlog.answer_blind(workspace, 12, lambda report: backlog.as_before(report) | {PART: ["Impeller"]})
        coding.code_queue(workspace, silent, REPAIRS, "admin", False)
    forms.edit_settings(workspace, REPAIRS, recheck_share=1)
    save(workspace, answer(workspace, "first", {REPORT: "it drips", CREW: ["Blue"]}, "ann"))
    save(workspace, answer(workspace, backlog.claim(workspace, "bob"), {CREW: ["Red"]}))


def main(target):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        workspace, file = (
            Workspace(home),
            importing.File.at(samples.write_csv(home / "repairs.csv", samples.repairs(150))),
        )
        importing.open_file(workspace, file, ReadOptions())
        field_edits.set_parent(workspace, REPAIRS, PART, SYSTEM)
        forms.edit(workspace, REPAIRS, lambda form: replace(form, rules=(Rule(CREW, Place.LAST),)))
        learning.train_form(workspace, silent, REPAIRS)
        forms.edit_field(
            workspace, REPAIRS, SYMPTOMS, lambda field: edits.retired(field, [field.choices.value_id("smoke")])
        )
        people.add(workspace, "admin", people.Role.ADMIN, "a password")
        record_id = submit(workspace, "admin", report="pmup", crew="Green", symptoms=[])
        save(workspace, answer(workspace, reopen(workspace, record_id, "admin"), {REPORT: "pump"}))
        answer(workspace, "open", {REPORT: "valve leak"}, "admin")
        importing.add_file(
            workspace, REPAIRS, importing.File("q.csv", b"report,crew\nmotor,Red\n"), ReadOptions(), queue=True
        )
        assert queue.count(workspace, REPAIRS) == 1

        visits = add_visits(workspace, home)
        models.current(workspace, visits).save(home / "visits.model")
        stored = forms.get(workspace, REPAIRS)
        models.current(workspace, stored).save(home / "default.model")
        train(with_model(records.load(workspace, REPAIRS, records.EVERY), "svm")).save(home / "svm.model")
        workspace.close()
        target.mkdir()
        (target / "repairs.toml").write_bytes(settings_file.dump(stored.form, stored.order, stored.reading))
        (target / "visits.toml").write_bytes(settings_file.dump(visits.form, visits.order, visits.reading))
        shutil.copy(home / "taskorder.db", home / "plain.db")

        workspace = Workspace(home)
        add_checks(workspace)
        billed = add_invoices(workspace)
        models.current(workspace, billed).save(home / "invoices.model")
        workspace.close()
        (target / "invoices.toml").write_bytes(settings_file.dump(billed.form, billed.order, billed.reading))
        (home / "taskorder.db").rename(home / "worked.db")
        (home / "plain.db").rename(home / "taskorder.db")
        for name in ("taskorder.db", "worked.db", "default.model", "svm.model", "visits.model", "invoices.model"):
            (target / f"{name}.gz").write_bytes(gzip.compress((home / name).read_bytes(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
