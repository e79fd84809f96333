"""A form's lists: what its records say about them, and loading official ones."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from itertools import chain

from taskorder.forms import dependent_lists, editions
from taskorder.forms.code_list import Edition
from taskorder.forms.dependent_lists import ParentProposal
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.logic import proposing
from taskorder.forms.logic.history import notes_on_breaches
from taskorder.forms.logic.proposing import ProposedCondition
from taskorder.forms.records import Records
from taskorder.store import cursors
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


def load_edition(
    workspace: Workspace,
    form_id: int,
    field_ids: Collection[int],
    edition: Edition,
    successors: Sequence[tuple[str, str]] = (),
    closed: bool = True,
) -> list[str]:
    """Give some fields a code list, all or none of them, and return notes on what is left over."""

    notes: list[str] = []

    def loaded(form: Form) -> Form:
        notes.clear()
        for field_id in field_ids:
            form = form.with_field(editions.with_edition(form.fields[field_id], edition).with_choices(closed=closed))
            form, unmerged = editions.with_successors(form, field_id, successors)
            notes.extend(unmerged + editions.note_on_unlisted(form.fields[field_id]))
        return form

    forms.edit(workspace, form_id, loaded)
    return notes


def _state(workspace: Workspace, form: StoredForm) -> tuple[Hashable, ...]:
    """It changes with the form, and with any of its records."""
    with workspace.reading() as transaction:
        return (form.row.revision, *cursors.latest(transaction, form.id))


@cached
def _latest(workspace: Workspace, form_id: int, *state: Hashable) -> Records:
    return records.newest(workspace, form_id, records.EVERY, SAMPLE).records


@cached
def _proposed_conditions(workspace: Workspace, form_id: int, *state: Hashable) -> list[ProposedCondition]:
    return proposing.proposals(_latest(workspace, form_id, *state))


@cached
def _proposals(workspace: Workspace, form_id: int, *state: Hashable) -> list[ParentProposal]:
    return dependent_lists.proposals(_latest(workspace, form_id, *state))
