"""Commands that make or use a model file."""

from functools import partial
from pathlib import Path

import click

import taskorder
from taskorder.cli import options, sources, terminal
from taskorder.errors import InputError
from taskorder.runtime import files
from taskorder.tables.options import ReadOptions

_THRESHOLD = 0.5
_NOTHING_IS_SURE = (
    "Nothing is sure at this precision: too few of the model's checks reach it, or it is from an older release. "
    "Ask for less, or train it again, on more records if you can."
)


@click.command()
@click.argument("file", type=options.PATH)
@click.option("-o", "--output", required=True, type=options.PATH, metavar="MODEL", help="The model file to write.")
@options.model
@options.encoder
@options.seed
@sources.settings
@options.reading
def train(
    file: Path,
    output: Path,
    model: str | None,
    encoder: str | None,
    seed: int,
    settings: Path | None,
    read_options: ReadOptions,
) -> None:
    """Learn from the records in FILE, and print the order of the fields."""
    sources.refuse_to_overwrite(output, file, settings)
    records = sources.read(file, read_options, settings)
    with terminal.progress_bar() as progress:
        assistant = taskorder.train(records, seed, model=model, encoder=encoder, progress=progress)
    terminal.note(assistant.notes)
    assistant.save(output)
    for position, name in enumerate(assistant.order, 1):
        terminal.say(f"{position:>2}. {name}")
    terminal.tell(f"Saved the model to {output}.")


@click.command()
@click.argument("model", type=options.PATH)
@click.argument("file", type=options.PATH)
@click.option("-o", "--output", required=True, type=options.PATH, metavar="OUT", help="A .csv, .xlsx or .jsonl file.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    help=f"Leave a cell blank below this probability [default: {_THRESHOLD}].",
)
@click.option(
    "--precision",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="P",
    help="Fill only the sure answers, of which this share is to be exactly right, such as 0.95.",
)
@sources.settings
@options.reading
def fill(
    model: Path,
    file: Path,
    output: Path,
    threshold: float | None,
    precision: float | None,
    settings: Path | None,
    read_options: ReadOptions,
) -> None:
    """Complete the blank cells of FILE with the suggestions of MODEL."""
    from taskorder.suggesting.filling import fill_table, guesses, sure_answers
    from taskorder.tables.writing import write_rows, writer_for

    if threshold is not None and precision is not None:
        raise InputError("Give --threshold or --precision, but not both: each says which cells to fill.")
    sources.refuse_to_overwrite(output, file, model)
    writer_for(output)  # a wrong ending is refused before the work
    assistant = taskorder.load(model)
    if precision is not None and assistant.state.sureness.measured(precision).precision is None:
        terminal.note([_NOTHING_IS_SURE])
    chosen = sources.read_settings(settings)
    read_options = chosen.read_options(read_options) if chosen else read_options
    as_lists = output.suffix.lower() == ".jsonl"
    with terminal.progress_bar() as progress:
        if precision is None:
            guess = partial(guesses, threshold=_THRESHOLD if threshold is None else threshold, progress=progress)
        else:
            guess = partial(sure_answers, order=assistant.order, precision=precision, progress=progress)
        table = fill_table(assistant.state.suggester, file, read_options, guess, as_lists)
    terminal.note(table.notes)
    files.write_bytes(output, write_rows(output, list(table.columns), zip(*table.columns.values(), strict=True)))
    terminal.tell(f"Filled {table.filled:,} of {table.blanks:,} blank cells, and wrote {output}.")
