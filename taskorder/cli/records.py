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


def _record_numbers(context: click.Context, option: click.Parameter, written: tuple[str, ...]) -> tuple[int, ...]:
    if not all(own.isascii() and own.isdecimal() and len(own) < 10 for own in written):
        raise click.BadParameter("Give each record's number, as the Records page shows it, and not its id.")
    return tuple(map(int, written))


@click.command()
@click.argument("form")
@click.argument("numbers", metavar="RECORD...", nargs=-1, required=True, callback=_record_numbers)
@click.option("--yes", is_flag=True, help="Do not ask first.")
@options.workspace
def erase(workspace: "Workspace", form: str, numbers: tuple[int, ...], yes: bool) -> None:
    """Erase the records with these numbers from FORM for good, and retrain it without them."""
    from taskorder.workspace import forms, records
    from taskorder.workspace.changesets import erasing

    form_id = forms.named(workspace, form).id
    named = f"record{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
    if not yes:
        page = records.with_ids(workspace, form_id, numbers)
        for record, answers in zip(page.rows, page.records.answers(), strict=True):
            texts = (own if isinstance(own, str) else " | ".join(own) for own in answers.values() if own)
            terminal.tell(f"Record {record.id}: {' · '.join(texts)[:200]}")
        click.confirm(f'Erase {named} of "{form}"? This cannot be undone.', abort=True, err=True)
    erasing.erase(workspace, form_id, numbers, None)
    terminal.say(f"Erased {named}. {erasing.WHAT_IS_LEFT}")


@click.command()
@click.argument("form")
@click.option("-o", "--output", required=True, type=options.PATH, metavar="OUT", help="A .csv, .xlsx, .jsonl or .zip.")
@click.option("--entered", is_flag=True, help="Only the records that were saved through the app or the API.")
@click.option(
    "--since", type=click.DateTime(), metavar="DATE", help="Only those added or changed since, in local time."
)
@click.option("--labels", is_flag=True, help="Add a column of labels after each column of codes.")
@click.option("--audit", "with_audit", is_flag=True, help="Add who saved each record and when, and what was coded.")
@click.option("--columns", metavar="A,B", callback=options.comma_list, help="Only these, in this order.")
@click.option("--like-source", is_flag=True, help="Lay a CSV file out as the form's first file was.")
@options.no_formula_guard
@options.workspace
def export(
    workspace: "Workspace",
    form: str,
    output: Path,
    entered: bool,
    since: datetime | None,
    labels: bool,
    with_audit: bool,
    columns: tuple[str, ...] | None,
    like_source: bool,
    no_formula_guard: bool,
) -> None:
    """Write the records of FORM to a file. A zip file has their documents too."""
    from taskorder.tables.writing import ending_of
    from taskorder.workspace import exporting, forms, records

    ending = ".zip" if output.suffix.lower() == ".zip" else ending_of(output)
    wishes = exporting.Wishes(columns or (), labels, like_source, guarded=not no_formula_guard)
    form_id = forms.named(workspace, form).id
    selection = replace(
        records.SAVED_HERE if entered else records.EVERY, since=since and max(since, _LONG_AGO).astimezone()
    )
    chosen = exporting.Table(workspace, form_id, selection, with_audit=with_audit)
    files.write_bytes(output, exporting.written(workspace, form_id, chosen, ending, wishes))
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
            "stored": field.show(history.columns[field.id][flag.position]),
            "likelier": field.show(() if flag.likelier is None else (flag.likelier,)),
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
