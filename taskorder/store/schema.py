"""The tables. A change here needs a migration; a test holds the two equal. docs/architecture.md explains them."""

from datetime import UTC, datetime

import sqlalchemy as sa

REVISION = "0001"


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite drops time zones, so they are taken off and put back here."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


# SQLite can only alter a table by rebuilding it, which needs every constraint to have a name.
metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

forms = sa.Table(
    "forms",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("revision", sa.Integer, nullable=False),  # rises whenever a field or a value changes
    sa.Column("field_order", sa.JSON(none_as_null=True)),
    sa.Column("created_at", Moment, nullable=False, default=now),
)

fields = sa.Table(
    "fields",
    metadata,
    sa.Column("form_id", sa.ForeignKey("forms.id"), primary_key=True),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("settings", sa.JSON, nullable=False),
)

field_values = sa.Table(
    "field_values",
    metadata,
    sa.Column("form_id", sa.Integer, primary_key=True),
    sa.Column("field_id", sa.Integer, primary_key=True),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("label", sa.JSON, nullable=False),  # as JSON, any character fits in any database
    sa.ForeignKeyConstraint(["form_id", "field_id"], ["fields.form_id", "fields.id"]),
)

sources = sa.Table(
    "sources",
    metadata,
    sa.Column("form_id", sa.ForeignKey("forms.id"), primary_key=True),
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("notes", sa.JSON, nullable=False),
    sa.Column("imported_at", Moment, nullable=False, default=now),
)

records = sa.Table(
    "records",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("form_id", sa.ForeignKey("forms.id"), nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("version", sa.Integer, nullable=False, default=1),
    sa.Column("cells", sa.JSON, nullable=False),  # by field id: text, a list of value ids, or null
    sa.Column("saved_at", Moment, nullable=False, default=now),
    sa.Index(None, "form_id", "origin", "id"),
)

earlier_versions = sa.Table(
    "earlier_versions",
    metadata,
    sa.Column("record_id", sa.ForeignKey("records.id"), primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True),
    sa.Column("cells", sa.JSON, nullable=False),
    sa.Column("saved_at", Moment, nullable=False),
)

models = sa.Table(
    "models",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("form_id", sa.ForeignKey("forms.id"), nullable=False, index=True),
    sa.Column("trained_at", Moment, nullable=False, default=now),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

drafts = sa.Table(
    "drafts",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("form_id", sa.ForeignKey("forms.id"), nullable=False),
    sa.Column("model_id", sa.ForeignKey("models.id"), nullable=False),
    sa.Column("field_order", sa.JSON, nullable=False),
    sa.Column("example_id", sa.ForeignKey("records.id")),
    sa.Column("revision", sa.Integer, nullable=False),  # the number of its last answer
    sa.Column("saved_revision", sa.Integer, nullable=False),
    sa.Column("record_id", sa.ForeignKey("records.id")),
    sa.Column("record_version", sa.Integer),
    sa.Column("changed_at", Moment, nullable=False, default=now, onupdate=now),
    sa.Index(None, "form_id", "changed_at"),
)

answers = sa.Table(
    "answers",
    metadata,
    sa.Column("draft_id", sa.ForeignKey("drafts.id"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("token", sa.Text, nullable=False),  # chosen by the sender, so that a resent answer counts once
    sa.Column("field_id", sa.Integer, nullable=False),
    sa.Column("chosen", sa.JSON, nullable=False),  # text, null, or a list of value ids and new values' labels
    sa.Column("offered", sa.JSON, nullable=False),  # [value id, probability] pairs
    sa.Column("preselected", sa.JSON, nullable=False),
    sa.Column("seconds", sa.Float),
    sa.Column("answered_at", Moment, nullable=False, default=now),
    sa.UniqueConstraint("draft_id", "token"),
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("run", sa.Text, nullable=False),  # tells the current process from one that was given up on
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("progress", sa.Float, nullable=False),
    sa.Column("message", sa.Text, nullable=False),
    sa.Column("result", sa.JSON(none_as_null=True)),
    sa.Column("heard_at", Moment, nullable=False, default=now, onupdate=now),
)
