"""Proving an order best, or finding a better one: depth-first branch and cut."""

import time
from dataclasses import dataclass

import numpy as np

from taskorder.ordering.constraints import Constraints
from taskorder.ordering.relaxation import Relaxation, Relaxed
from taskorder.runtime.arrays import Bools, Floats

_RELATIVE_TOLERANCE = 1e-12
_WIDEST_LP_COSTS = 1e7


@dataclass(frozen=True, eq=False)
class _Node:
    lower: Bools
    upper: Bools
    bound: float


class BranchAndCut:
    def __init__(self, margins: Floats, constraints: Constraints, order: list[int], grain: float) -> None:
        """Two orders' values differ by a multiple of `grain`, which is 0 unless the weights are whole numbers."""
        pairs = np.triu_indices(len(margins), 1)
        sizes = np.abs(margins[margins != 0])
        # HiGHS's tolerances are absolute, so a typical weight should be near 1.
        self._unit = max(float(np.median(sizes)), sizes.max() / _WIDEST_LP_COSTS)
        self._constraints, self._gains = constraints, margins[pairs] / self._unit
        self._relaxation = Relaxation(self._gains, len(margins), list(constraints.pinned.items()))
        rounding = _RELATIVE_TOLERANCE * np.abs(self._gains).sum()
        self._worthwhile = max(rounding, grain / self._unit - 2 * rounding)
        self.order, self._value = order, self._value_of(order)
        self._open = [_Node(constraints.before[pairs], ~constraints.before.T[pairs], self._gains.clip(0).sum())]

    def run(self, deadline: float) -> float:
        """How much more than `self.order` any order could earn: 0 once that is proven best."""
        while self._open and time.monotonic() < deadline:
            if (node := self._open.pop()).bound > self._cutoff:
                self._explore(node, deadline)
        bounds = [node.bound for node in self._open if node.bound > self._cutoff]
        return (max(bounds, default=self._value) - self._value) * self._unit

    @property
    def _cutoff(self) -> float:
        """A bound that is no higher promises no better order."""
        return float(self._value + self._worthwhile)

    def _value_of(self, order: list[int]) -> float:
        first, second = (np.argsort(order)[side] for side in self._relaxation.pairs)
        return float(self._gains @ (first < second))

    def _explore(self, node: _Node, deadline: float) -> None:
        self._relaxation.limit(node.lower, node.upper)
        bound = node.bound
        while relaxed := self._relaxation.solve(self._cutoff, deadline):
            if (bound := min(bound, relaxed.bound)) <= self._cutoff:
                return
            if time.monotonic() > deadline:
                self._open.append(_Node(node.lower, node.upper, bound))
                return
            if not self._relaxation.cut_off(relaxed.x):
                self._round(relaxed.x)
                self._branch(node, relaxed, bound)
                return

    def _round(self, x: Floats) -> None:
        order = np.argsort(self._relaxation.precedence(x).sum(axis=0), kind="stable").tolist()
        if (value := self._value_of(order)) > self._value and self._constraints.allows(order):
            self.order, self._value = order, value

    def _branch(self, node: _Node, relaxed: Relaxed, bound: float) -> None:
        x, reduced, free = relaxed.x, relaxed.reduced, node.lower != node.upper
        if not free.any():
            return
        settled = free & (relaxed.bound - np.abs(reduced) <= self._cutoff)
        lower, upper = node.lower | settled & (reduced > 0), node.upper & ~(settled & (reduced < 0))
        if not (free := lower != upper).any():
            self._open.append(_Node(lower, upper, bound))
            return
        # With whole x, only HiGHS's tolerance keeps the bound up. Then the variable that it misjudged goes first.
        misjudged = np.abs(reduced * (x - (reduced > 0)))
        variable = np.where(free, np.minimum(x, 1 - x) * (np.abs(self._gains) + 1) + misjudged, -1).argmax()
        chosen = np.arange(len(x)) == variable
        children = [_Node(lower, upper & ~chosen, bound), _Node(lower | chosen, upper, bound)]
        self._open += children if x[variable] > 0.5 else children[::-1]
