import json
import random
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from click.testing import CliRunner

import taskorder
from taskorder.cli import main
from taskorder.store import schema
from taskorder.workspace import Workspace, forms, people, queue
from tests.support import samples
from tests.support.entering import REPAIRS, REPORT, answer, submit


def contents(database):
    """All but the mark by which cursors from before a restore are known."""
    with database.reading() as transaction:
        return {
            table.name: sorted(map(repr, transaction.execute(sa.select(*(c for c in table.c if c.name != "epoch")))))
            for table in schema.metadata.sorted_tables
        }


def test_import_makes_a_form_then_adds_to_it_and_to_its_queue(run, home, tmp_path):
    first, second = (samples.write_csv(tmp_path / f"{n}.csv", samples.repairs(30, seed=n)) for n in (1, 2))
    assert "Added 30 records" in run("import", first, "--form", "mine").stdout
    assert "Added 0 records" in run("import", first, "--form", "mine").stdout
    assert "Added 30 records to the queue" in run("import", second, "--form", "mine", "--queue").stdout
    assert queue.count(Workspace.locate(), forms.named(Workspace.locate(), "mine").id) == 30
    assert 'no form named "2"' in run("import", second, "--queue").stderr


def test_commands_take_a_settings_file(run, home, repairs_file, tmp_path):
    (settings := tmp_path / "s.toml").write_text(
        '[[rules]]\nfield = "crew"\nat = "first"\n[[fields]]\nname = "part"\nkind = "ignored"'
    )
    assert run("train", repairs_file, "-o", tmp_path / "m", "--settings", settings).stdout.split()[:2] == ["1.", "crew"]
    run("import", repairs_file, "--form", "ruled", "--settings", settings)
    stored = forms.named(Workspace.locate(), "ruled")
    assert [stored.form.fields[at].name for at in stored.order] == ["crew", "system", "symptoms"]


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl"])
def test_export_since_a_date(run, home, tmp_path, ending):
    with closing(sqlite3.connect(home / "taskorder.db")) as connection, connection:
        connection.execute("UPDATE records SET saved_at = '2020-01-01 00:00:00.000000'")
    submit(Workspace.locate(), report="=A1+K2 relay", crew="@x")
    run("export", "repairs", "-o", out := tmp_path / f"out.{ending}", "--since", "2021-01-01")
    [row] = taskorder.read_records(out, text=["report"]).answers()
    assert (row["report"], row["crew"]) == ("=A1+K2 relay", ["@x"])


@pytest.mark.both_databases
def test_a_backup_restores_whole_on_either_database(run, workspace, postgres, tmp_path):
    submit(workspace, report="pump \0 leak", crew="Grün")
    answer(workspace, "open", {REPORT: "half done"})
    people.add(workspace, "ann", people.Role.ADMIN, "a password")
    assert run("backup", tmp_path / "b").exit_code == 0
    assert "exists already" in run("backup", tmp_path / "b").stderr
    assert "never overwrites" in run("restore", tmp_path / "b").stderr
    run("restore", tmp_path / "b", "--home", tmp_path / "other")
    run("restore", tmp_path / "b", "--database", url := postgres.create())
    for restored in (Workspace(tmp_path / "other"), Workspace(url)):
        with closing(restored):
            assert contents(restored) == contents(workspace)
            assert submit(restored, report="the next one") == 1902


def test_restore_refuses_another_kind_of_file(run, repairs_file):
    assert "not a taskorder backup" in run("restore", repairs_file).stderr


def test_accounts_and_tokens(run, home):
    def add(*arguments):
        return CliRunner().invoke(main, ["user", "add", *arguments], input="a password\n")

    assert "taskorder user add NAME" in run("app", "--host", "0.0.0.0").stderr
    assert "no admin" in add("bob", "--role", "clerk").stderr
    assert [add("ann").stdout, add("bob").stdout] == ['Added "ann" as admin.\n', 'Added "bob" as clerk.\n']
    token = run("user", "token", "bob").stdout.strip()
    run("user", "role", "bob", "analyst")
    assert people.identify(Workspace.locate(), token) == people.Person("bob", people.Role.ANALYST)
    assert run("user", "list").stdout.split()[-3:] == ["bob", "analyst", "api"]
    run("user", "token", "bob", "--revoke")
    assert people.identify(Workspace.locate(), token) is None


def test_retrain_says_what_became_of_the_new_version(run, home):
    assert "Version 1. Nothing has changed" in run("retrain", "repairs").stdout
    submit(Workspace.locate(), report="pump leak", system="Pump")
    assert "Version 2. " in run("retrain", "repairs").stdout
    run("retrain", "repairs", "--use", 1)
    assert forms.get(Workspace.locate(), REPAIRS).row.model_id == 1
    assert "no version 3" in run("retrain", "repairs", "--use", 3).stderr


def test_audit_finds_planted_mistakes(run, tmp_path):
    rows = samples.repairs(600)
    planted = random.Random(0).sample(range(600), 6)
    for at in planted:
        rows[at]["system"] = "Pump" if rows[at]["system"] != "Pump" else "Motor"
    flags = json.loads(run("audit", samples.write_csv(tmp_path / "t.csv", rows), "--json", "--top", 6).stdout)["flags"]
    assert {(flag["record"] - 1, flag["field"]) for flag in flags} == {(at, "system") for at in planted}


def test_lop_prints_the_order_and_its_proof(run, tmp_path):
    (tmp_path / "m.csv").write_text(",a,b,c\na,0,1,0\nb,3,0,5\nc,2,0,0\n")
    solved = json.loads(run("lop", tmp_path / "m.csv", "--json").stdout)
    assert [solved[key] for key in ("order", "value", "bound", "proven")] == [[1, 2, 0], 10, 10, True]
    assert 'Read 3 items: "a", "b", "c".\nOrder: a, b, c' in run("lop", tmp_path / "m.csv", "--before", "0,1").stdout


def test_an_update_is_previewed_made_and_undone(run, home, tmp_path):
    def imports(rows, *options):
        (tmp_path / f"{rows[0]}.csv").write_text(
            "\n".join(["ticket,site", *(f"T-{n},{'NS'[n > 8]}{rows[0]}" for n in rows)])
        )
        return run("import", tmp_path / f"{rows[0]}.csv", "--form", "tickets", *options).stdout

    imports(range(12))
    assert 'Would add 3 records to "tickets", change 2, leave 0' in imports(range(10, 15), "--dry-run")
    assert "Changed 2, and left 0." in imports(range(10, 15))
    assert "Moved to Deleted: 3 records. Changed back: 2 records." in imports(range(10, 15), "--undo")
