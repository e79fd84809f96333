"""Generated records for the benchmarks of scale: a text and 12 fields, one of them with 5,000 values."""

from pathlib import Path

import numpy as np
import pandas as pd

SIZES = (5000, 200, 60, 40, 30, 20, 12, 10, 8, 5, 3, 2)
_VOCABULARY = 30_000


def write(path: Path, count: int) -> Path:
    """The first field hints at each of the others, and a word of the text hints at each field."""
    rng = np.random.default_rng(0)
    words = np.array(
        ["".join(letters) for letters in rng.choice(list("abcdefghiklmnoprstuv"), (_VOCABULARY, 6))], object
    )

    def skewed(size: int, shape: tuple[int, ...]) -> "np.ndarray[tuple[int, ...], np.dtype[np.int64]]":
        shares = 1 / np.arange(3, size + 3)
        return rng.choice(size, shape, p=shares / shares.sum())

    part = skewed(SIZES[0], (count,))
    chosen = [part] + [
        np.where(rng.random(count) < 0.6, rng.integers(size, size=SIZES[0])[part], skewed(size, (count,)))
        for size in SIZES[1:]
    ]
    text = skewed(_VOCABULARY, (count, 20))
    for position, (size, values) in enumerate(zip(SIZES, chosen, strict=True)):
        text[:, position] = np.where(rng.random(count) < 0.6, rng.choice(_VOCABULARY, size)[values], text[:, position])
    columns = {"report": list(map(" ".join, words[rng.permuted(text, axis=1)]))}
    columns |= {f"field{number}": [f"v{value}" for value in values] for number, values in enumerate(chosen)}
    columns["field3"] = [
        f"{cell}|v{other}" if other < 8 else cell
        for cell, other in zip(columns["field3"], rng.integers(40, size=count), strict=True)
    ]
    pd.DataFrame(columns).to_csv(path, index=False)
    return path
