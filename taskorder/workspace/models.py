"""Using a form's models. A form always suggests: without a model that opens, it offers what was used most."""

import math
import operator
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from taskorder.assistant_state import AssistantState
from taskorder.errors import InputError
from taskorder.models import archive, registry
from taskorder.models.linear import fit_most_frequent
from taskorder.models.model import Model
from taskorder.models.typed.ranker import Rankers
from taskorder.ordering import rules
from taskorder.runtime import plain
from taskorder.store import cursors
from taskorder.store import forms as stored_forms
from taskorder.store import models as stored
from taskorder.store.cursors import Cursor
from taskorder.store.database import Transaction
from taskorder.store.models import FileRole
from taskorder.suggesting.experience import Experience
from taskorder.suggesting.habits import PastAnswers
from taskorder.suggesting.sureness import Sureness
from taskorder.team.model_version import ModelVersion
from taskorder.workspace import Workspace, forms, records
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.observing import Observer

_COUNTED_RECORDS = 500
_TRIED_VALUES = 20
_TRIED_CHARACTERS = 2_000


@dataclass(frozen=True, eq=False)
class StoredTrial:
    model: Model
    held_out: list[int]
    """The ids of the records that it did not learn from."""
    rankers: Rankers


def current(workspace: Workspace, form: StoredForm) -> AssistantState:
    """The form's model, for the form as it is now, with every record since its training observed."""
    if form.row.model_id is not None and (observer := _open(workspace, form.row.model_id)):
        return observer.caught_up(workspace, form)
    with workspace.reading() as transaction:
        edition = (form.row.revision, *form.order, *cursors.latest(transaction, form.id))
    return workspace.form_cache.get((_counting, form.id), lambda: _counting(workspace, form), edition)


def for_draft(workspace: Workspace, form: StoredForm, draft_id: str) -> AssistantState:
    """Like `current`, but it may lack the records of the last few seconds."""
    if form.row.model_id is not None and (observer := _open(workspace, form.row.model_id)):
        return observer.steady_for(workspace, form, draft_id)
    return current(workspace, form)


def sureness(workspace: Workspace, form: StoredForm) -> Sureness:
    return current(workspace, form).sureness


def opens(workspace: Workspace, model_id: int | None) -> bool:
    return model_id is not None and _open(workspace, model_id) is not None


def is_whole(workspace: Workspace, model_id: int | None) -> bool:
    """Whether the model opens, and its trial model too. One that is not whole is due to be rebuilt."""
    if model_id is None or not opens(workspace, model_id):
        return False

    def has_its_trial() -> bool:
        version = _version(workspace, model_id)
        return version is not None and (version.is_young or trial_of(workspace, model_id) is not None)

    return workspace.form_cache.get((is_whole, model_id), has_its_trial)


def versions(workspace: Workspace, form_id: int) -> dict[int, ModelVersion]:
    """By id, oldest first."""
    with workspace.reading() as transaction:
        return stored.versions(transaction, form_id)


def use(workspace: Workspace, form_id: int, number: int) -> None:
    """Roll back, or forward, to the form's version with this number."""
    ids = {version.number: model_id for model_id, version in versions(workspace, form_id).items()}
    opened = _open(workspace, ids[number]) if number in ids else None
    with workspace.writing() as transaction:
        if not opened or ids[number] not in stored.versions(transaction, form_id):
            raise InputError(f"This form has no version {number} that can be opened. Pick another, or retrain.")
        put_to_use(
            transaction, forms.load(workspace, transaction, form_id), ids[number], opened.trained.suggester.typed_ids
        )


def put_to_use(transaction: Transaction, form: StoredForm, model_id: int, typed_ids: Collection[int]) -> StoredForm:
    """Return the form once it uses this model, with the model's typed fields in its order.

    An order that was proposed for the model before it is withdrawn.
    """
    changed = rules.with_typed_steps(form.form, typed_ids)
    order = form.row.field_order and rules.mended(changed, form.order)
    stored_forms.save(transaction, form.id, form.form, changed)
    stored_forms.change(transaction, form.id, model_id=model_id, field_order=order, proposed_order=None)
    return StoredForm(replace(form.row, model_id=model_id, field_order=order, proposed_order=None), changed)


def pack_trial(trial: StoredTrial) -> bytes:
    return archive.pack({"held_out": trial.held_out, "rankers": plain.dump(trial.rankers)} | trial.model.to_parts())


def trial_of(workspace: Workspace, model_id: int) -> StoredTrial | None:
    """None if it is damaged, or the model that it belongs to is."""
    if (opened := _open(workspace, model_id)) is None:
        return None
    form = opened.trained.form
    content = _content(workspace, model_id, FileRole.TRIAL)
    with suppress(InputError), archive.unpacked(content, "The trial model") as parts:
        rankers = plain.load(Rankers, parts.get("rankers", {}))
        trial = StoredTrial(registry.from_parts(parts), list(map(operator.index, parts["held_out"])), rankers)
        return (
            trial if trial.held_out and _works(AssistantState.of(form, trial.model, opened.trained.field_ids)) else None
        )
    return None


def _counting(workspace: Workspace, form: StoredForm) -> AssistantState:
    counted = records.newest(workspace, form.id, records.LEARNED_FROM, _COUNTED_RECORDS).records
    oldest_first = counted.take(np.arange(len(counted))[::-1])
    order = rules.mended(counted.form, form.order)
    experience = Experience(past=PastAnswers.of(oldest_first))
    return AssistantState.of(counted.form, fit_most_frequent(counted), order, experience=experience)


def _open(workspace: Workspace, model_id: int) -> Observer | None:
    def load() -> Observer | None:
        with suppress(InputError):
            loaded = AssistantState.from_bytes(_content(workspace, model_id, FileRole.MODEL), "This form's model")
            if (version := _version(workspace, model_id)) and _works(loaded):
                return Observer(loaded, Cursor(version.learned_to, version.last_change))
        return None

    return workspace.form_cache.get((Observer, model_id), load)


def _version(workspace: Workspace, model_id: int) -> ModelVersion | None:
    with workspace.reading() as transaction:
        return stored.version(transaction, model_id)


def _content(workspace: Workspace, model_id: int, role: FileRole) -> bytes:
    with workspace.reading() as transaction:
        return stored.content(transaction, model_id, role) or b""


def _works(tried: AssistantState) -> bool:
    """Whether it can fill a made-up record. Parts that do not fit each other fail here, and not in a person's request.

    This also builds the tables that a model makes at first use, so the cache counts their memory.
    """
    try:
        form = tried.form
        labels = (label for field in form.choice_fields for label in field.choices.values[:_TRIED_VALUES])
        text = " ".join(labels)[:_TRIED_CHARACTERS]
        entry = tried.start({field.name: text for field in form.evidence_fields})
        for field in (*form.choice_fields, *(form.fields[field_id] for field_id in tried.suggester.typed_ids)):
            step = entry.suggest(field.name, k=None)
            if not all(math.isfinite(each.probability) for each in step.suggestions):
                return False
            entry.answer(field.name, [])
    except Exception:
        return False
    return True
