"""Imports are stored in pieces, forms can be hidden, and each imported file knows the ids of its rows."""

from collections import Counter

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_RECORD_AT = "SELECT id FROM records WHERE form_id = :form AND origin <> 'entered' ORDER BY id LIMIT 1 OFFSET :at"
_QUEUED_AT = "SELECT id FROM queue WHERE form_id = :form ORDER BY id LIMIT 1 OFFSET :at"


def upgrade() -> None:
    op.add_column("forms", sa.Column("hidden", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("sources", sa.Column("first_id", sa.Integer()))
    op.add_column("sources", sa.Column("last_id", sa.Integer()))
    op.create_table(
        "imports",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("form_id", sa.Integer(), nullable=False),
        sa.Column("queued", sa.Boolean(), nullable=False),
        sa.Column("spare_id", sa.Integer(), nullable=False),
        sa.Column("first_id", sa.Integer(), nullable=False),
        sa.Column("last_id", sa.Integer(), nullable=False),
        sa.Column("abandoned", sa.Boolean(), nullable=False),
        sa.Column("heard_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["form_id"], ["forms.id"], name=op.f("fk_imports_form_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_imports")),
        sqlite_autoincrement=True,
    )
    _find_the_rows_of_each_file(op.get_bind())


def _find_the_rows_of_each_file(connection: sa.Connection) -> None:
    """Each file was stored under the lock, so a form's files follow each other in the order of its ids."""
    files = sa.text("SELECT form_id, digest, records FROM sources WHERE records > 0 ORDER BY imported_at")
    note = sa.text("UPDATE sources SET first_id = :first, last_id = :last WHERE form_id = :form AND digest = :digest")
    passed: Counter[tuple[int, str]] = Counter()
    for form_id, digest, rows in connection.execute(files).all():
        query = _QUEUED_AT if digest.startswith("queue:") else _RECORD_AT
        start = passed[form_id, query]
        first = connection.scalar(sa.text(query), {"form": form_id, "at": start})
        last = connection.scalar(sa.text(query), {"form": form_id, "at": start + rows - 1})
        connection.execute(note, {"first": first, "last": last, "form": form_id, "digest": digest})
        passed[form_id, query] += rows
