"""Each logged answer names the one that it replaces, and how it was given."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

# Until now a draft's log began with a copy of its record, so the log itself tells what each answer replaced.
_REPLACED_IN_OPEN_DRAFTS = """
UPDATE answers SET replaces = (
    SELECT earlier.chosen FROM answers AS earlier
    WHERE earlier.draft_id = answers.draft_id AND earlier.field_id = answers.field_id
        AND earlier.number < answers.number
    ORDER BY earlier.number DESC LIMIT 1
)
WHERE draft_id IN (SELECT id FROM drafts WHERE revision > saved_revision)
"""


def upgrade() -> None:
    op.add_column("answers", sa.Column("replaces", sa.JSON(none_as_null=True)))
    op.add_column("answers", sa.Column("provenance", sa.Text(), nullable=False, server_default="confirmed"))
    op.execute(_REPLACED_IN_OPEN_DRAFTS)
