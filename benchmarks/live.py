"""How good the suggestions from lists are as a team meets them: each test record is scored, and only then learned from.

python -m benchmarks.live [lists] [encoder] [codes] [few]

`codes` gives OSHA's reports their official code lists. `few` trains on small samples, and learns nothing afterwards.
"""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

import taskorder
from benchmarks import reference
from taskorder.forms.kinds import Kind
from taskorder.forms.settings import DEFAULT_ENCODER
from taskorder.forms.spelling import value_key

PRECISION = 0.95
SAMPLES = 3
TESTED_ON_FEW = 500


class Step(NamedTuple):
    field: str
    effort: int
    unaided: int
    in_top_five: float
    """NaN where the answer is "none"."""
    is_unused: bool
    """No earlier record had the answer."""
    confidence: float
    is_sure: bool
    is_right: bool


def steps_of(assistant: taskorder.Assistant, name: str, test: pd.DataFrame, learns: bool) -> Iterator[Step]:
    lists = reference.lists_of(name)
    used = set(reference.table(name, "train")[lists].melt().itertuples(index=False, name=None))
    for row in test.to_dict("records"):
        entry = assistant.start({column: row[column] for column in row if column not in lists}, precision=PRECISION)
        while step := entry.next(k=5):
            answer = list(filter(None, row[step.field].split("|")))
            true, ticked = set(map(value_key, answer)), set(map(value_key, step.preselected))
            shown = {value_key(suggestion.value) for suggestion in step.suggestions[:5]}
            yield Step(
                field=step.field,
                effort=2 * len(true - ticked) + len(ticked - true),
                unaided=2 * len(true),
                in_top_five=float(bool(true & shown)) if true else np.nan,
                is_unused=(step.field, row[step.field]) not in used,
                confidence=step.confidence,
                is_sure=step.sure,
                is_right=true == ticked,
            )
            used.add((step.field, row[step.field]))
            is_single = assistant.state.form.field(step.field).kind is Kind.SINGLE
            entry.answer(step.field, answer[:1] if is_single else answer)  # a small sample may show no second value
        if learns:
            assistant.observe(entry.values)


def utility(steps: pd.DataFrame) -> float:
    return float(1 - steps.effort.sum() / steps.unaided.sum())


def most_that_could_be_sure(steps: pd.DataFrame) -> float:
    """Return the share of answers above the lowest confidence that reaches the precision, found with hindsight."""
    right_so_far = steps.sort_values("confidence", ascending=False).is_right.expanding().mean().to_numpy()
    return float(np.flatnonzero(right_so_far >= PRECISION).max(initial=-1) + 1) / len(steps)


def scored(name: str, encoder: str | None) -> dict[str, float]:
    assistant = taskorder.train(reference.read(name, "train"), encoder=encoder)
    steps = pd.DataFrame(steps_of(assistant, name, reference.table(name, "test"), learns=True))
    by_field = steps[steps.is_sure].groupby("field").is_right.agg(["mean", "size"])
    return {
        "UTILITY": utility(steps),
        "top 5": steps.in_top_five.mean(),
        "sure": steps.is_sure.mean(),
        "with hindsight": most_that_could_be_sure(steps),
        "right among sure": steps[steps.is_sure].is_right.mean(),
        "worst field": by_field["mean"].min(),
        "its answers": by_field.sort_values("mean")["size"].head(1).sum(),
    }


def every_set(encoder: str | None) -> None:
    largest_first = sorted(reference.TEXT, key=lambda name: -len(reference.table(name, "test")))
    with ProcessPoolExecutor() as pool:
        found = pd.DataFrame(pool.map(partial(scored, encoder=encoder), largest_first), largest_first, dtype=float)
    found.loc["mean"] = found.mean()
    print(f"Encoder: {encoder}", found.round(3).to_string(), sep="\n", flush=True)


def codes() -> None:
    name = "osha_injuries"
    files = {field: reference.DATA / f"codes/oiics_{field.split('_')[-1]}.csv" for field in reference.lists_of(name)}
    for encoder in (None, DEFAULT_ENCODER):
        assistant = taskorder.train(reference.read(name, "train", codes=files), encoder=encoder)
        steps = pd.DataFrame(steps_of(assistant, name, reference.table(name, "test"), learns=True))
        unused = steps[steps.is_unused].in_top_five.dropna()
        print(
            f"Encoder: {encoder}. UTILITY {utility(steps):.3f}, top 5 {steps.in_top_five.mean():.1%}, "
            f"and {unused.mean():.1%} for the {len(unused)} answers whose code nobody had used",
            flush=True,
        )


def few() -> None:
    records, test = reference.read("debian", "train"), reference.table("debian", "test").head(TESTED_ON_FEW)
    for count, encoder in product((15, 100), (None, DEFAULT_ENCODER)):
        saved = []
        for seed in range(SAMPLES):
            sample = records.take(np.random.default_rng(seed).permutation(len(records))[:count])
            assistant = taskorder.train(sample, encoder=encoder)
            saved.append(utility(pd.DataFrame(steps_of(assistant, "debian", test, learns=False))))
        print(f"Encoder: {encoder}. From {count} debian records, UTILITY {np.mean(saved):.3f}", flush=True)


if __name__ == "__main__":
    reference.exit_unless_at_hand()
    PARTS: dict[str, Callable[[], None]] = {
        "lists": partial(every_set, None),
        "encoder": partial(every_set, DEFAULT_ENCODER),
        "codes": codes,
        "few": few,
    }
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
