"""How good and how quick the suggestions are, beside scikit-learn's one-vs-rest logistic regression on the text.

python -m benchmarks.suggestions [speed] [laff] [audit]
"""

import sys
import tempfile
import time
import timeit
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_union

import taskorder
from benchmarks.reference import DATA, exit_unless_at_hand, path_of, read
from taskorder.evaluation import audit
from taskorder.forms.records import Records
from taskorder.models.layout import Layout
from taskorder.suggesting.backlog.filling import OpenTable, guesses
from taskorder.tables.options import ReadOptions

TIMED = ("debian", "birdstrikes", "msha_accidents", "asrs_cabin", "tate_artworks")


def peer_seconds(records: Records) -> float:
    """On both cores, with the same kinds of features and the quickest solver for them."""
    layout = Layout.of(records.form)
    labels = layout.encode(records).toarray()[:, layout.is_value]
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    pieces = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), min_df=3, sublinear_tf=True)
    peer = OneVsRestClassifier(LogisticRegression(C=10, solver="liblinear", dual=True, tol=0.1), n_jobs=2)
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        features = make_union(words, pieces).fit_transform(records.texts())
        features.sum_duplicates()  # the workers get it read-only
        peer.fit(features, labels[:, labels.sum(axis=0) >= 3])
    return time.perf_counter() - start


def step_milliseconds(
    assistant: taskorder.Assistant, test: Records, adaptive: bool = False
) -> tuple[list[float], list[float]]:
    """Of each record's start, which reads its text, and of each step."""
    starts, steps = [], []
    for truth in test.take(np.arange(min(len(test), 500))).answers():
        known, clock = {name: truth[name] for name in truth if name not in assistant.steps}, time.perf_counter()
        entry = assistant.start(known, adaptive=adaptive)
        starts.append(1000 * (time.perf_counter() - clock))
        for _ in assistant.steps:
            clock = time.perf_counter()
            if step := entry.next():
                entry.answer(step.field, truth[step.field])
            steps.append(1000 * (time.perf_counter() - clock))
    return starts, steps


def records_a_second(assistant: taskorder.Assistant, name: str) -> float:
    """With every list field blank, and reading the file included. The median of three runs."""
    blank = pd.read_csv(path_of(name, "train"), dtype=str, keep_default_na=False).drop(columns=assistant.steps)

    def fill() -> None:
        table = OpenTable(assistant.state.suggester, file, ReadOptions(), as_lists=False)
        for cell in guesses(table.suggester, table.records, 0.5):
            table.write(*cell)
        table.columns()

    with tempfile.TemporaryDirectory() as folder:
        blank.to_csv(file := Path(folder) / "blank.csv", index=False)
        return len(blank) / median(timeit.repeat(fill, "gc.enable()", repeat=3, number=1))


def speed() -> None:
    taskorder.train(read("debian", "train").take(np.arange(100)))  # compiles the kernels, which are then kept
    totals = np.zeros(2)
    for name in TIMED:
        records, start = read(name, "train"), time.perf_counter()
        assistant = taskorder.train(records)
        seconds = time.perf_counter() - start, peer_seconds(records)
        totals += seconds
        starts, steps = step_milliseconds(assistant, read(name, "test"))
        _, adaptive_steps = step_milliseconds(assistant, read(name, "test"), adaptive=True)
        print(
            f"{name}: training {seconds[0]:.1f} s, scikit-learn {seconds[1]:.1f} s; 95th percentile of a step "
            f"{np.percentile(steps, 95):.2f} ms, of an adaptive one {np.percentile(adaptive_steps, 95):.2f} ms, "
            f"of a start {np.percentile(starts, 95):.2f} ms; "
            f"filling {records_a_second(assistant, name):,.0f} records/s",
            flush=True,
        )
    print(f"Training in all: {totals[0]:.1f} s, scikit-learn {totals[1]:.1f} s")


def laff_table(part: str) -> pd.DataFrame:
    table, names = (
        pd.read_csv(DATA / "laff" / f"{each}.csv.gz", dtype=str, keep_default_na=False) for each in (part, "val_id")
    )
    return table.replace({row.field: {row.id: ""} for row in names.itertuples() if row.val == "unknown"})


def laff() -> None:
    """As in LAFF's paper, one bar on the chance of the top 5% of values picks the surest cases of all the targets."""
    history = laff_table("train")
    with tempfile.TemporaryDirectory() as folder:
        history.to_csv(path := Path(folder) / "laff.csv", index=False)
        assistant = taskorder.train(taskorder.read_records(path, choices=list(history), missing=[""]))
    for part in ("seq_test", "rand_test"):
        cases = []
        for (*cells, target), count in Counter(laff_table(part).itertuples(index=False, name=None)).items():
            known = dict(zip(history, cells, strict=True))
            ranked = assistant.start(known).suggest(target, k=None).suggestions
            rank = next((rank for rank, offered in enumerate(ranked, 1) if offered.value == known[target]), np.inf)
            chance = sum(offered.probability for offered in ranked[: round(0.05 * len(ranked))])
            cases += [(target, chance, 1 / rank)] * count * (target != "sex")
        scored = pd.DataFrame(cases, columns=["target", "chance", "score"]).sample(frac=1, random_state=0)
        surest = scored.sort_values("chance", ascending=False, kind="stable").head(round(0.7 * len(scored)))
        every, sure = (kept.groupby("target").score.mean().mean() for kept in (scored, surest))
        print(f"laff {part}: mean reciprocal rank {every:.3f}, and {sure:.3f} on the surest 70%")


def swapped_answers() -> None:
    records, rng = read("debian", "train"), np.random.default_rng(0)
    columns, swapped = [column.copy() for column in records.columns], set()
    for field in records.form.choice_fields:
        rows = rng.choice(len(records), round(0.02 * len(records)), replace=False)
        columns[field.id][rows] = columns[field.id][np.roll(rows, 1)]
        swapped |= {
            (row, field.id) for row in rows if set(columns[field.id][row]) != set(records.columns[field.id][row])
        }
    flags = audit.flags(replace(records, columns=tuple(columns)), 100)
    print(
        f"Audit: {sum((flag.position, flag.field_id) in swapped for flag in flags)} of the top {len(flags)} flags are "
        f"among {len(swapped):,} changed answers"
    )


if __name__ == "__main__":
    exit_unless_at_hand()
    PARTS = {"speed": speed, "laff": laff, "audit": swapped_answers}
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
