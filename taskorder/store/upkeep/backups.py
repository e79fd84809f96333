"""Copying a whole database. A backup is a SQLite file, whichever kind of database it was taken from."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from taskorder.errors import InputError, StorageError
from taskorder.store import schema
from taskorder.store.database import Database, Transaction
from taskorder.store.upkeep import sweeping

_SQLITE_MAGIC = b"SQLite format 3\0"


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
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
            partial = Path(folder) / path.name
            with closing(Database.in_file(partial)) as copy, copy.writing() as target:
                contents = _copy(database, target)
            partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place or name.") from error
    return contents


@contextmanager
def opened(path: Path) -> Iterator[Database]:
    """A backup that has been read through and found whole. It is a copy, since opening an older one migrates it."""
    with tempfile.TemporaryDirectory() as folder:
        copied = _copy_file(path, Path(folder).resolve())
        _check_file(copied, path)
        try:
            backup = Database.in_file(copied)
        except StorageError as error:
            raise InputError(str(error).replace(str(copied), str(path))) from error
        with closing(backup):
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


def _copy_file(path: Path, folder: Path) -> Path:
    try:
        with path.open("rb") as file:
            if file.read(len(_SQLITE_MAGIC)) != _SQLITE_MAGIC:
                raise _no_backup(path)
        copied = Path(shutil.copyfile(path, folder / path.name))
        if (log := Path(f"{path}-wal")).exists():  # the file of a stopped app may have its last changes here
            shutil.copyfile(log, f"{copied}-wal")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the file's name and permissions.") from error
    return copied


def _check_file(copied: Path, path: Path) -> None:
    try:
        with closing(sqlite3.connect(copied)) as connection:
            [verdict] = connection.execute("PRAGMA integrity_check(1)").fetchone()
            orphan = connection.execute("PRAGMA foreign_key_check").fetchone()
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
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
            size = 1 if table is schema.model_files else 5000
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
    for table in schema.metadata.sorted_tables:
        if target.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            counter = sa.func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(sa.select(sa.func.setval(counter, sa.func.coalesce(sa.func.max(serial), 0) + 1, False)))
    count = sa.select(sa.func.count())
    return Contents(
        forms=target.execute(count.select_from(schema.forms)).scalar_one(),
        records=target.execute(count.where(~schema.records.c.deleted)).scalar_one(),
        accounts=target.execute(count.select_from(schema.people)).scalar_one(),
    )
