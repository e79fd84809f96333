"""Commands for the records of the workspace."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from taskorder.cli import options, sources, terminal
from taskorder.errors import counted, not_found
from taskorder.runtime import files
from taskorder.tables.options import ReadOptions

if TYPE_CHECKING:
    from taskorder.workspace import Workspace
    from taskorder.workspace.changesets.reports import ImportReport

_MOST_PRINTED = 20
_MOST_SEARCHED = 100_000


@click.command("import")
@click.argument("file", type=options.PATH)
@click.option("--form", metavar="NAME", help="The form to add to, or to make [default: the file's name].")
@click.option("--queue", is_flag=True, help="The records are partly filled, and people are to complete them.")
@click.option("--skip-repeats", is_flag=True, help="Leave out a row without an id that is just like a stored record.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change no record.")
@click.option("--undo", is_flag=True, help="Take back the form's latest import of a file with this name.")
@sources.settings
@options.workspace_or_new
@options.reading
def import_(
    workspace: "Workspace",
    file: Path,
    form: str | None,
    queue: bool,
    skip_repeats: bool,
    dry_run: bool,
    undo: bool,
    settings: Path | None,
    read_options: ReadOptions,
) -> None:
    """Add the records in FILE to a form, and update those whose ids it has. A file that is in already does nothing."""
    from taskorder.tables.interpreting import form_name
    from taskorder.workspace import importing

    name = form_name(file.name) if form is None else form
    if undo:
        return _undo_import(workspace, name, file.name, queue, dry_run)
    asked = (workspace, name, importing.File.at(file), read_options, sources.read_settings(settings))
    place = f'the queue of "{name}"' if queue else f'"{name}"'
    if dry_run:
        report = importing.preview_into(*asked, queue=queue, skips_repeats=skip_repeats)
        terminal.note(report.notes)
        _print_changes(report)
        rest = f"change {report.changed:,}, leave {report.left:,} and list {counted(report.conflicts, 'conflict')}"
        return terminal.say(f"Would add {counted(report.added, 'record')} to {place}, {rest}. Nothing was changed.")
    report = importing.into(*asked, queue=queue, skips_repeats=skip_repeats).report
    terminal.note(report.notes)
    return terminal.say(report.summary(place))


def _print_changes(report: "ImportReport") -> None:
    rows = []
    for name, (field, *answers) in report.examples[:_MOST_PRINTED]:
        shown = map(field.show, answers)
        rows.append(
            [name, field.name, *(" | ".join(own) if isinstance(own, list) else (own or "")[:40] for own in shown)]
        )
    if rows:
        terminal.print_table(["Id", "Field", "Now", "Afterwards"], rows)


def _undo_import(workspace: "Workspace", name: str, file_name: str, queue: bool, dry_run: bool) -> None:
    from taskorder.changes.change import Act
    from taskorder.workspace import forms
    from taskorder.workspace.changesets import listing, reverting

    form_id = forms.named(workspace, name).id
    imports = listing.newest(workspace, form_id, [Act.QUEUE_FILE if queue else Act.FILE], most=_MOST_SEARCHED)
    files = {listed.changeset.details.file_name: listed for listed in reversed(imports) if listed.can_be_undone}
    if (listed := files.get(file_name)) is None:
        raise not_found("queued file" if queue else "imported file", file_name, files)
    if dry_run:
        return terminal.say(f"Would undo this: {listed.summary}. Nothing was changed.")
    undone = reverting.revert(workspace, form_id, listed.changeset.id, None)
    return terminal.say(f"The import of {file_name} is undone. {undone}")


@click.command()
@click.argument("form")
@click.argument("numbers", metavar="RECORD...", nargs=-1, required=True, type=click.IntRange(1))
@click.option("--yes", is_flag=True, help="Do not ask first.")
@options.workspace
def erase(workspace: "Workspace", form: str, numbers: tuple[int, ...], yes: bool) -> None:
    """Erase the records with these numbers from FORM for good, and retrain it without them."""
    from taskorder.workspace import forms
    from taskorder.workspace.changesets import erasing

    form_id = forms.named(workspace, form).id
    named = f"record{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
    if not yes:
        click.confirm(f'Erase {named} of "{form}"? This cannot be undone.', abort=True, err=True)
    erasing.erase(workspace, form_id, numbers, None)
    terminal.say(f"Erased {named}. {erasing.WHAT_IS_LEFT}")


@click.command()
@click.argument("form")
@click.option("-o", "--output", required=True, type=options.PATH, metavar="OUT", help="A .csv, .xlsx or .jsonl file.")
@click.option("--entered", is_flag=True, help="Only the records that were saved through the app or the API.")
@click.option(
    "--since", type=click.DateTime(), metavar="DATE", help="Only those added or changed since, in local time."
)
@click.option("--labels", is_flag=True, help="Add a column of labels after each column of codes.")
@click.option("--columns", metavar="A,B", callback=options.comma_list, help="Only these, in this order.")
@click.option("--like-source", is_flag=True, help="Lay a CSV file out as the form's first file was.")
@click.option("--no-formula-guard", is_flag=True, help="Put no apostrophe before formulas. Not for spreadsheets.")
@options.workspace
def export(
    workspace: "Workspace",
    form: str,
    output: Path,
    entered: bool,
    since: datetime | None,
    labels: bool,
    columns: tuple[str, ...] | None,
    like_source: bool,
    no_formula_guard: bool,
) -> None:
    """Write the records of FORM to a file."""
    from taskorder.tables.writing import ending_of
    from taskorder.workspace import exporting, forms, records

    ending = ending_of(output)
    wishes = exporting.Wishes(columns or (), labels, like_source, guarded=not no_formula_guard)
    form_id = forms.named(workspace, form).id
    selection = replace(
        records.SAVED_HERE if entered else records.EVERY, since=since and max(since, _LONG_AGO).astimezone()
    )
    chosen = exporting.table(workspace, form_id, selection)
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
