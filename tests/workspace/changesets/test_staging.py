"""What others see and do while an import is stored in pieces."""

import subprocess
import sys
from datetime import timedelta

import pytest
import sqlalchemy as sa

from taskorder import TaskorderError
from taskorder.changes.change import Act
from taskorder.changes.record import Selection
from taskorder.forms import edits
from taskorder.forms.kinds import Kind
from taskorder.store import schema
from taskorder.store.upkeep import sweeping
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, backups, forms, importing, queue, records
from taskorder.workspace.changesets import listing, staging
from taskorder.workspace.updates import loading
from tests.support.entering import CREW, REPAIRS, on_offer, submit

STORED = 400
KILLED = """
import os, sys
from taskorder.cli import main
from taskorder.store import reservations
reservations.publish = lambda *_: os._exit(9)
main(sys.argv[1:])
"""


def table(rows=12, crew="Teal", prefix="T", extra=""):
    return "\n".join([f"report,crew{extra}", *(f"{prefix} {n},{crew if n % 2 else 'Red'}{extra}" for n in range(rows))])


def add(workspace, text, name="repairs", queue=False):
    file = importing.File("more.csv", text.encode())
    return importing.into(workspace, name, file, ReadOptions(text=("report",)), queue=queue)


def crews(workspace):
    """By report, for what was added to the form."""
    return {
        row["report"]: row["crew"] for row in list(records.load(workspace, REPAIRS, records.EVERY).answers())[STORED:]
    }


def expected(rows=12, crew="Teal", prefix="T"):
    return {f"{prefix} {n}": [crew if n % 2 else "Red"] for n in range(rows)}


def row_counts(workspace):
    with workspace.reading() as transaction:
        count = sa.select(sa.func.count())
        tables = set(schema.metadata.sorted_tables) - {schema.field_values}  # a file's values keep their ids, unlisted
        return {table.name: transaction.scalar(count.select_from(table)) for table in tables}


def visible(workspace):
    return (
        on_offer(workspace),
        listing.newest(workspace, REPAIRS, [Act.FILE, Act.QUEUE_FILE], most=9),
        records.count(workspace, REPAIRS, records.EVERY),
        records.count(workspace, REPAIRS, Selection(words="teal")),
        records.with_ids(workspace, REPAIRS, range(1901, 2100)).rows,
        queue.count(workspace, REPAIRS),
    )


@pytest.fixture
def meanwhile(monkeypatch):
    """Plan steps. One is taken each time that an import has stored its pieces, and has not yet published them."""
    steps = []
    store = staging.store

    def store_and_step(*arguments):
        store(*arguments)
        if steps:
            steps.pop(0)()

    monkeypatch.setattr(staging, "PIECE_ROWS", 5)
    monkeypatch.setattr(staging, "store", store_and_step)
    return lambda *planned: steps.extend(planned)


@pytest.mark.parametrize(("name", "queued"), [("repairs", False), ("repairs", True), ("new", False)])
def test_nothing_is_seen_before_the_last_commit(workspace, meanwhile, name, queued):
    seen = [visible(workspace)]
    meanwhile(lambda: seen.append(visible(workspace)))
    add(workspace, table(extra=",x"), name, queued)
    assert seen[0] == seen[1] != visible(workspace)


@pytest.mark.parametrize("rows", [3, 12])
def test_a_cursor_misses_nothing_when_people_save_meanwhile(workspace, meanwhile, rows):
    listed = [STORED]

    def read_on():
        listed.extend(records.ids(workspace, REPAIRS, Selection(after_id=listed[-1]), 1000, newest=False))

    saved = []
    meanwhile(lambda: (saved.append(submit(workspace, report="during")), read_on()))
    add(workspace, table(rows))
    submit(workspace, report="after")
    read_on()
    assert listed[1] == saved[0]
    assert len(listed[1:]) == rows + 2


def test_an_import_starts_again_when_its_spare_ids_run_out(workspace, meanwhile, monkeypatch):
    monkeypatch.setattr(loading, "_spare_ids", lambda *_: 1)
    meanwhile(lambda: [submit(workspace, report=text) for text in "ab"])
    add(workspace, table())
    assert list(crews(workspace)) == ["a", "b", *expected()]


def test_values_that_people_add_meanwhile_keep_their_meaning_and_so_do_the_files(workspace, meanwhile):
    meanwhile(lambda: submit(workspace, report="by hand", crew="Plum"))
    add(workspace, table())
    by_hand = {"by hand": ["Plum"]}
    assert crews(workspace) == by_hand | expected()
    assert records.count(workspace, REPAIRS, Selection(words="teal")) == 6


def test_a_value_that_both_add_is_listed_once(workspace, meanwhile):
    meanwhile(lambda: [submit(workspace, report=crew, crew=crew) for crew in ("Plum", "teal")])
    add(workspace, table())
    assert crews(workspace) == {"Plum": ["Plum"], "teal": ["teal"]} | expected(crew="teal")


def test_a_value_that_is_renamed_meanwhile_stays_renamed(workspace, meanwhile):
    def rename(field):
        return edits.renamed(field, field.choices.value_id("Red"), "Scarlet")

    meanwhile(lambda: forms.edit_field(workspace, REPAIRS, CREW, rename))
    add(workspace, table())
    assert crews(workspace)["T 0"] == ["Scarlet"]


def test_the_lead_and_the_file_can_each_add_a_field(workspace, meanwhile):
    meanwhile(lambda: forms.edit(workspace, REPAIRS, lambda form: edits.add_field(form, "note", Kind.TEXT)))
    add(workspace, table(extra=",x"))
    *_, last = records.load(workspace, REPAIRS, records.EVERY).answers()
    assert (last["note"], last["x"]) == (None, "x")


def test_two_imports_at_once_both_arrive_in_the_order_of_their_ends(workspace, meanwhile):
    meanwhile(lambda: add(workspace, table(crew="Plum", prefix="P")))
    add(workspace, table())
    assert list(crews(workspace).items()) == [*expected(crew="Plum", prefix="P").items(), *expected().items()]


@pytest.mark.parametrize("name", ["repairs", "new"])
def test_one_file_imported_twice_at_once_is_added_once(workspace, meanwhile, name):
    before = row_counts(workspace)["records"]
    meanwhile(lambda: add(workspace, table(), name))
    assert add(workspace, table(), name).report.added == 0
    assert row_counts(workspace)["records"] == before + 12


def test_an_import_into_a_form_that_is_deleted_meanwhile_fails(workspace, meanwhile):
    meanwhile(lambda: forms.delete(workspace, REPAIRS))
    with pytest.raises(TaskorderError, match="no form"):
        add(workspace, table())
    assert row_counts(workspace)["records"] == records.count(workspace, 2, records.EVERY)


def test_an_import_ends_at_once_while_puts_add_its_ids_and_values(tickets, meanwhile):
    def put_some():
        for number in range(15, 45):
            tickets.put(f"T-{number}", crew=f"Crew {number}")

    meanwhile(put_some, lambda: pytest.fail("It started again."))
    report = tickets.add(*(f"T-{number},N,Green" for number in range(30, 60)))
    assert (report.added, report.changed, len(tickets.listed())) == (15, 15, 12 + 45)


def test_a_backup_during_an_import_has_none_of_it(workspace, meanwhile, tmp_path):
    before = row_counts(workspace)
    meanwhile(lambda: backups.back_up(workspace, tmp_path / "backup"))
    add(workspace, table())
    backups.restore(restored := Workspace(tmp_path / "restored"), tmp_path / "backup")
    assert row_counts(restored) == before


@pytest.mark.parametrize("where", ["repairs", "repairs --queue", "new"])
def test_a_killed_import_shows_nothing_and_is_swept_up(home, tmp_path, monkeypatch, where):
    workspace = Workspace(home)
    seen = visible(workspace)
    stored = row_counts(workspace)
    (file := tmp_path / "more.csv").write_text(table())
    assert subprocess.run([sys.executable, "-c", KILLED, "import", file, "--form", *where.split()]).returncode == 9
    assert visible(workspace) == seen
    staging.sweep(workspace)
    assert row_counts(workspace) != stored
    monkeypatch.setattr(sweeping, "GIVE_UP_AFTER", timedelta(0))
    staging.sweep(workspace)
    assert row_counts(workspace) == stored


def test_a_deleted_form_is_gone_at_once_and_its_rows_go_in_pieces(workspace, monkeypatch):
    left = []
    piece = workspace.database.writing_piece

    def look_and_write():
        assert [each.form.name for each in forms.every(workspace)] == ["awkward"]
        left.append(row_counts(workspace)["records"])
        return piece()

    monkeypatch.setattr(sweeping, "PIECE_ROWS", 150)
    monkeypatch.setattr(workspace.database, "writing_piece", look_and_write)
    forms.delete(workspace, REPAIRS)
    assert list(dict.fromkeys(left)) == [1900, 1750, 1600, 1500]
