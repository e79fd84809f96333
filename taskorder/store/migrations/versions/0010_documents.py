"""A field can hold a document, whose file is stored once, with its words."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "documents",
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("format", sa.Text, nullable=False),
        sa.Column("turn", sa.Integer),
        sa.Column("unclaimed_since", sa.DateTime),
        sa.Column("problem", sa.JSON),
        sa.Column("sketch", sa.Text),
        sa.Column("search", sa.Text),
        sa.Column("text", sa.JSON),
        sa.Column("pages", sa.JSON),
        sa.PrimaryKeyConstraint("digest", name="pk_documents"),
    )
    op.create_index("ix_documents_turn", "documents", ["turn"])
    op.create_index("ix_documents_unclaimed_since", "documents", ["unclaimed_since"])
    op.create_table(
        "document_files",
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_document_files"),
        sa.ForeignKeyConstraint(["digest"], ["documents.digest"], "fk_document_files_digest", ondelete="CASCADE"),
    )
