"""A change to one record, and the acts that changes belong to."""

from dataclasses import dataclass, field
from enum import StrEnum

from taskorder.changes.content import TestedStep
from taskorder.forms.answers import Answer


class Act(StrEnum):
    """What made a changeset."""

    FILE = "file"
    PUT = "put"
    QUEUE_FILE = "queue file"
    QUEUE_POST = "queue post"
    SAVE = "save"
    POST = "post"
    CODING = "coding"
    REVIEW = "review"
    KEEP = "keep"
    """A lead settles conflicts for the answers that were given here."""
    TAKE = "take"
    """A lead settles conflicts for the imported answers."""
    RULING = "ruling"
    """A lead settles the differences between two people's answers."""
    DELETION = "deletion"
    UNDELETION = "undeletion"
    UNDO = "undo"
    ERASURE = "erasure"


FILES = frozenset({Act.FILE, Act.QUEUE_FILE})
QUEUEING = frozenset({Act.QUEUE_FILE, Act.QUEUE_POST})
FROM_OUTSIDE = FILES | QUEUEING | {Act.PUT}
"""These find their records by id. They count as one source, the system that the records come from."""
ANSWERING = frozenset({Act.SAVE, Act.POST, Act.REVIEW, Act.RULING})
BY_PEOPLE = ANSWERING | {Act.DELETION, Act.UNDELETION}


@dataclass(kw_only=True, slots=True)
class Change:
    """Numbers are field ids. A record's log keeps all but the last three, which only decide whether it is taken."""

    answers: dict[int, Answer] = field(default_factory=dict)
    passed: frozenset[int] = frozenset()
    """The answers that their person did not stop at."""
    held_back: frozenset[int] = frozenset()
    """The fields whose proposals a review turned down."""
    confidences: dict[int, float] = field(default_factory=dict)
    """A coding run's, in its answers."""
    finishes: bool = False
    """Whether it takes the record out of the queue. A coding run or a review does so only if nothing is left to ask."""
    finished_with: frozenset[int] | None = None
    """Once it has done so, the answers that the record had. Played again, it needs just those, whatever the form is."""
    echoes: frozenset[int] = frozenset()
    """The coded answers that it only repeats. The outside has them from us, so they go when their run is undone."""
    overrides: bool = False
    """Whether the outside has seen the record as it is, so that none of its answers is a conflict."""
    tested_steps: tuple[TestedStep, ...] = ()
    record_id: int | None = None
    """None for a new record, or one that is found by its id."""
    seen: dict[int, Answer] = field(default_factory=dict)
    """The answers that its person last saw there."""
    version: int | None = None
    """The only version of the record that it may change."""
