"""Changes to records are numbered, a model knows what it was made from, and sentence vectors are kept."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.drop_index("ix_records_text_key", "records")
    op.drop_column("records", "text_key")
    op.add_column("records", sa.Column("last_change", sa.Integer()))
    changed = sa.text("last_change IS NOT NULL")
    op.create_index(
        "ix_records_changed", "records", ["form_id", "last_change"], sqlite_where=changed, postgresql_where=changed
    )
    for name in ("number", "last_change", "form_revision"):
        op.add_column("models", sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    op.add_column("models", sa.Column("encoder", sa.Text()))
    op.execute("UPDATE models SET number = id")  # so that a version keeps the number that people know it by
    op.create_table(
        "vectors",
        sa.Column("form_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["form_id"], ["forms.id"], name=op.f("fk_vectors_form_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("form_id", "key", name=op.f("pk_vectors")),
    )
