"""Solving a matrix that someone uploads."""

import hashlib
import secrets

from taskorder.errors import InputError
from taskorder.ordering.lop import solve_lop
from taskorder.ordering.matrix_files import NamedMatrix, read_matrix
from taskorder.ordering.solution import Solution
from taskorder.runtime import files
from taskorder.workspace import Workspace


def hold(workspace: Workspace, content: bytes, name: str) -> str:
    """Keep an upload in the server's memory, and return the ticket by which a reloaded page finds it."""
    ticket = secrets.token_hex(8)
    workspace.cache.get((hold, ticket), lambda: (content, name))
    return ticket


def held(workspace: Workspace, ticket: str) -> tuple[bytes, str]:
    """Return an upload's content and its name."""

    def gone() -> tuple[bytes, str]:
        raise InputError("The server no longer has the matrix that was uploaded here. Upload it again.")

    return workspace.cache.get((hold, ticket), gone)


def solve_file(workspace: Workspace, content: bytes, name: str, seconds: float) -> tuple[NamedMatrix, Solution]:
    """A page asks again on every run, so the solution is kept."""

    def solve() -> tuple[NamedMatrix, Solution]:
        matrix = read_matrix(files.unpacked(content, name), name)
        return matrix, solve_lop(matrix.weights, time_limit=seconds)

    return workspace.cache.get((solve_file, hashlib.sha256(content).digest(), name, seconds), solve)
