"""A method as plain data: which models to train, and how their probabilities become a set of labels."""

from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

Learner: TypeAlias = Literal["l2", "l1", "svm", "stacked"]
Rule: TypeAlias = Literal["f_optimal", "f_optimal_joint", "threshold"]
TopK: TypeAlias = int | float | None
"""How many features to keep: a count, a share, or all of them."""


@dataclass(frozen=True)
class Member:
    """One model of an ensemble. `MultilabelClassifier` explains each setting."""

    learner: Learner = "l2"
    cost: float = 1.0
    top_k: TopK = None
    power: float = 1.0
    recent: float = 1.0
    half_life: float | None = None


@dataclass(frozen=True)
class Decision:
    rule: Rule = "f_optimal"
    at_least_one: bool = False
    threshold: float = 0.5
    beta: float = 1.0


@dataclass(frozen=True)
class Recipe:
    members: tuple[Member, ...]
    """Their probabilities are averaged."""
    decision: Decision

    def training(self, **changes: Any) -> "Recipe":
        return replace(self, members=tuple(replace(member, **changes) for member in self.members))

    def deciding(self, **changes: Any) -> "Recipe":
        return replace(self, decision=replace(self.decision, **changes))

    def parameters(self) -> dict[str, Any]:
        """The arguments with which `MultilabelClassifier` follows this recipe.

        >>> Recipe((Member("l1", 3.0), Member("svm", 0.3)), Decision()).parameters()
        {'learner': ['l1', 'svm'], 'cost': {'l1': 3.0, 'svm': 0.3}, 'at_least_one': False}
        """
        costs = {member.learner: member.cost for member in self.members}
        views = list(dict.fromkeys(member.top_k for member in self.members))
        first, blended = self.members[0], len(costs) > 1
        settings = {
            "top_k": (views if len(views) > 1 else first.top_k, Member.top_k),
            "power": (first.power, Member.power),
            "recent": (first.recent, Member.recent),
            "half_life": (first.half_life, Member.half_life),
            "decision": (self.decision.rule, Decision.rule),
            "threshold": (self.decision.threshold, Decision.threshold),
            "beta": (self.decision.beta, Decision.beta),
        }
        return {
            "learner": list(costs) if blended else first.learner,
            "cost": costs if blended else first.cost,
            **{name: value for name, (value, default) in settings.items() if value != default},
            "at_least_one": self.decision.at_least_one,
        }
