"""All the values that a field offers. A page fetches a long list once, and not with every step."""

import hashlib
from dataclasses import dataclass

from taskorder.forms.form import Field, value_key
from taskorder.forms.records import Answer
from taskorder.forms.value_search import rows_are_numbered, search_key
from taskorder.workspace import Workspace, models
from taskorder.workspace.forms import StoredForm


@dataclass(frozen=True)
class Listing:
    search_keys: dict[str, str]
    """By label, in alphabetical order."""
    numbered: bool
    digest: str
    """It changes with the labels."""


def of_field(workspace: Workspace, form: StoredForm, field: Field, parent_answer: Answer) -> Listing:
    def make() -> Listing:
        known = {} if field.parent is None else {form.form.fields[field.parent].name: parent_answer}
        step = models.current(workspace, form).start(known).suggest(field.name, k=None)
        labels = sorted((each.value for each in step.suggestions), key=value_key)
        digest = hashlib.sha256(ascii(labels).encode()).hexdigest()[:16]
        return Listing({label: search_key(label) for label in labels}, rows_are_numbered(labels, field.kind), digest)

    return workspace.cache.get((Listing, form.id, form.row.revision, field.id, repr(parent_answer)), make)
