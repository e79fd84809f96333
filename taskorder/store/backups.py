"""Copying a whole database. A backup is a SQLite file, whichever kind of database it was taken from."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from taskorder.errors import InputError
from taskorder.store import schema
from taskorder.store.database import Database, Transaction

_SQLITE_MAGIC = b"SQLite format 3\0"


def back_up(database: Database, path: Path) -> None:
    """As the database is at one moment. People can go on working meanwhile."""
    if path.exists():
        raise InputError(f"{path} exists already, and a backup never overwrites. Choose another name.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
            partial = Path(folder) / path.name
            with closing(Database.in_file(partial)) as copy, database.reading() as source, copy.writing() as target:
                _copy(source, target)
            partial.chmod(0o600)
            partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place or name.") from error


def restore(database: Database, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        try:
            with path.open("rb") as file:
                if file.read(len(_SQLITE_MAGIC)) != _SQLITE_MAGIC:
                    raise InputError(f"{path} is not a taskorder backup. Give a file that `taskorder backup` wrote.")
            # Opening an older backup migrates it, which must happen to a copy.
            copied = Path(shutil.copyfile(path, Path(folder) / path.name))
            if (log := Path(f"{path}-wal")).exists():  # the file of a stopped app may have its last changes here
                shutil.copyfile(log, f"{copied}-wal")
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the file's name and permissions.") from error
        with closing(Database.in_file(copied)) as backup, backup.reading() as source, database.writing() as target:
            if any(target.execute(table.select().limit(1)).first() for table in (schema.forms, schema.people)):
                raise InputError(
                    f"The database {database.name} has forms or people already, and restoring never overwrites. "
                    "Name an empty one with --home or --database."
                )
            _copy(source, target)


def _copy(source: Transaction, target: Transaction) -> None:
    for table in schema.metadata.sorted_tables:
        target.execute(table.delete())
        rows = source.execute(
            table.select(), execution_options={"yield_per": 1 if table is schema.model_files else 5000}
        )
        for batch in rows.mappings().partitions():
            target.execute(table.insert(), list(map(dict, batch)))
        if target.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            counter = sa.func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(sa.select(sa.func.setval(counter, sa.func.coalesce(sa.func.max(serial), 0) + 1, False)))
