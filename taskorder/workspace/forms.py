"""Finding forms, and changing them."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from taskorder.errors import InputError, not_found
from taskorder.forms import edits
from taskorder.forms.form import Field, Form, Kind
from taskorder.forms.records import Cell, Records
from taskorder.ordering import rules
from taskorder.runtime import plain
from taskorder.store import forms as stored
from taskorder.store import imports
from taskorder.store import jobs as stored_jobs
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.forms import FormRow
from taskorder.store.forms import Source as Source
from taskorder.store.schema import now
from taskorder.store.searching import Selection
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, demos, staging

_LONGEST_WRITE = timedelta(minutes=1)


class NameTakenError(InputError):
    """Another form has that name."""


@dataclass(frozen=True)
class StoredForm:
    row: FormRow
    form: Form

    @property
    def id(self) -> int:
        return self.row.id

    @property
    def order(self) -> list[int]:
        """The ids of the choice fields as they are asked. Until there is a learned order, it is the file's."""
        return self.row.field_order or rules.mended(self.form, [])

    @property
    def is_demo(self) -> bool:
        return self.form.name in demos.DEMOS

    @property
    def reading(self) -> ReadOptions:
        return plain.load(ReadOptions, self.row.reading)


def names(workspace: Workspace) -> list[str]:
    """The user's own forms, then the demo forms."""
    return [*(each.form.name for each in every(workspace) if not each.is_demo), *demos.DEMOS]


def every(workspace: Workspace) -> list[StoredForm]:
    """A demo form is among them once it has been opened."""
    with workspace.reading() as transaction:
        return [_with_form(workspace, transaction, row) for row in stored.all_rows(transaction)]


def named(workspace: Workspace, name: str) -> StoredForm:
    """A demo form is imported the first time that it is asked for."""
    with workspace.reading() as transaction:
        if row := _row_named(transaction, name):
            return _with_form(workspace, transaction, row)
    if name not in demos.DEMOS:
        raise not_found("form", name, names(workspace))
    records, examples = demos.read(name)
    source = Source(f"demo:{name}", f"{name}.csv.gz", len(records), list(records.notes))
    with suppress(NameTakenError):  # another tab may have been quicker
        add(workspace, records, source, ReadOptions(separator="|"), None, examples)
    return named(workspace, name)


def get(workspace: Workspace, form_id: int) -> StoredForm:
    with workspace.reading() as transaction:
        return load(workspace, transaction, form_id)


def load(workspace: Workspace, transaction: Transaction, form_id: int) -> StoredForm:
    """The form as a transaction sees it. Call this before the transaction changes the form, not after."""
    rows = {row.id: row for row in stored.all_rows(transaction)}
    if form_id not in rows:
        raise not_found("form", form_id, (row.name for row in rows.values()))
    return _with_form(workspace, transaction, rows[form_id])


def add(
    workspace: Workspace,
    records: Records,
    source: Source | None,
    reading: ReadOptions,
    author: str | None,
    examples: Collection[int] = (),
    order: Sequence[int] | None = None,
) -> int:
    """Make a form with its records. It appears once all of them are stored."""
    form = records.form
    _check(form)
    while True:
        with workspace.writing() as transaction:
            _check_name_is_free(transaction, form.name, may_be_demo=bool(examples))
            form_id = stored.add_hidden(transaction, form, plain.dump(reading))
            stored.change(transaction, form_id, field_order=order and rules.mended(form, order))
            reservation = imports.begin(transaction, form_id, len(records), spare=0, queued=False)
        with suppress(imports.OvertakenError), staging.tidying_up(workspace, reservation):
            staging.store(workspace, reservation, staging.record_rows(reservation, records, author, examples))
            with workspace.writing() as transaction:
                _check_name_is_free(transaction, form.name, may_be_demo=bool(examples))
                staging.publish(transaction, reservation, source)
                stored.reveal(transaction, form_id, form.name)
            return form_id


def edit(
    workspace: Workspace, form_id: int, change: Callable[[Form], Form], order: Sequence[int] | None = None
) -> None:
    """Apply a change to the form as it is now, so that it undoes nobody else's. The order bends to new rules."""
    with workspace.writing() as transaction:
        old = load(workspace, transaction, form_id)
        _replace(transaction, old, change(old.form), order)


def edit_field(workspace: Workspace, form_id: int, field_id: int, change: Callable[[Field], Field]) -> None:
    edit(workspace, form_id, lambda form: form.with_field(change(form.fields[field_id])))


def set_kind(workspace: Workspace, form_id: int, field_id: int, kind: Kind) -> None:
    """Change a field's kind, if its stored cells allow it. Only the latest of them are read under the lock."""

    def cells_in(transaction: Transaction, form: Form, since: datetime | None) -> set[Cell]:
        selections = (Selection(deleted=deleted, since=since) for deleted in (False, True))
        rows = (row for each in selections for row in stored_records.all_cells(transaction, form_id, form, each)[1])
        return {row[field_id] for row in rows if field_id < len(row)}

    began = now() - _LONGEST_WRITE
    with workspace.reading() as transaction:
        seen = load(workspace, transaction, form_id).form
        if seen.fields[field_id].kind is kind:
            return
        files = stored.sources_of(transaction, form_id)
        cells = cells_in(transaction, seen, None)
    with workspace.writing() as transaction:
        old = load(workspace, transaction, form_id)
        has_new_file = len(stored.sources_of(transaction, form_id)) != len(files)
        cells |= cells_in(transaction, old.form, None if has_new_file else began)
        _replace(transaction, old, old.form.with_field(edits.with_kind(old.form.fields[field_id], kind, cells)), None)


def edit_settings(workspace: Workspace, form_id: int, **changes: object) -> None:
    edit(
        workspace,
        form_id,
        lambda form: replace(form, settings=plain.load(type(form.settings), vars(form.settings) | changes)),
    )


def set_order(workspace: Workspace, form_id: int, order: Sequence[int]) -> None:
    """For new drafts. This also settles any order that training proposed."""
    edit(workspace, form_id, lambda form: form, order)


def sources(workspace: Workspace, form_id: int) -> list[Source]:
    with workspace.reading() as transaction:
        return stored.sources_of(transaction, form_id)


def as_xlsform(form: StoredForm) -> bytes:
    from taskorder.tables.xlsform import writing  # slow to load

    return writing.write(form.form, form.order)


def delete(workspace: Workspace, form_id: int) -> None:
    """Delete a form with its records, drafts and models. It vanishes at once, and its rows go piece by piece."""
    with workspace.writing() as transaction:
        stored_jobs.forget_form(transaction, form_id)
        imports.abandon(transaction, form_id=form_id)
        stored.hide(transaction, form_id)
    staging.sweep(workspace)


def _replace(transaction: Transaction, old: StoredForm, form: Form, order: Sequence[int] | None) -> None:
    _check(form)
    if form.name != old.form.name:
        _check_name_is_free(transaction, form.name, may_be_demo=False)
    stored.save(transaction, old.id, old.form, form)
    if order is not None:
        stored.change(transaction, old.id, field_order=rules.mended(form, order), proposed_order=None)
    elif old.row.field_order:
        stored.change(transaction, old.id, field_order=rules.mended(form, old.order))


def _with_form(workspace: Workspace, transaction: Transaction, row: FormRow) -> StoredForm:
    """Every answer needs its form, which can have thousands of values. Its revision tells when to load it anew."""
    form = workspace.form_cache.get((Form, row.id), lambda: stored.load(transaction, row), row.revision)
    return StoredForm(row, form)


def _row_named(transaction: Transaction, name: str) -> FormRow | None:
    return next((row for row in stored.all_rows(transaction) if row.name == name), None)


def _check(form: Form) -> None:
    edits.check(form)
    rules.constraints_of(form)


def _check_name_is_free(transaction: Transaction, name: str, may_be_demo: bool) -> None:
    if _row_named(transaction, name) or (name in demos.DEMOS and not may_be_demo):
        raise NameTakenError(f'There is a form named "{name}" already. Choose another name.')
