"""Saving a draft. No Save overwrites an answer that its person has not seen."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset
from taskorder.changes.content import Origin, TestedStep
from taskorder.errors import ConflictError, InputError, TaskorderError
from taskorder.forms import conformity, limits
from taskorder.forms.answers import Answer, labels_in
from taskorder.forms.field import Clock
from taskorder.forms.logic import moments
from taskorder.store import drafts as stored_drafts
from taskorder.store import tasks
from taskorder.store.checks import rechecks
from taskorder.store.database import Transaction
from taskorder.workspace import Workspace, forms, identity
from taskorder.workspace.changesets import deciding
from taskorder.workspace.changesets.committing import Hooks, commit
from taskorder.workspace.changesets.deciding import Outcome
from taskorder.workspace.checks import rechecking
from taskorder.workspace.filling import drafts, walking
from taskorder.workspace.filling.drafts import Draft, Key
from taskorder.workspace.updates.exchange import NOTHING_TO_SAVE

_OTHER_TAB = "This record was changed in another tab. Check it, then save again."


def save(workspace: Workspace, key: Key, revision: int) -> int | None:
    """Commit a draft's change, close the draft, and return the record's id. `revision` is the one that was reviewed.

    A second person's answers are handed in instead. They change no record, so there is no id.
    """
    draft = _reviewed(workspace, key, revision)
    if draft.row.recheck_id is not None:
        rechecking.hand_in(workspace, draft)
        return None
    try:
        return _saved_id(workspace, key, draft) if draft.row.is_closed else _commit(workspace, draft, key.author)
    except TaskorderError:
        if draft.row.is_closed or not (draft := _reviewed(workspace, key, revision)).row.is_closed:
            raise
        return _saved_id(workspace, key, draft)  # the same Save was sent twice at once


def obstacle(draft: Draft) -> str | None:
    """Say what keeps a draft from being saved, whatever its answers are."""
    if draft.record and draft.record.content.deleted:
        return f"{deciding.deletion_notice(draft.record)} Your answers are kept, and can be saved after that."
    if draft.is_correction and draft.record and not draft.record.content.is_finished:
        return "An undo has put this record back into the queue. Your answers are kept until it is saved from there."
    return draft.loss


def id_problems(workspace: Workspace, draft: Draft) -> dict[int, str]:
    """Say what Save would say of a typed id, so that nobody keys in a whole record that is there already."""
    field = draft.form.id_field
    if (
        field is None
        or draft.recheck
        or not isinstance(written := draft.changed.get(field.id), str)
        or not written.strip()
    ):
        return {}
    holder = identity.holder_of(workspace, draft.stored.id, written)
    is_another = holder is not None and not (draft.record and draft.record.id == holder.id)
    return {field.id: deciding.id_notice(holder, written.strip())} if holder and is_another else {}


def unlisted(draft: Draft) -> dict[int, list[str]]:
    """Return, by field id, the values that saving would add to its list."""
    return {field_id: new for field_id, answer in draft.answers.items() if (new := labels_in(answer))}


def is_unconsidered(draft: Draft) -> bool:
    """Tell whether a new or a blind record has only what was offered anyway, as stray presses of Enter leave it."""
    given = (logged for logged in draft.log if logged.chosen not in (None, ""))
    return (not draft.base or bool(draft.row.blind)) and all(
        set(logged.preselected) == ({logged.chosen} if isinstance(logged.chosen, str) else set(logged.chosen or ()))
        for logged in given
    )


def _reviewed(workspace: Workspace, key: Key, revision: int) -> Draft:
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, key.form_id)
        draft = drafts.assemble(transaction, drafts.find(transaction, form, key), form)
    if revision != draft.row.revision:
        raise ConflictError(_OTHER_TAB)
    return draft


def _saved_id(workspace: Workspace, key: Key, closed: Draft) -> int:
    """Answer a Save that is sent again, unless its tab would take later answers for saved."""
    if notice := obstacle(closed):
        raise ConflictError(notice)
    if closed.record is None or closed.record.number != closed.row.record_version or drafts.get(workspace, key).log:
        raise ConflictError(_OTHER_TAB)
    return closed.record.id


def _commit(workspace: Workspace, draft: Draft, author: str | None) -> int:
    _check(workspace, draft)
    draft = _with_its_start(workspace, draft)
    row = draft.row
    change = _as_change(draft)
    if row.blind and change.finishes:
        change.tested_steps = walking.withheld_steps(walking.assistant_of(workspace, draft), draft)
    if not draft.stored.row.indexed and draft.form.id_field:
        identity.ensure_indexed(workspace, row.form_id)

    def require_as_reviewed(transaction: Transaction, _: Sequence[Outcome]) -> None:
        current = stored_drafts.get(transaction, row.id)
        if current and (current.revision != row.revision or current.is_closed):
            raise ConflictError(_OTHER_TAB)
        if draft.task and tasks.get(transaction, draft.task.id) != draft.task:
            raise ConflictError("This record changed hands in the queue at this moment. Check it, then save again.")

    def close(transaction: Transaction, outcomes: Sequence[Outcome]) -> None:
        record_id, version = outcomes[0].stored_place
        stored_drafts.change(transaction, row, saved_revision=row.revision, record_id=record_id, record_version=version)
        if row.blind:
            stored_drafts.note_withheld(transaction, row, change.tested_steps)
        if change.finishes and drafts.lot("recheck", row.id) < draft.form.settings.recheck_share:
            rechecks.add(transaction, row.form_id, [record_id], is_random=True)

    changeset = Changeset(form_id=row.form_id, act=Act.SAVE, author=author)
    [outcome] = commit(workspace, changeset, [change], Hooks(require_as_reviewed, close))
    return outcome.stored_place.record_id


def _with_its_start(workspace: Workspace, draft: Draft) -> Draft:
    """Give the fields that ask when a record was begun the time at which its first question came up."""
    fields = [field for field in draft.form.fields if field.logic.clock is Clock.START]
    if not fields or draft.is_correction or not draft.log:
        return draft
    with workspace.reading() as transaction:
        answered_at = stored_drafts.first_answered_at(transaction, draft.row)
    start = moments.spelled(answered_at - timedelta(seconds=draft.log[0].seconds or 0))
    unread = conformity.clock_readings(draft.form, draft.answers)
    return replace(draft, answers=draft.answers | {field.id: start for field in fields if field.id in unread})


def _check(workspace: Workspace, draft: Draft) -> None:
    fields = draft.form.fields
    if notice := obstacle(draft):
        raise ConflictError(notice)
    if draft.conflicts:
        raise ConflictError(deciding.conflict_notice([fields[field_id].title for field_id in draft.conflicts]))
    if all(answer in (None, "") for answer in draft.answers.values()):
        raise InputError(NOTHING_TO_SAVE)
    limits.check_record(fields[field_id].show(answer) for field_id, answer in draft.answers.items())
    has_dependents = any(field.choices.parent is not None for field in fields)
    if has_dependents and (problems := walking.problems(draft, walking.as_entry(workspace, draft))):
        raise InputError(" ".join(problems.values()))


def _as_change(draft: Draft) -> Change:
    answers = draft.changed | _confirmed(draft) if draft.record else dict(draft.answers)
    return Change(
        record_id=draft.record.id if draft.record else None,
        answers=answers,
        seen={field_id: draft.base.get(field_id) for field_id in answers} if draft.record else {},
        passed=frozenset(draft.passed & answers.keys()),
        finishes=not draft.is_correction,
        tested_steps=() if draft.is_correction else _tested_steps(draft),
    )


def _confirmed(draft: Draft) -> dict[int, Answer]:
    """Return the unchanged answers that are now the person's: they were unchecked, or go with a new parent."""
    assert draft.record
    changed, passed = draft.changed, draft.passed
    origin = draft.record.content.origin
    return {
        field_id: draft.answers[field_id]
        for field_id in dict.fromkeys(logged.field_id for logged in draft.log)
        if field_id in draft.answers
        and (
            origin(field_id) is Origin.CODED
            or (origin(field_id) is Origin.PASSED and field_id not in passed)
            or draft.form.fields[field_id].choices.parent in changed
        )
    }


def _tested_steps(draft: Draft) -> tuple[TestedStep, ...]:
    """Return the first stop at each field, where that tested what was offered."""
    steps = {
        logged.field_id: TestedStep(logged.field_id, logged.confidence, logged.preselected, logged.check_weight)
        for logged in reversed(draft.log)
        if logged.confidence is not None and logged.check_weight is not None
    }
    return tuple(step for step in reversed(steps.values()) if draft.answers.get(step.field_id) is not None)
