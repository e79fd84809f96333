"""Multi-label svmlight: `3,17 1:0.5 24:1` on each line.

scikit-learn's reader refuses files that are in use: with unsorted or hashed feature numbers, a space after a label's
comma, or a first line of counts. Nor does it name a bad line.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from scipy.sparse import csr_array

from taskorder.errors import InputError
from taskorder.multilabel.datasets.dataset import Dataset, blank_truth
from taskorder.multilabel.datasets.lines import LARGEST_NUMBER, Line, TextFile, number
from taskorder.runtime.arrays import Floats, Ints

RECORD = re.compile(r"(\d+(,\s*\d+)*,?\s+)?(qid:\d+\s+)?\d+:[-+.\deE]+(\s|$)")
COUNTS = re.compile(r"(\d{1,18})\s+\d+\s+\d+")
"""The first line in the Extreme Classification Repository's files: records, features and labels."""

_PARTS = re.compile(r"((?:[^\s:,]+,\s*)*(?:[^\s:,]+(?:\s+|$))?)(?:qid:\S+\s*)?(.*)")
_PAIRS = re.compile(r"(?:\d{1,15}:[^\s:]+(?:\s+|$))*+", re.ASCII)
_EXAMPLE = "Write the labels, then the features, as in 3,17 1:0.5 24:1."


def read(sources: Sequence[TextFile], labels: Sequence[str] | int | None) -> list[Dataset]:
    """A dataset for each source, with the same columns. Numbers only name features, so they may start anywhere.

    labels: the names of the labels 0, 1, 2…, or how many there may be. Otherwise their numbers are their names.
    """
    parsed = [[_record(line, labels) for line in _lines(source)] for source in sources]
    features = np.unique(np.concatenate([ids for records in parsed for _, ids, _ in records]))
    numbers = sorted({label for records in parsed for own, _, _ in records for label in own})
    if not len(features):
        raise InputError(f"{sources[0].name} has no features. {_EXAMPLE}")
    if isinstance(labels, int) and len(numbers) > labels:
        raise InputError(f"The records have {len(numbers):,} labels, not {labels:,}. Leave --labels out.")
    names = dict(enumerate(labels)) if isinstance(labels, Sequence) else {each: str(each) for each in numbers}
    column, datasets = {each: position for position, each in enumerate(names)}, []
    for records in parsed:
        owned, ids, values = zip(*records, strict=True)
        truth = blank_truth(len(records), len(names))
        for row, own in enumerate(owned):
            truth[row, [column[label] for label in own]] = True
        entries = np.concatenate(values), np.searchsorted(features, np.concatenate(ids)), np.cumsum([0, *map(len, ids)])
        inputs = csr_array(entries, shape=(len(records), len(features))).sorted_indices()
        inputs.eliminate_zeros()
        datasets.append(Dataset(inputs, truth, tuple(names.values()), np.ones(len(records), bool)))
    return datasets


def _lines(source: TextFile) -> list[Line]:
    lines = list(source.lines(comment="#"))
    if lines and (counts := COUNTS.fullmatch(lines[0].text)):
        first = lines.pop(0)
        if int(counts[1]) != len(lines):
            raise first.error(f"it promises {counts[1]} records, and {len(lines)} follow", "Copy the whole file.")
    if not lines:
        raise InputError(f"{source.name} has no records. {_EXAMPLE}")
    return lines


def _record(line: Line, labels: Sequence[str] | int | None) -> tuple[list[int], Ints, Floats]:
    parts = _PARTS.match(line.text.partition("#")[0])
    assert parts  # every part is optional
    own = parts[1].replace(",", " ").split()
    for label in own:
        if not (label.isdecimal() and len(label) < 16):
            raise line.error(f'"{label[:40]}" is not the number of a label', _EXAMPLE)
        if isinstance(labels, Sequence) and int(label) >= len(labels):
            raise line.error(f"label {label} has no name", f"The XML file names the labels 0 to {len(labels) - 1}.")
    pairs = _pairs(parts[2], line)
    if len(np.unique(pairs[:, 0])) < len(pairs):
        raise line.error("a feature comes twice", "Keep one.")
    return list(map(int, own)), pairs[:, 0].astype(np.int64), pairs[:, 1].astype(np.float32)


def _pairs(text: str, line: Line) -> Floats:
    """(features, 2). A sound line is converted at once; only a bad one is gone through to find the fault."""
    with suppress(ValueError):
        pairs = np.array(text.replace(":", " ").split(), float).reshape(-1, 2)
        if _PAIRS.fullmatch(text) and (np.abs(pairs) <= LARGEST_NUMBER).all():
            return pairs
    for pair in text.split():
        if not _PAIRS.fullmatch(pair):
            raise line.error(f'"{pair[:40]}" is not a feature and its value', _EXAMPLE)
        number(pair.partition(":")[2], line)
    raise line.error("its features are not set apart by plain spaces", _EXAMPLE)
