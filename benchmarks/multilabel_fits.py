"""How long the multi-label classifier takes to fit, beside the first release. The two take turns.

python -m benchmarks.multilabel_fits
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from scipy.sparse import random_array, save_npz

from benchmarks.earlier import FIRST_RELEASE, ROOT, checked_out

ROUNDS = 3
RECORDS, FEATURES, LABELS = 4_000, 3_000, 150
FITS = """
import json, time, numpy, scipy.sparse, taskorder
features, truth, seconds = scipy.sparse.load_npz("features.npz"), numpy.load("truth.npy"), {}
for learner in ("l2", "l2", "l1", "svm", "stacked"):  # the first warms up
    start = time.process_time()
    taskorder.MultilabelClassifier(learner, cost=1).fit(features, truth)
    seconds[learner] = time.process_time() - start
print(json.dumps(seconds))
"""


def seconds_in(source: Path, folder: str) -> dict[str, float]:
    environment = os.environ | {"PYTHONPATH": str(source)}
    done = subprocess.run([sys.executable, "-c", FITS], cwd=folder, env=environment, capture_output=True, check=True)
    return dict(json.loads(done.stdout))


def main() -> None:
    rng = np.random.default_rng(0)
    features = random_array((RECORDS, FEATURES), density=0.02, format="csr", rng=rng)
    scores = features @ rng.normal(size=(FEATURES, LABELS))
    with checked_out(FIRST_RELEASE) as earlier, tempfile.TemporaryDirectory() as folder:
        save_npz(Path(folder, "features.npz"), features)
        np.save(Path(folder, "truth.npy"), scores > np.quantile(scores, 0.93, axis=0))
        runs = [(seconds_in(ROOT, folder), seconds_in(earlier, folder)) for _ in range(ROUNDS)]
    for learner in runs[0][0]:
        now, then = (median(run[side][learner] for run in runs) for side in (0, 1))
        print(f"{learner}: {now:.2f} CPU seconds, and {then:.2f} at {FIRST_RELEASE}. Ratio {now / then:.2f}")


if __name__ == "__main__":
    main()
