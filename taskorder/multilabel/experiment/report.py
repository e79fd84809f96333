"""What the experiment found, as data that fits JSON. F1 is example-based unless its name says otherwise."""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from taskorder.multilabel.experiment.ingredients import Ingredient
from taskorder.multilabel.method.recipe import Member, Recipe
from taskorder.scoring.intervals import Estimate

LEARNER_NAMES = {"l2": "L2", "l1": "L1", "svm": "SVM", "stacked": "stacked SVM"}


@dataclass(frozen=True)
class SearchStep:
    name: Ingredient
    method: str
    parameters: dict[str, Any]
    """For `MultilabelClassifier`."""
    validation_f1: float
    example_f1: float
    micro_f1: float
    macro_f1: float
    compared_with: Ingredient | None
    gain: Estimate | None
    """Over that step, on the test records."""
    training_seconds: float
    choosing_seconds: float


@dataclass(frozen=True)
class Point:
    setting: float | None
    validation_f1: float
    example_f1: float


@dataclass(frozen=True)
class Ensemble:
    views: list[float | None]
    validation_f1: float
    example_f1: float


@dataclass(frozen=True)
class FrequencyBand:
    """Labels that are about as common in the training records, with their micro F1."""

    fewest: int
    most: int
    labels: int
    plain_f1: float
    chosen_f1: float


@dataclass(frozen=True)
class Forecast:
    """How well validation foretold the test scores of the steps."""

    rank_correlation: float | None
    """Spearman's. None where every step scored the same."""
    mean_gap: float
    """Test less validation."""
    regret: float
    """How far the chosen step is behind the one that did best on the test records."""


@dataclass(frozen=True)
class ExperimentReport:
    chosen: Ingredient
    example_f1: float
    interval: tuple[float, float]
    micro_f1: float
    macro_f1: float
    training_records: int
    validation_records: int
    """They are among the training records."""
    test_records: int
    features: int
    labels: int
    in_time_order: bool
    steps: list[SearchStep]
    curves: dict[str, list[Point]]
    ensembles: dict[str, Ensemble]
    by_frequency: list[FrequencyBand]
    forecast: Forecast
    notes: list[str]

    def step(self, name: Ingredient) -> SearchStep:
        return next(step for step in self.steps if step.name == name)

    def to_json(self) -> dict[str, Any]:
        return dict(TypeAdapter(ExperimentReport).dump_python(self, mode="json"))


def described(recipe: Recipe) -> str:
    """
    >>> from taskorder.multilabel.method.recipe import Decision
    >>> described(Recipe((Member("l1", 3, top_k=0.2), Member("l1", 3)), Decision(at_least_one=True)))
    'L1 (cost 3), 20% + 100% of features, best expected F1, at least one label'
    """
    first, decision = recipe.members[0], recipe.decision
    learners = dict.fromkeys(f"{LEARNER_NAMES[member.learner]} (cost {member.cost:g})" for member in recipe.members)
    views = dict.fromkeys(f"{member.top_k or 1:.0%}" for member in recipe.members)
    rules = {
        "threshold": f"labels above {decision.threshold * 100:g}%",
        "f_optimal": "best expected F1",
        "f_optimal_joint": "best expected F1 without independence",
    }
    parts = [
        " + ".join(learners),
        any(member.top_k for member in recipe.members) and f"{' + '.join(views)} of features",
        first.power != Member.power and f"power {first.power:g}",
        first.recent != Member.recent and f"latest {first.recent:.0%} of records",
        first.half_life and f"weights halve over {first.half_life:.0%} of records",
        rules[decision.rule],
        decision.at_least_one and "at least one label",
    ]
    return ", ".join(part for part in parts if isinstance(part, str))
