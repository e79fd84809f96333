"""The paper's table for the demo sets, as Markdown: python -m benchmarks.comparison [NAME ...]

Exits 1 if debian misses a target.
"""

import json
import os
import subprocess
import sys
from typing import Any

from taskorder.runtime.locations import bundled
from taskorder.scoring.metrics import Metric
from taskorder.workspace.demos import DEMOS

MOST_SECONDS = 300
LEAST_GAIN = 0.02


def print_table(found: dict[str, Any]) -> None:
    """Bold marks each column's best."""
    methods = found["methods"]
    print(f"| Method | {' | '.join(Metric)} |\n|{'---|' * (1 + len(Metric))}")
    for name, row in methods.items():
        cells = []
        for metric in Metric:
            score = row[metric.key]
            bold = "**" * (score["mean"] == max(other[metric.key]["mean"] for other in methods.values()))
            cells.append(f"{bold}{score['mean']:.4f}{bold} ± {score['sd']:.3f}")
        print(f"| {name} | {' | '.join(cells)} |")


def print_findings(found: dict[str, Any]) -> None:
    gaps = [(pair["differences"]["utility"], pair["sign_test"]["p"]) for pair in found["pairs"]]
    unsure = max((abs(gap["value"]) for gap, p in gaps if p >= 0.01), default=0)
    print(
        f"Of {len(gaps)} pairs, {sum(p < 0.01 for _, p in gaps)} have p < 0.01 and "
        f"{sum(gap['clear'] for gap, _ in gaps)} differ clearly in UTILITY. "
        f"The largest difference in UTILITY with p ≥ 0.01 is {unsure:.4f}."
    )


def meets_targets(name: str) -> bool:
    command = [sys.executable, "-m", "taskorder", "compare", str(bundled("data") / f"{name}.csv.gz"), "--json"]
    options = ["--model", "svm", "--text", ",".join(DEMOS[name].options.text or ()), "--separator", "|"]
    before = os.times()
    found = json.loads(subprocess.check_output([*command, *options]))
    after = os.times()
    seconds = after.elapsed - before.elapsed
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    gain = next(pair for pair in found["pairs"] if pair["methods"] == ["LOP-UTILITY", "Random"])["differences"][
        "utility"
    ]
    print_table(found)
    print_findings(found)
    print(f"{name}: LOP-UTILITY beats Random by {gain['value']:.4f} ({gain['low']:.4f} to {gain['high']:.4f}).")
    print(f"{name}: {seconds:.0f} s, and {cpu:.0f} CPU seconds.\n", flush=True)
    return name != "debian" or (gain["value"] > LEAST_GAIN and seconds < MOST_SECONDS)


if __name__ == "__main__":
    results = [meets_targets(name) for name in sys.argv[1:] or ("debian", "birdstrikes")]
    sys.exit(not all(results))
