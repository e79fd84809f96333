"""The task beside a queued record: whose turn it is, and who has it."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum, StrEnum


class Standing(StrEnum):
    WAITING = "waiting"
    CLAIMED = "in work"
    PARKED = "parked"
    DONE = "done"
    REMOVED = "removed"


class Priority(IntEnum):
    HIGH = 1
    NORMAL = 2
    LOW = 3


@dataclass(frozen=True, kw_only=True)
class Task:
    id: int
    form_id: int
    record_id: int
    done: bool
    removed: bool
    priority: int
    assignee: str | None
    draft_id: str | None
    holder: str | None
    claimed_until: datetime | None
    note: str | None
    drawn: int | None
    """Its place in the form's sample. Such a record is answered blind."""

    @property
    def is_untouched(self) -> bool:
        """Whether it waits, outside the sample, and nobody has ever claimed it."""
        return not self.done and not self.removed and self.draft_id is None and self.drawn is None

    def is_held_by(self, draft_id: str) -> bool:
        """A claim that has run out still holds until someone else takes the record."""
        return self.draft_id == draft_id and self.claimed_until is not None
