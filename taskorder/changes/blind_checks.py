"""Blind checks: records that a person answers with no suggestion and no earlier answer in sight."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from taskorder.changes.content import Origin
from taskorder.forms.answers import Answer


class Blind(StrEnum):
    """What a blind check is drawn from, and so what it tells."""

    SAMPLE = "sample"
    """A backlog: how right the form is there."""
    RECHECK = "recheck"
    """Saved records: how well people agree."""
    TIMED = "timed"
    """New records: what suggestions save."""


class Pair(NamedTuple):
    """Two answers to one field of one record."""

    field_id: int
    first: Answer
    second: Answer
    first_origin: Origin
    first_author: str | None
    agrees: bool

    @property
    def is_a_difference(self) -> bool:
        """A field that the second person skipped says nothing against the first answer."""
        return not self.agrees and self.second is not None


@dataclass(frozen=True, kw_only=True)
class Recheck:
    """A saved record that is answered again by another person. The record keeps its answers until a lead rules."""

    id: int
    record_id: int
    is_random: bool
    draft_id: str | None
    holder: str | None
    """Once it is answered, who did that."""
    claimed_until: datetime | None
    answered_at: datetime | None
    pairs: list[Pair]
    ruling: dict[int, Answer] | None
    """By field id, what a lead chose where the two differ. None until then, and after an undo of that."""
