"""The compiled inner loops of training.

They touch just the rows of a weight matrix that a batch uses, in place. NumPy would copy those rows out and
back, which is where most of its time goes. A sparse batch comes as its three CSR arrays.
"""

import numpy as np

from taskorder.arrays import Bools, Floats, Ints
from taskorder.compiler import compiled


@compiled
def add_rows(sums: Floats, weights: Floats, starts: Ints, rows: Ints, strengths: Floats) -> None:
    """`sums += batch @ weights`"""
    for record in range(len(sums)):
        total = sums[record]
        for entry in range(starts[record], starts[record + 1]):
            strength, row = strengths[entry], weights[rows[entry]]
            if strength:
                for column in range(len(total)):
                    total[column] += strength * row[column]


@compiled
def descend_rows(
    weights: Floats,
    squares: Floats,
    starts: Ints,
    rows: Ints,
    strengths: Floats,
    errors: Floats,
    first: int,
    rate: float,
) -> None:
    """An AdaGrad step for each record, on the columns from `first`, with one step size for each row."""
    for record in range(len(errors)):
        error, energy = errors[record], np.float32(0)
        for column in range(len(error)):
            energy += error[column] * error[column]
        for entry in range(starts[record], starts[record + 1]):
            strength, row = strengths[entry], rows[entry]
            if strength:
                squares[row] += strength * strength * energy
                step, part = np.float32(rate * strength / np.sqrt(squares[row])), weights[row, first:]
                for column in range(len(error)):
                    part[column] -= step * error[column]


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
