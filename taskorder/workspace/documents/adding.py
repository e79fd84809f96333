"""Many documents into a form's queue, one record for each."""

from collections.abc import Sequence

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset, Details
from taskorder.documents.bundles import Bundle
from taskorder.errors import InputError, quoted
from taskorder.forms.field import Field, Presence
from taskorder.forms.form import Form
from taskorder.forms.kinds.document import digest_of, reference_to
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
    references, problems, repeats = [], [], []
    for done, (bundle, path) in enumerate(paths):
        progress(done / len(paths), f"Storing document {done + 1:,} of {len(paths):,}")
        try:
            source = bundle.source(path)
        except InputError as error:
            problems.append(str(error))
            continue
        reference = reference_to(source.content, source.name)
        if (mark := searching.document_mark(digest_of(reference))) in known:
            repeats.append(source.name)
            continue
        known.add(mark)
        references.append(reference)
        if not is_dry_run:
            keeping.store(workspace, reference, source)
    if len(problems) == len(paths):
        raise InputError(problems[0] if problems else f"{name} holds no files. Put PDFs, photos or scans into it.")
    notes = shortened(problems)
    if repeats:
        notes.append(f"Left out, as a record of this form has the same file: {quoted(repeats, 5)}.")
    if references and not is_dry_run:
        changeset = Changeset(form_id=form_id, act=Act.QUEUE_FILE, author=author, details=Details(file_name=name))
        _commit(workspace, changeset, [Change(answers={field.id: reference}) for reference in references], notes)
    return ImportReport(form, Act.QUEUE_FILE, len(references), added=len(references), reading_notes=notes)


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
