"""Review in bulk: a person confirms or turns down one field's proposals for many queued records at once."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset, Details
from taskorder.changes.task import Task
from taskorder.forms.answers import Answer, ValueIds
from taskorder.forms.form import Form
from taskorder.forms.kinds.document import file_name
from taskorder.forms.records import joined_text
from taskorder.suggesting.backlog.coding import AT_ONCE
from taskorder.suggesting.backlog.proposal import Proposal
from taskorder.workspace import Workspace, forms
from taskorder.workspace.backlog import proposing
from taskorder.workspace.backlog.proposing import Proposer
from taskorder.workspace.changesets import listing
from taskorder.workspace.changesets.committing import commit
from taskorder.workspace.changesets.listing import Listed
from taskorder.workspace.queue import Queued

MOST_GROUPED = 1_000
_MOST_TYPED = 100  # they are slow to rank
_AROUND = 45
"""So many characters are shown on each side of a typed answer."""
_LONGEST_SHOWN = 2_000
_COLUMN_GAP = re.compile("  +")
_SEARCHED_FOR_AN_UNDO = 200


@dataclass(frozen=True)
class ProposedRecord:
    task_id: int
    answer: str | ValueIds
    confidence: float
    text: str
    """The record's, or only what precedes the answer where that stands in it."""
    marked: str = ""
    text_after: str = ""


@dataclass(frozen=True)
class Verdict:
    """What a person made of one field's proposals, by the ids of tasks."""

    field_id: int
    confirmed: Mapping[int, Answer]
    turned_down: Collection[int]


def groups(
    workspace: Workspace, form_id: int, field_id: int, person: str | None
) -> dict[ValueIds, list[ProposedRecord]]:
    """Group the person's next records by the values proposed for a field. Largest group first, least sure first.

    Typed answers mostly differ, so they form one group, whose key is empty.
    """
    proposer = Proposer(workspace, form_id)
    form = proposer.stored.form
    is_choice = form.fields[field_id].is_choice
    at_once, most = (AT_ONCE, MOST_GROUPED) if is_choice else (_MOST_TYPED, _MOST_TYPED)
    found: dict[ValueIds, list[ProposedRecord]] = defaultdict(list)
    for start in range(0, len(proposer.task_ids), at_once):
        piece = proposing.untouched(workspace, form_id, proposer.task_ids[start : start + at_once])
        waiting = [queued for queued in piece if _is_open(queued, field_id, person)]
        rows = proposer.as_records(waiting).rows()
        for (task, _), row, proposals in zip(waiting, rows, proposer.proposals(waiting, field_id), strict=True):
            if proposal := proposals.get(field_id):
                group = found[() if isinstance(proposal.answer, str) else proposal.answer]
                before, *rest = _grounds(form, row, proposal)
                names = "".join(f"{file_name(str(row[own.id]))}: " for own in form.document_fields if row[own.id])
                group.append(ProposedRecord(task.id, proposal.answer, proposal.confidence, names + before, *rest))
        if sum(map(len, found.values())) >= most:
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
    changes = [
        Change(
            record_id=record.id,
            answers={field_id: verdict.confirmed[task.id]},
            passed=subject,
            finishes=True,
            seen={field_id: None},
        )
        if task.id in verdict.confirmed
        else Change(record_id=record.id, held_back=subject)
        for task, record in waiting
    ]
    stored_form = forms.get(workspace, form_id)
    records = (record for _, record in waiting)
    changes = list(map(partial(proposing.with_duplicate_held, workspace, stored_form), records, changes))
    changeset = Changeset(form_id=form_id, act=Act.REVIEW, author=author, details=Details(field_id=field_id))
    outcomes = commit(workspace, changeset, changes, proposing.only_while(lambda task, _: _is_for(task, author)))
    stored = {task.id for (task, _), outcome in zip(waiting, outcomes, strict=True) if not outcome.refusal}
    confirmed = {task_id: answer for task_id, answer in verdict.confirmed.items() if task_id in stored}
    return Verdict(field_id, confirmed, stored - confirmed.keys())


def last_of(workspace: Workspace, form_id: int, person: str | None) -> Listed | None:
    """Return the person's latest review that can still be undone."""
    reviews = listing.newest(workspace, form_id, [Act.REVIEW], most=_SEARCHED_FOR_AN_UNDO, author=person)
    return next((review for review in reviews if review.can_be_undone), None)


def _grounds(form: Form, row: Sequence[Answer], proposal: Proposal) -> tuple[str, str, str]:
    """Return the text before a proposal's place, the place and the text after it, or else just the record's text."""
    if proposal.place is None:
        whole = joined_text(form.evidence_fields, (row[field.id] for field in form.evidence_fields))
        return _COLUMN_GAP.sub(" ", whole)[:_LONGEST_SHOWN], "", ""
    field_id, start, end = proposal.place
    text = form.fields[field_id].text_of(row[field_id])
    before, marked, after = (_COLUMN_GAP.sub(" ", part) for part in (text[:start], text[start:end], text[end:]))
    return "…" * (len(before) > _AROUND) + before[-_AROUND:], marked, after[:_AROUND] + "…" * (len(after) > _AROUND)


def _is_open(queued: Queued, field_id: int, person: str | None) -> bool:
    content = queued.record.content
    is_blank = content.answer(field_id) is None and field_id not in content.pending.turned_down
    return is_blank and _is_for(queued.task, person)


def _is_for(task: Task, person: str | None) -> bool:
    return task.assignee in (None, person)
