"""Using a form's models. A form always suggests: without a model that opens, it offers what was used most."""

from collections.abc import Sequence
from dataclasses import dataclass

from taskorder import assistant
from taskorder.assistant import Assistant
from taskorder.errors import InputError
from taskorder.models import archive, registry
from taskorder.models.linear import fit_most_frequent
from taskorder.models.model import Model
from taskorder.store import forms as stored_forms
from taskorder.store import models as stored
from taskorder.store.models import FileRole
from taskorder.store.models import Version as Version
from taskorder.workspace import Workspace, cached, records
from taskorder.workspace.forms import StoredForm

_COUNTED_RECORDS = 500
_KEPT_ADAPTATIONS = 4


@dataclass(frozen=True, eq=False)
class StoredTrial:
    model: Model
    held_out: list[int]
    """The ids of the records that it did not learn from."""


class _OpenedModel:
    """A stored model, with its assistants for the latest states of its form. They all share its weights."""

    def __init__(self, stored: Assistant) -> None:
        self._stored = stored
        self._adapted: dict[tuple[int, ...], Assistant] = {}

    def adapted(self, form: StoredForm, order: Sequence[int]) -> Assistant:
        key = (form.row.revision, *order)
        if (found := self._adapted.get(key)) is None:
            complete = dict.fromkeys([*order, *(field.id for field in form.form.choice_fields)])
            found = assistant.adapted(self._stored, form.form, list(complete))
            self._adapted = dict([*self._adapted.items(), (key, found)][-_KEPT_ADAPTATIONS:])
        return found


def assistant_for(workspace: Workspace, form: StoredForm, model_id: int | None, order: Sequence[int]) -> Assistant:
    """A stored model, or failing that the form's current one, for the form as it is now."""
    for candidate in (model_id, form.row.model_id):
        if candidate is not None and (opened := _open(workspace, candidate)):
            return opened.adapted(form, order)
    counted = records.newest(workspace, form.id, records.LEARNED_FROM, _COUNTED_RECORDS).records
    return Assistant(counted.form, fit_most_frequent(counted), order)


def current(workspace: Workspace, form: StoredForm) -> Assistant:
    return assistant_for(workspace, form, None, form.order)


def opens(workspace: Workspace, model_id: int | None) -> bool:
    return model_id is not None and _open(workspace, model_id) is not None


def versions(workspace: Workspace, form_id: int) -> dict[int, Version]:
    """By id, oldest first."""
    with workspace.reading() as transaction:
        return stored.versions(transaction, form_id)


def use(workspace: Workspace, form_id: int, model_id: int) -> None:
    """Roll back, or forward. Open drafts keep the version that they began with."""
    usable = opens(workspace, model_id)
    with workspace.writing() as transaction:
        if not usable or model_id not in stored.versions(transaction, form_id):
            raise InputError(f"This form has no version {model_id} that can be opened. Pick another, or retrain.")
        stored_forms.change(transaction, form_id, model_id=model_id)


def pack_trial(trial: StoredTrial) -> bytes:
    return archive.pack({"held_out": trial.held_out} | trial.model.to_parts())


@cached
def trial_of(workspace: Workspace, model_id: int) -> StoredTrial | None:
    with workspace.reading() as transaction:
        content = stored.content(transaction, model_id, FileRole.TRIAL)
    try:
        with archive.unpacked(content or b"", "The trial model") as parts:
            return StoredTrial(registry.from_parts(parts), parts["held_out"])
    except InputError:
        return None


@cached
def _open(workspace: Workspace, model_id: int) -> _OpenedModel | None:
    with workspace.reading() as transaction:
        content = stored.content(transaction, model_id, FileRole.MODEL)
    try:
        return _OpenedModel(assistant.from_bytes(content or b"", "This form's model"))
    except InputError:
        return None
