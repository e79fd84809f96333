"""Storing a changeset.

Everything is worked out before the write lock is taken. Under the lock, a change whose record has moved on meanwhile
is set aside, and worked out again.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import UNNUMBERED, Changeset, ChangesetState
from taskorder.changes.content import Content
from taskorder.errors import ConflictError
from taskorder.forms import edits
from taskorder.forms.answers import labels_in
from taskorder.forms.form import Form
from taskorder.store import changesets, writing
from taskorder.store import forms as stored_forms
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.writing import Place, Write
from taskorder.workspace import Workspace, forms
from taskorder.workspace.changesets import deciding
from taskorder.workspace.changesets.deciding import Outcome
from taskorder.workspace.forms import StoredForm

_ALL_OR_NOTHING = frozenset({Act.SAVE, Act.POST, Act.PUT, Act.QUEUE_POST, Act.RULING, Act.DELETION, Act.UNDELETION})

Hook = Callable[[Transaction, Sequence[Outcome]], None]


@dataclass(frozen=True)
class Hooks:
    """What a caller does in the commit's own transaction."""

    before: Hook | None = None
    """It may raise, or refuse single outcomes."""
    after: Hook | None = None


_NO_HOOKS = Hooks()


def commit(
    workspace: Workspace, changeset: Changeset, changes: Sequence[Change], hooks: Hooks = _NO_HOOKS
) -> list[Outcome]:
    """Merge changes into their records, hold those to the form, store them, and say what became of each.

    A long act is stored with `begin`, and then commits piece by piece. The refusal of a person's or a program's own
    change is raised, and nothing is stored. In an act on many records, it only leaves that record as it was.
    """
    outcomes: dict[int, Outcome] = {}
    while positions := [position for position in range(len(changes)) if position not in outcomes]:
        with workspace.reading() as transaction:
            form = forms.load(workspace, transaction, changeset.form_id)
            decided = deciding.decide(transaction, form.form, changeset, [changes[position] for position in positions])
        refusal = next((outcome.refusal for outcome in decided if outcome.refusal), None)
        if refusal and changeset.act in _ALL_OR_NOTHING:
            raise refusal
        stale = store(workspace, form, changeset, decided, hooks)
        outcomes |= {at: outcome for at, outcome in zip(positions, decided, strict=True) if id(outcome) not in stale}
    return [outcomes[position] for position in range(len(changes))]


def commit_repeats(
    workspace: Workspace, changeset: Changeset, field_ids: Sequence[int], revisions: Mapping[int, int]
) -> set[int]:
    """Commit changes that only repeat these fields of settled records, as most rows of a daily export do.

    Such a change does nothing but enter the log. Return the ids of the records that are no longer at the revision at
    which they were compared, and whose changes need a whole `commit`.
    """
    with workspace.database.writing_piece() as transaction:
        _standing(transaction, changeset)
        current = stored_records.revisions(transaction, revisions)
        unchanged = [record_id for record_id, revision in revisions.items() if current.get(record_id) == revision]
        writing.log_as_stored(transaction, changeset, field_ids, unchanged)
    return revisions.keys() - unchanged


def begin(workspace: Workspace, changeset: Changeset) -> Changeset:
    with workspace.writing() as transaction:
        forms.load(workspace, transaction, changeset.form_id)  # it may have been deleted
        return changesets.add(transaction, replace(changeset, state=ChangesetState.APPLYING))


def end(workspace: Workspace, changeset: Changeset, notes: Sequence[str] = ()) -> Changeset:
    """Mark a long act as complete, and return it as it is stored."""
    with workspace.writing() as transaction:
        current = _standing(transaction, changeset)
        details = replace(current.details, notes=tuple(dict.fromkeys([*current.details.notes, *notes])))
        return changesets.update(transaction, replace(current, state=ChangesetState.DONE, details=details))


def store(
    workspace: Workspace, seen: StoredForm, changeset: Changeset, outcomes: Sequence[Outcome], hooks: Hooks = _NO_HOOKS
) -> set[int]:
    """Write what was worked out for the form as it was `seen`. Return the `id` of each outcome that is out of date."""
    for outcome in outcomes:
        outcome.place = Place(outcome.before.id, outcome.before.number) if outcome.before else None
    wanted = [outcome for outcome in outcomes if outcome.is_stored]
    if not wanted and hooks is _NO_HOOKS:
        return set()
    prepared = _prepared(seen, wanted)
    is_piece = changeset.id != UNNUMBERED
    with workspace.database.writing_piece() if is_piece else workspace.writing() as transaction:
        form = forms.load(workspace, transaction, seen.id)
        if hooks.before:
            hooks.before(transaction, outcomes)
        stale = _stale(transaction, seen, form, outcomes)
        if stale and not is_piece:
            return set(map(id, outcomes))
        fresh = [outcome for outcome in wanted if outcome.is_stored and id(outcome) not in stale]
        if len(fresh) < len(wanted) or form.row.revision != seen.row.revision:
            prepared = _prepared(form, fresh)
        if fresh:
            _write(transaction, form, changeset, fresh, prepared)
        if hooks.after:
            hooks.after(transaction, outcomes)
    return stale


class _Prepared(NamedTuple):
    form: Form
    """With the records' new values on its lists."""
    writes: list[Write]


def _prepared(stored: StoredForm, outcomes: Sequence[Outcome]) -> _Prepared:
    form = stored.form
    contents = []
    for outcome in outcomes:
        form, content = _with_values_listed(form, outcome)
        contents.append(content)
    found_by = writing.finder(stored.id, form)
    writes = []
    for outcome, content in zip(outcomes, contents, strict=True):
        earlier = outcome.before.content if outcome.before else None
        is_found_as_before = earlier and (earlier.answers, earlier.arrival) == (content.answers, content.arrival)
        finding = None if is_found_as_before else found_by(content)
        writes.append(Write(before=outcome.before, content=content, change=outcome.change, found_by=finding))
    return _Prepared(form, writes)


def _with_values_listed(form: Form, outcome: Outcome) -> tuple[Form, Content]:
    """New values join their lists only with a finished record, so a slip in the queue leaves no trace."""
    content = outcome.content
    earlier = outcome.before.content if outcome.before else None
    if not content.is_in_use:
        return form, content
    standing = earlier.answers if earlier and earlier.is_in_use else ()
    pairs = zip(form.fields, content.answers, strict=False)
    changed = (pair for pair in pairs if pair[0].id >= len(standing) or pair[1] != standing[pair[0].id])
    with_labels = [field.id for field, answer in changed if answer and labels_in(field.current(answer))]
    if not with_labels:
        return form, content
    form, answers = edits.with_listed(form, content.answers)
    listed = content.copy()
    for field_id in with_labels:
        listed.set(field_id, answers[field_id])
    return form, listed


def _stale(transaction: Transaction, seen: StoredForm, form: StoredForm, outcomes: Sequence[Outcome]) -> set[int]:
    """An edit of a form counts as coming after the commit, unless it changed what the stored answers mean."""
    if form.form is not seen.form and not edits.has_same_kinds(seen.form, form.form):
        return set(map(id, outcomes))
    checked = [outcome for outcome in outcomes if not outcome.refusal]
    revisions = stored_records.revisions(transaction, [outcome.before.id for outcome in checked if outcome.before])
    claimed = [outcome.claimed_key for outcome in checked if outcome.claimed_key is not None]
    holders = stored_records.with_keys(transaction, form.id, claimed)
    taken = {key for key, (holder, *_) in holders.items() if not holder.content.deleted}
    return {
        id(outcome)
        for outcome in checked
        if outcome.claimed_key in taken
        or (outcome.before and revisions.get(outcome.before.id) != outcome.before.revision)
    }


def _write(
    transaction: Transaction, form: StoredForm, changeset: Changeset, outcomes: Sequence[Outcome], prepared: _Prepared
) -> None:
    current = changeset if changeset.id == UNNUMBERED else _standing(transaction, changeset)
    counts = deciding.counts_of(changeset.act, outcomes)
    brought = current.details.new_values
    gained = edits.values_gained(form.form, prepared.form)
    new_values = brought | {field_id: gained[field_id] | brought.get(field_id, set()) for field_id in gained}
    is_listed = current.listed or bool(counts) or changeset.act in (Act.KEEP, Act.SAVE)
    details = replace(current.details, new_values=new_values)
    current = replace(current, listed=is_listed, counts=current.counts + counts, details=details)
    current = (
        changesets.add(transaction, current) if changeset.id == UNNUMBERED else changesets.update(transaction, current)
    )
    stored_forms.save(transaction, form.id, form.form, prepared.form)
    for outcome, place in zip(outcomes, writing.write(transaction, current, prepared.writes), strict=True):
        outcome.place = place


def _standing(transaction: Transaction, changeset: Changeset) -> Changeset:
    current = changesets.get(transaction, changeset.id)
    if current is None or current.is_undone:
        raise ConflictError("Someone undid this while it was still being stored, so the rest was left out.")
    return current
