"""Files into the workspace: as a new form, as more records of a form, or into its queue. Each is all or nothing."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.ordering import rules
from taskorder.runtime import files
from taskorder.store import forms as stored_forms
from taskorder.store import queue as stored_queue
from taskorder.store import records as stored_records
from taskorder.store.searching import Origin, Selection
from taskorder.tables import matching
from taskorder.tables.options import ReadOptions
from taskorder.tables.reading import Reading as Reading
from taskorder.tables.reading import form_name, read_content
from taskorder.tables.settings_file import SettingsFile, falling_back
from taskorder.workspace import Workspace, answers, forms
from taskorder.workspace.forms import Source, StoredForm

QUEUED = "queue:"
"""Begins the digest of a file that went into the queue."""


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    """Unpacked."""

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls(path.name, files.read_bytes(path))

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def read(self, options: ReadOptions) -> Reading:
        return read_content(self.content, self.name, options)

    def digest(self, options: ReadOptions) -> str:
        return self._digest + hashlib.sha256((options.sheet or "").encode(errors="replace")).hexdigest()[:8]


@dataclass(frozen=True)
class Imported:
    stored: StoredForm
    added: int
    notes: tuple[str, ...]


def open_file(workspace: Workspace, file: File, options: ReadOptions, settings: SettingsFile | None = None) -> Imported:
    """The form that was made of this file, or else a new one."""
    wished = settings.read_options(options) if settings else options
    with workspace.reading() as transaction:
        holders = stored_forms.imported_into(transaction, file.digest(options))
    for stored in (forms.get(workspace, form_id) for form_id in holders):
        if wished in (stored.reading, ReadOptions()):
            return Imported(stored, 0, ())
    name = free_name(workspace, stem := form_name(file.name))
    made = into(workspace, name, file, options, settings)
    renamed = f'A form named "{stem}" was made from other records or options, so this one is "{name}".'
    return made if name == stem else replace(made, notes=(*made.notes, renamed))


def into(
    workspace: Workspace,
    name: str,
    file: File,
    options: ReadOptions,
    settings: SettingsFile | None = None,
    queue: bool = False,
) -> Imported:
    """Add to the form with this name, or make it. `settings` only help to read a file for a form that exists."""
    options = settings.read_options(options) if settings else options
    if queue or name in forms.names(workspace):
        return add_file(workspace, forms.named(workspace, name).id, file, options, queue=queue)
    records = file.read(options).records
    records = settings.applied_to_records(records) if settings else records
    order = settings.order_in(records.form) if settings else None
    return create(workspace, replace(records, form=replace(records.form, name=name)), file, options, order=order)


def free_name(workspace: Workspace, wished: str) -> str:
    taken = forms.names(workspace)
    return next(name for n in count(1) if (name := wished if n == 1 else f"{wished} ({n})") not in taken)


def create(
    workspace: Workspace,
    records: Records,
    file: File,
    options: ReadOptions,
    author: str | None = None,
    order: list[int] | None = None,
) -> Imported:
    source = Source(file.digest(options), file.name, len(records), list(records.notes))
    with workspace.writing() as transaction:
        form_id = forms.add(transaction, records, source, options, author)
        stored_forms.change(transaction, form_id, field_order=order and rules.mended(records.form, order))
    return Imported(forms.get(workspace, form_id), len(records), records.notes)


def create_empty(workspace: Workspace, form: Form, options: ReadOptions | None = None) -> StoredForm:
    with workspace.writing() as transaction:
        form_id = forms.add(transaction, Records.from_rows(form, []), None, options or ReadOptions(), None)
    return forms.get(workspace, form_id)


def add_file(
    workspace: Workspace, form_id: int, file: File, options: ReadOptions, author: str | None = None, queue: bool = False
) -> Imported:
    stored, digest = forms.get(workspace, form_id), QUEUED * queue + file.digest(options)
    read = matching.read_for(stored.form, file.content, file.name, falling_back(options, stored.reading), queue)
    with workspace.writing() as transaction:
        if form_id in stored_forms.imported_into(transaction, digest):
            return Imported(stored, 0, (f"{file.name} was imported into this form before, so nothing was added.",))
        old = forms.load(workspace, transaction, form_id).form
        records = matching.fitted(read, old)
        if queue:  # its new values join the lists only when a person saves them
            form = replace(records.form, fields=(*old.fields, *records.form.fields[len(old.fields) :]))
            given = ([answers.as_chosen(field, row[field.name]) for field in form.fields] for row in records.answers())
            stored_queue.add_all(transaction, form_id, given)
        else:
            form, (_, known) = records.form, stored_records.all_cells(transaction, form_id, old, Selection())
            records = matching.without_repeats(records, Records.from_rows(form, known))
            stored_records.add_all(
                transaction, form_id, form, ((Origin.IMPORTED, row) for row in records.rows()), author
            )
        stored_forms.save(transaction, form_id, old, form)
        stored_forms.add_source(transaction, form_id, Source(digest, file.name, len(records), list(records.notes)))
    return Imported(forms.get(workspace, form_id), len(records), records.notes)
