"""A form's changesets: one for each file and coding run, and a few unlisted ones that all other acts share."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from taskorder.store.migrations.to_changesets import tables
from taskorder.store.migrations.to_changesets.form import Form

_QUEUED = "queue:"
_UNFINISHED = "unfinished:"
_LACKING = "The file has no column "


@dataclass(frozen=True, kw_only=True)
class File:
    changeset_id: int
    imported_at: datetime
    token: str | None
    """What its versions and clashes are marked with."""
    added_ids: range
    """Of its records, or of its rows in the queue."""
    matched: list[list[int]]
    """The first and the last id of each run of records that it found there."""
    field_ids: list[int]
    """The fields that it had a column for."""

    def has_matched(self, record_id: int) -> bool:
        at = bisect_left(self.matched, record_id, key=lambda span: span[1])
        return at < len(self.matched) and self.matched[at][0] <= record_id


class Ledger:
    """Making one stores the changesets of the form's files and coding runs, oldest first."""

    def __init__(self, connection: sa.Connection, form_row: tables.Row) -> None:
        self.form = Form(connection, form_row.id)
        self.files: list[File] = []
        self._connection = connection
        self._created_at = form_row.created_at
        self._queue_files: list[File] = []
        self._standing_runs: dict[int | None, int] = {}
        self._shared: dict[tuple[str, str, bool], int] = {}
        last_change = sa.select(sa.func.max(tables.records.c.last_change)).filter_by(form_id=form_row.id)
        self._last_change: int = connection.scalar(last_change.where(tables.records.c.last_change.is_not(None))) or 0
        sources = connection.execute(sa.select(tables.sources).filter_by(form_id=form_row.id)).all()
        runs = connection.execute(sa.select(tables.codings).filter_by(form_id=form_row.id)).all()
        acts = [(source.imported_at, self._add_file, source) for source in sources]
        acts += [(run.started_at, self._add_run, run) for run in runs]
        for _, add, row in sorted(acts, key=lambda act: act[0]):
            add(row)

    def shared(self, act: str, state: str = "done", *, is_first: bool = False) -> int:
        """Return the id of the unlisted changeset for an act.

        First versions have their own, as the feed tells a corrected answer by its other stamp.
        """
        if (key := (act, state, is_first)) not in self._shared:
            self._shared[key] = self.add(act, state)
        return self._shared[key]

    def file_with(self, token: str | None) -> File | None:
        return next((file for file in self.files if token and file.token == token), None)

    def of_update(self, made_by: str | None) -> int:
        """Return the changeset that a version or a clash with this mark came from."""
        file = self.file_with(made_by)
        return file.changeset_id if file else self.shared("put")

    def of_imported(self, record_id: int) -> int:
        return next((file.changeset_id for file in self.files if record_id in file.added_ids), 0) or self.shared("file")

    def of_queued(self, row_id: int) -> int:
        bringing = (file.changeset_id for file in self._queue_files if row_id in file.added_ids)
        return next(bringing, 0) or self.shared("queue post")

    def of_run(self, coding_id: int | None) -> int:
        """Return a standing changeset, even for the answers that an undone run left in records changed since."""
        return self._standing_runs.get(coding_id) or self.shared("coding")

    def next_change(self) -> int:
        self._last_change += 1
        return self._last_change

    def add(self, act: str, state: str, **columns: Any) -> int:
        defaults = {"form_id": self.form.id, "made_at": self._created_at, "listed": False, "counts": {}, "details": {}}
        insert = tables.changesets.insert().values(defaults | columns | {"act": act, "state": state})
        return int(self._connection.execute(insert.returning(tables.changesets.c.id)).scalar_one())

    def _add_file(self, row: tables.Row) -> None:
        is_queued = row.digest.startswith(_QUEUED)
        is_cut_off = row.digest.startswith(_UNFINISHED)
        changeset_id = self.add(
            "queue file" if is_queued else "file",
            "applying" if is_cut_off else "done",
            made_at=row.imported_at,
            digest=None if is_cut_off else row.digest.removeprefix(_QUEUED),
            listed=True,
            counts=_without_empty({"queued" if is_queued else "added": row.records, "changed": row.changed}),
            details=_without_empty({"file_name": row.file_name, "notes": row.notes}),
        )
        lacking = next((note for note in row.notes if note.startswith(_LACKING)), "")
        file = File(
            changeset_id=changeset_id,
            imported_at=row.imported_at,
            token=row.token,
            added_ids=range(row.first_id or 1, (row.last_id or 0) + 1),
            matched=row.matched or [],
            field_ids=[field.id for field in self.form.fields if f'"{field.name}"' not in lacking],
        )
        (self._queue_files if is_queued else self.files).append(file)

    def _add_run(self, row: tables.Row) -> None:
        changeset_id = self.add(
            "coding",
            "undone" if row.undone else "done",
            author=row.author,
            made_at=row.started_at,
            listed=row.answers > 0,
            counts=_without_empty({"answers": row.answers, "finished": row.saved}),
            details={"precision": row.precision},
        )
        if not row.undone:
            self._standing_runs[row.id] = changeset_id


def _without_empty(parts: dict[str, Any]) -> dict[str, Any]:
    return {name: part for name, part in parts.items() if part}
