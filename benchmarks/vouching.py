"""How often a precision that is not there is vouched for, beside a plain binomial bound on the same samples.

python -m benchmarks.vouching

Each of 1,000 backlogs is drawn with a precision just under the stated one. Its lead looks after every 50
records, and runs as soon as anything is vouched for. A file's sample has one look.
"""

import math
import sys
from collections.abc import Callable

import numpy as np
from scipy.stats import beta

from taskorder.runtime.arrays import Bools
from taskorder.suggesting.backlog.judging import LARGEST_SAMPLE, LOOK_EVERY, RISK_AT_A_LOOK
from taskorder.suggesting.vouching import RISK, Checks, ladder, vouched_bar

BACKLOGS = 1_000
RECORDS, FIELDS = 5_000, 8
STATED, PLANTED = 0.95, 0.948
FILE_SAMPLE = 200

Mistakes = Callable[[np.random.Generator], Bools]
"""Makes (records, fields)."""


def partly_whole(share: float) -> Mistakes:
    """This share of the records is wrong throughout, and the other mistakes fall singly."""
    singly = (1 - PLANTED - share) / (1 - share)
    return lambda rng: (rng.random((RECORDS, 1)) < share) | (rng.random((RECORDS, FIELDS)) < singly)


def of_any_difficulty(rng: np.random.Generator) -> Bools:
    return rng.random((RECORDS, FIELDS)) < rng.beta(2 * (1 - PLANTED), 2 * PLANTED, (RECORDS, 1))


CASES: dict[str, Mistakes] = {
    "Mistakes fall singly": partly_whole(0),
    "Records differ in difficulty": of_any_difficulty,
    "1% of the records are wrong throughout": partly_whole(0.01),
    "All mistakes are in such records": partly_whole(1 - PLANTED),
}


def checks_of(wrong: Bools, rng: np.random.Generator) -> Checks:
    records, field_ids = np.indices(wrong.shape).reshape(2, -1)
    return Checks(records, field_ids, rng.uniform(0.9, 1, wrong.size), wrong.ravel(), np.ones(wrong.size))


def passes_plainly(sample: Checks) -> bool:
    mistakes = sample.wrong.sum()
    return bool(beta.ppf(RISK, len(sample) - mistakes, mistakes + 1) >= STATED)


def releases(mistakes: Mistakes, rng: np.random.Generator) -> list[bool]:
    """Tell whether one backlog is released: by the queue, as a file, and by the plain bound in the queue."""
    backlog = checks_of(mistakes(rng), rng)
    rungs = ladder(backlog.confidences, RECORDS // 3, STATED)

    def first(records: int) -> Checks:
        return backlog.only(np.arange(records * FIELDS))

    def passes(records: int, risk: float) -> bool:
        return vouched_bar(first(records), rungs, STATED, risk).confidence < math.inf

    looks = range(LOOK_EVERY, LARGEST_SAMPLE + 1, LOOK_EVERY)
    return [
        any(passes(records, RISK_AT_A_LOOK) for records in looks),
        passes(FILE_SAMPLE, RISK),
        any(passes_plainly(first(records)) for records in looks),
    ]


def main() -> bool:
    """Tell whether any case is released too often."""
    print(f"{'Released':40} {'Queue':>6} {'File':>6} {'Plain bound':>12}")
    worst = 0.0
    for name, mistakes in CASES.items():
        rng = np.random.default_rng(0)
        queue, file, plain = np.mean([releases(mistakes, rng) for _ in range(BACKLOGS)], axis=0)
        print(f"{name:40} {queue:6.1%} {file:6.1%} {plain:12.1%}", flush=True)
        worst = max(worst, queue, file)
    return bool(worst > RISK)


if __name__ == "__main__":
    sys.exit(main())
