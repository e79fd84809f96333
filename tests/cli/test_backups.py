import os
import sqlite3
from contextlib import closing

import pytest

from taskorder.store.database import FILE_NAME


@pytest.fixture
def backup(run, home, tmp_path):
    run("backup", tmp_path / "monday.db")
    return tmp_path / "monday.db"


def files_in(folder):
    return sorted(folder.rglob("*"))


@pytest.mark.parametrize("command", ["backup b.db", "export f -o f.csv", "audit f", "retrain f", "user list"])
def test_a_command_that_needs_a_workspace_makes_none(run, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    assert f"no workspace in {tmp_path / 'home'}" in run(*command.split()).stderr
    assert files_in(tmp_path) == []


def test_an_empty_postgres_database_is_not_backed_up_and_stays_empty(run, postgres, tmp_path):
    url = postgres.create()
    for _ in range(2):
        assert "no workspace in the database" in run("backup", tmp_path / "b.db", "--database", url).stderr


def test_a_backup_says_what_it_holds(run, home, tmp_path):
    assert "Backed up 2 forms, 1,900 records and 0 accounts" in run("backup", tmp_path / "b.db").stdout


def test_a_restore_says_what_it_holds(run, backup, tmp_path):
    assert "Restored 2 forms, 1,900 records and 0 accounts" in run("restore", backup, "--home", tmp_path / "new").stdout


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


def zeroed(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 8192 * 4096)
        file.write(bytes(20_000))


def with_a_broken_row(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE records SET cells = '[\"pump' WHERE id = 7")


@pytest.mark.parametrize("damage", [cut_short, zeroed, with_a_broken_row])
def test_a_damaged_backup_is_named_and_leaves_no_files(run, backup, tmp_path, damage):
    damage(backup)
    before = files_in(tmp_path)
    assert f"The backup {backup} is damaged" in run("restore", backup, "--home", tmp_path / "new").stderr
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("damage", [zeroed, with_a_broken_row])
def test_a_damaged_database_is_named_and_gives_no_backup(run, home, tmp_path, damage):
    damage(home / FILE_NAME)
    before = files_in(tmp_path)
    assert str(home / FILE_NAME) in run("backup", tmp_path / "b.db").stderr
    assert files_in(tmp_path) == before


def test_another_programs_database_is_no_backup(run, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as connection:
        connection.execute("CREATE TABLE songs (title)")
    assert "other.db is not a taskorder backup" in run("restore", tmp_path / "other.db").stderr


def test_a_newer_backup_is_named(run, backup, tmp_path):
    with closing(sqlite3.connect(backup)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    assert f"{backup} was written by a newer" in run("restore", backup, "--home", tmp_path / "new").stderr


def test_only_its_owner_can_read_a_backup(backup):
    assert backup.stat().st_mode & 0o777 == 0o600
