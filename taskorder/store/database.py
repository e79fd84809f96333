"""Opening the database, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import sqlalchemy as sa

from taskorder.errors import StorageError
from taskorder.store.schema import REVISION

Transaction: TypeAlias = sa.Connection

FILE_NAME = "taskorder.db"
MIGRATIONS = Path(__file__).with_name("migrations")
_BUSY_SECONDS = 30


class Database:
    def __init__(self, url: str) -> None:
        self.url = url
        self._engine = sa.create_engine(url, connect_args={"timeout": _BUSY_SECONDS}, max_overflow=-1)
        sa.event.listen(self._engine, "connect", _configure)
        self._migrate()

    @classmethod
    def in_folder(cls, home: Path) -> "Database":
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"Cannot keep data in {home}: {error.strerror}. Choose a folder with --home.") from error
        return cls(sa.URL.create("sqlite", database=str(home.resolve() / FILE_NAME)).render_as_string())

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self._transaction("BEGIN") as transaction:
            yield transaction

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """Takes the write lock at once, so that what the transaction reads still holds when it commits."""
        with self._transaction("BEGIN IMMEDIATE") as transaction:
            yield transaction

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Transaction]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except (sa.exc.IntegrityError, sa.exc.ProgrammingError):
            raise  # a fault in our code, not in the user's disk
        except sa.exc.DatabaseError as error:
            raise StorageError(
                f"Cannot use the database {self._engine.url.database}: {error.orig}. "
                "Check that the disk has room, and that the file is taskorder's and can be written."
            ) from error

    def _migrate(self) -> None:
        with self.reading() as transaction:
            versioned = sa.inspect(transaction).has_table("alembic_version")
            found = transaction.scalar(sa.text("SELECT version_num FROM alembic_version")) if versioned else None
        if found == REVISION:
            return
        if found and found > REVISION:
            raise StorageError(
                f"The database {self._engine.url.database} was written by a newer taskorder (format {found}; this one "
                f"reads up to {REVISION}). It has not been changed. Upgrade taskorder to open it."
            )
        from alembic import command, config  # slow to load, and seldom needed

        settings = config.Config()
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self.writing() as transaction:
            settings.attributes["connection"] = transaction
            command.upgrade(settings, "head")


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # we say BEGIN ourselves
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
