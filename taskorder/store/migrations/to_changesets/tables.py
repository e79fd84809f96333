"""The tables while the migration runs, when both the old and the new ones are there."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import sqlalchemy as sa

Row: TypeAlias = sa.Row[Any]

BATCH_ROWS = 2_000

_JSON = sa.JSON(none_as_null=True)
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("settings", "code_list", "label", "file_name", "notes", "matched", "counts", "details"), _JSON),
    **dict.fromkeys(("answers", "cells", "provenance", "stamps", "tested_steps", "pending", "content"), _JSON),
    **dict.fromkeys(("theirs", "given", "coded", "spot_checks", "reviewed", "note", "chosen", "replaces"), _JSON),
    **dict.fromkeys(("indexed", "queued", "abandoned", "undone", "listed", "settled"), sa.Boolean),
    **dict.fromkeys(("deleted", "has_conflicts", "done", "removed", "passed"), sa.Boolean),
    **dict.fromkeys(("created_at", "imported_at", "started_at", "made_at", "saved_at", "answered_at"), sa.DateTime),
    **dict.fromkeys(("heard_at", "claimed_until"), sa.DateTime),
    "key": sa.BigInteger,
}


def _table(name: str, columns: str, **types: Any) -> sa.TableClause:
    return sa.table(name, *(sa.column(column, (_TYPES | types).get(column)) for column in columns.split()))


TASK_COLUMNS = "id form_id removed priority rank assignee draft_id holder claimed_until note"
_VERSION_COLUMNS = "version deleted arrival author saved_at changeset_id last_change answers stamps tested_steps"

forms = _table("forms", "id created_at indexed")
fields = _table("fields", "form_id id settings code_list")
field_values = _table("field_values", "form_id field_id id label")
drafts = _table("drafts", "id task_id record_id record_version")
answers = _table("answers", "draft_id number token field_id chosen replaces passed answered_at")
records = _table(
    "records", f"id form_id {_VERSION_COLUMNS} begun_by pending has_conflicts search key provenance made_by"
)

sources = _table("sources", "form_id digest file_name records notes imported_at first_id last_id token changed matched")
imports = _table("imports", "form_id queued spare_id first_id last_id heard_at")
codings = _table("codings", "id form_id author precision started_at answers saved undone", answers=sa.Integer)
clashes = _table("clashes", "form_id record_id field_id theirs made_by settled")
queue = _table("queue", f"{TASK_COLUMNS} done given coded spot_checks reviewed coding_id record_id record_version")
old_versions = _table("old_versions", "record_id version deleted author saved_at cells provenance made_by")

changesets = _table("changesets", "id form_id act state author made_at digest listed counts details")
reservations = _table("reservations", "changeset_id form_id spare_id first_id last_id abandoned heard_at")
earlier_versions = _table("earlier_versions", f"record_id {_VERSION_COLUMNS}")
changes = _table("changes", "record_id changeset_id version content")
tasks = _table("tasks", f"{TASK_COLUMNS} done record_id")


def batches(connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> Iterator[Sequence[Row]]:
    """Run a query piece by piece in the order of its first column, an id. The caller may write in between."""
    row_id = query.selected_columns[0]
    after = 0
    while rows := connection.execute(query.where(row_id > after).order_by(row_id).limit(BATCH_ROWS)).all():
        yield rows
        after = rows[-1][0]


def insert(connection: sa.Connection, table: sa.TableClause, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        connection.execute(table.insert(), rows)


def update_records(connection: sa.Connection, rows: Sequence[dict[str, Any]]) -> None:
    """Set the same columns in several records. Each row names its record as `record_id`."""
    if rows:
        connection.execute(records.update().where(records.c.id == sa.bindparam("record_id")), rows)


def last_id(connection: sa.Connection, table: sa.TableClause) -> int:
    """Return the highest id that a table has given out or reserved."""
    if connection.dialect.name == "postgresql":
        return int(connection.execute(sa.select(sa.func.nextval(_sequence(table)))).scalar_one()) - 1
    return connection.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = ?", (table.name,)).scalar() or 0


def set_last_id(connection: sa.Connection, table: sa.TableClause, taken: int) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.setval(_sequence(table), taken + 1, False)))
    else:
        connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (table.name,))
        connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table.name, taken))


def _sequence(table: sa.TableClause) -> sa.Function[str]:
    return sa.func.pg_get_serial_sequence(table.name, "id")
