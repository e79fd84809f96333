import gzip
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from taskorder import TaskorderError
from taskorder.changes.change import FILES, Act
from taskorder.store import changesets, history, schema
from taskorder.store.database import FILE_NAME, MIGRATIONS, Database

LATER = """
import sqlalchemy as sa
from alembic import op
revision = "9000"
down_revision = "{current}"
may_shrink = {may_shrink}
def upgrade():
    {step}
"""
REBUILD_FORMS = """with op.batch_alter_table(
        "forms", recreate="always", table_kwargs={"sqlite_autoincrement": True}
    ) as batch: batch.add_column(sa.Column("colour", sa.Text))"""


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Pretend that there is a later format, which one step leads to."""

    def release(step, may_shrink=()):
        later = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
        source = LATER.format(current=schema.REVISION, may_shrink=may_shrink, step=step)
        (later / "versions" / "9000.py").write_text(source)
        monkeypatch.setattr("taskorder.store.database.MIGRATIONS", later)
        monkeypatch.setattr("taskorder.store.database.REVISION", "9000")

    return release


def ask(database, query):
    with database.reading() as transaction:
        return transaction.scalar(sa.text(query))


def ask_file(path, query):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(query).fetchone()


def test_an_older_file_is_copied_and_then_migrated(home, release):
    release("pass")
    Database.in_folder(home).close()
    assert ask_file(home / FILE_NAME, "SELECT * FROM alembic_version") == ("9000",)
    copy = home / f"{FILE_NAME}.format-{schema.REVISION}"
    assert ask_file(copy, "SELECT * FROM alembic_version") == (schema.REVISION,)


def test_rebuilding_the_forms_keeps_their_records(home, release):
    [before] = ask_file(home / FILE_NAME, "SELECT count(*) FROM records")
    release(REBUILD_FORMS)
    assert ask(Database.in_folder(home), "SELECT count(*) FROM records") == before > 0


def test_foreign_keys_hold_again_after_an_upgrade(home, release):
    release(REBUILD_FORMS)
    assert ask(Database.in_folder(home), "PRAGMA foreign_keys") == 1


def test_a_rebuilt_table_uses_no_id_twice(home, release):
    ask_file(home / FILE_NAME, "UPDATE sqlite_sequence SET seq = 40 WHERE name = 'forms'")
    release(REBUILD_FORMS)
    assert ask(Database.in_folder(home), "SELECT seq FROM sqlite_sequence WHERE name = 'forms'") == 40


def test_the_migrations_keep_every_table_counting_its_ids(tmp_path):
    """A rebuild keeps this only if it is given table_kwargs={"sqlite_autoincrement": True}."""
    database = Database.in_folder(tmp_path)
    for table in schema.metadata.sorted_tables:
        definition = ask(database, f"SELECT sql FROM sqlite_master WHERE name = '{table.name}'")
        assert ("AUTOINCREMENT" in definition) == table.dialect_options["sqlite"]["autoincrement"], table.name


def test_an_upgrade_that_loses_rows_is_undone(workspace, release):
    before = ask(workspace.database, "SELECT count(*) FROM records")
    release('op.execute("DELETE FROM records WHERE id <= 3")')
    with pytest.raises(TaskorderError, match=f'lose 3 of the {before:,} rows of "records"'):
        Database(workspace.database.url)
    assert ask(workspace.database, "SELECT count(*) FROM records") == before


def test_an_upgrade_may_remove_the_rows_that_it_names(home, release):
    release('op.execute("DELETE FROM records")', may_shrink=("records",))
    assert ask(Database.in_folder(home), "SELECT count(*) FROM records") == 0


def test_an_upgrade_that_orphans_rows_is_undone(home, release):
    release('op.execute("DELETE FROM forms")', may_shrink=("forms",))
    with pytest.raises(TaskorderError, match="without their row"):
        Database.in_folder(home)


def test_only_its_owner_can_read_the_database_and_its_copies(tmp_path, release):
    Database.in_folder(home := tmp_path / "shared").close()
    release("pass")
    with closing(Database.in_folder(home)) as database, database.writing():
        modes = {path.name: path.stat().st_mode & 0o777 for path in home.iterdir()}
    endings = ("", "-wal", "-shm", f".format-{schema.REVISION}")
    assert modes == {FILE_NAME + ending: 0o600 for ending in endings}


def test_the_files_of_format_1_learn_which_rows_are_theirs(tmp_path):
    released = Path(__file__).parents[1] / "released" / "format-1" / f"{FILE_NAME}.gz"
    (tmp_path / FILE_NAME).write_bytes(gzip.decompress(released.read_bytes()))
    with Database.in_folder(tmp_path).reading() as transaction:
        files = changesets.listed(transaction, 1, FILES, author=None, most=9)
        begun = {file.act: len(history.touched_by(transaction, file.id, 0, 999)) for file in files}
    assert begun == {Act.FILE: 150, Act.QUEUE_FILE: 1}


def test_no_migration_leans_on_code_that_will_change():
    sources = (path.read_text() for path in MIGRATIONS.rglob("*.py") if path.name != "env.py")
    imported = {name for source in sources for name in re.findall(r"(?:from|import) (taskorder\S*)", source)}
    assert {name for name in imported if not name.startswith("taskorder.store.migrations.")} == set()
