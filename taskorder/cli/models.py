"""The command that makes a model file."""

from pathlib import Path

import click

import taskorder
from taskorder.cli import options, sources, terminal
from taskorder.tables.options import ReadOptions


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
    for position, name in enumerate(assistant.steps, 1):
        terminal.say(f"{position:>2}. {name}")
    terminal.tell(f"Saved the model to {output}.")
