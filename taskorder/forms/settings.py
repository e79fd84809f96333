"""What a lead decides for a form as a whole: how it suggests and learns, and rules for its order."""

from dataclasses import dataclass
from enum import StrEnum

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"


class ModelName(StrEnum):
    DEFAULT = "default"
    SVM = "svm"
    TEXT_ONLY = "text-only"
    MOST_FREQUENT = "most-frequent"


class Ticking(StrEnum):
    """What the preselected values are chosen for."""

    LEAST_EFFORT = "least effort"
    BEST_F1 = "best F1"


@dataclass(frozen=True, kw_only=True)
class Settings:
    model: ModelName = ModelName.DEFAULT
    ticking: Ticking = Ticking.LEAST_EFFORT
    addition_cost: float = 2.0
    """The effort of adding a value that was not ticked."""
    deletion_cost: float = 1.0
    """The effort of unticking a wrong one."""
    adaptive: bool = False
    """Whether the Fill page may leave the fixed order."""
    precision: float = 0.95
    """The share of the answers that are passed as sure that must be exactly right."""
    unaided_share: float = 0.0
    """The share of new records that are blind checks, to measure what suggestions save."""
    recheck_share: float = 0.0
    """The share of saved records that another person answers again, blind."""
    retrain_after: int = 200
    """So many new records start a retraining. 0 means never."""
    queue_for: tuple[str, ...] = ()
    """The names of the fields whose blanks put a stored record into the queue. Without any, the usual ones do."""
    encoder: str = ""
    """The sentence encoder that the default model trains with: a name on the hub, a folder, or nothing."""

    @property
    def tick_above(self) -> float:
        """The probability from which a tick pays: it saves an addition if it is right, and else costs a deletion."""
        return self.deletion_cost / (self.addition_cost + self.deletion_cost)


class Place(StrEnum):
    FIRST = "first"
    LAST = "last"
    AT = "at"
    BEFORE = "before"


@dataclass(frozen=True)
class Rule:
    field: int
    place: Place
    other: int = 0
    """For AT a position from 1, and for BEFORE a field's id."""

    @property
    def field_ids(self) -> tuple[int, ...]:
        return (self.field, self.other) if self.place is Place.BEFORE else (self.field,)
