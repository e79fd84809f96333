"""Proposals for the blanks of many records at once, with nobody there to answer in between.

The fields are walked in their order. A likely answer is evidence for the fields after it, and any other stays unknown.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from taskorder.forms.answers import Answer, ValueIds
from taskorder.forms.dependent_lists import misfits
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.logic.history import scope_of_row
from taskorder.forms.logic.scope import Scope
from taskorder.forms.records import Opening, Records, opening_of_row
from taskorder.runtime import threads
from taskorder.runtime.arrays import Bools
from taskorder.suggesting.backlog.proposal import Proposal, Proposals
from taskorder.suggesting.suggester import Suggester
from taskorder.suggesting.sureness import confidences, is_unsure, may_be_passed
from taskorder.suggesting.typed_steps import offer_for

AT_ONCE = 256
_WORST_ANSWER = 3
"""Times the mistakes that the precision allows. Certain answers must not carry doubtful ones along."""


def in_parallel(suggester: Suggester, order: Sequence[int], records: Records, precision: float) -> Iterator[Proposals]:
    """Like `propose`, on every core."""
    openings = records.openings()
    rows = list(records.rows())

    def work(batch: slice) -> list[Proposals]:
        return _walk(suggester, order, openings[batch], rows[batch], precision)

    for found in threads.in_parallel(work, threads.batches(len(records), AT_ONCE)):
        yield from found


def propose(suggester: Suggester, order: Sequence[int], records: Records, precision: float) -> list[Proposals]:
    """`order` holds field ids."""
    return _walk(suggester, order, records.openings(), list(records.rows()), precision) if len(records) else []


def _walk(
    suggester: Suggester,
    order: Sequence[int],
    openings: Sequence[Opening],
    rows: Sequence[Sequence[Answer]],
    precision: float,
) -> list[Proposals]:
    least = max(0.5, 1 - _WORST_ANSWER * (1 - precision))
    form = suggester.form
    layout = suggester.layout
    openings = list(openings)
    known = [dict(enumerate(row)) for row in rows]
    evidence = layout.encode_rows([[row[field.id] for field in form.choice_fields] for row in rows])
    unlisted = np.array([[_is_unlisted(field, row[field.id]) for field in form.choice_fields] for row in rows])
    scopes = [scope_of_row(form, row, blanks_are_open=True) for row in rows] if form.has_logic else []
    context = situation = None
    found: list[Proposals] = [{} for _ in rows]

    ceilings: list[dict[int, float]] = [{} for _ in rows]

    def offer(at: int, field: Field, proposal: Proposal) -> bool:
        """Keep a proposal, and tell whether it has become evidence."""
        confidence = min(proposal.confidence, ceilings[at].get(field.id, 1))
        is_likely = proposal.is_likely and confidence >= least
        found[at][field.id] = Proposal(proposal.answer, confidence, is_likely, proposal.place)
        if is_likely:
            known[at][field.id] = proposal.answer
            if scopes:
                scopes[at] = scopes[at].after(field.id, proposal.answer)
            for later in resting:
                ceilings[at][later] = min(confidence, ceilings[at].get(later, 1))
        return is_likely

    for field in (form.fields[field_id] for field_id in order):
        resting = form.dependencies.resting_on([field.id]) - {field.id}
        blanks = [at for at, row in enumerate(known) if row[field.id] is None]
        for at in blanks if field.id in suggester.typed_ids and field.is_asked else ():
            proposal = _typed_proposal(suggester, field, known[at], scopes[at] if scopes else None)
            if proposal and offer(at, field, proposal):
                openings[at] = opening_of_row(form, list(known[at].values()))
        if not blanks or not field.is_choice or not field.choices.names or not field.is_asked:
            continue
        position = layout.position(field.id)
        context = context or suggester.read(openings)  # by now, the typed answers that it reads are in
        situation = situation or suggester.situation(context, evidence, unlisted)
        probabilities = suggester.probabilities(situation, position)
        ticked = suggester.ticks(probabilities, position)
        chances = confidences(probabilities, ticked, layout.single[position]).tolist()
        coded: list[list[Answer]] = [[None] * len(layout) for _ in rows]
        for at in blanks:
            value_ids = _ids(ticked[at])
            if not may_be_passed(field, bool(value_ids), is_unsure(bool(value_ids), probabilities[at])):
                continue
            if scopes and not scopes[at].accepts(field, value_ids):
                continue
            may_stand = chances[at] >= least and _suits_its_relatives(form, field, value_ids, known[at])
            if offer(at, field, Proposal(value_ids, chances[at], may_stand)):
                coded[at][position] = value_ids
        if (gained := layout.encode_rows(coded)).nnz:
            evidence = evidence + gained
            situation = None
    return found


def _typed_proposal(
    suggester: Suggester, field: Field, known: Mapping[int, Answer], scope: Scope | None
) -> Proposal | None:
    if scope and not scope.applies_for_certain(field.id):
        return None
    candidates, preselected, confidence = offer_for(suggester, field, known, 1, scope)
    return Proposal(preselected, confidence, True, candidates[0].place) if preselected else None


def _ids(ticked: Bools) -> ValueIds:
    return tuple(ticked.nonzero()[0].tolist())


def _is_unlisted(field: Field, cell: Answer) -> bool:
    return isinstance(cell, tuple) and field.choices.ids_in(cell) is None


def _suits_its_relatives(form: Form, field: Field, value_ids: ValueIds, known: Mapping[int, Answer]) -> bool:
    """A dependent list waits for its parent's answer, and a parent must go with what its dependent lists hold."""
    if field.choices.parent is not None and known[field.choices.parent] is None:
        return False
    children = (child for child in form.choice_fields if child.choices.parent == field.id)
    return not any(misfits(form, child, {**known, field.id: value_ids}) for child in children)
