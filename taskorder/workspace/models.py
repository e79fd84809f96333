"""Training a form, and using its models."""

from collections.abc import Sequence
from functools import lru_cache

from taskorder import assistant, jobs
from taskorder.assistant import Assistant
from taskorder.form import Form
from taskorder.progress import Progress
from taskorder.store import forms as stored_forms
from taskorder.store import models as stored
from taskorder.workspace import Workspace, records


def ensure_training(workspace: Workspace, form_id: int, again: bool = False) -> jobs.Job:
    return jobs.ensure(workspace, f"train:{form_id}", train_form, again=again, form_id=form_id)


def train_form(workspace: Workspace, progress: Progress, form_id: int) -> int:
    """Train a model, and make it and its order the form's. Returns the model's id."""
    history = records.load(workspace, form_id, records.LEARNED_FROM)
    trained = assistant.train(history, progress=progress)
    content = assistant.to_bytes(trained)
    with workspace.writing() as transaction:
        stored_forms.set_order(transaction, form_id, [history.form.field(name).id for name in trained.order])
        return stored.add(transaction, form_id, content)


def assistant_for(workspace: Workspace, model_id: int, form: Form, order: Sequence[int]) -> Assistant:
    """A stored model, for the form as it is now."""
    return assistant.adapted(_load(workspace, model_id), form, order)


@lru_cache(maxsize=8)
def _load(workspace: Workspace, model_id: int) -> Assistant:
    with workspace.reading() as transaction:
        return assistant.from_bytes(stored.content(transaction, model_id), "This form's model")
