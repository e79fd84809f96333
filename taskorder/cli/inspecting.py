"""The command that shows how a file is read."""

import textwrap
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from taskorder.cli import options, sources, terminal
from taskorder.errors import counted
from taskorder.tables.options import ReadOptions

if TYPE_CHECKING:
    from taskorder.forms.records import Records
    from taskorder.tables.settings_file import SettingsFile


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
    records = reading.records
    fields = records.form.fields
    dated_by = (_with_settings(records, chosen) if chosen else records).dated_by()
    if as_json:
        described = [
            {"name": field.name, "kind": field.kind, "reason": reading.reasons[field.name]} for field in fields
        ]
        report = {"rows": len(records), "fields": described, "dated_by": dated_by, "notes": records.notes}
        terminal.print_json(report | ({"records": list(records.answers())} if with_records else {}))
        return
    count = counted(len(records), "record")
    terminal.say(f'{count}, ordered by "{dated_by}"' if dated_by else count)
    rows = []
    for field, column in zip(fields, records.columns, strict=True):
        example = (
            " | ".join(field.choices.captions(field.choices.values[:4]))
            if field.is_choice
            else next(filter(None, column), "")
        )
        size = f"{len(field.choices.values):,}" if field.is_choice else ""
        rows.append(
            [field.name, field.kind, size, textwrap.shorten(example, 50, placeholder="…"), reading.reasons[field.name]]
        )
    terminal.print_table(["Field", "Kind", "Values", "For example", "Because"], rows)
    for answers in records.answers() if with_records else ():
        terminal.say(str(answers))
    terminal.note(records.notes)


def _with_settings(records: "Records", settings: "SettingsFile") -> "Records":
    """Apply only what bears on the dates, so that settings which could not make a form can still be inspected."""
    own = {
        each.name: each.model_dump(include={"asked_last", "date_format"}, exclude_none=True) for each in settings.fields
    }
    fields = tuple(replace(field, **own.get(field.name, {})) for field in records.form.fields)
    return replace(records, form=replace(records.form, fields=fields))
