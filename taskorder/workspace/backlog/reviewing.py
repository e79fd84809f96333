"""Review in bulk: a person confirms or turns down one proposal for many queued records at once."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from taskorder.store import queue as stored
from taskorder.store.queue import Item
from taskorder.suggesting.coding import AT_ONCE
from taskorder.workspace import Workspace, forms
from taskorder.workspace.backlog import finishing
from taskorder.workspace.backlog.proposing import Proposer, as_records, items_with_ids

MOST_GROUPED = 1_000


@dataclass(frozen=True)
class Candidate:
    item_id: int
    text: str
    confidence: float


@dataclass(frozen=True)
class Verdict:
    """What a person made of one proposal, by the ids of queued records."""

    field_id: int
    value_ids: tuple[int, ...]
    confirmed: Collection[int]
    turned_down: Collection[int]


def groups(workspace: Workspace, form_id: int, field_id: int) -> dict[tuple[int, ...], list[Candidate]]:
    """The next records with a proposal for the field, by its value ids. Largest group first, least sure first."""
    proposer = Proposer(workspace, form_id)
    form = proposer.stored.form
    found = defaultdict(list)
    for start in range(0, len(proposer.item_ids), AT_ONCE):
        items = [item for item in proposer.items(proposer.item_ids[start:][:AT_ONCE]) if _is_open(item, field_id)]
        texts = as_records(form, items).texts()
        for item, text, proposals in zip(items, texts, proposer.proposals(items), strict=True):
            if proposal := proposals.get(field_id):
                found[proposal.value_ids].append(Candidate(item.id, text, proposal.confidence))
        if sum(map(len, found.values())) >= MOST_GROUPED:
            break
    largest_first = sorted(found, key=lambda value_ids: -len(found[value_ids]))
    return {value_ids: sorted(found[value_ids], key=lambda each: each.confidence) for value_ids in largest_first}


def store(workspace: Workspace, form_id: int, verdict: Verdict, author: str | None) -> Verdict:
    """Gives the part that was stored: a record that someone has taken or reviewed meanwhile is left to them.

    A record that has no blank left, and no answer that is only coded, is saved.
    """
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, form_id)
        found = items_with_ids(transaction, form, [*verdict.confirmed, *verdict.turned_down])
        items = [item for item in found if _is_open(item, verdict.field_id)]
        outcomes = []
        for item in items:
            answer = list(verdict.value_ids) if item.id in verdict.confirmed else None
            reviewed = replace(item, reviewed=item.reviewed | {verdict.field_id: answer})
            outcomes.append((reviewed, None if reviewed.unseen else finishing.content_of(form.form, reviewed)))
        finishing.store(transaction, form, outcomes, author)
    ids = {item.id for item in items}
    return replace(verdict, confirmed=ids & set(verdict.confirmed), turned_down=ids - set(verdict.confirmed))


def undo(workspace: Workspace, form_id: int, verdict: Verdict, author: str | None) -> int:
    """Take back what `store` gave, except where someone has gone on with a record. Gives how many are open again."""
    with workspace.writing() as transaction:
        form = forms.load(workspace, transaction, form_id)
        found = stored.with_ids(transaction, [*verdict.confirmed, *verdict.turned_down]).values()
        items = [item for item in found if item.draft_id is None and verdict.field_id in item.reviewed]
        reopened = finishing.taken_back(transaction, form, items, author)
        stored.store_outcomes(transaction, [_unreviewed(item, verdict.field_id) for item in reopened])
    return len(reopened)


def _is_open(item: Item, field_id: int) -> bool:
    """A spot check needs a stop of its own."""
    is_blank = field_id not in item.settled and field_id not in item.reviewed
    return is_blank and not item.done and item.draft_id is None and field_id not in item.spot_checks


def _unreviewed(item: Item, field_id: int) -> Item:
    return replace(item, reviewed={other: each for other, each in item.reviewed.items() if other != field_id})
