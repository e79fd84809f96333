"""Files into the workspace: as a new form, as more records of a form, or into its queue."""

import hashlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from taskorder.changes.change import Act
from taskorder.changes.changeset import Changeset, ChangesetState, Details
from taskorder.documents.bundles import Bundle, Folder, Zip
from taskorder.documents.formats import is_named_as_document
from taskorder.errors import InputError, StorageError, quoted
from taskorder.forms import edits
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.runtime import files, plain
from taskorder.store import changesets, cursors
from taskorder.store import forms as stored_forms
from taskorder.store.reservations import OvertakenError
from taskorder.tables import matching
from taskorder.tables.documents import columns_naming
from taskorder.tables.interpreting import Reading, form_name
from taskorder.tables.options import NO_ID, ReadOptions
from taskorder.tables.reading import read_content
from taskorder.tables.settings_file import SettingsFile, falling_back
from taskorder.tables.source_layout import SourceLayout, layout_of
from taskorder.tables.xlsform import surveys
from taskorder.tables.xlsform.answers import as_history
from taskorder.workspace import Workspace, forms, identity
from taskorder.workspace.changesets.reports import ImportReport
from taskorder.workspace.documents import attaching
from taskorder.workspace.forms import FirstFile, StoredForm
from taskorder.workspace.updates import ids, loading, planning
from taskorder.workspace.updates.loading import Load


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    """Unpacked."""
    folder: Path | None = None
    """Where the documents that it names are looked for. An upload has none, as the server follows no path."""

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls(path.name, files.read_bytes(path), path.parent)

    @cached_property
    def zip(self) -> Zip | None:
        """The documents that are packed with the table."""
        packed = Zip(self.content, self.name) if self.name.lower().endswith(".zip") else None
        return packed if packed and any(map(is_named_as_document, packed.names)) else None

    @property
    def bundle(self) -> Bundle | None:
        return self.zip or (Folder(self.folder) if self.folder else None)

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def read(self, options: ReadOptions) -> Reading:
        """A column that names the files in the same zip holds documents."""
        reading = read_content(self.content, self.name, options, self.bundle)
        if self.zip and (found := columns_naming(self.zip, reading.records, options.names)):
            named = replace(options, documents=(*options.documents, *found))
            reading = read_content(self.content, self.name, named, self.bundle)
            return replace(reading, reasons=reading.reasons | dict.fromkeys(found, "it names files in the zip"))
        return reading

    def lacking(self, records: Records) -> list[str]:
        """Return a note on the documents that the records name and the zip lacks, if there are any."""
        cells = (cell for field in records.form.document_fields for cell in records.columns[field.id] if cell)
        absent = [cell for cell in cells if not (self.zip and self.zip.find(cell))]
        return [f"The upload lacks {quoted(absent)}. Put the table and its files into one zip file."] if absent else []

    def digest(self, options: ReadOptions) -> str:
        return self._digest + hashlib.sha256((options.sheet or "").encode(errors="replace")).hexdigest()[:8]


@dataclass(frozen=True)
class Imported:
    stored: StoredForm
    report: ImportReport


def open_file(workspace: Workspace, file: File, options: ReadOptions, settings: SettingsFile | None = None) -> Imported:
    """Return the form that was made of this file, or else a new one."""
    wished = settings.read_options(options) if settings else options
    with workspace.reading() as transaction:
        holders = changesets.of_file(transaction, file.digest(options), Act.FILE)
    for stored in (forms.get(workspace, form_id) for form_id in holders):
        if wished in (stored.reading, ReadOptions()):
            return Imported(stored, ImportReport(stored.form, Act.FILE))
    name = free_name(workspace, stem := form_name(file.name))
    made = into(workspace, name, file, options, settings)
    if name != stem:
        renamed = f'A form named "{stem}" was made from other records or options, so this one is "{name}".'
        made.report.reading_notes.append(renamed)
    return made


def into(
    workspace: Workspace,
    name: str,
    file: File,
    options: ReadOptions,
    settings: SettingsFile | None = None,
    *,
    queue: bool = False,
    skips_repeats: bool = False,
) -> Imported:
    """Add to the form with this name, or make it. `settings` only help to read a file for a form that exists."""
    options = settings.read_options(options) if settings else options
    if queue or name in forms.names(workspace):
        form_id = forms.named(workspace, name).id
        return add_file(workspace, form_id, file, options, queue=queue, skips_repeats=skips_repeats)
    reading = file.read(options)
    records = settings.applied_to_records(reading.records) if settings else reading.records
    order = settings.order_in(records.form) if settings else None
    declared = {field.name: field.values for field in settings.fields} if settings else {}
    try:
        named = replace(records, form=replace(records.form, name=name))
        return create(workspace, named, file, options, order=order, layout=reading.layout, declared=declared)
    except forms.NameTakenError:  # another import made the form meanwhile
        return add_file(workspace, forms.named(workspace, name).id, file, options)


def with_answers(imported: Records, file: File) -> Records:
    """Read exported answers for a form that was just imported from an XLSForm."""
    records = surveys.answers_to(imported.form, file.content, file.name, ReadOptions())
    return replace(records, notes=(*imported.notes, *records.notes))


def preview_into(
    workspace: Workspace,
    name: str,
    file: File,
    options: ReadOptions,
    settings: SettingsFile | None,
    *,
    queue: bool,
    skips_repeats: bool,
) -> ImportReport:
    """Say what `into` would do now."""
    options = settings.read_options(options) if settings else options
    if queue or name in forms.names(workspace):
        form_id = forms.named(workspace, name).id
        return preview(workspace, form_id, file, options, queue=queue, skips_repeats=skips_repeats)
    records = _with_each_id_once(file.read(options).records, file, options)
    records = attaching.named_by(workspace, records, file.bundle, is_dry_run=True)
    notes = [*records.notes, f'The form "{name}" would be made.']
    return ImportReport(records.form, Act.FILE, len(records), added=len(records), reading_notes=notes)


def free_name(workspace: Workspace, wished: str) -> str:
    taken = forms.names(workspace)
    return next(name for n in count(1) if (name := wished if n == 1 else f"{wished} ({n})") not in taken)


def create(
    workspace: Workspace,
    records: Records,
    file: File,
    options: ReadOptions,
    author: str | None = None,
    *,
    order: list[int] | None = None,
    layout: SourceLayout | None = None,
    declared: Mapping[str, Collection[str]] | None = None,
) -> Imported:
    """Make a form of a file's records. `declared` has the values that its settings list, and not the file."""
    first = FirstFile(name=file.name, digest=file.digest(options), author=author, declared=declared or {})
    records = attaching.named_by(workspace, _with_each_id_once(records, file, options), file.bundle)
    form_id, report = forms.add(workspace, records, first, options, order)
    _keep_layout(workspace, form_id, layout)
    return Imported(forms.get(workspace, form_id), report)


def create_empty(workspace: Workspace, form: Form, options: ReadOptions | None = None) -> StoredForm:
    form_id, _ = forms.add(workspace, Records.from_rows(form, []), None, options or ReadOptions())
    return forms.get(workspace, form_id)


def preview(
    workspace: Workspace,
    form_id: int,
    file: File,
    options: ReadOptions,
    *,
    queue: bool = False,
    skips_repeats: bool = False,
) -> ImportReport:
    """Say what `add_file` would do now."""
    further = _FurtherFile(workspace, form_id, file, options, None, queue, skips_repeats)
    load = further.compare(is_dry_run=True)
    return loading.preview(workspace, load) if load else further.known_report()


def add_file(
    workspace: Workspace,
    form_id: int,
    file: File,
    options: ReadOptions,
    author: str | None = None,
    *,
    queue: bool = False,
    skips_repeats: bool = False,
) -> Imported:
    """Add a file's records to a form or to its queue, and update those whose ids the form has.

    `skips_repeats` leaves out a row without an id that is just like a record. An import that is overtaken by another
    starts again.
    """
    further = _FurtherFile(workspace, form_id, file, options, author, queue, skips_repeats)
    attempt = 0
    while load := further.compare():
        with suppress(OvertakenError):
            further.settle_the_id()
            report = (
                loading.resume(workspace, load) if load.changeset.id else loading.carry_out(workspace, load, attempt)
            )
            _keep_layout(workspace, form_id, further.layout)
            return Imported(forms.get(workspace, form_id), report)
        attempt += 1
    return Imported(forms.get(workspace, form_id), further.known_report())


@dataclass
class _FurtherFile:
    """A file for a form that exists."""

    workspace: Workspace
    form_id: int
    file: File
    options: ReadOptions
    author: str | None
    is_for_queue: bool
    skips_repeats: bool
    layout: SourceLayout | None = None

    @property
    def act(self) -> Act:
        return Act.QUEUE_FILE if self.is_for_queue else Act.FILE

    def compare(self, *, is_dry_run: bool = False) -> Load | None:
        """Read the file, and find its rows' records. None if it is in already."""
        workspace = self.workspace
        digest = self.file.digest(self.options)
        with workspace.reading() as transaction:
            stored = forms.load(workspace, transaction, self.form_id)
            earlier = changesets.of_file(transaction, digest, self.act).get(self.form_id)
        if earlier and earlier.state is ChangesetState.DONE:
            return None
        self._require_the_forms_id(stored.form)
        options = falling_back(self.options, stored.reading)
        read, table = matching.read_with_table(
            self._as_asked(stored.form), self.file.content, self.file.name, options, self.is_for_queue
        )
        self.layout = layout_of(table, read)
        read = attaching.named_by(workspace, read, self.file.bundle, is_dry_run=is_dry_run)
        identity.ensure_indexed(workspace, self.form_id)
        with workspace.reading() as transaction:
            seen = self._as_asked(forms.load(workspace, transaction, self.form_id).form)
            records = matching.fitted(read, seen)
            witness = self._witness(stored)
            ids.require_unrounded(records, self.file.name, is_confirmed=witness is None)
            records = ids.each_once(records, witness)
            records = records if self.is_for_queue else as_history(records)
            skips_repeats = self.skips_repeats or earlier is not None
            plan = planning.plan(transaction, self.form_id, records, self.act, witness, skips_repeats)
            if not self.is_for_queue and planning.is_a_copy(transaction, self.form_id, records, plan, table.is_export):
                plan = planning.plan(transaction, self.form_id, records, self.act, None, True, skips_deleted=True)
                plan = replace(plan, repeats=0)
            cursor = cursors.latest(transaction, self.form_id)
        if witness and not earlier:
            witness.require_no_doubt(self.file.name)
        former_id = stored.form.id_field if seen.id_field is None else None
        if former_id:
            note = f'"{former_id.name}" stops being the id, so later files add all their rows. Undo brings it back.'
            records = replace(records, notes=(*records.notes, note))
        details = Details(file_name=self.file.name, field_id=former_id.id if former_id else None)
        new = Changeset(form_id=self.form_id, act=self.act, author=self.author, digest=digest, details=details)
        return Load(changeset=earlier or new, seen=seen, cursor=cursor, records=records, plan=plan)

    def settle_the_id(self) -> None:
        """Keep what the person has said of the form's id, so that the next file is read alike."""
        stored = forms.get(self.workspace, self.form_id)
        field = stored.form.id_field
        if field is None or self.options.id not in (NO_ID, field.name) or self.options.id == stored.reading.id:
            return
        forms.edit(self.workspace, self.form_id, self._as_asked, reading=replace(stored.reading, id=self.options.id))

    def known_report(self) -> ImportReport:
        note = f"{self.file.name} was imported into this form before, so nothing was added."
        return ImportReport(forms.get(self.workspace, self.form_id).form, Act.FILE, reading_notes=[note])

    def _require_the_forms_id(self, form: Form) -> None:
        named = (self.options.id or NO_ID).strip()
        if named != NO_ID and not (form.id_field and form.id_field.name == named):
            raise InputError(
                f'Nothing was imported, as "{named}" is not the id of "{form.name}". '
                "To update records by it, first give it the kind Id under Forms → Fields."
            )

    def _as_asked(self, form: Form) -> Form:
        while self.options.id == NO_ID and (field := form.id_field) and field.name != NO_ID:
            form = form.with_field(edits.with_kind(field, Kind.TEXT))
        return form

    def _witness(self, stored: StoredForm) -> ids.IdWitness | None:
        """There is none where the person vouches for the id in this very import."""
        field = stored.form.id_field
        if field is None or self.options.id in (NO_ID, field.name):
            return None
        return ids.IdWitness(stored.form, is_named=stored.reading.id == field.name)


def _with_each_id_once(records: Records, file: File, options: ReadOptions) -> Records:
    ids.require_unrounded(records, file.name, is_confirmed=True)
    return ids.each_once(records, keeps_different=options.id is None)


def _keep_layout(workspace: Workspace, form_id: int, layout: SourceLayout | None) -> None:
    with suppress(StorageError), workspace.writing() as transaction:  # the import stands, and the next can bring it
        if layout:
            stored_forms.keep_first_layout(transaction, form_id, plain.dump(layout))
