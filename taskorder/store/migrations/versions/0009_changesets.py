"""Records change by changesets, each answer has a stamp, and a queued record is an unfinished record with a task."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from taskorder.store.migrations.to_changesets.carrying import carry_over

revision = "0009"
down_revision = "0008"
may_shrink = ("sources", "imports", "clashes", "queue", "codings")  # these go, once they have been carried over


def upgrade() -> None:
    _set_old_versions_aside()
    _alter_tables()
    _create_tables()
    op.create_index("ix_drafts_while_upgrading", "drafts", ["record_id"])
    carry_over(op.get_bind())
    op.drop_index("ix_drafts_while_upgrading", "drafts")
    for table in (*may_shrink, "old_versions"):
        op.drop_table(table)
    for table, name in (("records", "provenance"), ("records", "made_by"), ("answers", "provenance")):
        op.drop_column(table, name)
    op.create_index("ix_records_form_id_deleted_id_arrival", "records", ["form_id", "deleted", "id", "arrival"])
    op.create_index("ix_records_begun_by", "records", ["begun_by"])
    flagged = sa.text("has_conflicts")
    op.create_index("ix_records_in_conflict", "records", ["form_id"], sqlite_where=flagged, postgresql_where=flagged)


def _set_old_versions_aside() -> None:
    op.rename_table("earlier_versions", "old_versions")
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER INDEX pk_earlier_versions RENAME TO pk_old_versions")


def _alter_tables() -> None:
    op.add_column("forms", sa.Column("epoch", sa.Text()))
    op.drop_index("ix_records_form_id_deleted_id_origin", "records")
    for table, old, new in (
        ("records", "origin", "arrival"),
        ("records", "cells", "answers"),
        ("records", "checks", "tested_steps"),
        ("drafts", "queue_id", "task_id"),
        ("submissions", "record_id", "reply"),
    ):
        op.alter_column(table, old, new_column_name=new)
    for name in ("changeset_id", "revision", "begun_by"):
        op.add_column("records", sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    for name in ("stamps", "pending"):
        op.add_column("records", sa.Column(name, sa.JSON(none_as_null=True)))
    op.add_column("records", sa.Column("has_conflicts", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("answers", sa.Column("passed", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE answers SET passed = true WHERE provenance = 'passed'")


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _of_form(table: str) -> list[Any]:
    owner = sa.ForeignKeyConstraint(["form_id"], ["forms.id"], name=op.f(f"fk_{table}_form_id"), ondelete="CASCADE")
    return [_required("form_id", sa.Integer()), owner]


def _of_record(table: str) -> list[Any]:
    name = op.f(f"fk_{table}_record_id")
    owner = sa.ForeignKeyConstraint(["record_id"], ["records.id"], name=name, ondelete="CASCADE", onupdate="CASCADE")
    return [_required("record_id", sa.Integer()), owner]


def _create_tables() -> None:
    op.create_table(
        "changesets",
        _required("id", sa.Integer()),
        *_of_form("changesets"),
        _required("act", sa.Text()),
        _required("state", sa.Text()),
        sa.Column("author", sa.Text()),
        _required("made_at", sa.DateTime()),
        sa.Column("digest", sa.Text()),
        _required("listed", sa.Boolean()),
        _required("counts", sa.JSON()),
        _required("details", sa.JSON()),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_changesets")),
        sqlite_autoincrement=True,
    )
    for columns in (["digest"], ["form_id", "state"], ["form_id", "act", "id"]):
        op.create_index(f"ix_changesets_{'_'.join(columns)}", "changesets", columns)
    op.create_table(
        "reservations",
        sa.Column("changeset_id", sa.Integer(), nullable=False, autoincrement=False),
        *_of_form("reservations"),
        *(_required(name, sa.Integer()) for name in ("spare_id", "first_id", "last_id")),
        _required("abandoned", sa.Boolean()),
        _required("heard_at", sa.DateTime()),
        sa.PrimaryKeyConstraint("changeset_id", name=op.f("pk_reservations")),
    )
    op.create_table(
        "earlier_versions",
        *_of_record("earlier_versions"),
        _required("version", sa.Integer()),
        _required("deleted", sa.Boolean()),
        _required("arrival", sa.Text()),
        sa.Column("author", sa.Text()),
        _required("saved_at", sa.DateTime()),
        _required("changeset_id", sa.Integer()),
        sa.Column("last_change", sa.Integer()),
        _required("answers", sa.JSON()),
        sa.Column("stamps", sa.JSON(none_as_null=True)),
        sa.Column("tested_steps", sa.JSON(none_as_null=True)),
        sa.PrimaryKeyConstraint("record_id", "version", name=op.f("pk_earlier_versions")),
    )
    op.create_table(
        "changes",
        _required("id", sa.Integer()),
        *_of_record("changes"),
        _required("changeset_id", sa.Integer()),
        _required("version", sa.Integer()),
        _required("content", sa.JSON()),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_changes")),
        sqlite_autoincrement=True,
    )
    for columns in (["record_id"], ["changeset_id", "record_id"]):
        op.create_index(f"ix_changes_{'_'.join(columns)}", "changes", columns)
    op.create_table(
        "tasks",
        _required("id", sa.Integer()),
        *_of_form("tasks"),
        *_of_record("tasks"),
        *(_required(name, sa.Boolean()) for name in ("done", "removed")),
        *(_required(name, sa.Integer()) for name in ("priority", "rank")),
        *(sa.Column(name, sa.Text()) for name in ("assignee", "draft_id", "holder")),
        sa.Column("claimed_until", sa.DateTime()),
        sa.Column("note", sa.JSON(none_as_null=True)),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tasks")),
        sa.UniqueConstraint("record_id", name=op.f("uq_tasks_record_id")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_tasks_turn", "tasks", ["form_id", "done", "removed", "assignee", "priority", "rank", "id"])
