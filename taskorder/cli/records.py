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
    from taskorder.workspace.updates.planning import ImportPlan

_MOST_PRINTED = 20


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
    from taskorder.tables.reading import form_name
    from taskorder.workspace import importing
    from taskorder.workspace.updates import wording

    name = form_name(file.name) if form is None else form
    if undo:
        return _undo_import(workspace, name, file.name, queue, dry_run)
    asked = (workspace, name, importing.File.at(file), read_options, sources.read_settings(settings))
    place = f'the queue of "{name}"' if queue else f'"{name}"'
    if dry_run:
        plan = importing.preview_into(*asked, queue, skip_repeats)
        terminal.note(plan.notes)
        _print_changes(plan)
        rest = f"change {plan.changed:,}, leave {plan.left:,} and list {plan.clashes:,} clashes"
        return terminal.say(f"Would add {counted(len(plan.added), 'record')} to {place}, {rest}. Nothing was changed.")
    done = importing.into(*asked, queue, skip_repeats)
    terminal.note(done.notes)
    added = f"Added {counted(done.added, 'record')} to {place}."
    return terminal.say(" ".join([added, *wording.besides_adding(done.changed, done.left, done.clashes)]))


def _print_changes(plan: "ImportPlan") -> None:
    def as_text(answer: str | list[str] | None) -> str:
        return " | ".join(answer) if isinstance(answer, list) else (answer or "")[:40]

    shown = plan.examples[:_MOST_PRINTED]
    if rows := [[name, each.field.name, as_text(each.before), as_text(each.after)] for name, each in shown]:
        terminal.print_table(["Id", "Field", "Now", "In the file"], rows)


def _undo_import(workspace: "Workspace", name: str, file_name: str, queue: bool, dry_run: bool) -> None:
    from taskorder.workspace import forms
    from taskorder.workspace.updates import undoing, wording

    form_id = forms.named(workspace, name).id
    files = {each.file_name: each for each in forms.sources(workspace, form_id) if each.is_queued == queue}
    if (source := files.get(file_name)) is None:
        raise not_found("queued file" if queue else "imported file", file_name, files)
    if dry_run:
        return terminal.say(f"Would undo {wording.of_source(source)}. Nothing was changed.")
    return terminal.say(wording.of_undoing(source, undoing.undo(workspace, form_id, source, None)))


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
