"""The compiled inner loops of training.

They touch just the rows of a weight matrix that a batch uses, in place. NumPy would copy those rows out and
back, which is where most of its time goes. A sparse batch comes as its three CSC arrays, so that each row of
weights is fetched from memory once, and the batch's own rows stay in the cache.
"""

import numpy as np

from taskorder.runtime.arrays import Bools, Floats, Ints
from taskorder.runtime.compiler import compiled


@compiled
def add_rows(sums: Floats, weights: Floats, starts: Ints, records: Ints, strengths: Floats) -> None:
    """`sums += batch @ weights`"""
    for row in range(len(weights)):
        for entry in range(starts[row], starts[row + 1]):
            record, strength = records[entry], strengths[entry]
            for column in range(weights.shape[1]):
                sums[record, column] += strength * weights[row, column]


@compiled
def descend_rows(
    weights: Floats,
    squares: Floats,
    starts: Ints,
    records: Ints,
    strengths: Floats,
    errors: Floats,
    energies: Floats,
    rates: Floats,
    split: int,
) -> None:
    """An AdaGrad step for each record. A row has two step sizes: one before the column `split`, and one from it on.

    So `squares`, `rates`, and `energies` (the sums of the squared errors) each end in an axis of two.
    """
    steps = np.empty(2, np.float32)
    for row in range(len(weights)):
        for entry in range(starts[row], starts[row + 1]):
            record, strength = records[entry], strengths[entry]
            for part in range(2):
                squares[row, part] += strength * strength * energies[record, part]
                steps[part] = rates[part] * strength / np.sqrt(squares[row, part])
            early, late = steps[0], steps[1]
            for column in range(weights.shape[1]):
                step = early if np.int32(column) < np.int32(split) else late
                weights[row, column] -= step * errors[record, column]


@compiled
def descend(weights: Floats, squares: Floats, rows: Ints, gradients: Floats, rate: float) -> None:
    """An AdaGrad step on the given rows, with a step size for each weight."""
    step = np.float32(rate)
    for position, row in enumerate(rows):
        for column in range(weights.shape[1]):
            gradient = gradients[position, column]
            squares[row, column] += gradient * gradient
            weights[row, column] -= step * gradient / np.sqrt(squares[row, column])


@compiled
def to_errors(odds: Floats, edges: Ints, single: Bools, targets: Bools, starts: Ints, true_columns: Ints) -> None:
    """Turn exp(scores) into probabilities minus the truth for the fields that are targets, and into 0 elsewhere."""
    for record in range(len(odds)):
        row = odds[record]
        for field in range(len(single)):
            block = row[edges[field] : edges[field + 1]]
            if targets[record, field] and not single[field]:
                for value in range(len(block)):
                    block[value] /= np.float32(1) + block[value]
                continue
            total = np.float32(1e-30)
            for value in range(len(block)):
                total += block[value]
            scale = np.float32(targets[record, field]) / total
            for value in range(len(block)):
                block[value] *= scale
        for entry in range(starts[record], starts[record + 1]):
            row[true_columns[entry]] -= 1
