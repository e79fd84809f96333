"""The linear relaxation of the ordering problem, kept warm in HiGHS.

There is a variable for each pair i < j, which is 1 if i comes first. An order has no cycle of three, so
0 ≤ x[i, j] + x[j, k] - x[i, k] ≤ 1. Those rows are too many to list, and are added when they are violated.
"""

import time
from dataclasses import dataclass

import highspy
import numpy as np
from scipy.sparse import csr_array, vstack

from taskorder.runtime.arrays import Bools, Floats, Ints, Sparse
from taskorder.runtime.compiler import compiled

_VIOLATED = 1e-6
_IDLE_SOLVES_BEFORE_DROP = 3
_CUTS_PER_ITEM = 5
_Status = highspy.HighsModelStatus


@dataclass(frozen=True, eq=False)
class Relaxed:
    x: Floats
    bound: float
    """No order within the variables' limits earns more. It holds whatever the LP solver's tolerances."""
    reduced: Floats
    """What the bound loses if a variable goes to the limit that the sign of this disfavours."""


class Relaxation:
    def __init__(self, gains: Floats, items: int, pinned: list[tuple[int, int]]) -> None:
        self.gains, self.pairs = gains, np.triu_indices(items, 1)
        self._variable = np.zeros((items, items), np.int32)
        self._all = self._variable[self.pairs] = np.arange(len(gains), dtype=np.int32)
        self._lp = highspy.Highs()  # type: ignore[no-untyped-call]
        self._lp.setOptionValue("output_flag", False)
        self._lp.setOptionValue("presolve", "off")
        self._lp.setOptionValue("simplex_scale_strategy", 0)
        self._lp.setOptionValue("simplex_dual_edge_weight_strategy", 2)  # steepest edge: far fewer pivots here
        self._lp.addVars(len(gains), np.zeros(len(gains)), np.ones(len(gains)))
        self._lp.changeColsCost(len(gains), self._all, -gains.astype(np.float64))
        self._rows = csr_array((0, len(gains)))
        self._limits, self._idle = np.zeros((0, 2)), np.zeros(0, int)
        self._kept, self._shuffle = len(pinned), np.random.default_rng(0)
        first, second = self.pairs
        for item, position in pinned:  # so many items come before it
            row = (second == item).astype(float) - (first == item)
            self._add(csr_array(row[None]), np.full((1, 2), position - (items - 1 - item)))

    def limit(self, lower: Bools, upper: Bools) -> None:
        self._lower, self._upper = lower.astype(float), upper.astype(float)
        self._lp.changeColsBounds(len(lower), self._all, self._lower, self._upper)

    def solve(self, cutoff: float, deadline: float) -> Relaxed | None:
        """None if nothing fits the limits. It stops at the deadline, or once the bound is under the cutoff."""
        self._lp.setOptionValue("objective_bound", -cutoff + _VIOLATED)
        self._lp.setOptionValue("time_limit", self._lp.getRunTime() + max(deadline - time.monotonic(), 1e-3))
        self._lp.run()
        if self._lp.getModelStatus() == _Status.kInfeasible:
            return None
        solution = self._lp.getSolution()
        prices = -np.array(solution.row_dual) if solution.dual_valid else np.zeros(len(self._limits))
        self._idle = np.where(prices == 0, self._idle + 1, 0)
        reduced = self.gains - prices @ self._rows
        x = np.where(reduced > 0, self._upper, self._lower)
        bound = reduced @ x + (prices[:, None] * self._limits).max(axis=1).sum()  # Lagrange's, for any prices
        return Relaxed(np.array(solution.col_value) if solution.value_valid else x, float(bound), reduced)

    def precedence(self, x: Floats) -> Floats:
        """(items, items) How far each comes before each other."""
        matrix = np.zeros(self._variable.shape)
        matrix[self.pairs], matrix.T[self.pairs] = x, 1 - x
        return matrix

    def cut_off(self, x: Floats) -> bool:
        """Add rows that x violates. False if there are none."""
        excess, middles = _worst_cycles(self.precedence(x))
        violated = self._shuffle.permutation(np.flatnonzero(excess > _VIOLATED))  # or ties would crowd on a few items
        if not len(violated):
            return False
        worst = violated[np.argsort(-excess.flat[violated], kind="stable")[: _CUTS_PER_ITEM * len(excess)]]
        first, last = np.divmod(worst, len(excess))
        middle = middles[first, last]
        columns = np.column_stack([self._variable[pair] for pair in ((first, middle), (middle, last), (first, last))])
        signs, starts = np.tile([1.0, 1.0, -1.0], len(first)), np.arange(0, columns.size + 1, 3)
        self._drop_idle(x)
        self._add(
            csr_array((signs, columns.ravel(), starts), shape=(len(first), len(x))),
            np.tile([0.0, 1.0], (len(first), 1)),
        )
        return True

    def _add(self, rows: Sparse, limits: Floats) -> None:
        lower, upper = limits.T.astype(np.float64)
        self._lp.addRows(len(limits), lower, upper, rows.nnz, rows.indptr, rows.indices, rows.data)
        self._rows, self._limits = vstack([self._rows, rows], format="csr"), np.vstack([self._limits, limits])
        self._idle = np.append(self._idle, np.zeros(len(limits), int))

    def _drop_idle(self, x: Floats) -> None:
        """Only rows with slack, whose going leaves the basis intact."""
        activity = self._rows @ x
        idle = (self._idle > _IDLE_SOLVES_BEFORE_DROP) & (np.minimum(activity, 1 - activity) > _VIOLATED)
        idle[: self._kept] = False
        if idle.any():
            self._lp.deleteRows(idle.sum(), np.flatnonzero(idle).astype(np.int32))
            self._rows, self._limits, self._idle = self._rows[~idle], self._limits[~idle], self._idle[~idle]


@compiled
def _worst_cycles(precedence: Floats) -> tuple[Floats, Ints]:
    """For each pair i < k, the j between them whose row is most violated, and by how much."""
    items = len(precedence)
    excess, middles = np.zeros((items, items)), np.zeros((items, items), np.int64)
    for first in range(items):
        for middle in range(first + 1, items):
            for last in range(middle + 1, items):
                activity = precedence[first, middle] + precedence[middle, last] - precedence[first, last]
                beyond = abs(activity - 0.5) - 0.5
                if beyond > excess[first, last]:
                    excess[first, last], middles[first, last] = beyond, middle
    return excess, middles
