"""Undoing a changeset. Each of its records becomes what its other changes make it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from taskorder.changes.change import FILES, Act
from taskorder.changes.changeset import Changeset, ChangesetState
from taskorder.changes.content import Arrival, Content
from taskorder.changes.record import Record
from taskorder.changes.replaying import Log, replayed
from taskorder.errors import ConflictError, counted
from taskorder.forms import conformity, edits
from taskorder.forms.answers import labels_in
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.store import changesets, history, tasks
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.workspace import Workspace, forms
from taskorder.workspace.changesets import committing, deciding, staging, values
from taskorder.workspace.changesets.deciding import Outcome


class _LogGrewError(Exception):
    """A change or an undo came while records were being played again."""


@dataclass(kw_only=True)
class Undone:
    """How many records an undo did each thing to."""

    removed: int = 0
    restored: int = 0
    requeued: int = 0
    built_on: int = 0
    """It added them, but they stay, as a person has worked on them or another act has them too."""
    overtaken: int = 0
    """It changed them, but later acts have replaced or repeated all of that."""
    id_taken: int = 0
    with_problems: int = 0
    on_the_id: str = ""
    labels: set[tuple[int, str]] = field(default_factory=set)
    """The values that its changes named while they were not listed, each with its field's id."""

    def __str__(self) -> str:
        sentences = {
            "Moved to Deleted: {}.": self.removed,
            "Changed back: {}.": self.restored,
            "Back in the queue: {}.": self.requeued,
            "Kept, as a person has worked on them or another import has them too: {}.": self.built_on,
            "Left as they are, as later changes have replaced or repeated its answers: {}. "
            "If one is wrong, correct it.": self.overtaken,
            "Left as they are, as another record has taken the id: {}.": self.id_taken,
            "Failing a check now, together with a later answer: {}.": self.with_problems,
        }
        told = [sentence.format(counted(count, "record")) for sentence, count in sentences.items() if count]
        return f"{' '.join(told) or 'No record had to change.'} {self.on_the_id}".strip()


def revert(workspace: Workspace, form_id: int, changeset_id: int, author: str | None) -> Undone:
    """Undo a changeset piece by piece. If that is cut off, it is listed as half undone, and this finishes it."""
    with workspace.writing() as transaction:
        forms.load(workspace, transaction, form_id)
        target = changesets.get(transaction, changeset_id)
        if target is None or target.form_id != form_id or not target.listed or target.act in (Act.UNDO, Act.ERASURE):
            raise ConflictError("This cannot be undone. Pick one of the changes that are listed under Records.")
        if target.state is ChangesetState.UNDONE:
            raise ConflictError("This is undone already.")
        changesets.update(transaction, replace(target, state=ChangesetState.UNDOING))
        undo = changesets.add(transaction, Changeset(form_id=form_id, act=Act.UNDO, author=author))
    undone = Undone()
    after_id = 0
    while ids := _next_ids(workspace, changeset_id, after_id):
        after_id = ids[-1]
        while ids:
            ids = _replay(workspace, undo, changeset_id, ids, undone)
    values.credit_with(workspace, form_id, changeset_id, undone.labels)
    values.drop_those_of_undone(workspace, form_id)
    undone.on_the_id = _give_the_id_back(workspace, target)
    with workspace.writing() as transaction:
        if target := changesets.get(transaction, changeset_id):
            details = replace(target.details, undo_report=str(undone))
            changesets.update(transaction, replace(target, state=ChangesetState.UNDONE, details=details))
    return undone


def _give_the_id_back(workspace: Workspace, target: Changeset) -> str:
    """Undo a file's `--id none`, unless a later file rests on it. Say which."""
    stored = forms.get(workspace, target.form_id)
    if target.act not in FILES or target.details.field_id is None or stored.form.id_field:
        return ""
    former = stored.form.fields[target.details.field_id]
    with workspace.reading() as transaction:
        imports = changesets.listed(transaction, stored.id, FILES, author=None, most=stored_records.LARGEST_ID)
    if former.kind is not Kind.TEXT or any(later.id > target.id and not later.is_undone for later in imports):
        return f'"{former.name}" is still not the id, as the form has changed since. You can set that under Fields.'
    forms.edit(
        workspace,
        stored.id,
        lambda form: form.with_field(edits.with_kind(form.fields[former.id], Kind.ID)),
        reading=replace(stored.reading, id=None),
    )
    return f'"{former.name}" is the id again.'


def _next_ids(workspace: Workspace, changeset_id: int, after_id: int) -> list[int]:
    """A record that is finished meanwhile gets a higher id, so it is still met."""
    with workspace.reading() as transaction:
        return history.touched_by(transaction, changeset_id, after_id, staging.PIECE_ROWS)


def _replay(workspace: Workspace, undo: Changeset, target_id: int, ids: Sequence[int], undone: Undone) -> list[int]:
    """Return the ids of the records that moved on meanwhile, and must be played again."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, undo.form_id)
        found = stored_records.with_ids(transaction, form.id, ids)
        records = [record for record in found if record.content.arrival is not Arrival.ERASED]
        logs = history.logs(transaction, records)
        undone_ids = changesets.undone_ids(transaction, form.id)
        waiting = [record.id for record in records if record.content.is_waiting]
        in_work = tasks.claimed_records(transaction, waiting)
        last_entry = history.last_entry(transaction)
        outcomes = []
        for record, log in zip(records, logs, strict=True):
            content = replayed(form.form, log, undone_ids, is_in_work=record.id in in_work)
            outcomes.append(Outcome(change=None, before=record, content=content, is_stored=content != record.content))
        deciding.refuse_taken_ids(transaction, form.form, form.id, outcomes)

    def require_same_logs(transaction: Transaction, _: Sequence[Outcome]) -> None:
        """A repeated answer, another undo and a claim leave a record's revision as it is."""
        has_grown = not set(ids).isdisjoint(history.logged_since(transaction, last_entry))
        is_claimed = tasks.claimed_records(transaction, waiting) != in_work
        if has_grown or is_claimed or changesets.undone_ids(transaction, form.id) != undone_ids:
            raise _LogGrewError

    try:
        stale = committing.store(workspace, form, undo, outcomes, committing.Hooks(before=require_same_logs))
    except _LogGrewError:
        half = len(ids) // 2  # a smaller piece is more likely to get through
        again = partial(_replay, workspace, undo, target_id, undone=undone)
        return [*again(ids=ids[:half]), *ids[half:]] if half else list(ids)
    for record, log, outcome in zip(records, logs, outcomes, strict=True):
        if id(outcome) not in stale:
            _count_in(undone, form.form, target_id, record, log, outcome)
            undone.labels |= _labels_named(target_id, log)
    return [record.id for record, outcome in zip(records, outcomes, strict=True) if id(outcome) in stale]


def _labels_named(changeset_id: int, log: Log) -> set[tuple[int, str]]:
    answers = [
        pair for entry in log.later if entry.changeset_id == changeset_id for pair in entry.change.answers.items()
    ]
    if log.begun_by == changeset_id:
        answers += enumerate(log.first_version.answers)
    return {(field_id, label) for field_id, answer in answers for label in labels_in(answer)}


def _count_in(undone: Undone, form: Form, target_id: int, record: Record, log: Log, outcome: Outcome) -> None:
    content = outcome.content
    earlier = record.content
    if outcome.refusal:
        undone.id_taken += 1
    elif content.pending.is_withdrawn:
        undone.removed += not earlier.deleted
    elif content.is_waiting and not earlier.is_waiting:
        undone.requeued += 1
    elif log.begun_by == target_id:
        undone.built_on += 1
    elif _as_people_see_it(content) != _as_people_see_it(earlier):
        undone.restored += 1
        is_checked = form.has_consequences and content.is_in_use
        undone.with_problems += is_checked and bool(
            conformity.problems(form, content.current(form), earlier.current(form))
        )
    else:
        undone.overtaken += target_id in log.versions_by


def _as_people_see_it(content: Content) -> object:
    pending = content.pending
    in_conflict = {field_id: pending.outside[field_id] for field_id in pending.conflicts}
    return content.answers, content.deleted, content.is_waiting, in_conflict, pending.coded, pending.turned_down
