"""What a form's records say about its lists."""

from collections import Counter
from dataclasses import replace
from itertools import chain

from taskorder.forms import dependent_lists
from taskorder.forms.dependent_lists import Proposal
from taskorder.forms.form import Field
from taskorder.forms.records import Records
from taskorder.workspace import Workspace, cached, forms, records
from taskorder.workspace.forms import StoredForm

SAMPLE = 20_000


def proposals(workspace: Workspace, form: StoredForm) -> list[Proposal]:
    return _proposals(workspace, form.id, *_edition(workspace, form))


def uses(workspace: Workspace, form: StoredForm, field: Field) -> Counter[int]:
    sample = _latest(workspace, form.id, *_edition(workspace, form))
    return Counter(chain.from_iterable(filter(None, sample.columns[field.id])))


def set_parent(workspace: Workspace, form_id: int, field_id: int, parent_id: int | None) -> None:
    """What goes with what is taken from all the records."""
    if forms.get(workspace, form_id).form.fields[field_id].parent == parent_id:
        return
    under = {}
    if parent_id is not None:
        history = records.load(workspace, form_id, records.BY_PEOPLE)
        under = dependent_lists.belonging(history, history.form.fields[parent_id], history.form.fields[field_id])
    forms.edit_field(workspace, form_id, field_id, lambda field: replace(field, parent=parent_id, under=under))


def _edition(workspace: Workspace, form: StoredForm) -> tuple[int, ...]:
    """It changes with the form, and with each new record."""
    return (form.row.revision, *records.ids(workspace, form.id, records.EVERY, 1))


@cached
def _latest(workspace: Workspace, form_id: int, *edition: int) -> Records:
    return records.newest(workspace, form_id, records.EVERY, SAMPLE).records


@cached
def _proposals(workspace: Workspace, form_id: int, *edition: int) -> list[Proposal]:
    return dependent_lists.proposals(_latest(workspace, form_id, *edition))
