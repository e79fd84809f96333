"""The solver on random tournaments beside scipy and igraph, and on LOLIB's instances.

pip install igraph; python -m benchmarks.lop [tournaments] [lolib]
"""

import csv
import multiprocessing
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import combinations

import igraph
import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array

from benchmarks.reference import DATA
from taskorder import solve_lop
from taskorder.ordering.matrix_files import read_matrix
from taskorder.runtime.arrays import Floats

SEEDS = range(5)
PEER_SECONDS = 30
LOLIB_SECONDS = {"IO": 60, "SGB": 2, "RandB": 2, "xLOLIB": 10}


def tournament(items: int, seed: int) -> Floats:
    """Each pair's direction is a coin toss, and its weight is uniform on 1 to 100."""
    rng = np.random.default_rng([items, seed])
    weights, forward = np.triu(rng.integers(1, 101, (items, items)), 1), rng.random((items, items)) < 0.5
    return np.asarray(weights * forward + (weights * ~forward).T, float)


def ours(weights: Floats) -> float:
    solution = solve_lop(weights)
    assert solution.proven
    return solution.value


def with_scipy(weights: Floats) -> float:
    pairs, variable = np.triu_indices(len(weights), 1), np.zeros(weights.shape, int)
    variable[pairs] = range(len(pairs[0]))
    i, j, k = np.array(list(combinations(range(len(weights)), 3))).T
    columns = np.column_stack([variable[i, j], variable[j, k], variable[i, k]]).ravel()
    cycles = csr_array((np.tile([1.0, 1, -1], len(i)), columns, np.arange(0, len(columns) + 1, 3)))
    gains, rows = (weights - weights.T)[pairs], LinearConstraint(cycles, 0, 1)
    found = milp(-gains, integrality=1, bounds=Bounds(0, 1), constraints=rows, options={"mip_rel_gap": 0})
    return float(weights.T[pairs].sum() - found.fun)


def with_igraph(weights: Floats) -> float:
    graph = igraph.Graph.Weighted_Adjacency(weights.tolist())
    return float(weights.sum() - sum(graph.es[graph.feedback_arc_set("weight", method="ip_ti")]["weight"]))


def timed(solve: Callable[[Floats], float], weights: Floats) -> tuple[float, float | None]:
    start = time.process_time()
    value = solve(weights)
    return time.process_time() - start, value


def timed_peer(solve: Callable[[Floats], float], weights: Floats) -> tuple[float, float | None]:
    """In a process of its own, as igraph has no time limit. One that is stopped counts with the limit."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(timed, (solve, tournament(4, 0)))
        try:
            return pool.apply_async(timed, (solve, weights)).get(PEER_SECONDS)
        except multiprocessing.TimeoutError:
            return PEER_SECONDS, None


def tournaments() -> None:
    for items in (15, 24, 30, 33):
        runs = defaultdict(list)
        for weights in (tournament(items, seed) for seed in SEEDS):
            runs["taskorder"].append(own := timed(ours, weights))
            for name, peer in {"scipy": with_scipy, "igraph": with_igraph}.items() if items < 33 else ():
                runs[name].append(other := timed_peer(peer, weights))
                assert other[1] is None or round(other[1]) == own[1]
        for name, each in runs.items():
            seconds, stopped = [run[0] for run in each], sum(run[1] is None for run in each)
            print(
                f"n={items} {name}: {sum(seconds):.2f} s in all, slowest {max(seconds):.2f} s, {stopped} stopped",
                flush=True,
            )


def lolib() -> None:
    folder = DATA / "lolib"
    if not folder.is_dir():
        sys.exit("Skipped: TASKORDER_REFERENCE_DATA does not name the folder of reference data.")
    with (folder / "optima.csv").open() as file:
        published = {row["path"]: float(row["value"]) for row in csv.DictReader(file)}
    for group, limit in LOLIB_SECONDS.items():
        paths = [path for path in published if path.startswith(f"{group}/")]
        solutions = [
            solve_lop(read_matrix((folder / path).read_bytes(), path).weights, time_limit=limit) for path in paths
        ]
        gaps = [1 - solution.value / published[path] for path, solution in zip(paths, solutions, strict=True)]
        print(
            f"{group}: {sum(each.proven for each in solutions)} of {len(paths)} proved; gap to the published value "
            f"{min(gaps):.3%} to {max(gaps):.3%}; slowest {max(each.seconds for each in solutions):.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    ours(tournament(20, 0))  # compiles the kernels, which are then kept
    PARTS = {"tournaments": tournaments, "lolib": lolib}
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
