"""What held-out records decide about the default model: how sure it may be, and how much precedents count."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.sparse import csr_array

from taskorder.models.inputs import Inputs
from taskorder.models.layout import Layout
from taskorder.models.neural.learner import random_known
from taskorder.models.neural.network import Network
from taskorder.models.precedents import VOTERS, Voters
from taskorder.models.weights import activate
from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse, row_of_each_entry

USUAL_COEFFICIENTS = np.array([-2, 3, 3, -1, 2, -2], np.float32)
_WORTHWHILE_GAIN = 0.003
_NEGLIGIBLE = 0.01
_PERIODS = 4
_ENOUGH_CASES = 3_000
_ENOUGH_FOR_VOTES = 800


@dataclass(frozen=True, eq=False)
class Cases:
    """Held-out records, oldest first, each at a random step of a random order. Where they are few, each repeats."""

    rows: Ints
    repeats: int
    evidence: Sparse
    truth: Sparse

    @classmethod
    def draw(cls, layout: Layout, answers: Sparse, held_out: Ints, seed: int) -> "Cases":
        repeats = int(np.clip(_ENOUGH_CASES // len(held_out), 1, 3))
        rows = np.repeat(held_out, repeats)
        known = random_known((len(rows), len(layout)), np.random.default_rng(seed))
        return cls(rows, repeats, layout.reveal(answers[rows], known), layout.reveal(answers[rows], ~known))

    @property
    def for_votes(self) -> Ints:
        """The positions of as many cases as the few coefficients of the votes need."""
        return np.arange(0, len(self.rows), math.ceil(len(self.rows) / _ENOUGH_FOR_VOTES))


def with_temperatures(network: Network, inputs: Inputs, cases: Cases) -> tuple[Network, Floats]:
    """The network with each field's temperature fitted, and its probabilities then, (cases, columns)."""
    layout = network.layout
    scores = list(map(network.scores(inputs)(cases.evidence), range(len(layout))))
    inverse_temperatures = np.ones(len(layout), np.float32)
    for field, is_target in enumerate(layout.answered(cases.truth).T):
        cells = np.ix_(is_target, network.seen[layout.block(field)])
        true = cases.truth[:, layout.block(field)].toarray()[cells]
        single = layout.single[field]
        inverse_temperatures[field] = best_inverse_temperature(*caught_up(scores[field][cells], true, single), single)
    network = replace(network, inverse_temperatures=inverse_temperatures)
    return network, np.hstack([network.probabilities(scores[field], field) for field in range(len(layout))])


def caught_up(scores: Floats, truth: Floats, single: bool) -> tuple[Floats, Floats]:
    """One field's held-out scores and truth, oldest first, as if each period had learned from the one before it.

    Where habits changed in that time, the trial model is wrong about how common values are. The model that is kept
    has seen the change, and would be made needlessly unsure by those mistakes. The first period is left out.
    """
    periods, shifted = np.array_split(np.arange(len(scores)), _PERIODS), scores.copy()
    for earlier, later in pairwise(periods if scores.size else ()):
        shifted[later] += _best_shifts(scores[earlier], truth[earlier], single)
    return shifted[len(periods[0]) :], truth[len(periods[0]) :]


def _best_shifts(scores: Floats, truth: Floats, single: bool) -> Floats:
    """(values,) By Newton's method, with a standard normal prior."""
    shifts, counted = np.zeros(scores.shape[1], np.float32), truth.any(axis=1) | (not single)
    scores, totals = scores[counted], truth.sum(axis=0)
    for _ in range(8):
        chances = activate(scores + shifts, single)
        step = (totals - chances.sum(axis=0) - shifts) / ((chances * (1 - chances)).sum(axis=0) + 1)
        shifts += step.clip(-1, 1) * (0.5 if single else 1)  # rival values each take a share of the step
    return shifts


def best_inverse_temperature(scores: Floats, truth: Floats, single: bool) -> float:
    """The factor on one field's scores that fits the truth best (temperature scaling)."""

    def loss(factor: float) -> float:
        probabilities = activate(scores * np.float32(factor), single).clip(1e-7, 1 - 1e-7)
        fit = truth * np.log(probabilities)
        if not single:
            fit += (1 - truth) * np.log1p(-probabilities)
        return float(20 * np.log(factor) ** 2 - fit.sum())  # the first term holds it near 1 on few records

    return float(minimize_scalar(loss, bounds=(0.4, 1.5), options={"xatol": 0.01}).x) if scores.size else 1


def best_coefficients(voters: Voters, evidence: Sparse, truth: Sparse, probabilities: Floats) -> Floats | None:
    """Those that make the truth likeliest, or None if votes hardly help.

    `truth` has the fields to predict, and `probabilities` (records, columns) are the network's for them.
    """
    layout, traits = voters.precedents.layout, voters.traits(evidence)
    is_target = layout.answered(truth)
    ballots = voters.precedents.answers[voters.rows.ravel()]
    voter = row_of_each_entry(ballots)
    counts = is_target[voter // VOTERS, layout.owner[ballots.indices]]
    voter, voted_for = voter[counts], voter[counts] // VOTERS * layout.width + ballots.indices[counts]

    # The loss needs only the outcomes that are true, voted for, or likely enough to matter.
    is_true = truth.toarray() > 0
    outcomes = np.union1d(
        voted_for, np.flatnonzero(is_true | (probabilities > _NEGLIGIBLE) & is_target[:, layout.owner])
    )
    records, fields = outcomes // layout.width, layout.owner[outcomes % layout.width]
    votes = csr_array(
        (np.ones(len(voter)), (outcomes.searchsorted(voted_for), voter)), (len(outcomes), voters.rows.size)
    )
    own, true, single = probabilities.flat[outcomes], is_true.flat[outcomes], layout.single[fields]
    takes_part, cells = voters.takes_part.astype(np.float32), records * len(layout) + fields

    def loss_and_slope(coefficients: Floats) -> tuple[float, Floats]:
        weights = voters.weights(traits, coefficients)
        totals = 1 + np.einsum("rv,frv->rf", weights, takes_part).flat[cells]
        mixed = ((own + votes @ weights.ravel()) / totals).clip(1e-6, 1 - 1e-6)
        slopes = np.where(true, -1 / mixed, ~single / (1 - mixed)) / totals
        by_cell = np.bincount(cells, slopes * mixed, is_target.size).reshape(is_target.shape)
        by_voter = (slopes @ votes).reshape(weights.shape) - np.einsum("rf,frv->rv", by_cell, takes_part)
        unusual = coefficients - USUAL_COEFFICIENTS  # on few records they stay near the usual ones
        slope = np.tensordot(traits, by_voter * weights, 2) + 2 * unusual
        return _log_loss(mixed, true, single) + float(unusual @ unusual), slope

    best = minimize(
        loss_and_slope, USUAL_COEFFICIENTS.astype(float), jac=True, method="L-BFGS-B", options={"maxiter": 15}
    )
    alone = _log_loss(own.clip(1e-6, 1 - 1e-6), true, single)
    return best.x.astype(np.float32) if best.fun < (1 - _WORTHWHILE_GAIN) * alone else None


def _log_loss(probabilities: Floats, true: Bools, single: Bools) -> float:
    return -float(np.where(true, np.log(probabilities), ~single * np.log1p(-probabilities)).sum())
