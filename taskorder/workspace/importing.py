"""Files into the workspace: as a new form, as more records of a form, or into its queue."""

import hashlib
import uuid
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from taskorder.errors import StorageError
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.runtime import files, plain
from taskorder.store import changes, imports
from taskorder.store import forms as stored_forms
from taskorder.store import queue as stored_queue
from taskorder.store.database import Transaction
from taskorder.store.forms import QUEUED
from taskorder.store.imports import OvertakenError
from taskorder.tables import matching
from taskorder.tables.options import ReadOptions
from taskorder.tables.reading import Reading as Reading
from taskorder.tables.reading import form_name, read_content
from taskorder.tables.settings_file import SettingsFile, falling_back
from taskorder.tables.source_layout import SourceLayout
from taskorder.tables.xlsform import surveys
from taskorder.tables.xlsform.answers import as_history
from taskorder.workspace import Workspace, forms, identity, staging
from taskorder.workspace.forms import Source, StoredForm
from taskorder.workspace.updates import applying, planning
from taskorder.workspace.updates.planning import ImportPlan

_KNOWN_FILE = "{} was imported into this form before, so nothing was added."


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
    changed: int = 0
    left: int = 0
    clashes: int = 0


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
    skips_repeats: bool = False,
) -> Imported:
    """Add to the form with this name, or make it. `settings` only help to read a file for a form that exists."""
    options = settings.read_options(options) if settings else options
    if queue or name in forms.names(workspace):
        return add_file(workspace, forms.named(workspace, name).id, file, options, None, queue, skips_repeats)
    reading = file.read(options)
    records = reading.records
    records = settings.applied_to_records(records) if settings else records
    order = settings.order_in(records.form) if settings else None
    try:
        named = replace(records, form=replace(records.form, name=name))
        return create(workspace, named, file, options, order=order, layout=reading.layout)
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
    queue: bool,
    skips_repeats: bool,
) -> ImportPlan:
    """What `into` would do now."""
    options = settings.read_options(options) if settings else options
    if queue or name in forms.names(workspace):
        return preview(workspace, forms.named(workspace, name).id, file, options, queue, skips_repeats)
    records = planning.each_id_once(file.read(options).records, is_guessed=options.id is None)
    return ImportPlan(records, list(range(len(records))), notes=[*records.notes, f'The form "{name}" would be made.'])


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
    layout: SourceLayout | None = None,
) -> Imported:
    records = planning.each_id_once(records, is_guessed=options.id is None)
    source = Source(file.digest(options), file.name, len(records), list(records.notes))
    form_id = forms.add(workspace, records, source, options, author, order=order)
    _keep_layout(workspace, form_id, layout)
    return Imported(forms.get(workspace, form_id), len(records), records.notes)


def create_empty(workspace: Workspace, form: Form, options: ReadOptions | None = None) -> StoredForm:
    form_id = forms.add(workspace, Records.from_rows(form, []), None, options or ReadOptions(), None)
    return forms.get(workspace, form_id)


def preview(
    workspace: Workspace, form_id: int, file: File, options: ReadOptions, queue: bool, skips_repeats: bool
) -> ImportPlan:
    """What `add_file` would do now."""
    return _planned(workspace, form_id, file, options, queue, skips_repeats).plan


def add_file(
    workspace: Workspace,
    form_id: int,
    file: File,
    options: ReadOptions,
    author: str | None = None,
    queue: bool = False,
    skips_repeats: bool = False,
) -> Imported:
    """Add a file's records to a form or to its queue, and update those whose ids the form has.

    `skips_repeats` leaves out a row without an id that is just like a record. An import that is overtaken by another
    starts again.
    """
    attempt = 0
    while True:
        planned = _planned(workspace, form_id, file, options, queue, skips_repeats)
        plan = planned.plan
        with suppress(OvertakenError):
            if planned.source:
                _carry_out(workspace, planned, planned.source, author, attempt)
                _keep_layout(workspace, form_id, planned.layout)
            stored = forms.get(workspace, form_id)
            return Imported(stored, len(plan.added), tuple(plan.notes), plan.changed, plan.left, plan.clashes)
        attempt += 1


@dataclass(frozen=True)
class _Planned:
    seen: StoredForm
    plan: ImportPlan
    source: Source | None = None
    """None for a file that is in already."""
    state: object = None
    """What must still hold when the import begins."""
    cursor: changes.Cursor = changes.Cursor()  # noqa: RUF009
    layout: SourceLayout | None = None


def _planned(
    workspace: Workspace, form_id: int, file: File, options: ReadOptions, queue: bool, skips_repeats: bool
) -> _Planned:
    digest = (QUEUED if queue else "") + file.digest(options)
    seen = forms.get(workspace, form_id)
    known = _Planned(seen, ImportPlan(Records.from_rows(seen.form, []), notes=[_KNOWN_FILE.format(file.name)]))
    if any(source.digest == digest for source in forms.sources(workspace, form_id)):
        return known
    read, layout = matching.read_with_layout(
        seen.form, file.content, file.name, falling_back(options, seen.reading), queue
    )
    identity.ensure_indexed(workspace, form_id)
    with workspace.reading() as transaction:
        if any(source.digest == digest for source in stored_forms.sources_of(transaction, form_id)):
            return known
        seen = forms.load(workspace, transaction, form_id)
        records = planning.each_id_once(matching.fitted(read, seen.form))
        if queue:
            plan = planning.for_queue(transaction, form_id, records)
        else:
            plan = planning.for_records(transaction, form_id, as_history(records), skips_repeats)
        source = Source(digest, file.name, len(plan.added), plan.notes, token=uuid.uuid4().hex, changed=plan.changed)
        state = _state(transaction, form_id, queue)
        return _Planned(seen, plan, source, state, changes.latest(transaction, form_id), layout)


def _carry_out(workspace: Workspace, planned: _Planned, source: Source, author: str | None, attempt: int) -> None:
    form_id = planned.seen.id
    rows = len(planned.plan.added)
    with workspace.writing() as transaction:
        forms.load(workspace, transaction, form_id)  # it may have been deleted
        if _state(transaction, form_id, source.is_queued) != planned.state:
            raise OvertakenError
        spare = 0 if source.is_queued else _spare_ids(rows, attempt)
        reservation = imports.begin(transaction, form_id, rows, spare, queued=source.is_queued)
    with staging.tidying_up(workspace, reservation):
        if source.is_queued:
            applying.to_queue(workspace, reservation, planned.seen.form, planned.plan, source)
        else:
            applying.to_records(workspace, reservation, planned.seen.form, planned.plan, planned.cursor, source, author)


def _keep_layout(workspace: Workspace, form_id: int, layout: SourceLayout | None) -> None:
    with suppress(StorageError), workspace.writing() as transaction:  # the import stands, and the next can bring it
        if layout:
            stored_forms.keep_first_layout(transaction, form_id, plain.dump(layout))


def _state(transaction: Transaction, form_id: int, queue: bool) -> object:
    """It changes when other rows go into a form's queue, or else another file into its records."""
    digests = {source.digest for source in stored_forms.sources_of(transaction, form_id) if source.is_queued == queue}
    return digests, queue and stored_queue.last_id(transaction, form_id)


def _spare_ids(rows: int, attempt: int) -> int:
    """How many records people can save during an import before it must start again. Unused ids leave a gap."""
    if attempt == 0 and rows <= staging.PIECE_ROWS:
        return 0
    return max(rows // 10, 100) << min(attempt, 6)
