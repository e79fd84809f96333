"""A record as it would be had some of its changes never come."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from taskorder.changes.applying import applied
from taskorder.changes.change import BY_PEOPLE, FROM_OUTSIDE, Act, Change
from taskorder.changes.content import Content, Origin, Pending, Stamp, Turn
from taskorder.forms.form import Form


class Logged(NamedTuple):
    changeset_id: int
    act: Act
    change: Change


class Log(NamedTuple):
    """All that has happened to a record. Its first version stands for the change that began it."""

    begun_by: int
    first_version: Content
    later: Sequence[Logged]
    versions_by: Container[int]
    """The ids of the changesets that made a version of it."""


def replayed(form: Form, log: Log, undone: Container[int], *, is_in_work: bool) -> Content:
    """Apply the changes that are not undone.

    A person's work needs the record that they saw. So its beginning stands, undone or not, while such work does, or
    while it `is_in_work` in the queue.
    """
    standing = [entry for entry in log.later if entry.changeset_id not in undone]
    is_built_on = is_in_work or any(entry.act in BY_PEOPLE for entry in standing)
    content = _beginning(log.first_version) if log.begun_by not in undone or is_built_on else None
    for changeset_id, act, change in standing:
        if content is not None:
            content = applied(form, content, change, act, changeset_id).content
        elif act in FROM_OUTSIDE:
            content = applied(form, None, change, act, changeset_id).content
            content.stamps = dict.fromkeys(change.answers, Stamp(Origin.IMPORTED, changeset_id)) | content.stamps
    if content is None:
        content = _beginning(log.first_version)
        content.deleted = content.pending.is_withdrawn = True
        content.pending.turn = Turn.NEVER_QUEUED
    return content


def _beginning(first_version: Content) -> Content:
    content = first_version.copy()
    origins = {field_id: stamp.origin for field_id, stamp in content.stamps.items()}
    is_from_here = not {Origin.IMPORTED, Origin.DERIVED}.issuperset(origins.values())
    content.pending = Pending(
        outside=dict.fromkeys(at for at, origin in origins.items() if is_from_here and origin is not Origin.IMPORTED),
        turn=Turn.NEVER_QUEUED if content.is_finished else Turn.WAITING,
    )
    return content
