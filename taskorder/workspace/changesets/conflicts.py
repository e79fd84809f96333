"""Settling the conflicts between an answer that was given here and an imported one."""

from collections.abc import Sequence
from dataclasses import dataclass

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset
from taskorder.changes.merging import Conflict
from taskorder.forms.field import Field
from taskorder.store import keys
from taskorder.store import records as stored_records
from taskorder.workspace import Workspace, forms
from taskorder.workspace.changesets.committing import commit

MOST_RECORDS = 500


@dataclass(frozen=True, kw_only=True)
class OpenConflict:
    record_id: int
    name: str
    """The record's id, as its source has it."""
    field: Field
    conflict: Conflict


@dataclass(frozen=True)
class Settled:
    count: int
    refusals: list[str]


def unsettled(workspace: Workspace, form_id: int) -> list[OpenConflict]:
    """List those of the first records that have any."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        records = stored_records.in_conflict(transaction, form_id, MOST_RECORDS)
    return [
        OpenConflict(record_id=record.id, name=keys.id_of(form, record.content.answers), field=field, conflict=conflict)
        for record in records
        for field in (form.fields[field_id] for field_id in sorted(record.content.pending.conflicts))
        if not field.same(
            *(conflict := Conflict(record.content.answer(field.id), record.content.pending.outside[field.id]))
        )
    ]


def settle(
    workspace: Workspace, form_id: int, seen: Sequence[OpenConflict], author: str | None, *, takes_imported: bool
) -> Settled:
    """A conflict that has changed on either side since it was seen stays listed."""
    changes: dict[int, Change] = {}
    for listed in seen:
        change = changes.setdefault(listed.record_id, Change(record_id=listed.record_id))
        change.seen[listed.field.id], change.answers[listed.field.id] = listed.conflict
    changeset = Changeset(form_id=form_id, act=Act.TAKE if takes_imported else Act.KEEP, author=author)
    outcomes = commit(workspace, changeset, list(changes.values()))
    names = {listed.record_id: listed.name for listed in seen}
    return Settled(
        sum(
            len(own.before.content.pending.conflicts - own.content.pending.conflicts) for own in outcomes if own.before
        ),
        [f"{names[at]}: {outcome.refusal}" for at, outcome in zip(changes, outcomes, strict=True) if outcome.refusal],
    )
