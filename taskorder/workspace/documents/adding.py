"""Many documents into the workspace: one queued record for each, or as the files that a table names."""

from collections.abc import Sequence
from dataclasses import replace

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset, Details
from taskorder.documents.bundles import Bundle
from taskorder.documents.formats import Source
from taskorder.errors import InputError, counted
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field, Presence
from taskorder.forms.form import Form
from taskorder.forms.kinds.document import digest_in, reference_to
from taskorder.forms.records import Records, as_column
from taskorder.runtime.progress import Progress, silent
from taskorder.store import searching
from taskorder.store.documents import holders
from taskorder.tables.documents import shortened
from taskorder.workspace import Workspace, forms
from taskorder.workspace.changesets import committing, staging
from taskorder.workspace.changesets.reports import ImportReport
from taskorder.workspace.documents import keeping


def to_queue(
    workspace: Workspace,
    form_id: int,
    bundles: Sequence[Bundle],
    name: str,
    author: str | None = None,
    *,
    is_dry_run: bool = False,
    progress: Progress = silent,
) -> ImportReport:
    """Queue a record for each document that the form lacks. `name` is what the list of changes calls the batch."""
    form = forms.get(workspace, form_id).form
    field = _receiving_field(form)
    with workspace.reading() as transaction:
        known = holders.marks_in_use(transaction, form_id)
    paths = [(bundle, path) for bundle in bundles for path in bundle.names]
    references, problems = [], []
    for done, (bundle, path) in enumerate(paths):
        progress(done / len(paths), f"Storing document {done + 1:,} of {len(paths):,}")
        try:
            source = bundle.source(path)
        except InputError as error:
            problems.append(str(error))
            continue
        reference = reference_to(source.content, source.name)
        if (mark := searching.document_mark(reference.partition("/")[0])) not in known:
            known.add(mark)
            references.append(_kept(workspace, source, is_dry_run))
    if len(problems) == len(paths):
        raise InputError(problems[0] if problems else f"{name} holds no files. Put PDFs, photos or scans into it.")
    notes = shortened(problems)
    if repeats := len(paths) - len(problems) - len(references):
        notes.append(f"Left out, as a record of this form has the same file: {counted(repeats, 'document')}.")
    if references and not is_dry_run:
        changeset = Changeset(form_id=form_id, act=Act.QUEUE_FILE, author=author, details=Details(file_name=name))
        _commit(workspace, changeset, [Change(answers={field.id: reference}) for reference in references], notes)
    return ImportReport(form, Act.QUEUE_FILE, len(references), added=len(references), reading_notes=notes)


def named_by(workspace: Workspace, records: Records, bundle: Bundle | None, *, is_dry_run: bool = False) -> Records:
    """Store the files that a table's cells name, and return its records with references in place of those names.

    A record whose file is missing has no document, and gets a note.
    """
    columns, notes = list(records.columns), list(records.notes)
    for field in records.form.document_fields:
        cells = [cell for cell in dict.fromkeys(columns[field.id]) if cell and cell.strip()]
        stored = keeping.states(workspace, set(filter(None, map(digest_in, cells))))
        answers: dict[Answer, Answer] = {}
        problems = []
        for cell in (cell for cell in cells if digest_in(cell) not in stored):
            try:
                answers[cell] = _kept(workspace, _source_of(cell, bundle, field), is_dry_run)
            except InputError as error:
                answers[cell] = None
                problems.append(str(error))
        if problems and len(problems) == len(cells):
            raise InputError(f'No document in "{field.name}" was found. {problems[0]}')
        notes += shortened(problems)
        columns[field.id] = as_column(answers.get(cell, cell) for cell in columns[field.id])
    return replace(records, columns=tuple(columns), notes=tuple(notes))


def _source_of(cell: str, bundle: Bundle | None, field: Field) -> Source:
    if bundle is None:
        raise InputError(f'"{field.name}" names the file {cell}. Put the table and its files into one zip file.')
    return bundle.source(cell.strip())


def _kept(workspace: Workspace, source: Source, is_dry_run: bool) -> str:
    return reference_to(source.content, source.name) if is_dry_run else keeping.add(workspace, source)


def _receiving_field(form: Form) -> Field:
    for field in form.document_fields:
        if field.presence is not Presence.RETIRED:
            return field
    raise InputError(f'"{form.name}" has no field for a document. Add one of the kind Document, under Forms → Fields.')


def _commit(workspace: Workspace, changeset: Changeset, changes: Sequence[Change], notes: Sequence[str]) -> None:
    changeset = committing.begin(workspace, changeset)
    for start in range(0, len(changes), staging.PIECE_ROWS):
        committing.commit(workspace, changeset, changes[start : start + staging.PIECE_ROWS])
    committing.end(workspace, changeset, notes)
