"""The tables. A change here needs a migration; a test holds the two equal. docs/architecture.md explains them."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

REVISION = "0011"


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


def _owner(name: str, key: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.ForeignKey(key, ondelete="CASCADE"), nullable=False, **options)


def _of_record(**options: Any) -> sa.Column[Any]:
    """A queued record gets a new id when it is first finished, and its rows follow."""
    owner = sa.ForeignKey("records.id", ondelete="CASCADE", onupdate="CASCADE")
    return sa.Column("record_id", owner, nullable=False, **options)


def _version_columns() -> list[sa.Column[Any]]:
    return [
        sa.Column("deleted", sa.Boolean, nullable=False),
        sa.Column("arrival", sa.Text, nullable=False),
        sa.Column("author", sa.Text),
        sa.Column("saved_at", Moment, nullable=False),
        sa.Column("changeset_id", sa.Integer, nullable=False),
        sa.Column("last_change", sa.Integer),  # null until the finished record is first changed: see cursors.py
        sa.Column("answers", sa.JSON, nullable=False),  # by field id: text, a list of values, or null
        sa.Column("stamps", sa.JSON(none_as_null=True)),  # by field id: [origin, changeset id]
        sa.Column("tested_steps", sa.JSON(none_as_null=True)),
    ]


# Users' text is stored as JSON, so that any character fits in any database. Ids are never used twice.

forms = sa.Table(
    "forms",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("revision", sa.Integer, nullable=False),  # rises whenever a setting, a field or a value changes
    sa.Column("settings", sa.JSON, nullable=False),
    sa.Column("reading", sa.JSON, nullable=False),  # how its first file was read, for the next ones
    sa.Column("field_order", sa.JSON(none_as_null=True)),
    sa.Column("proposed_order", sa.JSON(none_as_null=True)),
    sa.Column("model_id", sa.Integer),
    sa.Column("created_at", Moment, nullable=False, default=now),
    sa.Column("hidden", sa.Boolean, nullable=False, server_default=sa.false()),  # while it is imported or deleted
    sa.Column("indexed", sa.Boolean, nullable=False, server_default=sa.false()),  # its records' keys and search
    sa.Column("layout", sa.JSON(none_as_null=True)),  # how its first file spread the fields over columns
    sa.Column("epoch", sa.Text),  # new after a restore, and null in a form of an earlier format: see cursors.py
    sqlite_autoincrement=True,
)

fields = sa.Table(
    "fields",
    metadata,
    _owner("form_id", "forms.id", primary_key=True),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("settings", sa.JSON, nullable=False),
    sa.Column("code_list", sa.JSON(none_as_null=True)),  # apart from the settings, as it is large and seldom changes
)

field_values = sa.Table(
    "field_values",
    metadata,
    sa.Column("form_id", sa.Integer, primary_key=True),
    sa.Column("field_id", sa.Integer, primary_key=True),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("label", sa.JSON, nullable=False),
    sa.ForeignKeyConstraint(["form_id", "field_id"], ["fields.form_id", "fields.id"], ondelete="CASCADE"),
)

changesets = sa.Table(
    "changesets",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _owner("form_id", "forms.id"),
    sa.Column("act", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("author", sa.Text),
    sa.Column("made_at", Moment, nullable=False, default=now),
    sa.Column("digest", sa.Text, index=True),  # of a file
    sa.Column("listed", sa.Boolean, nullable=False),  # false while it has changed nothing that people could undo
    sa.Column("counts", sa.JSON, nullable=False),
    sa.Column("details", sa.JSON, nullable=False),
    sa.Index(None, "form_id", "state"),
    sa.Index(None, "form_id", "act", "id"),
    sqlite_autoincrement=True,
)

reservations = sa.Table(
    "reservations",
    metadata,
    sa.Column("changeset_id", sa.Integer, primary_key=True, autoincrement=False),
    _owner("form_id", "forms.id"),
    sa.Column("spare_id", sa.Integer, nullable=False),  # for the next record that is saved meanwhile
    sa.Column("first_id", sa.Integer, nullable=False),
    sa.Column("last_id", sa.Integer, nullable=False),
    sa.Column("abandoned", sa.Boolean, nullable=False, default=False),
    sa.Column("heard_at", Moment, nullable=False, default=now),
)

_CHANGED = sa.text("last_change IS NOT NULL")
_IN_CONFLICT = sa.text("has_conflicts")

records = sa.Table(
    "records",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _owner("form_id", "forms.id"),
    sa.Column("version", sa.Integer, nullable=False),
    *_version_columns(),
    sa.Column("revision", sa.Integer, nullable=False),  # rises with every write, also of `pending` alone
    sa.Column("begun_by", sa.Integer, nullable=False, index=True),  # a changeset
    sa.Column("pending", sa.JSON(none_as_null=True)),
    sa.Column("has_conflicts", sa.Boolean, nullable=False),
    sa.Column("search", sa.Text, nullable=False),  # derived from the answers: see searching.py
    sa.Column("key", sa.BigInteger, index=True),  # see keys.py
    sa.Index(None, "form_id", "deleted", "id", "arrival"),
    sa.Index("ix_records_changed", "form_id", "last_change", sqlite_where=_CHANGED, postgresql_where=_CHANGED),
    sa.Index("ix_records_in_conflict", "form_id", sqlite_where=_IN_CONFLICT, postgresql_where=_IN_CONFLICT),
    sqlite_autoincrement=True,
)

earlier_versions = sa.Table(
    "earlier_versions",
    metadata,
    _of_record(primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True),
    *_version_columns(),
)

changes = sa.Table(
    "changes",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),  # rises in the order of the commits
    _of_record(index=True),
    sa.Column("changeset_id", sa.Integer, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),  # of the record afterwards
    sa.Column("content", sa.JSON, nullable=False),  # see history.py
    sa.Index(None, "changeset_id", "record_id"),
    sqlite_autoincrement=True,
)

models = sa.Table(
    "models",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _owner("form_id", "forms.id", index=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("records", sa.Integer, nullable=False),
    sa.Column("learned_to", sa.Integer, nullable=False),  # the id of the last record that it learned from
    sa.Column("considered_to", sa.Integer, nullable=False),  # the same for those it was tested on
    sa.Column("utility", sa.Float),
    sa.Column("verdict", sa.Text, nullable=False),
    sa.Column("trained_at", Moment, nullable=False, default=now),
    sa.Column("number", sa.Integer, nullable=False, server_default="0"),  # among its form's versions
    sa.Column("last_change", sa.Integer, nullable=False, server_default="0"),  # of the records, when it read them
    sa.Column("form_revision", sa.Integer, nullable=False, server_default="0"),
    sa.Column("encoder", sa.Text),  # that the form asked for; null for a model of format 1
    sqlite_autoincrement=True,
)

model_files = sa.Table(
    "model_files",
    metadata,
    _owner("model_id", "models.id", primary_key=True),
    sa.Column("role", sa.Text, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

vectors = sa.Table(
    "vectors",
    metadata,
    _owner("form_id", "forms.id", primary_key=True),
    sa.Column("key", sa.BigInteger, primary_key=True),  # a digest of the encoder and the text
    sa.Column("content", sa.LargeBinary, nullable=False),
)

documents = sa.Table(
    "documents",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("format", sa.Text, nullable=False),
    sa.Column("turn", sa.Integer, index=True),  # null once it is read; the lowest is read first
    sa.Column("unclaimed_since", Moment, index=True),  # null once a record is known to have it: see claims.py
    sa.Column("problem", sa.JSON(none_as_null=True)),
    sa.Column("sketch", sa.Text),  # see likeness.py
    sa.Column("search", sa.Text),
    sa.Column("text", sa.JSON(none_as_null=True)),
    sa.Column("pages", sa.JSON(none_as_null=True)),
)

document_files = sa.Table(
    "document_files",
    metadata,
    _owner("digest", "documents.digest", primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

_UNSAVED = sa.text("revision > saved_revision")

drafts = sa.Table(
    "drafts",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    _owner("form_id", "forms.id"),
    sa.Column("model_id", sa.Integer),
    sa.Column("field_order", sa.JSON, nullable=False),
    sa.Column("author", sa.Text),
    sa.Column("example_id", sa.Integer),
    sa.Column("task_id", sa.Integer),
    sa.Column("revision", sa.Integer, nullable=False),  # the number of its last answer
    sa.Column("saved_revision", sa.Integer, nullable=False),  # answers up to this one are saved, or came with it
    sa.Column("record_id", sa.Integer),
    sa.Column("record_version", sa.Integer),
    sa.Column("changed_at", Moment, nullable=False, default=now, onupdate=now),
    sa.Column("blind", sa.Text),  # why it gets no suggestions
    sa.Column("recheck_id", sa.Integer),
    sa.Index(None, "form_id", "author", "record_id"),
    sa.Index("ix_drafts_unsaved", "form_id", sqlite_where=_UNSAVED, postgresql_where=_UNSAVED),
)

answers = sa.Table(
    "answers",
    metadata,
    _owner("draft_id", "drafts.id", primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("token", sa.Text, nullable=False),  # chosen by the sender, so that a resent answer counts once
    sa.Column("field_id", sa.Integer, nullable=False),
    sa.Column("chosen", sa.JSON, nullable=False),  # text, null, or a list of value ids and new values' labels
    sa.Column("offered", sa.JSON, nullable=False),  # [value id, probability] pairs
    sa.Column("preselected", sa.JSON, nullable=False),  # in a blind draft, once saved, what would have been
    sa.Column("seconds", sa.Float),  # null unless a person had the field before them
    sa.Column("answered_at", Moment, nullable=False, default=now),
    sa.Column("replaces", sa.JSON(none_as_null=True)),  # like chosen: what the person saw there before
    sa.Column("passed", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("confidence", sa.Float),  # in what was preselected
    sa.Column("check_weight", sa.Float),  # null unless the step tested that confidence
    sa.Column("keys", sa.Integer),  # the presses and clicks since the answer before it
    sa.UniqueConstraint("draft_id", "token"),
)

_DRAWN = sa.text("drawn IS NOT NULL")

tasks = sa.Table(
    "tasks",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _owner("form_id", "forms.id"),
    _of_record(unique=True),
    sa.Column("done", sa.Boolean, nullable=False, default=False),  # its record no longer waits
    sa.Column("removed", sa.Boolean, nullable=False, default=False),
    sa.Column("priority", sa.Integer, nullable=False),  # this and the next: the lowest goes first
    sa.Column("rank", sa.Integer, nullable=False, default=0),
    sa.Column("assignee", sa.Text),
    sa.Column("draft_id", sa.Text),  # of the latest claim
    sa.Column("holder", sa.Text),
    sa.Column("claimed_until", Moment),  # null once that claim was given up or taken away
    sa.Column("note", sa.JSON(none_as_null=True)),  # a parked record has one
    sa.Column("drawn", sa.Integer),  # its place in the form's sample, from 0
    sa.Index("ix_tasks_turn", "form_id", "done", "removed", "assignee", "priority", "rank", "id"),
    sa.Index("ix_tasks_drawn", "form_id", "drawn", sqlite_where=_DRAWN, postgresql_where=_DRAWN),
    sqlite_autoincrement=True,
)

samples = sa.Table(
    "samples",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _owner("form_id", "forms.id", index=True),
    sa.Column("is_open", sa.Boolean, nullable=False),  # at most one of a form's is, once all its proposals are stored
    sa.Column("basis", sa.JSON, nullable=False),
    sa.Column("rungs", sa.JSON, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sqlite_autoincrement=True,
)

proposals = sa.Table(
    "proposals",
    metadata,
    _owner("sample_id", "samples.id", primary_key=True),
    _owner("task_id", "tasks.id", primary_key=True, index=True),
    sa.Column("record_version", sa.Integer, nullable=False),  # that the model read
    sa.Column("digest", sa.Text, nullable=False),  # of its answers, as an undo can bring them back in a later version
    sa.Column("blanks", sa.Integer, nullable=False),
    sa.Column("answers", sa.JSON, nullable=False),  # [field id, answer, confidence] for each likely one
)

rechecks = sa.Table(
    "rechecks",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _owner("form_id", "forms.id"),
    _of_record(index=True),
    sa.Column("is_random", sa.Boolean, nullable=False),
    sa.Column("draft_id", sa.Text),  # these three as in a task
    sa.Column("holder", sa.Text),
    sa.Column("claimed_until", Moment),
    sa.Column("answered_at", Moment),
    sa.Column("pairs", sa.JSON, nullable=False),  # both answers to each field, once the second ones are in
    sa.Column("has_differences", sa.Boolean, nullable=False),
    sa.Column("ruling", sa.JSON(none_as_null=True)),  # by field id, the answers that a lead chose
    sa.Column("ruling_id", sa.Integer),  # the changeset of that, if it changed the record
    sa.Index(None, "form_id", "answered_at"),
    sqlite_autoincrement=True,
)

submissions = sa.Table(
    "submissions",
    metadata,
    _owner("form_id", "forms.id", primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),  # a digest of the sender and their Idempotency-Key
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("reply", sa.Integer, nullable=False),  # the id of the record that it made, or how many it queued
)

people = sa.Table(
    "people",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("password_hash", sa.Text, nullable=False),
)

credentials = sa.Table(
    "credentials",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    _owner("person", "people.name"),
    sa.Column("label", sa.Text),  # an API token has one, and a browser's session has none
    sa.Column("created_at", Moment, nullable=False, default=now),
    sa.Column("expires_at", Moment),
)

sign_in_failures = sa.Table(
    "sign_in_failures",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("failures", sa.Integer, nullable=False),
    sa.Column("failed_at", Moment, nullable=False),
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("run", sa.Text, nullable=False),  # tells the current process from one that was given up on
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("progress", sa.Float, nullable=False),
    sa.Column("message", sa.JSON, nullable=False),
    sa.Column("result", sa.JSON(none_as_null=True)),
    sa.Column("heard_at", Moment, nullable=False, default=now, onupdate=now),
)
