"""What is known of one training of a form's model."""

from dataclasses import dataclass, field
from datetime import UTC, datetime


@dataclass(frozen=True)
class ModelVersion:
    kind: str
    records: int
    learned_to: int
    considered_to: int
    utility: float | None
    verdict: str
    last_change: int
    form_revision: int
    encoder: str | None
    number: int = 0
    """Among its form's versions, from 1. Storing gives it."""
    trained_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def is_young(self) -> bool:
        """Whether its records were too few to hold any out. Then it has no trial model, and no order of its own."""
        return self.utility is None
