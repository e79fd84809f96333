"""Using a form's models. A form always suggests: without a model that opens, it offers what was used most."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock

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
from taskorder.workspace import Workspace, forms, records
from taskorder.workspace.forms import StoredForm

_COUNTED_RECORDS = 500
_opening = Lock()  # or every clerk's request would open a new model at once


@dataclass(frozen=True, eq=False)
class StoredTrial:
    model: Model
    held_out: list[int]
    """The ids of the records that it did not learn from."""


def assistant_for(workspace: Workspace, form: StoredForm, model_id: int | None, order: Sequence[int]) -> Assistant:
    """A stored model, or failing that the form's current one, for the form as it is now."""
    for candidate in (model_id, form.row.model_id):
        if candidate is not None and opens(workspace, candidate):
            return _adapted(workspace, form.id, form.row.revision, candidate, tuple(order))
    counted = records.newest(workspace, form.id, records.LEARNED_FROM, _COUNTED_RECORDS).records
    return Assistant(counted.form, fit_most_frequent(counted), order)


def current(workspace: Workspace, form: StoredForm) -> Assistant:
    return assistant_for(workspace, form, None, form.order)


def opens(workspace: Workspace, model_id: int | None) -> bool:
    with _opening:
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


@lru_cache(maxsize=2)
def trial_of(workspace: Workspace, model_id: int) -> StoredTrial | None:
    with workspace.reading() as transaction:
        content = stored.content(transaction, model_id, FileRole.TRIAL)
    try:
        with archive.unpacked(content or b"", "The trial model") as parts:
            return StoredTrial(registry.from_parts(parts), parts["held_out"])
    except InputError:
        return None


@lru_cache(maxsize=16)
def _adapted(workspace: Workspace, form_id: int, revision: int, model_id: int, order: tuple[int, ...]) -> Assistant:
    form, opened = forms.get(workspace, form_id).form, _open(workspace, model_id)
    assert opened is not None
    return assistant.adapted(opened, form, list(dict.fromkeys([*order, *(field.id for field in form.choice_fields)])))


@lru_cache(maxsize=8)
def _open(workspace: Workspace, model_id: int) -> Assistant | None:
    with workspace.reading() as transaction:
        content = stored.content(transaction, model_id, FileRole.MODEL)
    try:
        return assistant.from_bytes(content or b"", "This form's model")
    except InputError:
        return None
