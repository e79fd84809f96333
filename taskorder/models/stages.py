"""The stages of a prediction, `model.read(openings)(evidence)(field)`."""

from collections.abc import Callable
from typing import TypeAlias

from taskorder.runtime.arrays import Floats, Sparse

Predictions: TypeAlias = Callable[[int], Floats]
"""From a field that is still open to probabilities (records, values + 1). The last is that of "none".

A value that training never saw has the probability 0, and every other value has more. What a single-valued
field's probabilities leave of 1 is the chance of such a value.
"""

Reading: TypeAlias = Callable[[Sparse], Predictions]
"""From the answers that are known so far, (records, columns)."""
