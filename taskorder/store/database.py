"""Opening the database, SQLite or Postgres, and its transactions.

Writers take turns under one lock on either, so what a writing transaction reads still holds when it commits.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import sqlalchemy as sa

from taskorder.errors import InputError, StorageError
from taskorder.store.schema import REVISION

Transaction: TypeAlias = sa.Connection

FILE_NAME = "taskorder.db"
MIGRATIONS = Path(__file__).with_name("migrations")
_BUSY_SECONDS = 60
_READ = {"sqlite": "BEGIN", "postgresql": "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"}
_WRITE = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(8501)"}


class Database:
    def __init__(self, url: str) -> None:
        self.url, self._engine = url, _engine_for(url)
        self._turn = threading.Lock()  # SQLite makes a waiting writer sleep, where this wakes it at once
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    @classmethod
    def in_folder(cls, home: Path) -> "Database":
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"Cannot keep data in {home}: {error.strerror}. Choose a folder with --home.") from error
        return cls.in_file(home / FILE_NAME)

    @classmethod
    def in_file(cls, path: Path) -> "Database":
        return cls(sa.URL.create("sqlite", database=str(path.resolve())).render_as_string())

    @property
    def name(self) -> str:
        """For messages. It has no password in it."""
        return str(self._engine.url.database)

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self._transaction(_READ) as transaction:
            yield transaction

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with self._turn, self._transaction(_WRITE) as transaction:
            yield transaction

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: dict[str, str]) -> Iterator[Transaction]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin[self._engine.name])
                yield connection
        except (sa.exc.IntegrityError, sa.exc.DataError):
            raise  # a fault in our code, not in the user's disk
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", "it is too busy")).partition("\n")[0]
            rest = "the file is taskorder's and can be written" if self._engine.name == "sqlite" else "its server runs"
            raise StorageError(
                f"Cannot use the database {self.name}: {cause}. Check that the disk has room, and that {rest}."
            ) from error

    def _migrate(self) -> None:
        with self.reading() as transaction:
            tables = sa.inspect(transaction).get_table_names()
            query = sa.text("SELECT version_num FROM alembic_version")
            found = transaction.scalar(query) if "alembic_version" in tables else None
        if found == REVISION:
            return
        if tables and not (found or "").isdecimal():
            raise StorageError(f"The database {self.name} holds another program's tables. Give taskorder an empty one.")
        if found and found > REVISION:
            raise StorageError(
                f"The database {self.name} was written by a newer taskorder (format {found}; this one "
                f"reads up to {REVISION}). It has not been changed. Upgrade taskorder to open it."
            )
        from alembic import command, config  # slow to load, and seldom needed

        settings = config.Config()
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        if self._engine.name == "sqlite":
            _prepare_file(self.name, f"{self.name}.format-{found}" if found else None)
            # Altering a table drops and rebuilds it, and foreign keys would delete all that refers to its rows.
            self._engine.dispose()
            sa.event.listen(self._engine, "connect", _ignore_foreign_keys, once=True)
        try:
            with self.writing() as transaction:
                settings.attributes["connection"] = transaction
                command.upgrade(settings, "head")
        finally:
            self._engine.dispose()


def _engine_for(url: str) -> sa.Engine:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        parsed = sa.URL.create("")
    if parsed.drivername == "sqlite" and parsed.database not in (None, "", ":memory:"):
        engine = sa.create_engine(parsed, connect_args={"timeout": _BUSY_SECONDS}, pool_size=10, max_overflow=-1)
        sa.event.listen(engine, "connect", _configure)
        return engine
    if parsed.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError("Give the database as postgresql://USER:PASSWORD@HOST/NAME, or a folder with --home.")
    try:
        waits = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "client_encoding": "utf8"}
        return sa.create_engine(parsed.set(drivername="postgresql+psycopg"), connect_args=waits, pool_pre_ping=True)
    except ImportError as error:
        raise InputError('Postgres needs an extra library. Install it with: pip install "psycopg[binary]"') from error


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # we say BEGIN ourselves
    for pragma in ("synchronous = FULL", "foreign_keys = ON", "journal_size_limit = 16000000"):
        connection.execute(f"PRAGMA {pragma}")


def _ignore_foreign_keys(connection: sqlite3.Connection, _: Any) -> None:
    connection.execute("PRAGMA foreign_keys = OFF")


def _prepare_file(path: str, copy: str | None) -> None:
    """Before a migration. WAL mode stays with the file, so one that we refuse is never switched to it."""
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as source:
            source.execute("PRAGMA journal_mode = WAL")
            if copy:
                with closing(sqlite3.connect(copy)) as target:
                    source.backup(target)
    except sqlite3.Error as error:
        raise StorageError(f"Cannot prepare the database {path}: {error}. Check that the disk has room.") from error
