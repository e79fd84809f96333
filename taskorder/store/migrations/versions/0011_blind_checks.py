"""Blind checks: the queue's sample, second answers to saved records, and the drafts that had no suggestions."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("drafts", sa.Column("blind", sa.Text))
    op.add_column("drafts", sa.Column("recheck_id", sa.Integer))
    op.execute("UPDATE drafts SET blind = 'timed' WHERE unaided")
    op.execute("ALTER TABLE drafts DROP COLUMN unaided")
    op.add_column("answers", sa.Column("keys", sa.Integer))
    op.add_column("tasks", sa.Column("drawn", sa.Integer))
    is_drawn = sa.text("drawn IS NOT NULL")
    op.create_index("ix_tasks_drawn", "tasks", ["form_id", "drawn"], sqlite_where=is_drawn, postgresql_where=is_drawn)
    op.create_table(
        "samples",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("form_id", sa.Integer, nullable=False),
        sa.Column("is_open", sa.Boolean, nullable=False),
        sa.Column("basis", sa.JSON, nullable=False),
        sa.Column("rungs", sa.JSON, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_samples"),
        sa.ForeignKeyConstraint(["form_id"], ["forms.id"], "fk_samples_form_id", ondelete="CASCADE"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_samples_form_id", "samples", ["form_id"])
    op.create_table(
        "proposals",
        sa.Column("sample_id", sa.Integer, nullable=False),
        sa.Column("task_id", sa.Integer, nullable=False),
        sa.Column("record_version", sa.Integer, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("blanks", sa.Integer, nullable=False),
        sa.Column("answers", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("sample_id", "task_id", name="pk_proposals"),
        sa.ForeignKeyConstraint(["sample_id"], ["samples.id"], "fk_proposals_sample_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], "fk_proposals_task_id", ondelete="CASCADE"),
    )
    op.create_index("ix_proposals_task_id", "proposals", ["task_id"])
    op.create_table(
        "rechecks",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("form_id", sa.Integer, nullable=False),
        sa.Column("record_id", sa.Integer, nullable=False),
        sa.Column("is_random", sa.Boolean, nullable=False),
        sa.Column("draft_id", sa.Text),
        sa.Column("holder", sa.Text),
        sa.Column("claimed_until", sa.DateTime),
        sa.Column("answered_at", sa.DateTime),
        sa.Column("pairs", sa.JSON, nullable=False),
        sa.Column("has_differences", sa.Boolean, nullable=False),
        sa.Column("ruling", sa.JSON),
        sa.Column("ruling_id", sa.Integer),
        sa.PrimaryKeyConstraint("id", name="pk_rechecks"),
        sa.ForeignKeyConstraint(["form_id"], ["forms.id"], "fk_rechecks_form_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["record_id"], ["records.id"], "fk_rechecks_record_id", ondelete="CASCADE", onupdate="CASCADE"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_rechecks_record_id", "rechecks", ["record_id"])
    op.create_index("ix_rechecks_form_id_answered_at", "rechecks", ["form_id", "answered_at"])
