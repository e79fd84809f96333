"""Coding the queue: a job that fills in the sure answers, so that people are asked only the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from taskorder.changes.applying import applied
from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import UNNUMBERED, Changeset, ChangesetState, Details
from taskorder.errors import ConflictError
from taskorder.forms.answers import Answer
from taskorder.forms.form import Form
from taskorder.runtime.progress import Progress
from taskorder.store import changesets, cursors, history, tasks
from taskorder.store.documents import files
from taskorder.store.records import LARGEST_ID
from taskorder.suggesting.coding import AT_ONCE, Proposals
from taskorder.suggesting.sureness import SPOT_CHECK_SHARE
from taskorder.team.job import Job, State
from taskorder.workspace import Workspace, cached, jobs, queue
from taskorder.workspace.backlog import proposing
from taskorder.workspace.backlog.proposing import Proposer
from taskorder.workspace.changesets import committing
from taskorder.workspace.filling import drafts
from taskorder.workspace.forms import StoredForm
from taskorder.workspace.queue import Queued

_PIECE_RECORDS = 64
_Each = TypeVar("_Each")


@dataclass(frozen=True)
class Expectation:
    """What a run would do, estimated from a sample."""

    records: int
    """Those that wait and that nobody has begun."""
    blanks: int
    answers: int
    whole: int
    """How many records would need no person."""


def expectation(workspace: Workspace, form: StoredForm) -> Expectation:
    with workspace.reading() as transaction:
        cursor = cursors.latest(transaction, form.id)
        unread, _ = files.unread(transaction, awaited=False)
    edition = (form.row.revision, form.row.model_id, queue.count(workspace, form.id), unread, *cursor)
    return _expectation(workspace, form.id, *edition)


def job_of(workspace: Workspace, form_id: int) -> Job | None:
    """Return the latest run or ranking. They share a key, so only one goes on at a time."""
    return jobs.find(workspace, _key(form_id))


def start(workspace: Workspace, form_id: int, author: str | None, saves_unseen: bool) -> None:
    _start(workspace, form_id, code_queue, author=author, saves_unseen=saves_unseen)


def start_ranking(workspace: Workspace, form_id: int, by_doubt: bool) -> None:
    _start(workspace, form_id, rank, by_doubt=by_doubt)


def is_ranked(workspace: Workspace, form_id: int) -> bool:
    with workspace.reading() as transaction:
        return bool(tasks.ranked_ids(transaction, form_id, 1))


def has_run(workspace: Workspace, form_id: int) -> bool:
    with workspace.reading() as transaction:
        return bool(changesets.listed(transaction, form_id, [Act.CODING], author=None, most=1))


def code_queue(workspace: Workspace, progress: Progress, form_id: int, author: str | None, saves_unseen: bool) -> int:
    """Code every waiting record that nobody has begun, anew if it was coded before. Return the changeset's id."""
    progress(0, "Reading the queue")
    proposer = Proposer(workspace, form_id)
    details = Details(precision=proposer.stored.form.settings.precision)
    run, done = _begin_or_resume(workspace, Changeset(form_id=form_id, act=Act.CODING, author=author, details=details))
    hooks = proposing.only_while(lambda task, outcome: task.assignee is None or outcome.content.is_waiting)
    for number, task_ids in enumerate(_in_pieces(proposer.task_ids, AT_ONCE)):
        progress(number * AT_ONCE / len(proposer.task_ids), "Coding the queue")
        untouched = proposing.untouched(workspace, form_id, task_ids)
        waiting = [queued for queued in untouched if queued.record.id not in done]
        proposed = zip(waiting, proposer.proposals(waiting), strict=True)
        coded = ((queued.record, _coded(queued, proposals, saves_unseen)) for queued, proposals in proposed)
        changes = [proposing.with_duplicate_held(workspace, proposer.stored, *pair) for pair in coded]
        for piece in _in_pieces(changes, _PIECE_RECORDS):
            committing.commit(workspace, run, piece, hooks)
    return committing.end(workspace, run).id


def rank(workspace: Workspace, progress: Progress, form_id: int, by_doubt: bool) -> None:
    """Serve first the records in which the form expects to get most answers wrong, or else the oldest again."""
    proposer = Proposer(workspace, form_id)
    with workspace.reading() as transaction:
        task_ids = proposer.task_ids if by_doubt else tasks.ranked_ids(transaction, form_id)
    for number, piece in enumerate(_in_pieces(task_ids, AT_ONCE)):
        progress(number * AT_ONCE / len(task_ids), "Ordering the queue")
        ranks = dict.fromkeys(piece, 0)
        waiting = proposing.untouched(workspace, form_id, piece) if by_doubt else []
        for queued, proposals in zip(waiting, proposer.proposals(waiting), strict=True):
            mistakes = _blanks(proposer.stored.form, queued) - sum(
                proposal.confidence for proposal in proposals.values()
            )
            ranks[queued.task.id] = -round(1000 * mistakes)
        with workspace.database.writing_piece() as transaction:
            tasks.store_ranks(transaction, ranks)


def _begin_or_resume(workspace: Workspace, run: Changeset) -> tuple[Changeset, set[int]]:
    """Go on with a run that was cut off, so that one Undo takes it all back. Return also its records so far."""
    with workspace.reading() as transaction:
        last = changesets.get(transaction, changesets.latest_id(transaction, run.form_id, Act.CODING))
        is_cut_off = last is not None and last.state is ChangesetState.APPLYING
        if last and is_cut_off and last.details.precision == run.details.precision:
            return last, set(history.touched_by(transaction, last.id, 0, LARGEST_ID))
    if last and is_cut_off:
        committing.end(workspace, last)
    return committing.begin(workspace, run), set()


@cached
def _expectation(workspace: Workspace, form_id: int, *edition: int | None) -> Expectation:
    proposer = Proposer(workspace, form_id)
    form = proposer.stored.form
    blanks = answers = whole = 0
    for queued, proposals in zip(proposer.sample, proposer.proposals(proposer.sample), strict=True):
        change = _coded(queued, proposals, saves_unseen=True)
        blanks += _blanks(form, queued)
        answers += len(change.answers)
        whole += not applied(form, queued.record.content, change, Act.CODING, UNNUMBERED).content.is_waiting
    scale = len(proposer.task_ids) / max(len(proposer.sample), 1)
    return Expectation(len(proposer.task_ids), round(scale * blanks), round(scale * answers), round(scale * whole))


def _blanks(form: Form, queued: Queued) -> int:
    return sum(field.is_asked and queued.record.content.answer(field.id) is None for field in form.step_fields)


def _coded(queued: Queued, proposals: Proposals, saves_unseen: bool) -> Change:
    """Whole records are drawn for spot checks, or half of those that are sure throughout would need a person.

    The lot goes by the task's id, so running again and again does not wear the sample away.
    """
    task, record = queued
    sure: dict[int, Answer] = {at: proposal.answer for at, proposal in proposals.items() if proposal.sure}
    if drafts.lot("spot check", task.id) < SPOT_CHECK_SHARE:
        return Change(record_id=record.id, version=record.number, held_back=frozenset(sure))
    finishes = saves_unseen and task.assignee is None
    return Change(record_id=record.id, version=record.number, answers=sure, finishes=finishes)


def _start(workspace: Workspace, form_id: int, task: jobs.Task, **arguments: Any) -> None:
    if (job := job_of(workspace, form_id)) and job.state is State.RUNNING:
        raise ConflictError("Someone has just started a run. Try again when that has ended.")
    jobs.ensure(workspace, _key(form_id), task, again=True, form_id=form_id, **arguments)


def _key(form_id: int) -> str:
    return f"coding:{form_id}"


def _in_pieces(whole: Sequence[_Each], size: int) -> Iterator[Sequence[_Each]]:
    return (whole[start : start + size] for start in range(0, len(whole), size))
