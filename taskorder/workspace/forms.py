"""Finding forms, and changing them."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset, ChangesetState, Count, Details
from taskorder.changes.content import Arrival
from taskorder.errors import InputError, not_found
from taskorder.forms import edits
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.records import Records, used_ids
from taskorder.ordering import rules
from taskorder.runtime import plain
from taskorder.store import changesets, reservations
from taskorder.store import forms as stored
from taskorder.store import jobs as stored_jobs
from taskorder.store.database import Transaction
from taskorder.store.forms import FormRow
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, demos
from taskorder.workspace.changesets import staging
from taskorder.workspace.changesets.reports import ImportReport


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
        """The ids of the form's steps as they are asked. Until there is a learned order, it is the file's."""
        learned = self.row.field_order
        return rules.completed(self.form, learned) if learned else rules.mended(self.form, [])

    @property
    def is_demo(self) -> bool:
        return self.form.name in demos.DEMOS

    @property
    def reading(self) -> ReadOptions:
        return plain.load(ReadOptions, self.row.reading)


@dataclass(frozen=True, kw_only=True)
class FirstFile:
    name: str
    digest: str
    author: str | None = None
    declared: Mapping[str, Collection[str]] = dataclasses.field(default_factory=dict)
    """By field name, the values that its settings list. They stay on the lists if the import is undone."""
    examples: Collection[int] = ()
    """The positions of a demo's records that are kept from training."""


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
    records, examples = demos.read(workspace, name)
    first = FirstFile(name=demos.DEMOS[name].file, digest=f"demo:{name}", examples=examples)
    with suppress(NameTakenError):  # another tab may have been quicker
        add(workspace, records, first, ReadOptions(separator="|"))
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
    file: FirstFile | None,
    reading: ReadOptions,
    order: Sequence[int] | None = None,
) -> tuple[int, ImportReport]:
    """Make a form with its records, and return its id. It appears once all of them are stored."""
    form = records.form
    _check(form)
    examples = file.examples if file else ()
    while True:
        with workspace.writing() as transaction:
            _check_name_is_free(transaction, form.name, may_be_demo=bool(examples))
            form_id = stored.add_hidden(transaction, form, plain.dump(reading))
            stored.change(transaction, form_id, field_order=order and rules.mended(form, order))
            changeset = changesets.add(transaction, _first_changeset(form_id, records, file))
            reservation = reservations.begin(transaction, form_id, changeset.id, len(records), spare=0)
        with suppress(reservations.OvertakenError), staging.tidying_up(workspace, reservation):
            report = ImportReport(form, Act.FILE, len(records), reading_notes=list(records.notes))
            contents = report.new_records(changeset, (Change(answers=dict(enumerate(row))) for row in records.rows()))
            marked = (
                replace(own, arrival=Arrival.EXAMPLE) if at in examples else own for at, own in enumerate(contents)
            )
            staging.store(workspace, form, changeset, reservation, marked)
            with workspace.writing() as transaction:
                _check_name_is_free(transaction, form.name, may_be_demo=bool(examples))
                reservations.publish(transaction, reservation)
                details = replace(changeset.details, notes=tuple(report.notes))
                changesets.update(
                    transaction, replace(changeset, state=ChangesetState.DONE, listed=bool(file), details=details)
                )
                stored.reveal(transaction, form_id, form.name)
            return form_id, report


def edit(
    workspace: Workspace,
    form_id: int,
    change: Callable[[Form], Form],
    order: Sequence[int] | None = None,
    *,
    reading: ReadOptions | None = None,
    is_outdated: Callable[[Transaction], bool] | None = None,
) -> None:
    """Apply a change to the form as it is now, so that it undoes nobody else's. The order bends to new rules.

    That can be slow, so it is done before the lock is taken, and again under it only if the form has moved on, or if
    `is_outdated` says that something else has.
    """
    seen = get(workspace, form_id).form
    _check(form := change(seen))
    with workspace.writing() as transaction:
        old = load(workspace, transaction, form_id)
        if (is_outdated and is_outdated(transaction)) or old.form is not seen:
            _check(form := change(old.form))
        edits.check_change(old.form, form)
        if form.name != old.form.name:
            _check_name_is_free(transaction, form.name, may_be_demo=False)
        stored.save(transaction, form_id, old.form, form)
        if order is not None:
            stored.change(transaction, form_id, field_order=rules.mended(form, order), proposed_order=None)
        elif old.row.field_order:
            stored.change(transaction, form_id, field_order=rules.mended(form, old.order))
        if reading:
            stored.change(transaction, form_id, reading=plain.dump(reading))


def edit_field(workspace: Workspace, form_id: int, field_id: int, change: Callable[[Field], Field]) -> None:
    edit(workspace, form_id, lambda form: form.with_field(change(form.fields[field_id])))


def edit_settings(workspace: Workspace, form_id: int, **changes: object) -> None:
    edit(
        workspace,
        form_id,
        lambda form: replace(form, settings=plain.load(type(form.settings), vars(form.settings) | changes)),
    )


def set_order(workspace: Workspace, form_id: int, order: Sequence[int]) -> None:
    """For new drafts. This also settles any order that training proposed."""
    edit(workspace, form_id, lambda form: form, order)


def as_xlsform(form: StoredForm) -> bytes:
    from taskorder.tables.xlsform import writing  # slow to load

    return writing.write(form.form, form.order)


def delete(workspace: Workspace, form_id: int) -> None:
    """Delete a form with its records, drafts and models. It vanishes at once, and its rows go piece by piece."""
    with workspace.writing() as transaction:
        stored_jobs.forget_form(transaction, form_id)
        reservations.abandon(transaction, form_id=form_id)
        stored.hide(transaction, form_id)
    staging.sweep(workspace)


def _first_changeset(form_id: int, records: Records, file: FirstFile | None) -> Changeset:
    changeset = Changeset(form_id=form_id, act=Act.FILE, author=None, state=ChangesetState.STAGING)
    if file is None:
        return changeset
    brought = {}
    for field in (field for field in records.form.choice_fields if not field.choices.closed):
        stated = file.declared.get(field.name, ())
        brought[field.id] = frozenset(
            used_ids(records.columns[field.id]).difference(map(field.choices.value_id, stated))
        )
    details = Details(file_name=file.name, new_values=brought)
    return replace(
        changeset, author=file.author, digest=file.digest, counts=Counter({Count.ADDED: len(records)}), details=details
    )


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
