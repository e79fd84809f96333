"""Commands that read or write a table."""

from pathlib import Path

import click

import taskorder
from taskorder import files
from taskorder.cli import options, terminal
from taskorder.errors import InputError
from taskorder.tables.options import ReadOptions


@click.command()
@click.argument("file", type=options.PATH)
@click.option("-o", "--output", required=True, type=options.PATH, metavar="MODEL", help="The model file to write.")
@options.seed
@options.reading
def train(file: Path, output: Path, seed: int, read_options: ReadOptions) -> None:
    """Learn from the records in FILE, and print the order of the fields."""
    from taskorder.tables.reading import read_file

    records = read_file(file, read_options).records
    if output.exists() and output.samefile(file):
        raise InputError(f"The model would overwrite the records in {file}. Give -o another name.")
    terminal.note(records.notes)
    with terminal.progress_bar() as progress:
        assistant = taskorder.train(records, seed, progress=progress)
    assistant.save(output)
    for position, name in enumerate(assistant.order, 1):
        terminal.say(f"{position:>2}. {name}")
    click.echo(terminal.printable(f"Saved the model to {output}."), err=True)


@click.command()
@click.argument("form")
@click.option("-o", "--output", required=True, type=options.PATH, metavar="OUT", help="A .csv or .jsonl file to write.")
@click.option("--entered", is_flag=True, help="Only the records that were saved through the app.")
@options.home
def export(form: str, output: Path, entered: bool, home: Path | None) -> None:
    """Write the records of FORM to a file."""
    from taskorder.tables.writing import writer_for
    from taskorder.workspace import forms, open_workspace, records

    write, workspace = writer_for(output), open_workspace(home)
    chosen = records.load(workspace, forms.named(workspace, form).id, records.ENTERED if entered else records.EVERY)
    files.write_bytes(output, write(chosen))
    click.echo(
        terminal.printable(f"Wrote {len(chosen):,} {'record' if len(chosen) == 1 else 'records'} to {output}."),
        err=True,
    )
