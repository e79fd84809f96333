import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command, config

from taskorder.store.database import FILE_NAME, MIGRATIONS
from taskorder.workspace import Workspace
from tests.support.postgres import PROGRAMS, Postgres

WORKED = Path(__file__).with_name("format-2") / "worked.db.gz"


def unpacked(home):
    (home / FILE_NAME).write_bytes(gzip.decompress(WORKED.read_bytes()))
    return home


def copy_as_format_2(file, url):
    """Fill an empty Postgres database with a file's rows and counters, and do not upgrade it."""
    engine = sa.create_engine(sa.make_url(url).set(drivername="postgresql+psycopg"), poolclass=sa.NullPool)
    with closing(sqlite3.connect(file)) as source, engine.begin() as target:
        settings = config.Config(attributes={"connection": target})
        settings.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(settings, "0008")
        tables = sa.MetaData()
        tables.reflect(target, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            columns = ", ".join(f'"{column.name}"' for column in table.c)
            with target.connection.cursor().copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
                for row in source.execute(f"SELECT {columns} FROM {table.name}"):
                    copy.write_row(row)
        for name, last_id in source.execute("SELECT name, seq FROM sqlite_sequence"):
            target.execute(sa.select(sa.func.setval(sa.func.pg_get_serial_sequence(name, "id"), last_id)))


@pytest.fixture(scope="session")
def worked_postgres(tmp_path_factory):
    if PROGRAMS is None:
        pytest.skip("These tests need Postgres installed (Debian: apt install postgresql).")
    with Postgres() as server:
        copy_as_format_2(unpacked(tmp_path_factory.mktemp("worked")) / FILE_NAME, url := server.create("worked"))
        with closing(Workspace(url)) as upgrading, upgrading.reading():
            pass
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def worked(request, tmp_path):
    """The workspace in worked.db.gz, upgraded on each kind of database."""
    if request.param == "sqlite":
        location = unpacked(tmp_path)
    else:
        location = request.getfixturevalue("worked_postgres").create(template="worked")
    with closing(Workspace(location)) as opened:
        yield opened
