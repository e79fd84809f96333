"""What the form would answer in queued records."""

import math
from collections.abc import Sequence

from taskorder.assistant import suggester_of
from taskorder.forms.form import Field, Form
from taskorder.forms.records import Cell, Records
from taskorder.store import queue as stored
from taskorder.store.database import Transaction
from taskorder.store.drafts import Chosen
from taskorder.store.queue import Item
from taskorder.suggesting import coding
from taskorder.suggesting.coding import Proposals
from taskorder.suggesting.sureness import Bar
from taskorder.workspace import Workspace, answers, forms, identity, models
from taskorder.workspace.forms import StoredForm


class Proposer:
    """A form's model as it is now, for the queued records that nobody has begun."""

    def __init__(self, workspace: Workspace, form_id: int) -> None:
        self._workspace = workspace
        identity.ensure_indexed(workspace, form_id)
        self.stored = forms.get(workspace, form_id)
        self._suggester = suggester_of(models.current(workspace, self.stored))
        with workspace.reading() as transaction:
            self.item_ids = stored.untouched_ids(transaction, form_id)
        self.sample = self.items(self.item_ids[:: math.ceil(len(self.item_ids) / coding.SAMPLE) or 1])
        form = self.stored.form
        self.bar: Bar = coding.bar_for(
            self._suggester, self.stored.order, as_records(form, self.sample), form.settings.precision
        )

    def items(self, item_ids: Sequence[int]) -> list[Item]:
        with self._workspace.reading() as transaction:
            return items_with_ids(transaction, self.stored, item_ids)

    def proposals(self, items: Sequence[Item]) -> list[Proposals]:
        """Where a person has turned a proposal down, there is none."""
        found = coding.propose(self._suggester, self.stored.order, as_records(self.stored.form, items), self.bar)
        return [
            {field_id: each for field_id, each in own.items() if field_id not in item.reviewed}
            for item, own in zip(items, found, strict=True)
        ]


def items_with_ids(transaction: Transaction, form: StoredForm, item_ids: Sequence[int]) -> list[Item]:
    """With what the records of the same ids have already."""
    found = stored.with_ids(transaction, item_ids)
    items = (found[item_id] for item_id in item_ids if item_id in found)
    return identity.with_known(transaction, form, [item for item in items if item.form_id == form.id])


def as_records(form: Form, items: Sequence[Item]) -> Records:
    """With their settled answers. A value that is not on its list gets the id just beyond it."""
    settled = (item.settled for item in items)
    return Records.from_rows(form, [[_cell(field, own.get(field.id)) for field in form.fields] for own in settled])


def _cell(field: Field, chosen: Chosen) -> Cell:
    if isinstance(chosen, list) != field.is_choice:  # not answered, or queued before the field changed its kind
        chosen = answers.as_chosen(field, answers.from_chosen(field, chosen))
    if not isinstance(chosen, list):
        return chosen
    ids = (each if isinstance(each, int) else field.value_id(each) for each in chosen)
    return tuple(len(field.values) if each is None or each > len(field.values) else each for each in ids)
