"""Training on 50,000 and 500,000 generated records, beside scikit-learn on a sample of the values.

python -m benchmarks.scale
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks import generated

PEER_VALUES = 5


def train(path: Path) -> str:
    """The whole command, reading and saving included, in a process of its own."""
    model, start = path.with_suffix(".model"), time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "taskorder", "train", path, "-o", model, "--text", "report"], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    cpu, size = usage.ru_utime + usage.ru_stime, model.stat().st_size / 1e6
    return (
        f"{time.perf_counter() - start:.0f} s ({cpu:.0f} s of CPU), {usage.ru_maxrss / 1e6:.2f} GB, model {size:.0f} MB"
    )


def peer(path: Path) -> str:
    """Fitting every value would take hours, so a few are timed."""
    table = pd.read_csv(path)
    features, start = TfidfVectorizer(min_df=2).fit_transform(table["report"]), time.perf_counter()
    for value in table["field0"].drop_duplicates()[:PEER_VALUES]:
        LogisticRegression(C=10, solver="liblinear").fit(features, table["field0"] == value)
    return f"{(time.perf_counter() - start) / PEER_VALUES:.2f} s for each of {sum(generated.SIZES):,} values"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        tables = {count: generated.write(Path(folder) / f"{count}.csv", count) for count in (50_000, 500_000)}
        for count, table in tables.items():
            print(f"{count:,} generated records: {train(table)}; scikit-learn {peer(table)}", flush=True)
