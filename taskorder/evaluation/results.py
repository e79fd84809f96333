"""What the two experiments find, as plain data that can be stored and shown without loading a model."""

from dataclasses import dataclass
from typing import Literal

from taskorder.forms.settings import ModelName
from taskorder.scoring.intervals import Estimate
from taskorder.scoring.metrics import Metric

SLIGHT_GAIN = 0.02
"""An order that gains less UTILITY than this over a random one adds little."""


@dataclass(frozen=True)
class Score:
    """One metric of one method, over the six rounds."""

    mean: float
    sd: float
    low: float
    high: float


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    wins: int
    """Decisions that the first gets right and the second wrong."""
    losses: int
    p_value: float
    differences: dict[Metric, Estimate]
    """The first's score less the second's."""
    clear: list[Metric]
    """Where the difference passes `significance.is_clear`."""


@dataclass(frozen=True)
class Comparison:
    model: ModelName
    records: int
    methods: dict[str, dict[Metric, Score]]
    pairs: list[Pair]
    notes: list[str]

    def best(self, metric: Metric) -> list[str]:
        """Several methods can find the same orders."""
        top = max(scores[metric].mean for scores in self.methods.values())
        return [name for name, scores in self.methods.items() if scores[metric].mean == top]

    def pair(self, first: str, second: str) -> Pair:
        found = next(pair for pair in self.pairs if {pair.first, pair.second} == {first, second})
        if found.first == first:
            return found
        turned = {metric: Estimate(-each.value, -each.high, -each.low) for metric, each in found.differences.items()}
        return Pair(first, second, found.losses, found.wins, found.p_value, turned, found.clear)


@dataclass(frozen=True)
class Sources:
    """Shares of the unaided effort, each gained on top of the one before. They add up to the live UTILITY."""

    defaults: Estimate
    """What the model saves when it is trained without the text, and knows no answer."""
    text: Estimate
    encoder: Estimate
    answers: Estimate
    order: Estimate
    learning: Estimate


@dataclass(frozen=True)
class Keys:
    """Per record, on the lists and the typed fields that have suggestions."""

    aided: Estimate
    plain: Estimate
    saved: Estimate
    records: int


@dataclass(frozen=True)
class FieldEffort:
    """Per record."""

    field_id: int
    unaided: float
    adding: float
    deleting: float


@dataclass(frozen=True)
class ProbabilityBand:
    """First suggestions of about the same probability."""

    stated: float
    right: float
    cases: int


@dataclass(frozen=True)
class Passable:
    """What passing the most confident answers would have given."""

    share: float
    right: float
    least_confidence: float


@dataclass(frozen=True)
class InDoubt:
    """The Fill page where a person stops only in doubt, with its spot checks and with passed mistakes corrected."""

    stops: float
    keys: Estimate
    passed: float
    passed_right: float | None


@dataclass(frozen=True)
class Live:
    """Each test record is scored, and then learned from. Stops and keys are per record."""

    utility: Estimate
    precision: float
    passed: float
    """The share of answers that are sure, where every answer is checked."""
    passed_right: float | None
    stops: float
    """Where a person stops at every field, like the keys."""
    keys: Estimate
    in_doubt: InDoubt
    curve: list[Passable]


@dataclass(frozen=True)
class Confusion:
    """It holds ids, so that a kept report shows the names of the day."""

    field_id: int
    ticked: int
    true: int
    records: int


@dataclass(frozen=True)
class Details:
    fields: list[FieldEffort]
    by_step: list[float]
    """The effort that is left at each step, per record."""
    by_random_step: list[float]
    hit_rates: list[float]
    """For k from 1."""
    default_hit_rates: list[float]
    calibration: list[ProbabilityBand]
    confusions: list[Confusion]


@dataclass(frozen=True)
class EffortReport:
    model: ModelName
    has_encoder: bool
    has_text: bool
    has_dates_or_numbers: bool
    """Whether the model reads any. They count among `sources.defaults`."""
    trained_on: int
    tested_on: int
    split: Literal["latest", "random", "given"]
    order: list[int]
    """The ids of the steps that are asked."""
    order_is_given: bool
    """Whether it is a form's own, rather than learned from the training records."""
    order_is_clear: bool
    """Whether it differs from a random order more than slightly, and by more than luck."""
    metrics: dict[Metric, Estimate]
    """Of the model as it was trained, like all that follows but `live`."""
    sources: Sources
    keys: Keys
    live: Live
    details: Details
    curve: list[tuple[int, Estimate]]
    """UTILITY by the number of training records."""
    warnings: list[str]
    typed_fields: int = 0
    """How many of the fields in `order` are typed."""
