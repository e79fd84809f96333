"""Review in bulk: a person confirms or turns down one proposal for many queued records at once."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset, Details
from taskorder.changes.task import Task
from taskorder.forms.answers import ValueIds
from taskorder.suggesting.coding import AT_ONCE
from taskorder.workspace import Workspace
from taskorder.workspace.backlog import proposing
from taskorder.workspace.backlog.proposing import Proposer
from taskorder.workspace.changesets import listing
from taskorder.workspace.changesets.committing import commit
from taskorder.workspace.changesets.listing import Listed
from taskorder.workspace.queue import Queued

MOST_GROUPED = 1_000
_SEARCHED_FOR_AN_UNDO = 200


@dataclass(frozen=True)
class ProposedRecord:
    task_id: int
    text: str
    confidence: float


@dataclass(frozen=True)
class Verdict:
    """What a person made of one proposal, by the ids of tasks."""

    field_id: int
    value_ids: ValueIds
    confirmed: Collection[int]
    turned_down: Collection[int]


def groups(
    workspace: Workspace, form_id: int, field_id: int, person: str | None
) -> dict[ValueIds, list[ProposedRecord]]:
    """Group the person's next records by the values proposed for a field. Largest group first, least sure first."""
    proposer = Proposer(workspace, form_id)
    found = defaultdict(list)
    for start in range(0, len(proposer.task_ids), AT_ONCE):
        piece = proposing.untouched(workspace, form_id, proposer.task_ids[start : start + AT_ONCE])
        waiting = [queued for queued in piece if _is_open(queued, field_id, person)]
        texts = proposing.as_records(proposer.stored.form, waiting).texts()
        for (task, _), text, proposals in zip(waiting, texts, proposer.proposals(waiting), strict=True):
            if proposal := proposals.get(field_id):
                found[proposal.value_ids].append(ProposedRecord(task.id, text, proposal.confidence))
        if sum(map(len, found.values())) >= MOST_GROUPED:
            break
    largest_first = sorted(found, key=lambda value_ids: -len(found[value_ids]))
    return {value_ids: sorted(found[value_ids], key=lambda listed: listed.confidence) for value_ids in largest_first}


def store(workspace: Workspace, form_id: int, verdict: Verdict, author: str | None) -> Verdict:
    """Return the part that was stored: a record that someone has taken or answered meanwhile is left to them.

    A record that has no blank left, and no answer that is only coded, is saved.
    """
    field_id = verdict.field_id
    listed = proposing.untouched(workspace, form_id, [*verdict.confirmed, *verdict.turned_down])
    waiting = [queued for queued in listed if _is_open(queued, field_id, author)]
    subject = frozenset({field_id})
    confirmed = Change(answers={field_id: verdict.value_ids}, passed=subject, finishes=True, seen={field_id: None})
    changes = [
        replace(confirmed if task.id in verdict.confirmed else Change(held_back=subject), record_id=record.id)
        for task, record in waiting
    ]
    changeset = Changeset(form_id=form_id, act=Act.REVIEW, author=author, details=Details(field_id=field_id))
    outcomes = commit(workspace, changeset, changes, proposing.only_while(lambda task, _: _is_for(task, author)))
    stored = {task.id for (task, _), outcome in zip(waiting, outcomes, strict=True) if not outcome.refusal}
    return replace(verdict, confirmed=stored & set(verdict.confirmed), turned_down=stored - set(verdict.confirmed))


def last_of(workspace: Workspace, form_id: int, field_id: int, person: str | None) -> Listed | None:
    """Return the person's latest review of a field that can still be undone."""
    reviews = listing.newest(workspace, form_id, [Act.REVIEW], most=_SEARCHED_FOR_AN_UNDO, author=person)
    standing = (review for review in reviews if review.can_be_undone)
    return next((review for review in standing if review.changeset.details.field_id == field_id), None)


def _is_open(queued: Queued, field_id: int, person: str | None) -> bool:
    """A spot check needs a stop of its own."""
    content = queued.record.content
    is_held_back = field_id in content.pending.turned_down | content.pending.spot_checks
    return content.answer(field_id) is None and not is_held_back and _is_for(queued.task, person)


def _is_for(task: Task, person: str | None) -> bool:
    return task.assignee in (None, person)
