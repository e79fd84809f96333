"""Solving a matrix that someone uploads."""

import hashlib

from taskorder.ordering.lop import solve_lop
from taskorder.ordering.matrix_files import NamedMatrix, read_matrix
from taskorder.ordering.solution import Solution
from taskorder.runtime import files
from taskorder.workspace import Workspace


def solve_file(workspace: Workspace, content: bytes, name: str, seconds: float) -> tuple[NamedMatrix, Solution]:
    """A page asks again on every run, so the solution is kept."""

    def solve() -> tuple[NamedMatrix, Solution]:
        matrix = read_matrix(files.unpacked(content, name), name)
        return matrix, solve_lop(matrix.weights, time_limit=seconds)

    return workspace.cache.get((solve_file, hashlib.sha256(content).digest(), name, seconds), solve)
