"""A changeset: one act on a form's records, with who did it and when."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum

from taskorder.changes.change import Act
from taskorder.changes.task import Priority
from taskorder.suggesting.backlog.evidence import Evidence

UNNUMBERED = 0
"""The id of a changeset that is not stored yet. One that is written at one go gets its id under the lock."""


class ChangesetState(StrEnum):
    STAGING = "staging"
    """Its new records are being stored, and nobody sees them yet."""
    APPLYING = "applying"
    """It goes piece by piece, and is still at work or was cut off."""
    DONE = "done"
    UNDOING = "undoing"
    UNDONE = "undone"


class Count(StrEnum):
    """What is counted of a changeset. All but the last two count records."""

    ADDED = "added"
    CHANGED = "changed"
    QUEUED = "queued"
    FINISHED = "finished"
    """Those that left the queue."""
    ANSWERS = "answers"
    CONFLICTS = "conflicts"


@dataclass(frozen=True, kw_only=True)
class Details:
    """What only some acts have."""

    file_name: str = ""
    notes: tuple[str, ...] = ()
    field_id: int | None = None
    """The field that a review is about, or that stopped being the id with a file."""
    precision: float | None = None
    evidence: Evidence | None = None
    """What vouched for a coding run. Those of format 2 had no sample."""
    priority: Priority = Priority.NORMAL
    new_values: dict[int, frozenset[int]] = field(default_factory=dict)
    """By field id, the values that it put on their lists."""
    undo_report: str = ""


@dataclass(frozen=True, kw_only=True)
class Changeset:
    form_id: int
    act: Act
    author: str | None
    id: int = UNNUMBERED
    state: ChangesetState = ChangesetState.DONE
    made_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    digest: str | None = None
    listed: bool = False
    counts: Counter[Count] = field(default_factory=Counter)
    details: Details = field(default_factory=Details)

    @property
    def is_undone(self) -> bool:
        """Whether its changes no longer count. Its undoing may still be under way."""
        return self.state in (ChangesetState.UNDOING, ChangesetState.UNDONE)
