"""The experiment on the reference sets, with no per-set settings, and other libraries on the same features.

python -m benchmarks.multilabel [enron] [bibtex] [reuters]
"""

import os
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from benchmarks.multilabel_clock import timed
from taskorder.multilabel.classifier import MultilabelClassifier
from taskorder.multilabel.datasets.dataset import Dataset
from taskorder.multilabel.datasets.reading import read_datasets
from taskorder.multilabel.experiment import protocol, wording
from taskorder.multilabel.experiment.features import learn_features
from taskorder.multilabel.experiment.report import ExperimentReport
from taskorder.multilabel.method.decisions import decide
from taskorder.multilabel.method.metrics import example_f
from taskorder.multilabel.method.recipe import Decision
from taskorder.multilabel.method.views import View, used_columns
from taskorder.runtime.arrays import Bools, Floats
from taskorder.tables.options import ReadOptions

FORMATS = {"enron": "arff", "bibtex": "arff", "reuters": "csv"}


def scikit_learn(train: csr_matrix, truth: Bools, test: csr_matrix, cost: float = 1.0) -> Floats:
    with warnings.catch_warnings(action="ignore"):  # of labels that training lacks
        model = OneVsRestClassifier(LogisticRegression(C=cost, solver="liblinear")).fit(train, truth)
    return np.asarray(model.predict_proba(test))


def omikuji(train: csr_matrix, truth: Bools, test: csr_matrix) -> Floats:
    from omikuji import Model

    def pairs(row: csr_matrix) -> list[tuple[int, float]]:
        return sorted(zip(row.indices.tolist(), row.data.tolist(), strict=True))

    lines = [f"{len(truth)} {train.shape[1]} {truth.shape[1]}"]
    for row, labels in zip(train, truth, strict=True):
        lines.append(" ".join([",".join(map(str, np.flatnonzero(labels))), *(f"{i}:{x}" for i, x in pairs(row))]))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "train.txt")).write_text("\n".join(lines) + "\n")
        model = Model.train_on_data(str(path))
    return _dense([model.predict(pairs(row), top_k=truth.shape[1]) for row in test], truth.shape[1])


def napkinxc(train: csr_matrix, truth: Bools, test: csr_matrix) -> Floats:
    from napkinxc.models import PLT

    with tempfile.TemporaryDirectory() as folder:
        model = PLT(folder, seed=0)
        model.fit(train, [np.flatnonzero(labels).tolist() for labels in truth])
        return _dense(model.predict_proba(test, top_k=truth.shape[1]), truth.shape[1])


def _dense(rankings: list[list[tuple[int, float]]], labels: int) -> Floats:
    scores = np.zeros((len(rankings), labels))
    for row, ranking in zip(scores, rankings, strict=True):
        for label, score in ranking:
            row[label] = score
    return scores.clip(0, 1)


def show(report: ExperimentReport) -> None:
    for step in report.steps:
        print(
            f"  {step.name:16} validation {step.validation_f1:.3f} test {step.example_f1:.4f}",
            f"{wording.gain(step.gain):26} over {step.compared_with or '':12}",
            f"{step.training_seconds:5.1f} + {step.choosing_seconds:.2f} s  {step.method}",
        )
    for name, curve in report.curves.items():
        print(f"  {name}:", ", ".join(f"{point.setting} {point.example_f1:.3f}" for point in curve))
    for name, ensemble in report.ensembles.items():
        print(f"  {name} views {ensemble.views}: {ensemble.example_f1:.3f}")
    print(f"  Chosen: {report.chosen}. Micro {report.micro_f1:.3f}, macro {report.macro_f1:.3f}.")
    print(f"  {wording.forecast(report)}")


def compare(train: Dataset, test: Dataset, report: ExperimentReport) -> None:
    features = learn_features(train, test)
    view = View(used_columns(features.train), power=1.0)
    known, unseen = csr_matrix(view.of(features.train)), csr_matrix(view.of(features.test))
    cost, winner = report.steps[0].parameters["cost"], report.step(report.chosen).parameters
    peers: dict[str, Callable[[csr_matrix, Bools, csr_matrix], Floats]] = {
        "our chosen model": lambda X, y, new: MultilabelClassifier(**winner).fit(X, y).predict_proba(new),  # noqa: N803
        "scikit-learn, defaults": scikit_learn,
        f"scikit-learn, our cost {cost:g}": partial(scikit_learn, cost=cost),
    }
    for peer in (omikuji, napkinxc):
        if find_spec(peer.__name__):
            peers[peer.__name__] = peer
        else:
            print(f"  {peer.__name__} is not installed")
    for name, scores_of in peers.items():
        with timed() as spent:
            scores = scores_of(known, train.truth, unseen)
        plain, ours = (
            example_f(decide(Decision(rule, at_least_one=True), scores), test.truth).mean()
            for rule in ("threshold", "f_optimal")
        )
        print(f"  {name:28} above 0.5 or the best one {plain:.3f}, with our inference {ours:.3f}, {spent}")


def main() -> None:
    if not os.environ.get("TASKORDER_REFERENCE_DATA"):
        sys.exit("Skipped: TASKORDER_REFERENCE_DATA does not name the folder of reference data.")
    folder = Path(os.environ["TASKORDER_REFERENCE_DATA"], "multilabel")
    for name in sys.argv[1:] or FORMATS:
        files = [folder / f"{name}-{part}.{FORMATS[name]}.gz" for part in ("train", "test")]
        labels = str(folder / f"{name}.xml") if FORMATS[name] == "arff" else "labels"
        with timed() as spent:
            train, test = read_datasets(files[0], files[1], labels, ReadOptions())
            report = protocol.run(train, test).report
        low, high = report.interval
        print(f"{name}: F1 {report.example_f1:.4f} ({low:.3f} to {high:.3f}); the whole experiment took {spent}")
        show(report)
        assert test is not None
        compare(train, test, report)


if __name__ == "__main__":
    main()
