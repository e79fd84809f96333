"""Importing, updating and undoing 100,000 records, and a Save, beside an earlier commit.

python -m benchmarks.updates [COMMIT] [ROUNDS]      (3054470, the release of format 2, and 3)

The two take turns, each in a process and a workspace of its own. Times are medians over the rounds.
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.earlier import ROOT, SECOND_RELEASE, checked_out

WORK = Path(__file__).with_name("updates_work.py")
MOST_TIMES_THE_IMPORT = 1.5


def measured(source: Path) -> dict[str, tuple[float, float]]:
    """Return, for each piece of work, the seconds on the clock and of CPU."""
    environment = os.environ | {"PYTHONPATH": str(source)}
    done = subprocess.run([sys.executable, "-P", WORK], env=environment, capture_output=True, text=True, check=True)
    found: dict[str, tuple[float, float]] = json.loads(done.stdout.splitlines()[-1])
    return found


def main(commit: str = SECOND_RELEASE, rounds: str = "3") -> None:
    with checked_out(commit) as earlier:
        runs = [(measured(ROOT), measured(earlier)) for _ in range(int(rounds))]
    print(f"{'Seconds (of CPU)':34}{'now':>18}{commit:>18}{'ratio':>8}{'× the import':>14}")
    medians = {
        work: [statistics.median(run[side][work][clock] for run in runs) for side in (0, 1) for clock in (0, 1)]
        for work in runs[0][0]
    }
    whole_import = next(iter(medians.values()))[0]
    for work, (now, now_cpu, then, then_cpu) in medians.items():
        times = f"{f'{now:.3g} ({now_cpu:.3g})':>18}{f'{then:.3g} ({then_cpu:.3g})':>18}"
        print(f"{work:34}{times}{now / then:8.2f}{now / whole_import:14.2f}")
    print(f"Wanted: a ratio of at most 1, and at most {MOST_TIMES_THE_IMPORT} times the import.")


if __name__ == "__main__":
    main(*sys.argv[1:])
