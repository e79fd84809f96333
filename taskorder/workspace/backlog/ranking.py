"""Serving first the queued records that teach the form most."""

from taskorder.runtime.progress import Progress
from taskorder.store import tasks
from taskorder.suggesting.backlog.coding import AT_ONCE
from taskorder.workspace import Workspace
from taskorder.workspace.backlog import proposing
from taskorder.workspace.backlog.proposing import Proposer


def start(workspace: Workspace, form_id: int, by_doubt: bool) -> None:
    proposing.start(workspace, form_id, rank, by_doubt=by_doubt)


def is_ranked(workspace: Workspace, form_id: int) -> bool:
    with workspace.reading() as transaction:
        return bool(tasks.ranked_ids(transaction, form_id, 1))


def rank(workspace: Workspace, progress: Progress, form_id: int, by_doubt: bool) -> None:
    """Serve first the records in which the form expects to get most answers wrong, or else the oldest again."""
    proposer = Proposer(workspace, form_id)
    with workspace.reading() as transaction:
        task_ids = proposer.task_ids if by_doubt else tasks.ranked_ids(transaction, form_id)
    for number, piece in enumerate(proposing.in_pieces(task_ids, AT_ONCE)):
        progress(number * AT_ONCE / len(task_ids), "Ordering the queue")
        ranks = dict.fromkeys(piece, 0)
        waiting = proposing.untouched(workspace, form_id, piece) if by_doubt else []
        for (task, record), proposals in zip(waiting, proposer.proposals(waiting), strict=True):
            mistakes = proposer.blanks(record) - sum(proposal.confidence for proposal in proposals.values())
            ranks[task.id] = -round(1000 * mistakes)
        with workspace.database.writing_piece() as transaction:
            tasks.store_ranks(transaction, ranks)
