"""Orders for a form, and what each saves on held-out records. Orders here hold field ids."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from taskorder.errors import InputError
from taskorder.forms.form import Form
from taskorder.forms.settings import Rule
from taskorder.ordering import exact, lop, methods, rules
from taskorder.ordering.preferences import Preferences
from taskorder.ordering.solution import Solution
from taskorder.runtime.arrays import Floats
from taskorder.runtime.progress import Progress
from taskorder.scoring.intervals import Estimate, ratio_of_sums
from taskorder.scoring.metrics import Metric, by_field, score
from taskorder.scoring.replay import Replayer
from taskorder.team.job import Job
from taskorder.workspace import Workspace, forms, jobs
from taskorder.workspace.analysis import preferences
from taskorder.workspace.analysis.preferences import Evidence
from taskorder.workspace.forms import StoredForm

EXACT_RECORDS = 1000
_EXACT_WITH_TYPED = 100  # they are slow to rank
_PAGE_SECONDS = 3


@dataclass(frozen=True)
class Optimum:
    """The best of the orders that the form allows, beside the one from pairwise preferences, on the same records."""

    order: list[int]
    utility: float
    pairwise_utility: float
    records: int


@dataclass(frozen=True)
class Proposal:
    order: list[int]
    gain: Estimate
    """Over the form's order, in a quick trial."""


def solve(workspace: Workspace, form: Form, found: Preferences) -> Solution:
    """Under the form's rules. A page solves the same problem on every run, so solutions are kept."""
    constraints = rules.constraints_of(form)
    problem = (found.margins.tobytes(), constraints.before.tobytes(), constraints.groups, *constraints.pinned.items())
    solution = workspace.cache.get(problem, lambda: lop.solve(found.margins.clip(0), constraints, _PAGE_SECONDS))
    return replace(solution, order=rules.to_ids(form, solution.order))


def by_method(
    workspace: Workspace, form: Form, found: Mapping[Metric, Preferences], evidence: Evidence
) -> dict[str, list[int]]:
    solved = {
        name: solve(workspace, form, each).order for name, each in methods.to_solve(found, evidence.entropies).items()
    }
    others = methods.baselines(evidence.entropies, rules.constraints_of(form))
    return solved | {name: rules.to_ids(form, order) for name, order in others.items()}


def saving(evidence: Evidence, order: Sequence[int] | None) -> float:
    """UTILITY. None stands for a random order for each record."""
    earned, possible = _by_record(evidence, order)
    return float(earned.sum() / max(possible.sum(), 1e-9))


def gain(evidence: Evidence, order: Sequence[int], over: Sequence[int]) -> Estimate:
    earned, possible = _by_record(evidence, order)
    other, _ = _by_record(evidence, over)
    return ratio_of_sums(earned - other, possible)


def proposal(workspace: Workspace, form: StoredForm) -> Proposal | None:
    """Return the order that training proposed, as long as it saves more than the form's under today's settings."""
    if form.row.proposed_order is not None:
        order = rules.mended(form.form, form.row.proposed_order)
        with suppress(InputError):  # there is nothing left to try it on
            gained = gain(preferences.evidence(workspace, form), order, form.order)
            return Proposal(order, gained) if gained.value > 0 else None
    return None


def adopt(workspace: Workspace, form_id: int, order: Sequence[int], own_rules: Sequence[Rule]) -> None:
    forms.edit(workspace, form_id, lambda form: replace(form, rules=tuple(own_rules)), order)


def find_optimum(workspace: Workspace, form: StoredForm) -> Job | None:
    return jobs.find(workspace, _optimum_key(workspace, form))


def ensure_optimum(workspace: Workspace, form: StoredForm, pairwise: list[int], again: bool = False) -> Job:
    """Its result is an `Optimum`."""
    key = _optimum_key(workspace, form)
    return jobs.ensure(workspace, key, try_every_order, again=again, form_id=form.id, pairwise=pairwise)


def try_every_order(workspace: Workspace, progress: Progress, form_id: int, pairwise: list[int]) -> dict[str, Any]:
    stored = forms.get(workspace, form_id)
    evidence, form = preferences.evidence(workspace, stored), stored.form
    some = np.random.default_rng(0).permutation(len(evidence.held_out))[
        : _EXACT_WITH_TYPED if evidence.replayer.typed else EXACT_RECORDS
    ]
    tried = evidence.replayer.suggester
    replayer = Replayer(tried.model, evidence.held_out.take(some), tried.experience.rankers)
    best = exact.best_orders(replayer, [Metric.UTILITY], rules.constraints_of(form), progress)[Metric.UTILITY]
    scores = (score(replayer.replay(order)) for order in (best, rules.to_positions(form, pairwise)))
    return vars(Optimum(rules.to_ids(form, best), next(scores), next(scores), len(some)))


def _optimum_key(workspace: Workspace, form: StoredForm) -> str:
    revised = preferences.evidence(workspace, form).revised
    return preferences.job_key("optimum", form.form, form.id, form.row.model_id, repr(form.form.rules), *revised)


def _by_record(evidence: Evidence, order: Sequence[int] | None) -> tuple[Floats, Floats]:
    key = None if order is None else tuple(order)
    if key not in evidence.replays:
        evidence.replays[key] = _replayed(evidence.replayer, order)
    return evidence.replays[key]


def _replayed(replayer: Replayer, order: Sequence[int] | None) -> tuple[Floats, Floats]:
    if order is None:
        replay = replayer.replay(methods.random_orders(len(replayer), rules.constraints_of(replayer.form), 1))
    else:
        replay = replayer.replay(rules.to_positions(replayer.form, order))
    earned, possible = by_field(replay, Metric.UTILITY)
    return earned.sum(axis=1), possible.sum(axis=1)
