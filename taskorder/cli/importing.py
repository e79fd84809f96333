"""The command that brings tables and documents into the workspace, and takes them back."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from taskorder.cli import options, sources, terminal
from taskorder.errors import InputError, counted, not_found
from taskorder.runtime import files
from taskorder.tables.options import ReadOptions

if TYPE_CHECKING:
    from taskorder.documents.bundles import Bundle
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
    """Add the records in FILE to a form, and update those whose ids it has. A file that is in already does nothing.

    With --queue, FILE may also be a document, or a folder or zip file of them. Each becomes a record.
    """
    from taskorder.tables.interpreting import form_name
    from taskorder.workspace import importing

    name = form_name(file.name) if form is None else form
    if undo:
        return _undo_import(workspace, name, file.resolve().name if file.is_dir() else file.name, queue, dry_run)
    if bundle := _documents_in(file):
        return _queue_documents(workspace, name, bundle, file.resolve().name, queue, dry_run)
    asked = (workspace, name, importing.File.at(file), read_options, sources.read_settings(settings))
    place = f'the queue of "{name}"' if queue else f'"{name}"'
    if dry_run:
        report = importing.preview_into(*asked, queue=queue, skips_repeats=skip_repeats)
        terminal.note(report.notes)
        _print_changes(report)
        rest = f"change {report.changed:,}, leave {report.left:,} and list {counted(report.conflicts, 'conflict')}"
        return terminal.say(f"Would add {counted(report.added, 'record')} to {place}, {rest}. Nothing was changed.")
    imported = importing.into(*asked, queue=queue, skips_repeats=skip_repeats)
    terminal.note(imported.report.notes)
    terminal.say(imported.report.summary(place))
    return _read_documents(workspace, name)


def _documents_in(path: Path) -> "Bundle | None":
    """Return None for a table. A lone text file is taken for one."""
    from taskorder.documents.bundles import Folder, Uploads, Zip
    from taskorder.documents.formats import Source, is_named_as_document
    from taskorder.tables.formats.archives import has_a_table

    if path.is_dir():
        return Folder(path)
    if path.suffix.lower() == ".zip":
        packed = Zip(files.read_as_stored(path), path.name)
        is_one_table = len(packed.names) == 1 and packed.names[0].lower().endswith(".txt")
        return None if has_a_table(packed.names) or is_one_table else packed
    is_document = is_named_as_document(path.name) and path.suffix.lower() != ".txt"
    return Uploads({path.name: Source.at(path).content}) if is_document else None


def _queue_documents(
    workspace: "Workspace", form: str, bundle: "Bundle", name: str, queue: bool, dry_run: bool
) -> None:
    from taskorder.workspace import forms
    from taskorder.workspace.documents import adding

    if not queue:
        raise InputError(f"{name} is no table. To queue a record for each document, add --queue and --form NAME.")
    with terminal.progress_bar() as progress:
        form_id = forms.named(workspace, form).id
        report = adding.to_queue(workspace, form_id, [bundle], name, is_dry_run=dry_run, progress=progress)
    terminal.note(report.notes)
    if dry_run:
        return terminal.say(
            f'Would add {counted(report.added, "record")} to the queue of "{form}". Nothing was changed.'
        )
    terminal.say(report.summary(f'the queue of "{form}"'))
    return _read_documents(workspace, form)


def _read_documents(workspace: "Workspace", form: str) -> None:
    from taskorder.tables.documents import shortened
    from taskorder.workspace import forms
    from taskorder.workspace.documents import keeping, reading

    if (stored := forms.named(workspace, form)).form.document_fields:
        with terminal.progress_bar() as progress:
            reading.read_all(workspace, progress)
        terminal.note(
            shortened([f"{own.name}: {own.problem}" for own in keeping.unreadable(workspace, stored.id, stored.form)])
        )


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
        if any(own.changeset.details.file_name == file_name for own in imports):
            raise InputError(f"The import of {file_name} is undone already.")
        raise not_found("queued file" if queue else "imported file", file_name, files)
    if dry_run:
        return terminal.say(f"Would undo this: {listed.summary}. Nothing was changed.")
    undone = reverting.revert(workspace, form_id, listed.changeset.id, None)
    return terminal.say(f"The import of {file_name} is undone. {undone}")
