"""`f_optimal` on generated probabilities of 10,000 records × 200 labels, beside the textbook algorithm.

python -m benchmarks.multilabel_inference
"""

import numpy as np

from benchmarks.multilabel_clock import timed
from taskorder.runtime.arrays import Floats
from taskorder.suggesting.f_optimal import f_optimal

RECORDS, LABELS = 10_000, 200
PEER_RECORDS = 200


def textbook(probabilities: Floats) -> int:
    """The best number of labels for F1, from the distributions of hits and misses at each cut. Cubic."""
    descending, labels = np.sort(probabilities)[::-1], len(probabilities)
    hits, misses = [np.ones(1)], [np.ones(1)]
    for first, last in zip(descending, descending[::-1], strict=True):
        hits.append(np.convolve(hits[-1], [1 - first, first]))
        misses.append(np.convolve(misses[-1], [1 - last, last]))
    expected = [misses[labels][0]]
    for chosen in range(1, labels + 1):
        hit, missed = np.arange(chosen + 1)[:, None], np.arange(labels - chosen + 1)
        expected.append(hits[chosen] @ (2 * hit / (chosen + hit + missed)) @ misses[labels - chosen])
    return int(np.argmax(expected))


def main() -> None:
    rng = np.random.default_rng(0)
    cases = {
        "about 3 labels a record": rng.beta(0.03, 2, (RECORDS, LABELS)),
        "about 100 labels a record": rng.random((RECORDS, LABELS)),
    }
    for name, probabilities in cases.items():
        with timed() as ours:
            chosen = f_optimal(probabilities)
        with timed() as theirs:
            counts = [textbook(row) for row in probabilities[:PEER_RECORDS]]
        agreeing = (chosen[:PEER_RECORDS].sum(axis=1) == counts).sum()
        print(f"{name}: {RECORDS:,} records in {ours}; textbook: {PEER_RECORDS} in {theirs}, {agreeing} the same")


if __name__ == "__main__":
    main()
