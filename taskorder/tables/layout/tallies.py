"""A block below the records that says how often each value occurs, or what its records add up to."""

import math
from collections import Counter
from functools import cache
from itertools import pairwise, takewhile

from taskorder.forms.numbers import amount_of, is_number
from taskorder.forms.spelling import value_key
from taskorder.runtime.arrays import Ints
from taskorder.tables.layout.rows import Body

_LONGEST_BLOCK = 100


def find_tallies(body: Body, rows: Ints) -> list[int]:
    """Return the block's rows. After a blank row it has all that follows, such as its own header and total."""
    last: list[int] = rows[2:][-_LONGEST_BLOCK:].tolist()
    tail = list(takewhile(lambda row: body.is_thin(row) or _pairs(body, row), reversed(last)))[::-1]
    gaps = [row for row in last if body.follows_a_blank(row) and not body.follows_a_blank(int(rows[1]))]
    thin = list(takewhile(body.is_thin, reversed(tail)))[::-1]
    starts = [row for row in gaps if row in tail or row + 1 in tail][:3] + [row for row in thin if _pairs(body, row)][
        :3
    ]
    for start in starts:
        block = [row for row in last if row >= start]
        tallies = _tallies(body, block, rows[rows < start].tolist())
        if len(tallies) >= max(2, len(block) / 2 - 1) and (start in gaps or start in tallies):
            is_headed = start not in gaps and start - 1 in thin and not any(map(is_number, body.cells(start - 1)))
            has_a_header = is_headed and body.filled[start - 1] == body.filled[start] and _is_new(body, start - 1)
            return [start - 1] * has_a_header + (block if start in gaps else _up_to_their_total(body, block, tallies))
    return []


def _pairs(body: Body, row: int) -> list[tuple[str, float]]:
    """Return each label of the row with the number after it, if the row has nothing else."""
    cells = body.cells(row)
    pairs = [(label, amount_of(cell)) for label, cell in pairwise(cells) if not is_number(label)]
    found = [(value_key(label.removesuffix(":")), amount) for label, amount in pairs if amount is not None]
    return found if len(found) == sum(not is_number(cell) for cell in cells) else []


def _tallies(body: Body, block: list[int], records: list[int]) -> list[int]:
    """Return the block's rows whose figure is true of the records. Values that occur once show nothing."""
    pairs = {row: _pairs(body, row) for row in block}
    labels = {label for own in pairs.values() for label, _ in own}
    if len(labels) < 2:
        return []
    key = cache(value_key)
    for column in body.grid.columns:
        spellings = {cell for cell in set(column) if len(cell) < 200 and key(cell) in labels}
        members = [row for row in records if column[row] in spellings] if len(spellings) > 1 else []
        counts = Counter(key(column[row]) for row in members)
        if len(members) <= len(counts):
            continue
        sums: list[dict[str, float]] = [dict(counts)]
        for figures in body.grid.columns:
            sums.append(dict.fromkeys(counts, 0))
            for row in members:
                sums[-1][key(column[row])] += amount_of(figures[row].strip()) or 0
        for true in sums:
            found = [
                row
                for row, own in pairs.items()
                if any(math.isclose(true.get(label, 0), figure, abs_tol=0.005) for label, figure in own)
            ]
            if sum(any(true.get(label) for label, _ in pairs[row]) for row in found) > 1:
                return found
    return []


def _is_new(body: Body, row: int) -> bool:
    """Tell whether no cell of the row stands in its column above, as a record's would."""
    return not any(column[row] and column[row] in column[body.rows[0] : row] for column in body.grid.columns)


def _up_to_their_total(body: Body, block: list[int], tallies: list[int]) -> list[int]:
    """With no blank row to set the block apart, any other row in it may be a record."""
    total = sum(_pairs(body, row)[0][1] for row in tallies)
    return [row for row in block if row in tallies or amount_of(body.cells(row)[-1]) == total]
