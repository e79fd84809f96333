"""The command that solves a Linear Ordering Problem."""

import re
from pathlib import Path

import click

from taskorder.cli import options, terminal
from taskorder.errors import InputError
from taskorder.runtime import files


@click.command()
@click.argument("matrix", type=options.PATH)
@click.option("--time-limit", type=float, default=60, show_default=True, metavar="S", help="Then give the best so far.")
@click.option(
    "--before", multiple=True, metavar="I,J", help="Row I must precede row J, counted from 0. May be repeated."
)
@options.seed
@options.json_flag
def lop(matrix: Path, time_limit: float, before: tuple[str, ...], seed: int, as_json: bool) -> None:
    """Order the rows and columns of MATRIX, as LOLIB, CSV or a workbook, for the largest sum above the diagonal."""
    from taskorder.ordering.lop import solve_lop
    from taskorder.ordering.matrix_files import read_matrix

    read = read_matrix(files.read_bytes(matrix), matrix.name)
    solution = solve_lop(read.weights, list(map(_pair, before)), time_limit, seed=seed)
    terminal.note(read.notes)
    if as_json:
        names = [read.names[row] for row in solution.order]
        return terminal.print_json(vars(solution) | {"items": len(names), "names": names, "notes": read.notes})
    terminal.say(read.summary)
    terminal.say(f"Order: {', '.join(read.names[row] for row in solution.order)}")
    terminal.say(f"Value: {solution.value:.12g}")
    proof = "proven to be the best" if solution.proven else "not proven; a longer --time-limit may close the gap"
    return terminal.say(f"Bound: {solution.bound:.12g} ({proof}), after {solution.seconds:.2f} s")


def _pair(written: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r" *([0-9]{1,9}) *, *([0-9]{1,9}) *", written)):
        raise InputError(f'--before takes two row numbers, as in --before 2,0. It was "{written}".')
    return int(match[1]), int(match[2])
