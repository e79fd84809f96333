"""Turning a form's sentence encoder on and off, and keeping the vectors that it makes."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from taskorder.forms.settings import ModelName
from taskorder.models.text import encoder
from taskorder.store import vectors as stored
from taskorder.workspace import Workspace, forms, records
from taskorder.workspace.forms import StoredForm

DEFAULT_MEGABYTES = 24
"""What the default encoder takes to download. It is stated here, so that no page asks the hub unbidden."""
LITTLE_HISTORY = 1000
_STORED_AT_ONCE = 500


def could_help(form: StoredForm) -> bool:
    return bool(form.form.evidence_fields and form.form.choice_fields) and form.form.settings.model is ModelName.DEFAULT


def is_proposed(workspace: Workspace, form: StoredForm) -> bool:
    """It gains most on a form with little history."""
    known = records.ids(workspace, form.id, records.LEARNED_FROM, LITTLE_HISTORY)
    return could_help(form) and not form.form.settings.encoder and len(known) < LITTLE_HISTORY


def problem(form: StoredForm) -> str | None:
    """Why the encoder that the form asks for cannot be used on this machine."""
    return encoder.problem_with(name) if (name := form.form.settings.encoder) else None


def download_size(name: str) -> int:
    """Return how many bytes turning an encoder on would fetch."""
    return encoder.download_size(name)


def turn_on(workspace: Workspace, form_id: int, name: str) -> None:
    """Download the encoder if need be. The form changes only once it works, and is then due for training."""
    name = encoder.full_name(name.strip())
    encoder.download(name)
    if failure := encoder.problem_with(name):
        raise encoder.EncoderError(failure)
    forms.edit_settings(workspace, form_id, encoder=name)


def turn_off(workspace: Workspace, form_id: int) -> None:
    forms.edit_settings(workspace, form_id, encoder="")


@contextmanager
def stored_vectors(workspace: Workspace, form: StoredForm) -> Iterator[None]:
    """Within this, the encoder takes the form's stored vectors. The new ones are stored at the end."""
    with workspace.reading() as transaction:
        contents = stored.of_form(transaction, form.id) if form.form.settings.encoder else {}
    known = {key: np.frombuffer(content, np.float32) for key, content in contents.items()}
    with encoder.remembering(known):
        yield
    new = [(key, vector.tobytes()) for key, vector in known.items() if key not in contents]
    for start in range(0, len(new), _STORED_AT_ONCE):
        with workspace.database.writing_piece() as transaction:
            forms.load(workspace, transaction, form.id)  # it may have been deleted meanwhile
            stored.put(transaction, form.id, dict(new[start : start + _STORED_AT_ONCE]))
