"""The command that runs the multi-label F1 experiment."""

import json
import os
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from taskorder.cli import options, sources, terminal
from taskorder.errors import InputError, not_found
from taskorder.multilabel.experiment.ingredients import OPTIONAL, TITLES, Ingredient
from taskorder.runtime import files
from taskorder.tables.options import ReadOptions

if TYPE_CHECKING:
    from taskorder.multilabel.experiment.report import ExperimentReport


@click.command()
@click.argument("train", type=options.PATH)
@click.option("--test", type=options.PATH, metavar="FILE", help="Records to score on [default: 35% of TRAIN].")
@click.option("--labels", metavar="X", help="A table's label columns; or a Mulan XML file or a label count.")
@click.option("--predictions", type=options.PATH, metavar="OUT", help="Write each test record's labels as JSON.")
@click.option("--in-time-order", is_flag=True, help="TRAIN has no dates, but lists its records oldest first.")
@click.option("--without", callback=options.comma_list, metavar="A,B", help=f"Leave out: {', '.join(OPTIONAL)}.")
@options.seed
@options.reading
@options.json_flag
def multilabel(
    train: Path,
    test: Path | None,
    labels: str | None,
    predictions: Path | None,
    in_time_order: bool,
    without: tuple[str, ...] | None,
    seed: int,
    read_options: ReadOptions,
    as_json: bool,
) -> None:
    """Find the method with the best F1 for the labels in TRAIN: a table, ARFF or svmlight."""
    if unknown := [name for name in without or () if name not in OPTIONAL]:
        raise not_found("step to leave out", unknown[0], map(str, OPTIONAL))
    if predictions:
        _check_output(predictions, train, test, labels)

    import numpy as np

    from taskorder.multilabel.datasets.reading import read_datasets
    from taskorder.multilabel.experiment import protocol

    known, unseen = read_datasets(train, test, labels, read_options)
    if in_time_order:
        known = replace(known, oldest_first=np.arange(len(known)))
    with terminal.progress_bar() as progress:
        left_out = set(map(Ingredient, without or ()))
        result = protocol.run(known, unseen, without=left_out, seed=seed, progress=progress)
    if predictions:
        lines = (json.dumps(list(compress(result.test.labels, row))) + "\n" for row in result.chosen)
        files.write_bytes(predictions, "".join(lines).encode())
    if as_json:
        terminal.print_json(result.report.to_json())
    else:
        _print(result.report)
        terminal.note(result.report.notes)


def _check_output(predictions: Path, train: Path, test: Path | None, labels: str | None) -> None:
    """Now, and not after minutes of work."""
    if test is None:
        raise InputError("--predictions has a line for each record of a test file. Name that file with --test.")
    if os.path.isdir(predictions) or not os.path.isdir(predictions.parent):  # noqa: PTH112 (never raises)
        raise InputError(f"Cannot write {predictions}. Name a file in a folder that exists.")
    sources.refuse_to_overwrite(predictions, train, test, Path(labels or ""), option="--predictions")


def _print(report: "ExperimentReport") -> None:
    from taskorder.multilabel.experiment import wording

    terminal.say(wording.setting(report))
    terminal.say()
    rows = [
        [
            TITLES[step.name] + (" *" if step.name is report.chosen else ""),
            *(f"{score:.3f}" for score in (step.validation_f1, step.example_f1, step.micro_f1, step.macro_f1)),
            wording.gain(step.gain),
            TITLES[step.compared_with] if step.compared_with else "",
            f"{step.training_seconds + step.choosing_seconds:.1f}",
        ]
        for step in report.steps
    ]
    terminal.print_table(["Step", "Validation", "Test F1", "Micro", "Macro", "Gain (95%)", "Over", "Seconds"], rows)
    best, (low, high) = report.step(report.chosen), report.interval
    arguments = ", ".join(f"{name}={value!r}" for name, value in best.parameters.items())
    terminal.say()
    terminal.say(f"* Chosen on validation: {best.method}.")
    terminal.say(f"  taskorder.MultilabelClassifier({arguments})")
    terminal.say(f"Example-based F1 {report.example_f1:.3f} (95% interval {low:.3f} to {high:.3f}).")
    terminal.say(wording.forecast(report))
