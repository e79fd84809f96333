"""What the solver returns, and how large a matrix it takes."""

from dataclasses import dataclass

MAX_ITEMS = 500


@dataclass(frozen=True)
class Solution:
    order: list[int]
    """Row numbers, from 0."""
    value: float
    """The sum of `matrix[i, j]` over all pairs in which i comes before j."""
    bound: float
    """No order has a larger value."""
    proven: bool
    seconds: float
