"""Using a form's models. A form always suggests: without a model that opens, it offers what was used most."""

import math
import operator
from collections.abc import Sequence
from contextlib import suppress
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
from taskorder.workspace import Workspace, records
from taskorder.workspace.forms import StoredForm

_COUNTED_RECORDS = 500
_KEPT_ADAPTATIONS = 4
_TRIED_VALUES = 20
_TRIED_CHARACTERS = 2_000


@dataclass(frozen=True, eq=False)
class StoredTrial:
    model: Model
    held_out: list[int]
    """The ids of the records that it did not learn from."""


class _OpenedModel:
    """A stored model, with its assistants for the latest orders of its form. They all share its weights."""

    def __init__(self, stored: Assistant) -> None:
        self.stored = stored
        self._adapted: dict[tuple[int, ...], Assistant] = {}

    def adapted(self, form: StoredForm, order: Sequence[int]) -> Assistant:
        key = (form.row.revision, *order)
        if (found := self._adapted.get(key)) is None:
            complete = dict.fromkeys([*order, *(field.id for field in form.form.choice_fields)])
            found = assistant.adapted(self.stored, form.form, list(complete))
            up_to_date = [(other, each) for other, each in self._adapted.items() if other[0] == form.row.revision]
            self._adapted = dict([*up_to_date, (key, found)][-_KEPT_ADAPTATIONS:])
        return found


def assistant_for(workspace: Workspace, form: StoredForm, order: Sequence[int]) -> Assistant:
    """The form's current model, for the form as it is now."""
    if form.row.model_id is not None and (opened := _open(workspace, form.row.model_id)):
        return opened.adapted(form, order)
    counted = records.newest(workspace, form.id, records.LEARNED_FROM, _COUNTED_RECORDS).records
    return Assistant(counted.form, fit_most_frequent(counted), order)


def current(workspace: Workspace, form: StoredForm) -> Assistant:
    return assistant_for(workspace, form, form.order)


def opens(workspace: Workspace, model_id: int | None) -> bool:
    return model_id is not None and _open(workspace, model_id) is not None


def is_whole(workspace: Workspace, model_id: int | None) -> bool:
    """Whether the model opens, and its trial model too. One that is not whole is due to be rebuilt."""
    if model_id is None:
        return False
    return workspace.form_cache.get((is_whole, model_id), lambda: trial_of(workspace, model_id) is not None)


def versions(workspace: Workspace, form_id: int) -> dict[int, Version]:
    """By id, oldest first."""
    with workspace.reading() as transaction:
        return stored.versions(transaction, form_id)


def use(workspace: Workspace, form_id: int, model_id: int) -> None:
    """Roll back, or forward."""
    usable = opens(workspace, model_id)
    with workspace.writing() as transaction:
        if not usable or model_id not in stored.versions(transaction, form_id):
            raise InputError(f"This form has no version {model_id} that can be opened. Pick another, or retrain.")
        stored_forms.change(transaction, form_id, model_id=model_id)


def pack_trial(trial: StoredTrial) -> bytes:
    return archive.pack({"held_out": trial.held_out} | trial.model.to_parts())


def trial_of(workspace: Workspace, model_id: int) -> StoredTrial | None:
    """None if it is damaged, or the model that it belongs to is."""
    if (opened := _open(workspace, model_id)) is None:
        return None
    form = assistant.suggester_of(opened.stored).form
    content = _content(workspace, model_id, FileRole.TRIAL)
    with suppress(InputError), archive.unpacked(content, "The trial model") as parts:
        trial = StoredTrial(registry.from_parts(parts), list(map(operator.index, parts["held_out"])))
        order = [form.field(name).id for name in opened.stored.order]
        return trial if trial.held_out and _works(Assistant(form, trial.model, order)) else None
    return None


def _open(workspace: Workspace, model_id: int) -> _OpenedModel | None:
    def load() -> _OpenedModel | None:
        with suppress(InputError):
            loaded = assistant.from_bytes(_content(workspace, model_id, FileRole.MODEL), "This form's model")
            return _OpenedModel(loaded) if _works(loaded) else None
        return None

    return workspace.form_cache.get((_OpenedModel, model_id), load)


def _content(workspace: Workspace, model_id: int, role: FileRole) -> bytes:
    with workspace.reading() as transaction:
        return stored.content(transaction, model_id, role) or b""


def _works(tried: Assistant) -> bool:
    """Whether it can fill a made-up record. Parts that do not fit each other fail here, and not in a person's request.

    This also builds the tables that a model makes at first use, so the cache counts their memory.
    """
    try:
        form = assistant.suggester_of(tried).form
        labels = (label for field in form.choice_fields for label in field.values[:_TRIED_VALUES])
        text = " ".join(labels)[:_TRIED_CHARACTERS]
        entry = tried.start({field.name: text for field in form.evidence_fields})
        for field in form.choice_fields:
            step = entry.suggest(field.name, k=None)
            if not all(math.isfinite(each.probability) for each in step.suggestions):
                return False
            entry.answer(field.name, [])
    except Exception:
        return False
    return True
