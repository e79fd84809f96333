"""The queue's sample: drawing it, and what its answers vouch for so far.

The form goes on learning from every Save, the sample's too. So its answers to the whole backlog are stored before the
sample is drawn, and those very answers are tested and later filled in.
"""

import random
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from taskorder.errors import ConflictError, InputError
from taskorder.forms.form import Form
from taskorder.runtime.progress import Progress
from taskorder.store import records as stored_records
from taskorder.store.checks import samples
from taskorder.store.checks.samples import Sample
from taskorder.store.database import Transaction
from taskorder.store.schema import now
from taskorder.suggesting.backlog import judging
from taskorder.suggesting.backlog.coding import AT_ONCE
from taskorder.suggesting.backlog.evidence import Basis, Evidence
from taskorder.suggesting.backlog.judging import LARGEST_SAMPLE, LOOK_EVERY, Proposed
from taskorder.suggesting.backlog.proposal import Proposals, likely, without
from taskorder.workspace import Workspace, cached, forms, models
from taskorder.workspace.backlog import proposing
from taskorder.workspace.backlog.proposing import Proposer

USUAL_SIZE = 200
_PIECE_ROWS = 500
_OUTDATED = "The sample has changed meanwhile. Look at it again."


class Answered(NamedTuple):
    """How far people have come with a sample."""

    records: int
    open: int
    judged_up_to: int
    """The place up to which no record is open, at the last look that this allows."""


@dataclass(frozen=True, kw_only=True)
class Status:
    sample: Sample
    answered: Answered
    evidence: Evidence
    """As of the latest look."""
    rest: int
    """The records of its backlog that a run could fill."""
    blanks: int
    fillable: int
    forecasts: dict[int, int]
    """Estimates of `fillable` once so many more records count: at the next look, and with the whole sample."""

    @property
    def may_grow(self) -> bool:
        return self.rest > LOOK_EVERY and self.sample.size + LOOK_EVERY <= LARGEST_SAMPLE


def start(workspace: Workspace, form_id: int, size: int) -> None:
    if size % LOOK_EVERY or not 0 < size <= LARGEST_SAMPLE:
        raise InputError(f"A sample has {LOOK_EVERY} to {LARGEST_SAMPLE:,} records, in steps of {LOOK_EVERY}.")
    proposing.start(workspace, form_id, draw, size=size)


def draw(workspace: Workspace, progress: Progress, form_id: int, size: int) -> None:
    """Draw a fresh sample of the waiting records that nobody has begun."""
    progress(0, "Reading the queue")
    end(workspace, form_id)
    proposer = Proposer(workspace, form_id)
    version = models.versions(workspace, form_id).get(proposer.stored.row.model_id or 0)
    model = f"version {version.number}" if version else "counts of the commonest values"
    basis = Basis(
        precision=proposer.stored.form.settings.precision,
        model=f"{model}, with the records that were saved until the sample was drawn",
        drawn="",
        backlog=0,
    )
    with workspace.writing() as transaction:
        sample_id = samples.begin(transaction, form_id, basis)
    for number, task_ids in enumerate(proposing.in_pieces(proposer.task_ids, AT_ONCE)):
        progress(number * AT_ONCE / len(proposer.task_ids), "Fixing the form's answers, before anyone checks them")
        waiting = proposing.untouched(workspace, form_id, task_ids)
        proposed = zip(waiting, map(likely, proposer.proposals(waiting)), strict=True)
        rows = [
            samples.Member(
                task.id, record.number, samples.digest_of(record.content.answers), proposer.blanks(record), proposals
            )
            for (task, record), proposals in proposed
        ]
        with workspace.database.writing_piece() as transaction:
            samples.add_proposals(transaction, sample_id, rows)
    task_ids, backlog = _backlog(workspace, form_id, sample_id, None)
    basis = replace(basis, backlog=len(task_ids), drawn=f"as sample {sample_id}, on {now():%d %b %Y at %H:%M} UTC")
    if not (rungs := judging.ladder(backlog, basis)):
        raise InputError(
            f"The form is not sure enough of any blank in the queue to reach {100 * basis.precision:g}%, so no sample "
            "was drawn. Let people finish more records first, or ask for a lower precision."
        )
    sample = Sample(id=sample_id, basis=basis, rungs=rungs, size=0)
    with workspace.writing() as transaction:
        samples.open_up(transaction, form_id, sample)
        _draw_from_the_rest(transaction, sample, size)


def enlarge(workspace: Workspace, form_id: int, seen: Sample) -> None:
    with workspace.writing() as transaction:
        if samples.current(transaction, form_id) != seen or seen.size + LOOK_EVERY > LARGEST_SAMPLE:
            raise ConflictError(_OUTDATED)
        _draw_from_the_rest(transaction, seen, LOOK_EVERY)


def end(workspace: Workspace, form_id: int) -> None:
    """Give up the form's sample. Its answered records are finished ones, and the others get suggestions again."""
    with workspace.writing() as transaction:
        samples.close(transaction, form_id)
    has_more = True
    while has_more:
        with workspace.database.writing_piece() as transaction:
            has_more = samples.drop_closed_piece(transaction, form_id, _PIECE_ROWS)


def answered(workspace: Workspace, form_id: int) -> Answered:
    with workspace.reading() as transaction:
        return _answered(samples.drawn(transaction, form_id))


def status(workspace: Workspace, form_id: int) -> Status | None:
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id)
        if (sample := samples.current(transaction, form_id)) is None:
            return None
        drawn = samples.drawn(transaction, form_id)
        so_far = _answered(drawn)
        judged = [own for own in drawn if own.is_answered and own.place < so_far.judged_up_to]
        members = samples.members(transaction, sample.id, [own.task_id for own in judged])
        records = stored_records.with_ids(transaction, form_id, [own.record_id for own in judged])
        rest = samples.rest_of(transaction, sample)
    checks = judging.checked(
        models.current(workspace, form).suggester,
        [still_possible(form.form, members[own.task_id].proposals) for own in judged],
        (record.content.current(form.form) for record in records),
    )
    evidence = judging.judge(form.form, sample.basis, sample.rungs, checks, len(judged), judging.RISK_AT_A_LOOK)
    task_ids, backlog = _backlog(workspace, form_id, sample.id, form.row.revision)
    left = backlog.only(np.isin(np.array(task_ids)[backlog.records], list(rest)))
    forecasts = {
        more: judging.forecast(checks, left, len(rest), more, sample.rungs, sample.basis.precision)
        for more in (LOOK_EVERY, max(sample.size - so_far.judged_up_to, LOOK_EVERY))
    }
    return Status(
        sample=sample,
        answered=so_far,
        evidence=evidence,
        rest=len(rest),
        blanks=sum(rest.values()),
        fillable=len(left.vouched_by(evidence)),
        forecasts=forecasts,
    )


def still_possible(form: Form, proposals: Proposals) -> Proposals:
    """Return those that the form still allows. A lead may have retired a value or a field since they were fixed."""
    gone = []
    for field_id, proposal in proposals.items():
        field = form.fields[field_id]
        answer = field.current(proposal.answer)
        is_on_offer = not field.is_choice or field.choices.withheld.isdisjoint(answer or ())
        is_same_kind = field.is_choice != isinstance(proposal.answer, str)
        if not (field.is_asked and is_same_kind and is_on_offer) or field.problem(answer):
            gone.append(field_id)
    return without(form, proposals, gone)


def _answered(drawn: list[samples.Drawn]) -> Answered:
    """A record that is parked or in work holds up the next look. Hard records take longer, and must count too."""
    still_open = [own.place for own in drawn if own.is_open]
    up_to = still_open[0] // LOOK_EVERY * LOOK_EVERY if still_open else LARGEST_SAMPLE
    return Answered(sum(own.is_answered for own in drawn), len(still_open), up_to)


def _draw_from_the_rest(transaction: Transaction, sample: Sample, count: int) -> None:
    if not (rest := list(samples.rest_of(transaction, sample))):
        raise ConflictError("No record is left to draw: people have begun all of them, or they have changed.")
    samples.draw(transaction, sample, random.sample(rest, min(count, len(rest))))


@cached
def _backlog(workspace: Workspace, form_id: int, sample_id: int, revision: int | None) -> tuple[list[int], Proposed]:
    """Return the ids of a sample's tasks, and their proposals."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        members = samples.members(transaction, sample_id)
    return list(members), Proposed.of([still_possible(form, member.proposals) for member in members.values()])
