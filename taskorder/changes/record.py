"""A stored record with its versions, and a way to say which records are meant."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from taskorder.changes.content import Arrival, Content


@dataclass(kw_only=True, slots=True)
class Version:
    number: int
    author: str | None
    saved_at: datetime
    changeset_id: int
    last_change: int | None
    """Its place among the changes to the form's finished records. Null for what a record first appeared with."""
    content: Content


@dataclass(kw_only=True, slots=True)
class Record(Version):
    """A record is its latest version."""

    id: int
    revision: int
    begun_by: int
    key: int | None

    @property
    def has_appeared(self) -> bool:
        """Whether it has ever been finished, so that people and programs know it by its id."""
        return self.content.is_finished or self.last_change is not None


@dataclass(frozen=True, kw_only=True)
class Selection:
    arrivals: Collection[Arrival] = (Arrival.IMPORTED, Arrival.ENTERED, Arrival.CODED, Arrival.EXAMPLE)
    deleted: bool = False
    words: str = ""
    values: Collection[tuple[int, int]] = ()
    """Pairs of a field's id and a value's. A record must have them all."""
    author: str | None = None
    since: datetime | None = None
    after_id: int = 0
    only_coded: bool = False
    """Only records with an answer that no one has looked at."""
    blank_coded: bool = False
    """Such answers are loaded as not answered."""
