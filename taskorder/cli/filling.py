"""Commands that fill the blanks of a table, and draw the sample that vouches for that."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

import taskorder
from taskorder.cli import options, sources, terminal
from taskorder.errors import InputError, counted
from taskorder.runtime import files
from taskorder.tables.options import ReadOptions

if TYPE_CHECKING:
    from taskorder.tables.writing import PlainCell

_THRESHOLD = 0.5
_NO_SAMPLE = (
    "Only answers from this very file can vouch for a precision. Draw a sample with `taskorder sample FILE -o SAMPLE`, "
    "have people answer it, and add --checked SAMPLE. Or use --threshold, which promises nothing."
)
_TEACH_IT = (
    "If habits or lists have changed, add the sample's rows to the records that you train on, train again, "
    "and test that with a fresh sample of the other rows."
)


@click.command()
@click.argument("file", type=options.PATH)
@click.option("-o", "--output", required=True, type=options.PATH, metavar="SAMPLE", help="A .csv or .xlsx file.")
@click.option("--size", type=click.IntRange(1), default=200, show_default=True, help="How many rows to draw.")
@options.seed
@sources.settings
@options.reading
def sample(file: Path, output: Path, size: int, seed: int, settings: Path | None, read_options: ReadOptions) -> None:
    """Draw rows of FILE at random, for people to answer. `fill --checked` then reads their answers."""
    from taskorder.tables import samples
    from taskorder.tables.table import read_table
    from taskorder.tables.writing import ending_of

    sources.refuse_to_overwrite(output, file, settings)
    if output.exists():
        raise InputError(f"{output} exists, and may hold people's answers. Give -o another name, or delete it first.")
    ending_of(output)
    table = read_table(files.read_bytes(file), file.name, sources.with_settings(read_options, settings))
    if table.xlsform:
        raise InputError(f"{file.name} is an XLSForm, and holds no records. Give the file of its answers.")
    terminal.note(table.notes)
    drawn = samples.drawn_from({title: column.cells for title, column in table.columns.items()}, size, seed)
    _write(output, drawn)
    terminal.tell(
        f"Wrote {counted(len(next(iter(drawn.values()))), 'row')} to {output}. Have people answer every one, with no "
        "suggestions in sight. A blank counts as “none”. Add a column for each field that the file lacks."
    )


@click.command()
@click.argument("model", type=options.PATH)
@click.argument("file", type=options.PATH)
@click.option("-o", "--output", required=True, type=options.PATH, metavar="OUT", help="A .csv, .xlsx or .jsonl file.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    help=f"Leave a cell blank below this probability. It promises nothing [default: {_THRESHOLD}].",
)
@click.option(
    "--precision",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="P",
    help="Fill only what the sample shows to be right this often, such as 0.95. It needs --checked.",
)
@click.option("--checked", type=options.PATH, metavar="SAMPLE", help="An answered file from `taskorder sample`.")
@options.no_formula_guard
@options.json_flag
@sources.settings
@options.reading
def fill(
    model: Path,
    file: Path,
    output: Path,
    threshold: float | None,
    precision: float | None,
    checked: Path | None,
    no_formula_guard: bool,
    as_json: bool,
    settings: Path | None,
    read_options: ReadOptions,
) -> None:
    """Complete the blank cells of FILE with the suggestions of MODEL."""
    from taskorder.suggesting.backlog import checked_filling, reports
    from taskorder.suggesting.backlog.filling import OpenTable, guesses
    from taskorder.tables.writing import ending_of

    if threshold is not None and precision is not None:
        raise InputError("Give --threshold or --precision, but not both: each says which cells to fill.")
    if (precision is None) != (checked is None):
        raise InputError(
            "With --checked, say what it is to vouch for, as in --precision 0.95." if checked else _NO_SAMPLE
        )
    sources.refuse_to_overwrite(output, file, model, checked)
    ending_of(output)  # a wrong ending is refused before the work
    assistant = taskorder.load(model).state
    read_options = sources.with_settings(read_options, settings)
    table = OpenTable(assistant.suggester, file, read_options, as_lists=output.suffix.lower() == ".jsonl")
    terminal.note(table.notes)
    if precision is None or checked is None:
        with terminal.progress_bar() as progress:
            for cell in guesses(
                table.suggester, table.records, _THRESHOLD if threshold is None else threshold, progress
            ):
                table.write(*cell)
        report, lines = {"filled": table.filled}, []
    else:
        answered = checked_filling.read_sample(table, checked, read_options, assistant.as_walked)
        terminal.note(answered.notes)
        version = f"{model.name}, whose SHA-256 begins with {hashlib.sha256(files.read_bytes(model)).hexdigest()[:12]}"
        with terminal.progress_bar() as progress:
            evidence, filled = checked_filling.fill(table, answered, assistant.as_walked, precision, version, progress)
        report = reports.as_json(table.records.form, evidence, filled)
        lines = reports.as_text(table.records.form, evidence, filled)
        if evidence.confidence is None:
            terminal.note(
                [reports.verdict(table.records.form, evidence), *[_TEACH_IT] * reports.has_fallen_short(evidence)]
            )
    _write(output, table.columns(), guarded=not no_formula_guard)
    if as_json:
        terminal.print_json(report)
    for line in () if as_json else lines:
        terminal.say(line)
    terminal.tell(f"Filled {table.filled:,} of {table.blanks:,} blank cells, and wrote {output}.")


def _write(output: Path, columns: Mapping[str, Sequence["PlainCell"]], guarded: bool = True) -> None:
    from taskorder.tables.writing import write_rows

    files.write_bytes(output, write_rows(output, list(columns), zip(*columns.values(), strict=True), guarded))
