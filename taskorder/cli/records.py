"""Commands for the records of the workspace."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from taskorder.cli import options, sources, terminal
from taskorder.errors import counted
from taskorder.runtime import files
from taskorder.tables.options import ReadOptions

if TYPE_CHECKING:
    from taskorder.workspace import Workspace


@click.command("import")
@click.argument("file", type=options.PATH)
@click.option("--form", metavar="NAME", help="The form to add to, or to make [default: the file's name].")
@click.option("--queue", is_flag=True, help="The records are partly filled, and people are to complete them.")
@sources.settings
@options.workspace_or_new
@options.reading
def import_(
    workspace: "Workspace", file: Path, form: str | None, queue: bool, settings: Path | None, read_options: ReadOptions
) -> None:
    """Add the records in FILE to a form. A file that is in already adds nothing."""
    from taskorder.tables.reading import form_name
    from taskorder.workspace import importing

    name = form_name(file.name) if form is None else form
    done = importing.into(
        workspace, name, importing.File.at(file), read_options, sources.read_settings(settings), queue
    )
    terminal.note(done.notes)
    terminal.say(f'Added {counted(done.added, "record")} to {"the queue of " * queue}"{name}".')


@click.command()
@click.argument("form")
@click.option("-o", "--output", required=True, type=options.PATH, metavar="OUT", help="A .csv, .xlsx or .jsonl file.")
@click.option("--entered", is_flag=True, help="Only the records that were saved through the app or the API.")
@click.option(
    "--since", type=click.DateTime(), metavar="DATE", help="Only those added or changed since, in local time."
)
@click.option("--labels", is_flag=True, help="Add a column of labels after each column of codes.")
@options.workspace
def export(
    workspace: "Workspace", form: str, output: Path, entered: bool, since: datetime | None, labels: bool
) -> None:
    """Write the records of FORM to a file."""
    from taskorder.tables.coded_fields import for_export
    from taskorder.tables.writing import writer_for
    from taskorder.workspace import exporting, forms, records

    write = writer_for(output)
    selection = replace(
        records.SAVED_HERE if entered else records.EVERY, since=since and max(since, _LONG_AGO).astimezone()
    )
    chosen = exporting.table(workspace, forms.named(workspace, form).id, selection)
    files.write_bytes(output, write(for_export(chosen, labels)))
    terminal.tell(f"Wrote {counted(len(chosen), 'record')} to {output}.")


_LONG_AGO = datetime.fromisoformat("2000-01-01")  # some systems have no time zones for earlier years


@click.command()
@click.argument("source", metavar="FORM|FILE")
@click.option(
    "--top", type=click.IntRange(1, 1000), default=100, show_default=True, metavar="N", help="At most so many."
)
@options.json_flag
@sources.settings
@options.workspace
@options.reading
def audit(
    workspace: "Workspace", source: str, top: int, as_json: bool, settings: Path | None, read_options: ReadOptions
) -> None:
    """List the answers that are probably miscoded, the most doubtful first."""
    from taskorder.evaluation.audit import flags
    from taskorder.forms.records import as_answer
    from taskorder.workspace import forms, records

    if Path(source).is_file():
        history = sources.read(Path(source), read_options, settings)
        ids = list(range(1, len(history) + 1))
    else:
        ids, history = records.load_with_ids(workspace, forms.named(workspace, source).id, records.LEARNED_FROM)
    with terminal.progress_bar() as progress:
        found, fields, texts = flags(history, top, progress=progress), history.form.fields, history.texts()
    listed = [
        {
            "record": ids[flag.position],
            "field": (field := fields[flag.field_id]).name,
            "stored": as_answer(field, history.columns[field.id][flag.position]),
            "likelier": as_answer(field, () if flag.likelier is None else (flag.likelier,)),
            "odds": round(flag.odds),
            "text": " ".join(texts[flag.position].split())[:80],
        }
        for flag in found
    ]
    if as_json:
        return terminal.print_json({"flags": listed})
    if not listed:
        return terminal.say("No answer looks miscoded.")
    rows = (
        [" | ".join(cell) or "(none)" if isinstance(cell, list) else str(cell) for cell in row.values()]
        for row in listed
    )
    return terminal.print_table(["Record", "Field", "Stored", "Likelier", "Times rarer than usual", "Text"], rows)
