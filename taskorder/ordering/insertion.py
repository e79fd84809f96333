"""A good order without a proof: iterated local search, in which a move takes one item to another place.

Constraints become penalties that no gain can outweigh, so a search that starts within them ends within them.
Pinned items never move. The others fill the remaining slots.
"""

import time

import numpy as np

from taskorder.ordering.constraints import Constraints
from taskorder.runtime.arrays import Floats, Ints
from taskorder.runtime.compiler import compiled

_WORK_BETWEEN_LOOKS_AT_THE_CLOCK = 500_000
_ROUNDING = 1e-10


def improve(
    margins: Floats, constraints: Constraints, start: list[int], kicks: int, rng: np.random.Generator, deadline: float
) -> list[int]:
    """`margins[i, j]` is what i before j earns over j before i, from -1 to 1."""
    items, result = len(margins), np.array(start)
    margins = margins + items**2 * (constraints.before.astype(float) - constraints.before.T)
    slots = np.setdiff1d(np.arange(items), list(constraints.pinned.values()))
    if len(slots) < 2:
        return start
    free = result[slots]
    hops = np.zeros((len(slots) - 1, len(free)))
    for item, position in constraints.pinned.items():
        if slots[0] < position < slots[-1]:
            hops[np.searchsorted(slots, position) - 1] += margins[item, free]
    margins = np.ascontiguousarray(margins[np.ix_(free, free)])

    current, best, lead = np.arange(len(free)), np.arange(len(free)), 0.0
    batch, strength = max(1, _WORK_BETWEEN_LOOKS_AT_THE_CLOCK // items**2), max(3, items // 8)
    for _ in range(0, kicks, batch):
        shoves = rng.integers(0, len(free), (min(batch, kicks), strength, 2))
        allowances = rng.exponential(np.median(np.abs(margins)) + _ROUNDING, len(shoves))
        lead = _search(margins, hops, current, best, lead, shoves, allowances)
        if time.monotonic() > deadline:
            break
    result[slots] = free[best]
    return list(result.tolist())


@compiled
def _search(
    margins: Floats, hops: Floats, current: Ints, best: Ints, lead: float, shoves: Ints, allowances: Floats
) -> float:
    """Shove some items about, descend, and go on from there unless it lost more than the allowance.

    `hops[s, i]` is what item i gains against the pinned ones by going from slot s to the next.
    `lead` is how far `best` is ahead of `current`. Both orders change in place, and the new lead is returned.
    """
    order, has_pins = current.copy(), hops.any()
    for kick in range(len(shoves)):
        gain = 0.0
        for shove in range(shoves.shape[1]):
            gain += _move(margins, hops, order, shoves[kick, shove, 0], shoves[kick, shove, 1])
        gain += _descend(margins, hops, bool(has_pins), order)
        accepted = gain > -allowances[kick]
        if accepted:
            lead -= gain
        for slot in range(len(order)):
            if accepted:
                current[slot] = order[slot]
            else:
                order[slot] = current[slot]
            if lead < -_ROUNDING:
                best[slot] = current[slot]
        if lead < -_ROUNDING:
            lead = 0.0
    return lead


@compiled
def _descend(margins: Floats, hops: Floats, has_pins: bool, order: Ints) -> float:
    """Move each item in turn to its best slot, until none wants to move."""
    total, source, content = 0.0, 0, 0
    while content < len(order):
        item, target, most = order[source], source, _ROUNDING
        row, gain = margins[item], 0.0
        for slot in range(source + 1, len(order)):
            gain -= row[order[slot]]
            if has_pins:
                gain += hops[slot - 1, item] - hops[slot - 1, order[slot]]
            if gain > most:
                target, most = slot, gain
        gain = 0.0
        for slot in range(source - 1, -1, -1):
            gain += row[order[slot]]
            if has_pins:
                gain += hops[slot, order[slot]] - hops[slot, item]
            if gain > most:
                target, most = slot, gain
        content = content + 1 if target == source else 0
        total += _move(margins, hops, order, source, target)
        source = (source + 1) % len(order)
    return total


@compiled
def _move(margins: Floats, hops: Floats, order: Ints, source: int, target: int) -> float:
    gain, step = 0.0, 1 if target > source else -1
    for slot in range(source, target, step):
        left = min(slot, slot + step)
        first, second = order[left], order[left + 1]
        gain += margins[second, first] + hops[left, first] - hops[left, second]
        order[left], order[left + 1] = second, first
    return gain
