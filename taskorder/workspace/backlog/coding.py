"""Coding the queue: a job that fills in the sure answers, so that people are asked only the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from taskorder.errors import ConflictError
from taskorder.forms.form import Form
from taskorder.runtime.progress import Progress
from taskorder.store import codings as stored
from taskorder.store import queue as stored_queue
from taskorder.store.codings import CodingRun as CodingRun
from taskorder.store.queue import Item
from taskorder.store.records import Content
from taskorder.suggesting.coding import AT_ONCE, Proposals
from taskorder.suggesting.sureness import SPOT_CHECK_SHARE
from taskorder.workspace import Workspace, cached, forms, jobs, queue, records
from taskorder.workspace.backlog import finishing
from taskorder.workspace.backlog.proposing import Proposer, items_with_ids
from taskorder.workspace.filling import drafts
from taskorder.workspace.forms import StoredForm

_PIECE_ITEMS = 64
_LISTED_RUNS = 5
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
    changes = (queue.count(workspace, form.id), *records.ids(workspace, form.id, records.LEARNED_FROM, 1))
    return _expectation(workspace, form.id, form.row.revision, form.row.model_id, *changes)


def job_of(workspace: Workspace, form_id: int) -> jobs.Job | None:
    """The latest run, undoing or ranking. They share a key, so only one goes on at a time."""
    return jobs.find(workspace, _key(form_id))


def start(workspace: Workspace, form_id: int, author: str | None, saves_unseen: bool) -> None:
    _start(workspace, form_id, code_queue, author=author, saves_unseen=saves_unseen)


def start_undoing(workspace: Workspace, run: CodingRun, author: str | None) -> None:
    _start(workspace, run.form_id, undo, author=author, coding_id=run.id)


def start_ranking(workspace: Workspace, form_id: int, by_doubt: bool) -> None:
    _start(workspace, form_id, rank, by_doubt=by_doubt)


def is_ranked(workspace: Workspace, form_id: int) -> bool:
    with workspace.reading() as transaction:
        return bool(stored_queue.ranked_ids(transaction, form_id, 1))


def runs(workspace: Workspace, form_id: int) -> list[CodingRun]:
    """The latest few, newest first."""
    with workspace.reading() as transaction:
        return stored.latest(transaction, form_id, _LISTED_RUNS)


def code_queue(workspace: Workspace, progress: Progress, form_id: int, author: str | None, saves_unseen: bool) -> int:
    """Code every waiting record that nobody has begun, anew if it was coded before. Gives the run's id."""
    progress(0, "Reading the queue")
    proposer = Proposer(workspace, form_id)
    form = proposer.stored
    with workspace.writing() as transaction:
        coding_id = stored.begin(transaction, form_id, author, form.form.settings.precision)
    for number, item_ids in enumerate(_in_pieces(proposer.item_ids, AT_ONCE)):
        progress(number * AT_ONCE / len(proposer.item_ids), "Coding the queue")
        items = [item for item in proposer.items(item_ids) if not item.done and item.draft_id is None]
        changes = []
        for item, proposals in zip(items, proposer.proposals(items), strict=True):
            coded = replace(_coded(item, proposals), coding_id=coding_id)
            if coded.coded or coded.spot_checks or item.coding_id:
                changes.append((item, coded, _whole(form.form, coded) if saves_unseen else None))
        for piece in _in_pieces(changes, _PIECE_ITEMS):
            _store(workspace, form, coding_id, piece)
    return coding_id


def undo(workspace: Workspace, progress: Progress, form_id: int, author: str | None, coding_id: int) -> None:
    """Blank a run's answers again, and put back the records that it saved. What people have saved since stays."""
    with workspace.reading() as transaction:
        item_ids = stored_queue.ids_coded_in(transaction, form_id, coding_id)
    for number, piece in enumerate(_in_pieces(item_ids, _PIECE_ITEMS)):
        progress(number * _PIECE_ITEMS / len(item_ids), "Undoing the run")
        with workspace.database.writing_piece() as transaction:
            form = forms.load(workspace, transaction, form_id)
            items = [
                item for item in stored_queue.with_ids(transaction, piece).values() if item.unseen or not item.done
            ]
            reopened = finishing.taken_back(transaction, form, items, author)
            blank = [replace(item, coded={}, spot_checks={}, coding_id=None) for item in reopened]
            stored_queue.store_outcomes(transaction, blank)
    with workspace.writing() as transaction:
        stored.mark_undone(transaction, coding_id)


def rank(workspace: Workspace, progress: Progress, form_id: int, by_doubt: bool) -> None:
    """Serve first the records in which the form expects to get most answers wrong, or else the oldest again."""
    proposer = Proposer(workspace, form_id)
    with workspace.reading() as transaction:
        item_ids = proposer.item_ids if by_doubt else stored_queue.ranked_ids(transaction, form_id)
    for number, piece in enumerate(_in_pieces(item_ids, AT_ONCE)):
        progress(number * AT_ONCE / len(item_ids), "Ordering the queue")
        ranks = dict.fromkeys(piece, 0)
        items = proposer.items(piece) if by_doubt else []
        for item, proposals in zip(items, proposer.proposals(items), strict=True):
            mistakes = _blanks(proposer.stored.form, item) - sum(each.confidence for each in proposals.values())
            ranks[item.id] = -round(1000 * mistakes)
        with workspace.database.writing_piece() as transaction:
            stored_queue.store_ranks(transaction, ranks)


@cached
def _expectation(workspace: Workspace, form_id: int, *edition: int | None) -> Expectation:
    proposer = Proposer(workspace, form_id)
    form = proposer.stored.form
    sample = list(map(_coded, proposer.sample, proposer.proposals(proposer.sample)))
    scale = len(proposer.item_ids) / max(len(sample), 1)
    blanks = sum(_blanks(form, item) for item in sample)
    answers = sum(len(item.coded) for item in sample)
    whole = sum(_whole(form, item) is not None for item in sample)
    return Expectation(len(proposer.item_ids), round(scale * blanks), round(scale * answers), round(scale * whole))


def _blanks(form: Form, item: Item) -> int:
    return len({field.id for field in form.choice_fields if field.is_asked} - item.settled.keys())


def _coded(item: Item, proposals: Proposals) -> Item:
    """Whole records are drawn for spot checks, or half of those that are sure throughout would need a person.

    The lot goes by the item's id, so running again and again does not wear the sample away.
    """
    sure = {field_id: list(each.value_ids) for field_id, each in proposals.items() if each.sure}
    if drafts.lot("spot check", item.id) < SPOT_CHECK_SHARE:
        return replace(item, coded={}, spot_checks=dict.fromkeys(sure, 1 / SPOT_CHECK_SHARE))
    return replace(item, coded=sure, spot_checks={})


def _whole(form: Form, item: Item) -> Content | None:
    return finishing.content_of(form, item) if item.coded else None


def _store(
    workspace: Workspace, form: StoredForm, coding_id: int, changes: Sequence[tuple[Item, Item, Content | None]]
) -> None:
    """Each change has the item as it was read, as it is coded, and any record. One that moved on meanwhile is left."""
    with workspace.database.writing_piece() as transaction:
        current = {item.id: item for item in items_with_ids(transaction, form, [seen.id for seen, _, _ in changes])}
        outcomes = [(coded, content) for seen, coded, content in changes if current.get(seen.id) == seen]
        finishing.store(transaction, form, outcomes, author=None)
        stored.count_in(
            transaction,
            coding_id,
            records=sum(bool(item.coded) for item, _ in outcomes),
            answers=sum(len(item.coded) for item, _ in outcomes),
            saved=sum(content is not None for _, content in outcomes),
        )


def _start(workspace: Workspace, form_id: int, task: jobs.Task, **arguments: Any) -> None:
    if (job := job_of(workspace, form_id)) and job.state is jobs.State.RUNNING:
        raise ConflictError("Someone has just started a run, or is undoing one. Try again when that has ended.")
    jobs.ensure(workspace, _key(form_id), task, again=True, form_id=form_id, **arguments)


def _key(form_id: int) -> str:
    return f"coding:{form_id}"


def _in_pieces(whole: Sequence[_Each], size: int) -> Iterator[Sequence[_Each]]:
    return (whole[start : start + size] for start in range(0, len(whole), size))
