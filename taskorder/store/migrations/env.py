"""Alembic runs this file, inside the transaction that `Database` hands it. A migration that loses rows is undone.

One that is meant to remove rows, or to drop a table that has some, names those tables in its `may_shrink`.
"""

import sqlalchemy as sa
from alembic import context
from alembic.runtime.migration import MigrationInfo

from taskorder.errors import StorageError

connection: sa.Connection = context.config.attributes["connection"]


def row_counts() -> dict[str, int]:
    count = sa.select(sa.func.count())
    tables = sa.inspect(connection).get_table_names()
    return {table: connection.execute(count.select_from(sa.table(table))).scalar_one() for table in tables}


def last_ids() -> dict[str, int]:
    """The highest id that SQLite has given out in each table. Rebuilding a table forgets it."""
    if connection.dialect.name != "sqlite" or not connection.dialect.has_table(connection, "sqlite_sequence"):
        return {}
    return {row.name: row.seq for row in connection.exec_driver_sql("SELECT name, seq FROM sqlite_sequence")}


def keep_last_ids(before: dict[str, int]) -> None:
    after = last_ids()
    for table, last_id in before.items():
        if after.get(table, 0) < last_id:
            connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
            connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last_id))


def refusal(step: MigrationInfo, harm: str) -> StorageError:
    return StorageError(
        f"Upgrading the database to format {step.up_revision_id} would {harm}, so it has not been changed. "
        "Go on with the taskorder that wrote it, and report this fault."
    )


def check(ctx: object, step: MigrationInfo, heads: object, run_args: object) -> None:
    may_shrink = getattr(getattr(step.up_revision, "module", None), "may_shrink", ())
    after = row_counts()
    for table, before in counts.items():
        lost = before - after.get(table, 0)
        if lost > 0 and table not in may_shrink:
            raise refusal(step, f'lose {lost:,} of the {before:,} rows of "{table}"')
    if connection.dialect.name == "sqlite" and (
        stray := connection.exec_driver_sql("PRAGMA foreign_key_check").first()
    ):
        raise refusal(step, f'leave rows of "{stray.table}" without their row in "{stray.parent}"')
    counts.clear()
    counts.update(after)
    keep_last_ids(ids)


counts = row_counts()
ids = last_ids()
context.configure(connection=connection, render_as_batch=True, on_version_apply=check)
with context.begin_transaction():
    context.run_migrations()
