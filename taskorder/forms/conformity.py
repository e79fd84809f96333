"""What a form demands of a record, whatever its source: what follows from its answers, and what is wrong with them.

Both are pure functions of current answers by field id. `before` is the record as it was, or None for a new one.
"""

from collections.abc import Container, Mapping
from typing import TypeAlias

from taskorder.errors import quoted
from taskorder.forms import numbers
from taskorder.forms.answers import Answer
from taskorder.forms.dependent_lists import has_nothing_to_offer, misfits, under_other_parents
from taskorder.forms.field import Field, Need, Presence
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.scope import Scope, reading_of

Answers: TypeAlias = Mapping[int, Answer]

_TRUTHS = {"true": "1", "false": "0"}
"""Enketo spells out what JavaRosa submits as a digit."""


def consequences(
    form: Form, answers: Answers, before: Answers | None, given: Container[int], is_history: bool
) -> dict[int, Answer]:
    """Return the answers that must change: those that cease to apply or to fit their parent, and the calculations.

    A dependent list that was `given` along with its parent is meant as it is. History keeps what never applied.
    """
    if before is None and is_history and not any(field.logic.calculation for field in form.fields):
        return {}
    found = _orphans(form, answers, before, given) if before else {}
    if not form.has_logic:
        return found
    scope = Scope.finished(form, {**answers, **found})
    earlier = Scope.finished(form, before) if before else None
    for field in (form.fields[field_id] for field_id in scope.closed if answers[field_id] is not None):
        if before and earlier:
            is_kept = field.id in earlier.closed and field.same(answers[field.id], before[field.id])
        else:
            is_kept = is_history
        if not is_kept:
            found[field.id] = None
    worked_out_before = earlier.calculations if earlier else {}
    for field_id, result in scope.calculations.items():
        is_outdated = worked_out_before.get(field_id) != result if earlier else not is_history
        if not _may_stand(form, form.fields[field_id], answers[field_id], result, is_outdated):
            found[field_id] = result
    return found


def problems(
    form: Form, answers: Answers, before: Answers | None = None, *, is_finished: bool = True
) -> dict[int, str]:
    """Return what keeps a record from being stored, by field id. What it had wrong before is let be."""
    scope = Scope.finished(form, answers) if is_finished else Scope(form, _answered(answers))
    applying = {field_id: answer for field_id, answer in answers.items() if field_id not in scope.closed}
    found = {}
    for field in form.fields:
        if field.id in scope.closed:
            continue
        problem = objection(field, scope) if field.kind is Kind.IGNORED else _problem(form, field, applying, scope)
        if problem:
            found[field.id] = problem
    if before is None or not found:
        return found
    known = problems(form, before, is_finished=is_finished)
    return {
        field_id: problem
        for field_id, problem in found.items()
        if field_id not in known
        or not _is_as_before(form.fields[field_id], answers.get(field_id), before.get(field_id))
    }


def objection(field: Field, scope: Scope) -> str | None:
    """Say why a field that nobody answers stops a record: a calculation fails its check, or a required note shows."""
    if field.presence is Presence.RETIRED or not scope.applies_for_certain(field.id):
        return None
    if field.logic.is_note and field.need is Need.REQUIRED and scope.stops(field):
        return scope.worded(field.title)
    complaint = scope.complaint(field) if field.logic.calculation else None
    return complaint and f'"{scope.worded(field.title)}": {complaint}'


def clock_readings(form: Form, answers: Answers) -> dict[int, Answer]:
    """Return what the clock gives a record that is finished now, apart from what it came with."""
    clocks = {
        field.id: field.logic.clock
        for field in form.fields
        if field.logic.clock and field.presence is not Presence.RETIRED and not answers.get(field.id)
    }
    readings: dict[int, Answer] = {field_id: reading_of(clock) for field_id, clock in clocks.items()}
    closed = Scope.finished(form, {**answers, **readings}).closed if readings else set()
    return {field_id: reading for field_id, reading in readings.items() if field_id not in closed}


def need_of(form: Form, field: Field, answers: Answers) -> Need:
    """A field that nobody is asked, or that has no value under its parent's answer, cannot be required."""
    return field.need if field.is_asked and not has_nothing_to_offer(form, field, answers) else Need.OPTIONAL


def note_on_misfit(form: Form, field: Field, value_id: int) -> str:
    """Say which answers to a dependent list's parent a value goes with."""
    assert field.choices.parent is not None
    parent = form.fields[field.choices.parent]
    above = sorted(field.choices.under[value_id] - parent.choices.merged.keys())
    captions = ", ".join(map(parent.choices.caption, above[:3]))
    return f"“{field.choices.caption(value_id)}” goes with another “{parent.title}”: {captions}."


def _orphans(form: Form, answers: Answers, before: Answers, given: Container[int]) -> dict[int, Answer]:
    """Return the dependent lists that a change of their parent has left behind, without the values that do not fit."""
    found: dict[int, Answer] = {}
    for field in form.choice_fields:
        left_behind = field.id not in given and under_other_parents(form, field, answers)
        if left_behind and not under_other_parents(form, field, before):
            found[field.id] = tuple(value for value in answers[field.id] or () if value not in left_behind) or None
    return found


def _may_stand(form: Form, field: Field, stored: Answer, result: str, is_outdated: bool) -> bool:
    """Tell whether a calculated answer can stay. History's does where we cannot work it out as it was then."""
    if not stored or not isinstance(stored, str):
        return field.same(stored, result) or (not is_outdated and (not result or _reads_the_date(form, field)))
    if not is_outdated and (not result or _reads_the_date(form, field)):
        return True
    stored = _TRUTHS.get(stored.strip().lower(), stored) if result in _TRUTHS.values() else stored
    return field.same(stored, result) or numbers.is_rounded_from(stored.strip(), result)


def _reads_the_date(form: Form, field: Field) -> bool:
    read = (form.fields[field_id] for field_id in form.dependencies.reads[field.id])
    return any(call in field.logic.calculation for call in ("today(", "now(")) or any(
        _reads_the_date(form, own) for own in read if own.logic.calculation
    )


def _problem(form: Form, field: Field, answers: Answers, scope: Scope) -> str | None:
    answer = answers.get(field.id)
    problem = _lack(form, field, answers) or field.problem(answer) or _misfit(form, field, answers)
    if not form.has_logic:
        return problem
    title = scope.worded(field.title)
    if problem:
        return problem.replace(field.title, title)
    if complaint := scope.complaint(field):
        return f'"{title}": {complaint}'
    refused = scope.filtered_out(field).intersection(field.choices.ids_in(answer) or ())
    captions = [field.choices.caption(value_id) for value_id in sorted(refused)]
    return f'{quoted(captions)} does not go with the other answers. Change "{title}".' if refused else None


def _lack(form: Form, field: Field, answers: Answers) -> str | None:
    answer = answers.get(field.id)
    if field.need is Need.OPTIONAL or (answer.strip() if isinstance(answer, str) else answer):
        return None
    need = need_of(form, field, answers)
    if need is Need.REQUIRED:
        return f'"{field.title}" is required. Give it a value.'
    if need is Need.REQUIRED_IF_APPLICABLE and answer is None:
        return f'"{field.title}" is required. Give it a value, or say that it does not apply.'
    return None


def _misfit(form: Form, field: Field, answers: Answers) -> str | None:
    """In an open list, another parent's value can be picked on purpose."""
    choices = field.choices
    if not choices.closed or choices.parent is None or not (misplaced := misfits(form, field, answers)):
        return None
    names = quoted(choices.values[value_id] for value_id in misplaced)
    return (
        f'{names} does not go with the answer to "{form.fields[choices.parent].title}". Pick another "{field.title}".'
    )


def _is_as_before(field: Field, answer: Answer, before: Answer) -> bool:
    return field.same(answer, before) or not (answer or before)


def _answered(answers: Answers) -> dict[int, Answer]:
    return {field_id: answer for field_id, answer in answers.items() if answer is not None}
