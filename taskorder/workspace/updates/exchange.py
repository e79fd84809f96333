"""What another program stores over the API: a new record, a record by its id, and records for the queue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset, Count, Details
from taskorder.changes.task import Priority
from taskorder.errors import InputError
from taskorder.forms import limits
from taskorder.forms.answers import Answer, Given
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.store.writing import Place
from taskorder.workspace import Workspace, forms, identity
from taskorder.workspace.changesets.committing import commit
from taskorder.workspace.changesets.deciding import Outcome, counts_of
from taskorder.workspace.updates.repeats import commit_once

NOTHING_TO_SAVE = "There is nothing to save yet. Answer at least one field."


class Effect(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    LEFT = "left"


@dataclass(frozen=True)
class Put:
    place: Place
    effect: Effect
    conflicts: list[Field]
    cleared: list[Field]


def post(
    workspace: Workspace, form_id: int, values: Mapping[str, Given], author: str | None, once_for: str | None = None
) -> int:
    """Save a record as a person's, and return its id."""
    identity.ensure_indexed(workspace, form_id)
    answers = _parsed(forms.get(workspace, form_id).form, values)
    if all(answer in (None, "") for answer in answers.values()):
        raise InputError(NOTHING_TO_SAVE)
    changeset = Changeset(form_id=form_id, act=Act.POST, author=author)

    def record_id(outcomes: Sequence[Outcome]) -> int:
        return outcomes[0].stored_place.record_id

    changes = [Change(answers=answers, finishes=True)]
    return commit_once(workspace, changeset, changes, record_id, once_for=once_for, sent=values)


def put(
    workspace: Workspace,
    form_id: int,
    written_id: str,
    values: Mapping[str, Given],
    author: str | None,
    version: int | None = None,
) -> Put:
    """Add the record with this id, or update it. A sender who names its `version` has seen all of its answers."""
    identity.ensure_indexed(workspace, form_id)
    form = forms.get(workspace, form_id).form
    answers = _with_id(form, _stated(form, values), written_id)
    change = Change(answers=answers, version=version, overrides=version is not None)
    [outcome] = commit(workspace, Changeset(form_id=form_id, act=Act.PUT, author=author), [change])
    effect = Effect.ADDED if outcome.is_added else Effect.CHANGED if outcome.is_changed else Effect.LEFT
    cleared = [form.fields[at] for at in outcome.overruled if not form.fields[at].logic.calculation]
    return Put(outcome.stored_place, effect, [form.fields[at] for at in outcome.conflicts], cleared)


def enqueue(
    workspace: Workspace,
    form_id: int,
    sent: Sequence[Mapping[str, Given]],
    priority: Priority,
    author: str | None,
    once_for: str | None = None,
) -> int:
    """Queue records, all or none, and return how many now wait that did not. Of two with one id, the last counts."""
    identity.ensure_indexed(workspace, form_id)
    form = forms.get(workspace, form_id).form
    by_id: dict[str | int, Change] = {}
    for position, values in enumerate(sent):
        answers = _stated(form, values)
        if not any(answers.values()):
            raise InputError(f"Record {position + 1} of the list has no answer. Give each at least its text.")
        written = str(answers.get(form.id_field.id) or "").strip() if form.id_field else ""
        by_id[written or position] = Change(answers=answers)
    changeset = Changeset(form_id=form_id, act=Act.QUEUE_POST, author=author, details=Details(priority=priority))

    def queued(outcomes: Sequence[Outcome]) -> int:
        return counts_of(changeset.act, outcomes)[Count.QUEUED]

    return commit_once(workspace, changeset, list(by_id.values()), queued, once_for=once_for, sent=[sent, priority])


def _parsed(form: Form, values: Mapping[str, Given]) -> dict[int, Answer]:
    fields = [form.field(name) for name in values]
    answers = {field.id: field.parse(values[field.name]) for field in fields}
    limits.check_record(field.show(answers[field.id]) for field in fields)
    return answers


def _stated(form: Form, values: Mapping[str, Given]) -> dict[int, Answer]:
    """From outside, null and a blank text say nothing. Only an empty list says "none"."""
    stated = {name: given for name, given in values.items() if not isinstance(given, str) or given.strip()}
    return {field_id: answer for field_id, answer in _parsed(form, stated).items() if answer is not None}


def _with_id(form: Form, answers: dict[int, Answer], written_id: str) -> dict[int, Answer]:
    if (field := form.id_field) is None:
        raise InputError(f'"{form.name}" has no id field. Give a field the kind Id on the Forms page, or use POST.')
    if not written_id.strip() or str(answers.get(field.id) or written_id).strip() != written_id.strip():
        raise InputError(f'The address must end with the id, and any value of "{field.name}" must be the same.')
    return answers | {field.id: field.parse(written_id.strip())}
