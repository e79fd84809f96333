"""The command that shows how a file is read."""

import textwrap
from pathlib import Path

import click

from taskorder.cli import options, sources, terminal
from taskorder.errors import counted
from taskorder.tables.options import ReadOptions


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--records", "with_records", is_flag=True, help="Also print every record as it was read.")
@sources.settings
@options.reading
@options.json_flag
def inspect(file: Path, with_records: bool, settings: Path | None, read_options: ReadOptions, as_json: bool) -> None:
    """Show how FILE is read: each column's kind, and why."""
    from taskorder.tables.reading import read_file

    chosen = sources.read_settings(settings)
    reading = read_file(file, chosen.read_options(read_options) if chosen else read_options)
    records, fields = reading.records, reading.records.form.fields
    if as_json:
        described = [
            {"name": field.name, "kind": field.kind, "reason": reading.reasons[field.name]} for field in fields
        ]
        report = {"rows": len(records), "fields": described, "notes": records.notes}
        terminal.print_json(report | ({"records": list(records.answers())} if with_records else {}))
        return
    terminal.say(counted(len(records), "record"))
    rows = []
    for field, column in zip(fields, records.columns, strict=True):
        example = " | ".join(field.captions(field.values[:4])) if field.is_choice else next(filter(None, column), "")
        size = f"{len(field.values):,}" if field.is_choice else ""
        rows.append(
            [field.name, field.kind, size, textwrap.shorten(example, 50, placeholder="…"), reading.reasons[field.name]]
        )
    terminal.print_table(["Field", "Kind", "Values", "For example", "Because"], rows)
    for answers in records.answers() if with_records else ():
        terminal.say(str(answers))
    terminal.note(records.notes)
