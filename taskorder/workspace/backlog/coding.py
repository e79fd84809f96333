"""Coding the queue: a job that fills in what the sample vouches for, so that people are asked only the rest."""

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset, ChangesetState, Details
from taskorder.errors import ConflictError
from taskorder.forms.form import Form
from taskorder.runtime.progress import Progress
from taskorder.store import changesets, history
from taskorder.store.checks import samples
from taskorder.store.checks.samples import Sample
from taskorder.store.records import LARGEST_ID
from taskorder.suggesting.backlog.evidence import Evidence
from taskorder.suggesting.backlog.proposal import Proposals, without
from taskorder.workspace import Workspace, forms
from taskorder.workspace.backlog import proposing, sampling
from taskorder.workspace.changesets import committing
from taskorder.workspace.queue import Queued

_PIECE_RECORDS = 64


def start(workspace: Workspace, form_id: int, author: str | None, saves_unseen: bool) -> None:
    proposing.start(workspace, form_id, code_queue, author=author, saves_unseen=saves_unseen)


def has_run(workspace: Workspace, form_id: int) -> bool:
    with workspace.reading() as transaction:
        return bool(changesets.listed(transaction, form_id, [Act.CODING], author=None, most=1))


def run_on(workspace: Workspace, form_id: int, sample: Sample) -> Changeset | None:
    """Return the run that a sample has vouched for, unless that was undone.

    It vouches for only one. That takes the surest records away, and the sample does not speak for what is left.
    """
    with workspace.reading() as transaction:
        last = changesets.get(transaction, changesets.latest_id(transaction, form_id, Act.CODING))
    is_on_it = last and last.details.evidence and last.details.evidence.basis == sample.basis
    return last if last and is_on_it and not last.is_undone else None


def code_queue(workspace: Workspace, progress: Progress, form_id: int, author: str | None, saves_unseen: bool) -> int:
    """Code the sample's backlog, anew where it was coded before. Return the changeset's id."""
    progress(0, "Reading the sample")
    sample, run = _begin_or_resume(workspace, form_id, author)
    assert run.details.evidence
    with workspace.reading() as transaction:
        done = set(history.touched_by(transaction, run.id, 0, LARGEST_ID))
        task_ids = list(samples.rest_of(transaction, sample))
    hooks = proposing.only_while(lambda task, outcome: task.assignee is None or outcome.content.is_waiting)
    for number, piece in enumerate(proposing.in_pieces(task_ids, _PIECE_RECORDS)):
        progress(number * _PIECE_RECORDS / len(task_ids), "Coding the queue")
        form = forms.get(workspace, form_id)
        waiting = proposing.untouched(workspace, form_id, piece)
        with workspace.reading() as transaction:
            members = samples.members(transaction, sample.id, piece)
        changes = []
        for queued in waiting:
            content, member = queued.record.content, members.get(queued.task.id)
            if queued.record.id in done or member is None or member.digest != samples.digest_of(content.answers):
                continue
            change = _coded(form.form, queued, member.proposals, run.details.evidence, saves_unseen)
            if change.answers or content.pending.coded:
                changes.append(proposing.with_duplicate_held(workspace, form, queued.record, change))
        committing.commit(workspace, run, changes, hooks)
    return committing.end(workspace, run).id


def _begin_or_resume(workspace: Workspace, form_id: int, author: str | None) -> tuple[Sample, Changeset]:
    """Go on with a run that was cut off, so that one Undo takes it all back."""
    if (status := sampling.status(workspace, form_id)) is None:
        raise ConflictError("Only a sample of the queue can vouch for a run. Draw one, and have people answer it.")
    if earlier := run_on(workspace, form_id, status.sample):
        if earlier.state is not ChangesetState.APPLYING:
            raise ConflictError("The queue was coded on this sample already. Undo that run, or draw a fresh sample.")
        return status.sample, earlier
    if status.evidence.confidence is None:
        raise ConflictError("The sample vouches for nothing at present, so nothing was filled in.")
    with workspace.reading() as transaction:
        cut_off = changesets.in_states(transaction, form_id, [ChangesetState.APPLYING])
    for earlier in (own for own in cut_off if own.act is Act.CODING):
        committing.end(workspace, earlier)
    details = Details(precision=status.sample.basis.precision, evidence=status.evidence)
    run = Changeset(form_id=form_id, act=Act.CODING, author=author, details=details)
    return status.sample, committing.begin(workspace, run)


def _coded(form: Form, queued: Queued, proposals: Proposals, evidence: Evidence, saves_unseen: bool) -> Change:
    task, record = queued
    vouched = evidence.vouched(form, sampling.still_possible(form, proposals))
    vouched = without(form, vouched, record.content.pending.turned_down & vouched.keys())
    return Change(
        record_id=record.id,
        version=record.number,
        answers={field_id: form.fields[field_id].current(proposal.answer) for field_id, proposal in vouched.items()},
        confidences={field_id: round(proposal.confidence, 4) for field_id, proposal in vouched.items()},
        finishes=saves_unseen and task.assignee is None,
    )
