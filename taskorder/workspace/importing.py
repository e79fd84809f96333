"""Files into the workspace: as a new form, as more records of a form, or into its queue. Each is all or nothing."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count
from pathlib import Path

from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.runtime import files
from taskorder.store import forms as stored_forms
from taskorder.store import imports
from taskorder.store import queue as stored_queue
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.imports import OvertakenError, Reservation
from taskorder.store.searching import Selection
from taskorder.tables import matching
from taskorder.tables.options import ReadOptions
from taskorder.tables.reading import Reading as Reading
from taskorder.tables.reading import form_name, read_content
from taskorder.tables.settings_file import SettingsFile, falling_back
from taskorder.tables.xlsform import surveys
from taskorder.tables.xlsform.answers import as_history
from taskorder.workspace import Workspace, answers, forms, staging
from taskorder.workspace.forms import Source, StoredForm

QUEUED = "queue:"
"""Begins the digest of a file that went into the queue."""
_MOST_RENUMBERINGS = 2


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
    try:
        return create(workspace, replace(records, form=replace(records.form, name=name)), file, options, order=order)
    except forms.NameTakenError:  # another import made the form meanwhile
        return add_file(workspace, forms.named(workspace, name).id, file, options)


def with_answers(imported: Records, file: File) -> Records:
    """Read exported answers for a form that was just imported from an XLSForm."""
    records = surveys.answers_to(imported.form, file.content, file.name, ReadOptions())
    return replace(records, notes=(*imported.notes, *records.notes))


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
    form_id = forms.add(workspace, records, source, options, author, order=order)
    return Imported(forms.get(workspace, form_id), len(records), records.notes)


def create_empty(workspace: Workspace, form: Form, options: ReadOptions | None = None) -> StoredForm:
    form_id = forms.add(workspace, Records.from_rows(form, []), None, options or ReadOptions(), None)
    return forms.get(workspace, form_id)


def add_file(
    workspace: Workspace, form_id: int, file: File, options: ReadOptions, author: str | None = None, queue: bool = False
) -> Imported:
    """Add a file's records to a form, or to its queue. An import that is overtaken by another starts again."""
    attempt = 0
    while True:
        with suppress(OvertakenError):
            return _try_adding(workspace, form_id, file, options, author, queue, attempt)
        attempt += 1


def _try_adding(
    workspace: Workspace, form_id: int, file: File, options: ReadOptions, author: str | None, queue: bool, attempt: int
) -> Imported:
    digest = (QUEUED if queue else "") + file.digest(options)
    with workspace.reading() as transaction:
        seen = forms.load(workspace, transaction, form_id)
        digests = _digests(transaction, form_id, queue)
        if digest in digests:
            return Imported(seen, 0, (f"{file.name} was imported into this form before, so nothing was added.",))
        known = [] if queue else stored_records.all_cells(transaction, form_id, seen.form, Selection())[1]
    read = matching.read_for(seen.form, file.content, file.name, falling_back(options, seen.reading), queue)
    records = matching.fitted(read, seen.form)
    if not queue:
        records = matching.without_repeats(as_history(records), Records.from_rows(records.form, known))
    source = Source(digest, file.name, len(records), list(records.notes))

    with workspace.writing() as transaction:
        forms.load(workspace, transaction, form_id)  # it may have been deleted
        if _digests(transaction, form_id, queue) != digests:
            raise OvertakenError
        spare = 0 if queue else _spare_ids(len(records), attempt)
        reservation = imports.begin(transaction, form_id, len(records), spare, queued=queue)
    with staging.tidying_up(workspace, reservation):
        if queue:
            _add_to_queue(workspace, reservation, seen.form, records, source)
        else:
            _add_records(workspace, reservation, seen.form, records, source, author)
    return Imported(forms.get(workspace, form_id), len(records), records.notes)


def _digests(transaction: Transaction, form_id: int, queue: bool) -> set[str]:
    """The digests of the files that went into a form's queue, or else into its records."""
    sources = stored_forms.sources_of(transaction, form_id)
    return {source.digest for source in sources if source.digest.startswith(QUEUED) == queue}


def _spare_ids(rows: int, attempt: int) -> int:
    """How many records people can save during an import before it must start again. Unused ids leave a gap."""
    if attempt == 0 and rows <= staging.PIECE_ROWS:
        return 0
    return max(rows // 10, 100) << min(attempt, 6)


def _add_to_queue(workspace: Workspace, reservation: Reservation, seen: Form, records: Records, source: Source) -> None:
    """New values stay labels. They join the lists only when a person saves them."""
    planned = replace(seen, fields=(*seen.fields, *records.form.fields[len(seen.fields) :]))
    given = ([answers.as_chosen(field, row[field.name]) for field in planned.fields] for row in records.answers())
    staging.store(workspace, reservation, stored_queue.imported_rows(reservation, given))
    with workspace.writing() as transaction:
        current = forms.load(workspace, transaction, reservation.form_id).form
        grown, _ = staging.carried_over(seen, planned, current)
        stored_forms.save(transaction, reservation.form_id, current, grown)
        staging.publish(transaction, reservation, source)


def _add_records(
    workspace: Workspace, reservation: Reservation, seen: Form, records: Records, source: Source, author: str | None
) -> None:
    """If people's new values took the ids that were meant for the file's, the records with those are stored again."""
    staging.store(workspace, reservation, staging.record_rows(reservation, records, author))
    for renumberings in count():
        with workspace.writing() as transaction:
            imports.go_on(transaction, reservation)
            current = forms.load(workspace, transaction, reservation.form_id).form
            grown, moves = staging.carried_over(seen, records.form, current)
            if not moves:
                stored_forms.save(transaction, reservation.form_id, current, grown)
                staging.publish(transaction, reservation, source)
                return
            if renumberings >= _MOST_RENUMBERINGS:  # the lists grow too fast to catch up, so take the ids now
                stored_forms.save(transaction, reservation.form_id, current, grown)
                current = grown
        renumbered = staging.moved(records, grown, moves)
        changed = (old != new for old, new in zip(records.rows(), renumbered.rows(), strict=True))
        staging.store(workspace, reservation, compress(staging.record_rows(reservation, renumbered, author), changed))
        seen = replace(current, fields=current.fields[: len(renumbered.columns)])
        records = renumbered
