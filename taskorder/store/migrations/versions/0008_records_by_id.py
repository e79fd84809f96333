"""Records are found by their id and updated by imports, the queue has an order, and search ignores accents."""

import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_PLAIN = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}
    | dict.fromkeys("\u2018\u2019\u201a\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys(map(chr, range(0x300, 0x370)))
)


def upgrade() -> None:
    op.add_column("forms", sa.Column("indexed", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("forms", sa.Column("layout", sa.JSON(none_as_null=True)))
    op.add_column("sources", sa.Column("token", sa.Text()))
    op.add_column("sources", sa.Column("changed", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("sources", sa.Column("matched", sa.JSON(none_as_null=True)))
    for table in ("records", "earlier_versions"):
        op.add_column(table, sa.Column("made_by", sa.Text()))
    for table in ("records", "queue"):
        op.add_column(table, sa.Column("key", sa.BigInteger()))
        op.create_index(f"ix_{table}_key", table, ["key"])
    op.add_column("queue", sa.Column("search", sa.Text(), nullable=False, server_default=""))
    op.add_column("queue", sa.Column("assignee", sa.Text()))
    op.add_column("queue", sa.Column("priority", sa.Integer(), nullable=False, server_default="2"))
    op.add_column("queue", sa.Column("rank", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("queue", sa.Column("removed", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index("ix_queue_turn", "queue", ["form_id", "done", "assignee", "priority", "rank", "id"])
    op.create_table(
        "clashes",
        sa.Column("form_id", sa.Integer(), nullable=False),
        sa.Column("record_id", sa.Integer(), nullable=False),
        sa.Column("field_id", sa.Integer(), nullable=False),
        sa.Column("theirs", sa.JSON(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("settled", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["form_id"], ["forms.id"], name=op.f("fk_clashes_form_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("form_id", "record_id", "field_id", name=op.f("pk_clashes")),
    )
    _take_accents_out_of_the_search(op.get_bind())


def _take_accents_out_of_the_search(connection: sa.Connection) -> None:
    following = sa.text("SELECT id, search FROM records WHERE id > :after ORDER BY id LIMIT 5000")
    update = sa.text("UPDATE records SET search = :search WHERE id = :id")
    after = 0
    while rows := connection.execute(following, {"after": after}).all():
        accented = (row for row in rows if not row.search.isascii())
        plain = [
            {"id": each, "search": unicodedata.normalize("NFKD", text).translate(_PLAIN)} for each, text in accented
        ]
        if plain:
            connection.execute(update, plain)
        after = rows[-1].id
