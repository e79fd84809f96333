"""The compiled inner loops of training.

They update just the rows of a weight matrix that a batch touches, in place. NumPy would copy those rows
out and back, which is where most of its time goes.
"""

import numpy as np

from taskorder.arrays import Floats, Ints
from taskorder.compiler import compiled


@compiled
def descend_by_row(
    weights: Floats, squares: Floats, starts: Ints, records: Ints, inputs: Floats, errors: Floats, rate: float
) -> None:
    """An AdaGrad step with one step size for each row. The batch comes in compressed column form."""
    width = weights.shape[1]
    gradient = np.empty(width, np.float32)
    for row in range(len(starts) - 1):
        if starts[row] == starts[row + 1]:
            continue
        gradient[:] = 0
        for entry in range(starts[row], starts[row + 1]):
            strength, error = inputs[entry], errors[records[entry]]
            for column in range(width):
                gradient[column] += strength * error[column]
        total = np.float32(0)
        for column in range(width):
            total += gradient[column] * gradient[column]
        squares[row] += total / width
        step = np.float32(rate / np.sqrt(squares[row]))
        for column in range(width):
            weights[row, column] -= step * gradient[column]


@compiled
def descend(weights: Floats, squares: Floats, rows: Ints, gradients: Floats, rate: float) -> None:
    """An AdaGrad step on the given rows, with a step size for each weight."""
    step = np.float32(rate)
    for position, row in enumerate(rows):
        for column in range(weights.shape[1]):
            gradient = gradients[position, column]
            squares[row, column] += gradient * gradient
            weights[row, column] -= step * gradient / np.sqrt(squares[row, column])
