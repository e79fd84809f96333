"""The feed of changes, by which another program keeps up with a form's records."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from taskorder.changes.record import Version
from taskorder.errors import GoneError, InputError
from taskorder.store import cursors, history
from taskorder.store import records as stored_records
from taskorder.store.cursors import Cursor
from taskorder.workspace import Workspace, forms
from taskorder.workspace.records import Page

_WRITTEN = re.compile(r"(?P<id>[0-9]{1,10})-(?P<change>[0-9]{1,10})(?:-(?P<handed>[0-9]{1,10})-(?P<epoch>[0-9a-f]*))?")


class Bookmark(NamedTuple):
    """What a program keeps between two calls."""

    cursor: Cursor
    handed_to: int
    """The last change up to which every record has been listed. It lags behind the cursor between two pages."""
    epoch: str
    """The form's. A restore changes it, as the numbers after the backup are then given out a second time."""

    def __str__(self) -> str:
        return f"{self.cursor.last_id}-{self.cursor.last_change}-{self.handed_to}-{self.epoch}"


@dataclass(frozen=True)
class Changes:
    page: Page
    given_here: list[list[int]]
    """For each record, the ids of the fields whose answers are to be handed back."""
    bookmark: Bookmark
    has_more: bool


def changes_since(workspace: Workspace, form_id: int, since: str | None, most: int) -> Changes:
    """List each record that was added, changed or deleted, as it is now. Without a cursor, list all of them."""
    with workspace.reading() as transaction:
        stored = forms.load(workspace, transaction, form_id)
        epoch = stored.row.epoch or ""
        start = _parsed(since) if since else Bookmark(Cursor(), 0, epoch)
        end = cursors.latest(transaction, form_id)
        if start.epoch != epoch or start.cursor.last_id > end.last_id or start.cursor.last_change > end.last_change:
            raise GoneError(
                "This cursor is from before a backup was restored, or from another form. "
                "Leave it out to get every record again."
            )
        ids, cursor, has_more = cursors.page(transaction, form_id, start.cursor, most)
        records = stored_records.with_ids(transaction, form_id, ids)
        histories = history.versions(transaction, records)
    given_here = [
        _to_hand_back(versions, start.handed_to if record.id <= start.cursor.last_id else None)
        for record, versions in zip(records, histories, strict=True)
    ]
    handed_to = cursor.last_change if cursor.last_change == end.last_change else start.handed_to
    return Changes(Page.of(stored.form, records), given_here, Bookmark(cursor, handed_to, epoch), has_more)


def _to_hand_back(versions: Sequence[Version], handed_to: int | None) -> list[int]:
    """List the answers from here that are new since a change, and that the outside neither has nor contradicts."""
    content = versions[-1].content
    if not content.is_in_use:
        return []
    listed = [own.content for own in versions if handed_to is not None and (own.last_change or 0) <= handed_to]
    handed = listed[-1].stamps if listed and listed[-1].is_in_use else {}
    unknown_outside = content.pending.outside.keys() - content.pending.conflicts
    return sorted(field_id for field_id in unknown_outside if content.stamps.get(field_id) != handed.get(field_id))


def _parsed(written: str) -> Bookmark:
    if not (parts := _WRITTEN.fullmatch(written)):
        raise InputError('That is no cursor. Pass the "cursor" of an earlier reply, or leave it out to get everything.')
    cursor = Cursor(int(parts["id"]), int(parts["change"]))
    return Bookmark(cursor, int(parts["handed"] or cursor.last_change), parts["epoch"] or "")
