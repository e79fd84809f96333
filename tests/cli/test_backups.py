import os
import shutil
import signal
import sqlite3
import subprocess
import sys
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
        connection.execute("UPDATE records SET answers = '[\"pump' WHERE id = 7")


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


def killed_in(function, *arguments, temporary):
    """Run a command in a process that gets SIGKILL as soon as a function returns."""
    program = f"""
import os, signal, sys
from taskorder.cli import main
from taskorder.runtime import files
from taskorder.store.upkeep import backups
original = {function}
{function} = lambda *arguments: (original(*arguments), os.kill(os.getpid(), signal.SIGKILL))
main(sys.argv[1:])
"""
    command = [sys.executable, "-c", program, *map(str, arguments)]
    assert subprocess.run(command, env=os.environ | {"TMPDIR": str(temporary)}).returncode == -signal.SIGKILL


@pytest.mark.parametrize("function", ["backups._copy", "files._copy_durably"])
def test_a_killed_backup_leaves_nothing(home, tmp_path, function):
    (folder := tmp_path / "backups").mkdir()
    killed_in(function, "backup", folder / "b.db", temporary=folder)
    assert files_in(folder) == []


def test_a_killed_restore_leaves_no_copy(backup, tmp_path):
    before = files_in(tmp_path)
    killed_in("backups._check", "restore", backup, "--home", tmp_path / "new", temporary=tmp_path)
    assert files_in(tmp_path) == before


def test_a_backup_is_made_where_files_cannot_be_unnamed(run, home, tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE")
    (folder := tmp_path / "backups").mkdir()
    run("backup", folder / "b.db")
    assert [(file.name, file.stat().st_mode & 0o777) for file in files_in(folder)] == [("b.db", 0o600)]


def test_a_backup_is_in_wal_mode_like_a_workspaces_file(backup):
    with closing(sqlite3.connect(backup)) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_a_restore_takes_the_changes_in_a_files_log(run, backup, tmp_path):
    with closing(sqlite3.connect(backup)) as connection:
        connection.execute("UPDATE records SET deleted = 1 WHERE id = 7")
        connection.commit()
        for ending in ("", "-wal"):
            shutil.copy(f"{backup}{ending}", tmp_path / f"stopped.db{ending}")
    assert "1,899 records" in run("restore", tmp_path / "stopped.db", "--home", tmp_path / "new").stdout
