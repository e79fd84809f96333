"""Each answer knows how it was given, and a record keeps the checks of sureness that its entry made."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("answers", sa.Column("confidence", sa.Float()))
    op.add_column("answers", sa.Column("check_weight", sa.Float()))
    op.add_column("records", sa.Column("checks", sa.JSON(none_as_null=True)))
    for table in ("records", "earlier_versions"):
        op.add_column(table, sa.Column("provenance", sa.JSON(none_as_null=True)))
