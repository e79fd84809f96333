"""Copying a whole database. A backup is a SQLite file, whichever kind of database it was taken from."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sa

from taskorder.changes.content import Arrival
from taskorder.errors import InputError, StorageError
from taskorder.runtime import files
from taskorder.store import forms, schema
from taskorder.store.database import Database, Transaction, UnnamedDatabase
from taskorder.store.upkeep import sweeping

_SQLITE_MAGIC = b"SQLite format 3\0"
_JOURNAL_MODE_OFFSET = 18
_WAL_MODE = b"\2\2"


@dataclass(frozen=True)
class Contents:
    forms: int
    records: int
    accounts: int


def back_up(database: Database, path: Path) -> Contents:
    """Write the database as it is at one moment. People can go on working meanwhile."""
    try:
        if path.exists():
            raise InputError(f"{path} exists already, and a backup never overwrites. Choose another name.")
        with _unnamed_file(path.parent) as (file, connection):
            with UnnamedDatabase(connection, str(path)).writing() as target:
                contents = _copy(database, target)
            file.seek(_JOURNAL_MODE_OFFSET)
            file.write(_WAL_MODE)  # as in a workspace's file, whose place a backup may take. The pragma needs a name.
            file.seek(0)
            files.copy_privately(file, path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place or name.") from error
    return contents


@contextmanager
def opened(path: Path) -> Iterator[Database]:
    """A backup that has been read through and found whole. It is a copy, since opening an older one migrates it."""
    with closing(sqlite3.connect("")) as connection:  # SQLite keeps this one in a file with no name
        _load(path, connection)
        _check(connection, path)
        try:
            backup = UnnamedDatabase(connection, str(path))
        except StorageError as error:
            raise InputError(str(error)) from error
        try:
            for _ in _batches(backup):
                pass
        except StorageError as error:
            raise _damaged(path) from error
        yield backup


def restore(database: Database, backup: Database) -> Contents:
    with database.writing() as target:
        if any(target.execute(table.select().limit(1)).first() for table in (schema.forms, schema.people)):
            raise InputError(
                f"The database {database.name} has forms or people already, and restoring never overwrites. "
                "Name an empty one with --home or --database."
            )
        return _copy(backup, target)


@contextmanager
def _unnamed_file(folder: Path) -> Iterator[tuple[IO[bytes], sqlite3.Connection]]:
    """Open an empty file both as bytes and as a database. It loses its name before anything is written to it."""
    descriptor, name = tempfile.mkstemp(dir=folder, prefix=".backup-")
    try:
        with os.fdopen(descriptor, "r+b") as file, closing(sqlite3.connect(name)) as connection:
            with suppress(PermissionError):  # Windows cannot remove an open file
                Path(name).unlink()
            connection.execute("PRAGMA journal_mode = MEMORY")
            yield file, connection
    finally:
        Path(name).unlink(missing_ok=True)


def _load(path: Path, copy: sqlite3.Connection) -> None:
    try:
        with path.open("rb") as file:
            if file.read(len(_SQLITE_MAGIC)) != _SQLITE_MAGIC:
                raise _no_backup(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the file's name and permissions.") from error
    # The file of a stopped app may have its last changes in a log. Any other is read with no files made beside it.
    access = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{access}", uri=True)) as source:
            source.backup(copy)
    except sqlite3.OperationalError as error:
        raise InputError(
            f"Cannot copy {path}: {error}. Check its folder's permissions, and that the temporary folder has room."
        ) from error
    except sqlite3.Error as error:
        raise _damaged(path) from error


def _check(copy: sqlite3.Connection, path: Path) -> None:
    try:
        [verdict] = copy.execute("PRAGMA integrity_check(1)").fetchone()
        orphan = copy.execute("PRAGMA foreign_key_check").fetchone()
        tables = {name for (name,) in copy.execute("SELECT name FROM sqlite_master")}
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise _damaged(path) from error
    if verdict != "ok" or orphan:
        raise _damaged(path)
    if not tables >= {"alembic_version", "forms", "records"}:
        raise _no_backup(path)


def _no_backup(path: Path) -> InputError:
    return InputError(f"{path} is not a taskorder backup. Give a file that `taskorder backup` wrote.")


def _damaged(path: Path) -> InputError:
    return InputError(f"The backup {path} is damaged or cut short, so nothing was restored. Use another copy of it.")


def _batches(database: Database) -> Iterator[tuple[sa.Table, list[dict[Any, Any]]]]:
    """Every row of every table. A fault in reading is blamed on this database, and not on one that is being written."""
    with database.reading() as source:
        for table in schema.metadata.sorted_tables:
            size = 1 if table in (schema.model_files, schema.documents, schema.document_files) else 5000
            try:
                rows = source.execute(table.select(), execution_options={"yield_per": size})
                for batch in rows.mappings().partitions():
                    yield table, list(map(dict, batch))
            except (ValueError, TypeError) as error:
                raise StorageError(
                    f'The database {database.name} has a damaged row in "{table.name}". Restore an earlier backup.'
                ) from error


def _copy(source: Database, target: Transaction) -> Contents:
    for table in schema.metadata.sorted_tables:
        target.execute(table.delete())
    for table, rows in _batches(source):
        target.execute(table.insert(), rows)
    sweeping.sweep_copy(target)
    target.execute(schema.forms.update().values(epoch=forms.new_epoch()))  # which voids the API's cursors
    for table in schema.metadata.sorted_tables:
        if target.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            counter = sa.func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(sa.select(sa.func.setval(counter, sa.func.coalesce(sa.func.max(serial), 0) + 1, False)))
    count = sa.select(sa.func.count())
    is_finished = schema.records.c.arrival != Arrival.UNFINISHED
    return Contents(
        forms=target.execute(count.select_from(schema.forms)).scalar_one(),
        records=target.execute(count.where(~schema.records.c.deleted, is_finished)).scalar_one(),
        accounts=target.execute(count.select_from(schema.people)).scalar_one(),
    )
