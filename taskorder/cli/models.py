"""Commands that make or use a model file."""

from pathlib import Path

import click

import taskorder
from taskorder.cli import options, sources, terminal
from taskorder.runtime import files
from taskorder.tables.options import ReadOptions


@click.command()
@click.argument("file", type=options.PATH)
@click.option("-o", "--output", required=True, type=options.PATH, metavar="MODEL", help="The model file to write.")
@options.model
@click.option("--encoder", metavar="NAME", help="A sentence encoder: a folder, or a name on the hub to download.")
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
    default=0.5,
    show_default=True,
    metavar="P",
    help="Leave a cell blank below this probability.",
)
@sources.settings
@options.reading
def fill(
    model: Path, file: Path, output: Path, threshold: float, settings: Path | None, read_options: ReadOptions
) -> None:
    """Complete the blank cells of FILE with the suggestions of MODEL."""
    from taskorder.assistant import suggester_of
    from taskorder.suggesting.filling import fill_table
    from taskorder.tables.writing import write_rows, writer_for

    sources.refuse_to_overwrite(output, file, model)
    writer_for(output)  # a wrong ending is refused before the work
    assistant, chosen, as_lists = (
        taskorder.load(model),
        sources.read_settings(settings),
        output.suffix.lower() == ".jsonl",
    )
    read_options = chosen.read_options(read_options) if chosen else read_options
    with terminal.progress_bar() as progress:
        table = fill_table(
            suggester_of(assistant), files.read_bytes(file), file.name, read_options, threshold, as_lists, progress
        )
    terminal.note(table.notes)
    files.write_bytes(output, write_rows(output, list(table.columns), zip(*table.columns.values(), strict=True)))
    terminal.tell(f"Filled {table.filled:,} of {table.blanks:,} blank cells, and wrote {output}.")
