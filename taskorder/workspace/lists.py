"""A form's lists: what its records say about them, and loading official ones."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from itertools import chain

from taskorder.forms import dependent_lists, editions, edits
from taskorder.forms.code_list import Edition
from taskorder.forms.dependent_lists import ParentProposal
from taskorder.forms.form import Field, Form
from taskorder.forms.logic import proposing
from taskorder.forms.logic.history import notes_on_breaches
from taskorder.forms.logic.proposing import ProposedCondition
from taskorder.forms.records import Records
from taskorder.store import records as stored_records
from taskorder.workspace import Workspace, cached, forms, records
from taskorder.workspace.forms import StoredForm

SAMPLE = 20_000


def proposals(workspace: Workspace, form: StoredForm) -> list[ParentProposal]:
    return _proposals(workspace, form.id, *_state(workspace, form))


def uses(workspace: Workspace, form: StoredForm, field: Field) -> Counter[int]:
    sample = _latest(workspace, form.id, *_state(workspace, form))
    return Counter(chain.from_iterable(filter(None, sample.columns[field.id])))


def proposed_conditions(workspace: Workspace, form: StoredForm) -> list[ProposedCondition]:
    """An XLSForm has stated its conditions, so none are guessed for it."""
    return [] if form.form.xlsform else _proposed_conditions(workspace, form.id, *_state(workspace, form))


def breaches(workspace: Workspace, form_id: int, field_id: int) -> list[str]:
    """Say how many of the latest records break one field's condition or checks."""
    return notes_on_breaches(_latest(workspace, form_id, *_state(workspace, forms.get(workspace, form_id))), [field_id])


def set_parent(workspace: Workspace, form_id: int, field_id: int, parent_id: int | None) -> None:
    """What goes with what is taken from all the records."""
    form = forms.get(workspace, form_id).form
    if form.fields[field_id].parent == parent_id:
        return
    under = {}
    if parent_id is not None:
        with workspace.reading() as transaction:
            form = forms.load(workspace, transaction, form_id).form
            _, rows = stored_records.all_cells(transaction, form_id, form, records.EVERY)
        unmerged = replace(form, fields=tuple(replace(field, merged={}) for field in form.fields))
        history = Records.from_rows(unmerged, rows)
        under = dependent_lists.belonging(history, form.fields[parent_id], form.fields[field_id])
    forms.edit(workspace, form_id, lambda now: edits.with_parent(now, field_id, parent_id, under))


def load_edition(
    workspace: Workspace,
    form_id: int,
    field_ids: Collection[int],
    edition: Edition,
    successors: Sequence[tuple[str, str]] = (),
    closed: bool = True,
) -> list[str]:
    """Give some fields a code list, all or none of them, and return notes on what is left over."""

    def loaded(form: Form) -> tuple[Form, list[str]]:
        notes = []
        for field_id in field_ids:
            form = form.with_field(replace(editions.with_edition(form.fields[field_id], edition), closed=closed))
            form, unmerged = editions.with_successors(form, field_id, successors)
            notes += unmerged + editions.note_on_unlisted(form.fields[field_id])
        return form, notes

    seen = forms.get(workspace, form_id).form
    planned, notes = loaded(seen)  # slow for a long list, so it is done again under the lock only if need be
    forms.edit(workspace, form_id, lambda now: planned if now is seen else loaded(now)[0])
    return notes


def _state(workspace: Workspace, form: StoredForm) -> tuple[Hashable, ...]:
    """It changes with the form, and with any of its records."""
    with workspace.reading() as transaction:
        changed = stored_records.last_change(transaction, form.id)
    return (form.row.revision, changed, *records.ids(workspace, form.id, records.EVERY, 1))


@cached
def _latest(workspace: Workspace, form_id: int, *state: Hashable) -> Records:
    return records.newest(workspace, form_id, records.EVERY, SAMPLE).records


@cached
def _proposed_conditions(workspace: Workspace, form_id: int, *state: Hashable) -> list[ProposedCondition]:
    return proposing.proposals(_latest(workspace, form_id, *state))


@cached
def _proposals(workspace: Workspace, form_id: int, *state: Hashable) -> list[ParentProposal]:
    return dependent_lists.proposals(_latest(workspace, form_id, *state))
