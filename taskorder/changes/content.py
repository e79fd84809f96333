"""All that a record's changes make of it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from taskorder.forms.answers import Answer
from taskorder.forms.form import Form


class Origin(StrEnum):
    """How an answer came to be."""

    IMPORTED = "imported"
    """From outside: a file, a PUT or a row for the queue."""
    GIVEN = "given"
    """By a person at its own step, or by a program that posts a person's answers."""
    PASSED = "passed"
    """Proposed with no stop, and then saved by a person who had it before them."""
    CODED = "coded"
    """Filled in with no one looking. It is never learned from, and tests nothing."""
    DERIVED = "derived"
    """Calculated or cleared by the form."""


class Stamp(NamedTuple):
    origin: Origin
    changeset_id: int


class Arrival(StrEnum):
    """How a record came to be finished."""

    IMPORTED = "imported"
    ENTERED = "entered"
    CODED = "coded"
    """Saved from the queue with no one looking. It becomes an entered record when a person saves it."""
    EXAMPLE = "example"
    """Imported with a demo form, and kept from training for "Try an example"."""
    UNFINISHED = "unfinished"
    """It came into the queue, and is not exported or learned from yet."""
    ERASED = "erased"
    """Only its number is left, so that other programs learn that it is gone."""


class Turn(StrEnum):
    """Where a record stands with the queue. It is queued at most once."""

    NEVER_QUEUED = "never queued"
    WAITING = "waiting"
    OVER = "over"


class TestedStep(NamedTuple):
    """A step that a person stopped at. Whether its ticks were right follows from the record as it stands."""

    field_id: int
    confidence: float
    preselected: list[int] | list[str]
    """The ids of the ticked values, or the text that stood in a typed field's box."""
    weight: float
    """How many steps it stands for: 1, or for a spot check 1 divided by the chance that it was picked."""


@dataclass(kw_only=True, slots=True)
class Pending:
    """What is still to be exchanged or decided. It is no part of a version. Numbers are field ids."""

    outside: dict[int, Answer] = field(default_factory=dict)
    """For each answer from here that the outside has not repeated yet, the last one that the outside had."""
    conflicts: frozenset[int] = frozenset()
    """The fields for which the outside's answer is a new one, so that a lead must choose."""
    turn: Turn = Turn.NEVER_QUEUED
    coded: dict[int, Answer] = field(default_factory=dict)
    """The sure answers of a coding run, which join the record when it leaves the queue."""
    turned_down: frozenset[int] = frozenset()
    """The fields whose proposal a person turned down in bulk."""
    is_withdrawn: bool = False
    """Whether all that made the record has been undone. It has then given up its id."""


@dataclass(kw_only=True, slots=True)
class Content:
    answers: tuple[Answer, ...]
    """By field id, as stored: values may have been merged since, and fields added or changed."""
    arrival: Arrival
    stamps: dict[int, Stamp] = field(default_factory=dict)
    """By field id. An answer without one was imported by the changeset that began the record."""
    deleted: bool = False
    tested_steps: tuple[TestedStep, ...] = ()
    pending: Pending = field(default_factory=Pending)

    @property
    def is_finished(self) -> bool:
        return self.arrival is not Arrival.UNFINISHED

    @property
    def is_in_use(self) -> bool:
        """Whether it is among the records that are listed and exported."""
        return self.is_finished and not self.deleted

    @property
    def is_waiting(self) -> bool:
        return self.pending.turn is Turn.WAITING and not self.deleted

    @property
    def coded(self) -> list[int]:
        """The ids of the fields whose answers no one has looked at."""
        return sorted(field_id for field_id, stamp in self.stamps.items() if stamp.origin is Origin.CODED)

    @property
    def learnable(self) -> tuple[Answer, ...]:
        """The answers, with the coded ones as not answered."""
        coded = self.coded
        return tuple(None if field_id in coded else answer for field_id, answer in enumerate(self.answers))

    def answer(self, field_id: int) -> Answer:
        return self.answers[field_id] if field_id < len(self.answers) else None

    def origin(self, field_id: int) -> Origin:
        return self.stamps[field_id].origin if field_id in self.stamps else Origin.IMPORTED

    def current(self, form: Form) -> dict[int, Answer]:
        """Return an answer for each field id, in the shape that the form gives it now."""
        return {own.id: own.current(self.answer(own.id)) for own in form.fields}

    def set(self, field_id: int, answer: Answer) -> None:
        before = self.answers[:field_id]
        self.answers = (*before, *[None] * (field_id - len(before)), answer, *self.answers[field_id + 1 :])

    def is_same_version(self, other: "Content") -> bool:
        return (self.answers, self.stamps, self.arrival, self.deleted, self.tested_steps) == (
            other.answers,
            other.stamps,
            other.arrival,
            other.deleted,
            other.tested_steps,
        )

    def copy(self) -> "Content":
        """Return one that can be changed. `dataclasses.replace` takes several times as long."""
        pending = self.pending
        return Content(
            answers=self.answers,
            arrival=self.arrival,
            stamps=dict(self.stamps),
            deleted=self.deleted,
            tested_steps=self.tested_steps,
            pending=Pending(
                outside=dict(pending.outside),
                conflicts=pending.conflicts,
                turn=pending.turn,
                coded=dict(pending.coded),
                turned_down=pending.turned_down,
                is_withdrawn=pending.is_withdrawn,
            ),
        )
