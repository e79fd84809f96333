import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from taskorder import TaskorderError
from taskorder.store import schema
from taskorder.store.database import FILE_NAME, MIGRATIONS, Database


def test_the_migrations_build_the_schema(workspace):
    with workspace.reading() as transaction:
        assert compare_metadata(MigrationContext.configure(transaction), schema.metadata) == []


def test_a_new_file_is_current_and_safe(tmp_path):
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == schema.REVISION
    with Database.in_folder(tmp_path).reading() as transaction:
        assert transaction.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1
        assert transaction.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_a_newer_database_is_refused_untouched(tmp_path):
    database = Database.in_folder(tmp_path)
    with database.writing() as transaction:
        transaction.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    database.close()
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(TaskorderError, match="newer taskorder"):
        Database.in_folder(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_a_newer_or_absent_postgres_database_is_refused_without_its_password(postgres):
    with closing(Database(url := postgres.create())) as database, database.writing() as transaction:
        transaction.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(TaskorderError, match="newer taskorder"):
        Database(url)
    for wrong in (url.replace("tests@", "tests:secret@") + "_absent", "mysql://a:secret@127.0.0.1/b"):
        with pytest.raises(TaskorderError, match=r"Cannot use|Give the database") as refusal:
            Database(wrong)
        assert "secret" not in str(refusal.value)


def test_another_kind_of_file_is_refused(tmp_path):
    (tmp_path / FILE_NAME).write_text("not a database " * 100)
    with pytest.raises(TaskorderError, match="Cannot use the database"):
        Database.in_folder(tmp_path)
    with pytest.raises(TaskorderError, match="--home"):
        Database.in_folder(tmp_path / FILE_NAME)


def test_any_folder_name_works(tmp_path):
    home = tmp_path / "50% of ?what #1 é"
    Database(Database.in_folder(home).url)
    assert sqlite3.connect(home / FILE_NAME).execute("SELECT count(*) FROM forms").fetchone() == (0,)
    assert [path.name for path in tmp_path.iterdir()] == [home.name]
