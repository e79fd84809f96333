"""Opening the database, SQLite or Postgres, and its transactions.

Writers take turns under one lock on either, so what a writing transaction reads still holds when it commits.
"""

import glob
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

import sqlalchemy as sa

from taskorder.errors import InputError, StorageError
from taskorder.runtime.files import PRIVATE
from taskorder.store import turns
from taskorder.store.schema import REVISION

Transaction: TypeAlias = sa.Connection

FILE_NAME = "taskorder.db"
MIGRATIONS = Path(__file__).with_name("migrations")
_UPGRADE_WAIT_SECONDS = 600  # another process may be upgrading the same database
_SCRUB_WAIT_SECONDS = 60
_READ = {
    "sqlite": ["PRAGMA busy_timeout = {milliseconds}", "BEGIN"],
    "postgresql": ["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"],
}
_WRITE = {
    "sqlite": ["PRAGMA busy_timeout = {milliseconds}", "BEGIN IMMEDIATE"],
    "postgresql": ["SET LOCAL lock_timeout = {milliseconds}", "SELECT pg_advisory_xact_lock(8501)"],
}
_WRITE_OUT_OF_TURN = {"postgresql": ["SET LOCAL lock_timeout = {milliseconds}"]}
_POSTGRES_LOCK_TIMEOUT = "55P03"


class Database:
    def __init__(self, url: str, *, create: bool = True) -> None:
        """Without `create`, a database that is missing or empty is refused, and stays so."""
        self.url = url
        self._engine = _engine_for(url)
        self._line = turns.WritersLine()
        try:
            if self.file and not create and not _exists(self.file):
                raise self._absent()
            if self.file:
                _create_private(self.file)
            self._migrate(create)
        except BaseException:
            self.close()
            raise

    @classmethod
    def in_folder(cls, home: Path, *, create: bool = True) -> "Database":
        try:
            if create:
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"Cannot keep data in {home}: {error.strerror}. Choose a folder with --home.") from error
        return cls.in_file(home / FILE_NAME, create=create)

    @classmethod
    def in_file(cls, path: Path, *, create: bool = True) -> "Database":
        return cls(sa.URL.create("sqlite", database=str(path.resolve())).render_as_string(), create=create)

    @property
    def name(self) -> str:
        """The database as messages name it, without its password."""
        return str(self._engine.url.database)

    @property
    def file(self) -> Path | None:
        """SQLite's file, or None for Postgres."""
        return Path(self.name) if self._engine.name == "sqlite" else None

    def reading(self) -> AbstractContextManager[Transaction]:
        return self._transaction(_READ, turns.WAIT_SECONDS)

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        try:
            with self._line.turn() as seconds_left, self._transaction(_WRITE, seconds_left) as transaction:
                yield transaction
        except turns.NoTurnError:
            raise self._locked() from None

    @contextmanager
    def writing_piece(self) -> Iterator[Transaction]:
        """Write one piece of a long task, once the lock has been left to others for a while."""
        self._line.rest()
        asked = time.monotonic()
        with self.writing() as transaction:
            began = time.monotonic()
            yield transaction
        self._line.note_piece(waited=began - asked, held=time.monotonic() - began)

    def writing_out_of_turn(self) -> AbstractContextManager[Transaction]:
        """Write without the lock, which only Postgres can. It is for what no other transaction relies on."""
        return self._transaction(_WRITE_OUT_OF_TURN, turns.WAIT_SECONDS)

    def scrub(self) -> None:
        """Write SQLite's file anew and empty its log, so that no byte of a deleted row stays. Writers must wait."""
        if self.file is None:
            return
        try:
            with closing(sqlite3.connect(self.file, timeout=_SCRUB_WAIT_SECONDS, isolation_level=None)) as connection:
                connection.execute("VACUUM")
                [is_busy, *_] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        except sqlite3.Error as error:
            raise StorageError(
                f"Cannot rewrite the database {self.name}: {error}. Check that the disk has room."
            ) from error
        if is_busy:
            raise StorageError(
                f"Cannot empty the log of {self.name} while a long read goes on. Finish this again later."
            )

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: dict[str, list[str]], wait_seconds: float) -> Iterator[Transaction]:
        try:
            with self._engine.begin() as connection:
                for statement in begin[self._engine.name]:
                    connection.exec_driver_sql(statement.format(milliseconds=round(1000 * wait_seconds)))
                yield connection
        except (sa.exc.IntegrityError, sa.exc.DataError):
            raise  # a fault in our code, not in the user's disk
        except sa.exc.TimeoutError as error:
            raise StorageError(f"Every connection to the database {self.name} is in use. Try again soon.") from error
        except sa.exc.DBAPIError as error:
            if _is_lock_timeout(error.orig):
                raise self._locked() from error
            cause = str(error.orig).partition("\n")[0]
            rest = "the file is taskorder's and can be written" if self._engine.name == "sqlite" else "its server runs"
            raise StorageError(
                f"Cannot use the database {self.name}: {cause}. Check that the disk has room, and that {rest}."
            ) from error

    def _locked(self) -> StorageError:
        return StorageError(
            f"The database {self.name} is locked by another writer, so this change was not stored. Try again soon. "
            "If it lasts, look for a program that has left a transaction open there."
        )

    def _absent(self) -> StorageError:
        place = self.file.parent if self.file else f"the database {self.name}"
        return StorageError(
            f"There is no workspace in {place}. Name the one that the app uses with --home or --database, "
            "or make one with `taskorder app` or `taskorder import`."
        )

    def _migrate(self, create: bool) -> None:
        with self.reading() as transaction:
            tables = sa.inspect(transaction).get_table_names()
            query = sa.text("SELECT version_num FROM alembic_version")
            found = transaction.scalar(query) if "alembic_version" in tables else None
        if found == REVISION:
            return
        if not tables and not create:
            raise self._absent()
        if tables and not (found or "").isdecimal():
            raise StorageError(f"The database {self.name} holds another program's tables. Give taskorder an empty one.")
        if found and found > REVISION:
            raise StorageError(
                f"The database {self.name} was written by a newer taskorder (format {found}; this one "
                f"reads up to {REVISION}). It has not been changed. Upgrade taskorder to open it."
            )
        self._upgrade(found)

    def _upgrade(self, found: str | None) -> None:
        if self.file:
            _make_private(self.file)
            _prepare_file(self.file, Path(f"{self.file}.format-{found}") if found else None)
            # Altering a table drops and rebuilds it, and foreign keys would delete all that refers to its rows.
            self._engine.dispose()
            sa.event.listen(self._engine, "connect", _ignore_foreign_keys, once=True)
        self._run_migrations()
        self._engine.dispose()

    def _run_migrations(self) -> None:
        from alembic import command, config  # slow to load, and seldom needed

        settings = config.Config()
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with turns.waiting_with(turns.Patience(_UPGRADE_WAIT_SECONDS)), self.writing() as transaction:
            settings.attributes["connection"] = transaction
            command.upgrade(settings, "head")


class UnnamedDatabase(Database):
    """A SQLite database in a file that has no name, and so ends with its one connection or with the process."""

    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        """name: what messages call it."""
        self.url = "sqlite://"
        self._name = name
        self._connection = connection
        self._engine = sa.create_engine(self.url, creator=lambda: connection, poolclass=sa.StaticPool)
        self._line = turns.WritersLine()
        _configure(connection, None)
        self._migrate(create=True)

    @property
    def name(self) -> str:
        return self._name

    @property
    def file(self) -> None:
        return None

    def _upgrade(self, found: str | None) -> None:
        _ignore_foreign_keys(self._connection, None)
        self._run_migrations()
        _configure(self._connection, None)


def _engine_for(url: str) -> sa.Engine:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        parsed = sa.URL.create("")
    if parsed.drivername == "sqlite" and parsed.database not in (None, "", ":memory:"):
        engine = sa.create_engine(parsed, pool_size=10, max_overflow=-1)
        sa.event.listen(engine, "connect", _configure)
        return engine
    if parsed.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError("Give the database as postgresql://USER:PASSWORD@HOST/NAME, or a folder with --home.")
    try:
        return sa.create_engine(
            parsed.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 5, "tcp_user_timeout": 15_000, "client_encoding": "utf8"},
            pool_pre_ping=True,
            pool_timeout=turns.WAIT_SECONDS,
        )
    except ImportError as error:
        raise InputError('Postgres needs an extra library. Install it with: pip install "psycopg[binary]"') from error


def _configure(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # we say BEGIN ourselves
    for pragma in ("synchronous = FULL", "foreign_keys = ON", "journal_size_limit = 16000000"):
        connection.execute(f"PRAGMA {pragma}")


def _ignore_foreign_keys(connection: sqlite3.Connection, _: Any) -> None:
    connection.execute("PRAGMA foreign_keys = OFF")


def _is_lock_timeout(error: BaseException | None) -> bool:
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    return getattr(error, "sqlstate", None) == _POSTGRES_LOCK_TIMEOUT


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError as error:
        raise StorageError(f"Cannot open {path}: {error.strerror}. Run this as the user who owns it.") from error


def _create_private(path: Path) -> None:
    """Make a missing file that only its owner can read. SQLite gives the files beside it the same mode."""
    try:
        if not _exists(path):
            path.touch(mode=PRIVATE)
    except OSError as error:
        raise StorageError(f"Cannot create {path}: {error.strerror}. Choose a folder with --home.") from error


def _make_private(path: Path) -> None:
    """Leave a database, its logs and its copies from earlier upgrades to their owner alone."""
    copies = path.parent.glob(f"{glob.escape(path.name)}.format-*")
    for file in (path, Path(f"{path}-wal"), Path(f"{path}-shm"), *copies):
        try:
            with suppress(FileNotFoundError):
                file.chmod(PRIVATE)
        except OSError as error:
            raise StorageError(
                f"Cannot make {file} private: {error.strerror}. Run this as the user who owns it."
            ) from error


def _prepare_file(path: Path, copy: Path | None) -> None:
    """Get a file ready for a migration. WAL mode stays with it, so one that we refuse is never switched to it."""
    try:
        with closing(sqlite3.connect(path, timeout=_UPGRADE_WAIT_SECONDS)) as source:
            source.execute("PRAGMA journal_mode = WAL")
            if copy:
                _create_private(copy)
                with closing(sqlite3.connect(copy)) as target:
                    source.backup(target)
    except sqlite3.Error as error:
        raise StorageError(f"Cannot prepare the database {path}: {error}. Check that the disk has room.") from error
