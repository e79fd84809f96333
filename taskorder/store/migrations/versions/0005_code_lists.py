"""A field can have a code list."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("fields", sa.Column("code_list", sa.JSON(none_as_null=True)))
