"""Proposals for the blanks of many records at once, with nobody there to answer in between.

The fields are walked in their order. A sure answer is evidence for the fields after it, and any other stays unknown.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from taskorder.forms.answers import Answer, ValueIds
from taskorder.forms.dependent_lists import misfits
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.logic.history import scope_of_row
from taskorder.forms.logic.scope import Scope
from taskorder.forms.records import Opening, Records, opening_of_row
from taskorder.models.typed.finder import Place
from taskorder.runtime import threads
from taskorder.runtime.arrays import Bools
from taskorder.suggesting.suggester import Suggester
from taskorder.suggesting.sureness import Bar, confidences, is_unsure, may_be_passed
from taskorder.suggesting.typed_steps import offer_for

AT_ONCE = 256
_SAMPLE = 500
_SAMPLE_WITH_TYPED = 100  # they are slow to rank
_RAISES = 2  # a higher bar leaves less evidence, which changes the mix again


class Proposal(NamedTuple):
    answer: str | ValueIds
    """Typed text, or a list's values, of which there are none for the answer "none"."""
    confidence: float
    sure: bool
    place: Place | None = None
    """Where a text has a typed answer."""


Proposals = dict[int, Proposal]
"""By field id, for each blank of one record where the form would preselect something, or expects "none"."""


def sample_step(suggester: Suggester, records: int) -> int:
    """Return n, where every n-th record of a backlog is in the sample that settles its bar."""
    return math.ceil(records / (_SAMPLE_WITH_TYPED if suggester.typed_ids else _SAMPLE)) or 1


def bar_for(suggester: Suggester, order: Sequence[int], sample: Records, precision: float) -> Bar:
    """The bar for a backlog of which these records are a sample.

    Precision was measured with all earlier answers known. With fewer, near certainties are rarer, so the same bar
    would let a worse mix through. It is raised until the sure answers are on average as confident as those were.
    """
    sureness = suggester.experience.sureness
    bar = sureness.bar(precision)
    measured = sureness.curve
    passing = measured.confidence >= bar.confidence
    if not passing.any():
        return bar
    wanted = np.average(measured.confidence[passing], weights=np.diff(measured.passed, prepend=0)[passing])
    for _ in range(_RAISES):
        found = propose(suggester, order, sample, bar)
        surest_first = -np.sort([-each.confidence for own in found for each in own.values() if each.sure])
        holds = np.cumsum(surest_first) >= wanted * np.arange(1, len(surest_first) + 1)
        if holds.all():
            break
        bar = bar._replace(confidence=float(surest_first[holds].min() if holds.any() else wanted))
    return bar


def in_parallel(suggester: Suggester, order: Sequence[int], records: Records, bar: Bar) -> Iterator[Proposals]:
    """Like `propose`, on every core."""
    openings = records.openings()
    rows = list(records.rows())

    def work(batch: slice) -> list[Proposals]:
        return _walk(suggester, order, openings[batch], rows[batch], bar)

    for found in threads.in_parallel(work, threads.batches(len(records), AT_ONCE)):
        yield from found


def propose(suggester: Suggester, order: Sequence[int], records: Records, bar: Bar) -> list[Proposals]:
    """`order` holds field ids."""
    return _walk(suggester, order, records.openings(), list(records.rows()), bar) if len(records) else []


def _walk(
    suggester: Suggester, order: Sequence[int], openings: Sequence[Opening], rows: Sequence[Sequence[Answer]], bar: Bar
) -> list[Proposals]:
    form = suggester.form
    layout = suggester.layout
    openings = list(openings)
    known = [dict(enumerate(row)) for row in rows]
    evidence = layout.encode_rows([[row[field.id] for field in form.choice_fields] for row in rows])
    unlisted = np.array([[_is_unlisted(field, row[field.id]) for field in form.choice_fields] for row in rows])
    scopes = [scope_of_row(form, row, blanks_are_open=True) for row in rows] if form.has_logic else []
    context = situation = None
    found: list[Proposals] = [{} for _ in rows]

    def take(at: int, field: Field, answer: Answer) -> None:
        known[at][field.id] = answer
        if scopes:
            scopes[at] = scopes[at].after(field.id, answer)

    for field in (form.fields[field_id] for field_id in order):
        blanks = [at for at, row in enumerate(known) if row[field.id] is None]
        for at in blanks if field.id in suggester.typed_ids and field.is_asked else ():
            if proposal := _typed_proposal(suggester, field, known[at], scopes[at] if scopes else None, bar):
                found[at][field.id] = proposal
                if proposal.sure:
                    take(at, field, proposal.answer)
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
            sure = bar.passes(field.id, chances[at]) and _suits_its_relatives(form, field, value_ids, known[at])
            found[at][field.id] = Proposal(value_ids, chances[at], sure)
            if sure:
                coded[at][position] = value_ids
                take(at, field, value_ids)
        if (gained := layout.encode_rows(coded)).nnz:
            evidence = evidence + gained
            situation = None
    return found


def _typed_proposal(
    suggester: Suggester, field: Field, known: Mapping[int, Answer], scope: Scope | None, bar: Bar
) -> Proposal | None:
    if scope and not scope.applies_for_certain(field.id):
        return None
    candidates, preselected, confidence = offer_for(suggester, field, known, 1, scope)
    return (
        Proposal(preselected, confidence, bar.passes(field.id, confidence), candidates[0].place)
        if preselected
        else None
    )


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
