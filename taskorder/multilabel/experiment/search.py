"""Choosing the method, one ingredient at a time. Only validation records are within this module's reach."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from taskorder.multilabel.experiment.ingredients import Ingredient
from taskorder.multilabel.method.recipe import Decision, Learner, Member, Recipe
from taskorder.multilabel.method.trials import LEAST_GAIN, Validation

POWER = 0.5
FEATURE_SHARES = (0.06, 0.2, 0.5)
RECENT_SHARES = (0.5, 0.75)
HALF_LIVES = (0.25, 1.0)


@dataclass(frozen=True)
class Attempt:
    """An ingredient at its best setting, and the recipe that it had to beat."""

    ingredient: Ingredient
    recipe: Recipe
    rival: Recipe | None
    may_win: bool = True


@dataclass(eq=False)
class Search:
    validation: Validation
    in_time_order: bool
    without: Collection[Ingredient]
    attempts: list[Attempt] = field(default_factory=list, init=False)
    curves: dict[str, dict[float | None, Recipe]] = field(default_factory=dict, init=False)
    """Recipes that differ in one setting, by its value: "recent", "half_life", and top_k for "l2" and "l1"."""
    ensembles: dict[str, Recipe] = field(default_factory=dict, init=False)
    """The best average of views, for "l2" and "l1"."""
    _best: Recipe = field(init=False)

    def run(self) -> Attempt:
        """The winner."""
        self._try_decisions()
        self._try(Ingredient.POWER, [self._best.training(power=POWER)])
        self._try_recency()
        self._try_learners()
        self._try(Ingredient.JOINT, [self._best.deciding(rule="f_optimal_joint")])
        winner = self.attempts[0]
        for attempt in self.attempts:
            if attempt.may_win and self._beats(attempt.recipe, winner.recipe):
                winner = attempt
        return winner

    def _beats(self, recipe: Recipe, rival: Recipe) -> bool:
        return self.validation.score(recipe) >= self.validation.score(rival) + LEAST_GAIN

    def _try(self, ingredient: Ingredient, recipes: Sequence[Recipe], may_win: bool = True) -> None:
        """Later ingredients build on this one if it helps."""
        if recipes and ingredient not in self.without:
            recipe = max(recipes, key=self.validation.score)
            self.attempts.append(Attempt(ingredient, recipe, self._best, may_win))
            if may_win and self._beats(recipe, self._best):
                self._best = recipe

    def _try_decisions(self) -> None:
        all_labelled = bool(self.validation.truth.any(axis=1).all())
        member = self.validation.with_best_cost(Member("l2"), Decision(at_least_one=all_labelled))
        plain, self._best = Recipe((member,), Decision("threshold")), Recipe((member,), Decision("f_optimal"))
        forced = plain.deciding(at_least_one=True)
        tuned = max(map(self.validation.with_best_threshold, (plain, forced)), key=self.validation.score)
        self.attempts += [
            Attempt(Ingredient.PLAIN, plain, None),
            Attempt(Ingredient.AT_LEAST_ONE, forced, plain),
            Attempt(Ingredient.TUNED_THRESHOLD, tuned, plain),
            Attempt(Ingredient.F_OPTIMAL, self._best, plain),
        ]
        self._try(Ingredient.NEVER_EMPTY, [self._best.deciding(at_least_one=True)])

    def _try_recency(self) -> None:
        """Without an order in time, these only show what less data costs."""
        start = self._best
        for ingredient, setting, values, off in (
            (Ingredient.RECENT, "recent", RECENT_SHARES, 1.0),
            (Ingredient.WEIGHTS, "half_life", HALF_LIVES, None),
        ):
            if ingredient not in self.without:
                curve = self.curves[setting] = {value: start.training(**{setting: value}) for value in (*values, off)}
                self._try(ingredient, [curve[value] for value in values], may_win=self.in_time_order)

    def _try_learners(self) -> None:
        whole = {"l2": self._best.members[0]}
        selections, ensembles = self._views(whole["l2"])
        self._try(Ingredient.SELECTION, selections)
        self._try(Ingredient.VIEWS, ensembles)
        if Ingredient.L1 not in self.without:
            whole["l1"] = self._tuned(whole["l2"], "l1")
            selections, ensembles = self._views(whole["l1"])
            self._try(Ingredient.L1, [self._of(whole["l1"]), *selections, *ensembles])
        if not {Ingredient.SVM, Ingredient.STACKED} <= set(self.without):
            svm = self._tuned(whole["l2"], "svm")
            for ingredient, member in ((Ingredient.SVM, svm), (Ingredient.STACKED, replace(svm, learner="stacked"))):
                if ingredient not in self.without:
                    whole[member.learner] = member
                    self._try(ingredient, [self._of(member)])
        self._try(Ingredient.BLEND, [self._of(*members) for members in _blends(list(whole.values()))])

    def _views(self, whole: Member) -> tuple[list[Recipe], list[Recipe]]:
        """Single views, and averages of the widest two, three and so on."""
        members = [*(replace(whole, top_k=share) for share in FEATURE_SHARES), whole]
        selections = [self._of(member) for member in members[:-1]] if Ingredient.SELECTION not in self.without else []
        ensembles = [self._of(*members[start:]) for start in reversed(range(len(FEATURE_SHARES)))]
        if Ingredient.VIEWS in self.without:
            ensembles = []
        if selections or ensembles:
            self.curves[whole.learner] = {member.top_k: self._of(member) for member in members}
        if ensembles:
            self.ensembles[whole.learner] = max(ensembles, key=self.validation.score)
        return selections, ensembles

    def _tuned(self, like: Member, learner: Learner) -> Member:
        return self.validation.with_best_cost(replace(like, learner=learner), self._best.decision)

    def _of(self, *members: Member) -> Recipe:
        return Recipe(members, self._best.decision)


def _blends(members: Sequence[Member]) -> Iterator[tuple[Member, ...]]:
    """The SVM is part of its stacked form, so no blend needs both."""
    for size in range(2, len(members) + 1):
        for blend in combinations(members, size):
            if not {"svm", "stacked"} <= {member.learner for member in blend}:
                yield blend
