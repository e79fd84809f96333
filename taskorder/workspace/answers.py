"""Answers between their three shapes: as people see them, as a draft logs them, and as a record's cells."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from taskorder.errors import InputError, quoted
from taskorder.forms import edits, limits
from taskorder.forms.form import Field, Form, Kind, Need
from taskorder.forms.logic.scope import Scope
from taskorder.forms.records import Answer, Cell
from taskorder.forms.validation import check_against_rules, check_typed
from taskorder.store.drafts import Chosen


def as_chosen(field: Field, answer: Answer) -> Chosen:
    if not isinstance(answer, list):
        return answer
    return [label if (value_id := field.value_id(label)) is None else value_id for label in answer]


def from_chosen(field: Field, chosen: Chosen) -> Answer:
    """The field may have changed between a list and typed since the answer was given."""
    if chosen is None or (isinstance(chosen, str) and not field.is_choice):
        return chosen
    items = [chosen] if isinstance(chosen, str) else chosen
    values = (field.values[item] if isinstance(item, int) else item for item in items)
    # A draft or an earlier version may have several values where the field has since come to take one.
    spelled = list(dict.fromkeys(value for each in values for value in field.spell([each])))
    return spelled if field.is_choice else "|".join(spelled)


def from_cells(form: Form, cells: Collection[Cell]) -> dict[int, Answer]:
    """By field id. A field that is younger than the record is not answered."""
    stored: dict[int, Chosen] = {at: list(cell) if isinstance(cell, tuple) else cell for at, cell in enumerate(cells)}
    return {field.id: from_chosen(field, stored.get(field.id)) for field in form.fields}


def as_cells(form: Form, answers: Mapping[int, Answer]) -> tuple[Form, tuple[Cell, ...]]:
    """With the form that lists their new values. Under a parent, a new value belongs to the parent's answer."""
    limits.check_record(answers.get(field.id) for field in form.fields)
    cells: list[Cell] = []
    grown = form
    for field in form.fields:
        if isinstance(answer := answers.get(field.id), list):
            grown = grown.with_field(listed := edits.with_values(field, answer))
            cells.append(tuple(edits.id_of(listed, label) for label in answer))
        else:
            cells.append(answer)
    for old, new in zip(form.choice_fields, grown.choice_fields, strict=True):
        if old.parent is not None and isinstance(parents := cells[old.parent], tuple) and parents:
            added = dict.fromkeys(range(len(old.values), len(new.values)), frozenset(parents))
            grown = grown.with_field(replace(new, under=new.under | added))
    return grown, tuple(cells)


def to_save(form: Form, answers: Mapping[int, Answer], stored: Mapping[int, Answer] | None = None) -> dict[int, Answer]:
    """Drop the answers that do not apply, and add the calculations. A `stored` one that never applied is let be."""
    scope = Scope.finished(form, answers)
    never_applied = Scope.finished(form, stored).closed if stored else set()
    dropped = {at for at in scope.closed if not (stored and at in never_applied and same(answers.get(at), stored[at]))}
    return {**answers, **dict.fromkeys(dropped), **scope.calculations}


def require_applying(form: Form, sent: Mapping[int, Answer], saved: Mapping[int, Answer]) -> None:
    """A program would not see an answer dropped, so one that `to_save` leaves out is refused."""
    if stray := [form.fields[at].name for at, answer in sent.items() if answer and saved[at] is None]:
        raise InputError(f"{quoted(stray)} does not apply, given the other answers. Leave it out, or change those.")


def same(first: Answer, second: Answer) -> bool:
    return sorted(first) == sorted(second) if isinstance(first, list) and isinstance(second, list) else first == second


def problems(form: Form, answers: Mapping[int, Answer], stored: Mapping[int, Answer] | None = None) -> dict[int, str]:
    """What keeps a record from being saved, by field id. What its `stored` version has already is let be."""
    found = {}
    scope = Scope.finished(form, answers)
    closed_before = Scope.finished(form, stored).closed if stored else set()
    applying = {at: answer for at, answer in answers.items() if at not in scope.closed}
    for field in form.fields:
        answer = answers.get(field.id)
        is_let_be = stored and same(answer, stored[field.id]) and field.id not in closed_before
        if field.kind is not Kind.IGNORED and field.id not in scope.closed and not is_let_be:
            try:
                _check(form, field, answer, applying)
                check_against_rules(field, answer, scope)
            except InputError as problem:
                found[field.id] = str(problem).replace(field.title, scope.worded(field.title))
    return found


def strays(form: Form, field: Field, answers: Mapping[int, Answer]) -> list[str]:
    """List the values of a dependent list's answer that belong under another answer to its parent."""
    parents = parent_ids(form, field, answers)
    answer = answers.get(field.id)
    if parents is None or not isinstance(answer, list):
        return []
    ids = {label: field.value_id(label) for label in answer}
    return [label for label, each in ids.items() if each is not None and not field.fits(each, parents)]


def parent_ids(form: Form, field: Field, answers: Mapping[int, Answer]) -> list[int] | None:
    """Return the listed values of the answer to a field's parent. None where that narrows nothing."""
    if field.parent is None or not isinstance(above := answers.get(field.parent), list):
        return None
    listed = [each for label in above if (each := form.fields[field.parent].value_id(label)) is not None]
    return listed if listed or not above else None


def need_of(form: Form, field: Field, answers: Mapping[int, Answer]) -> Need:
    """A field that nobody is asked, or that has no value under its parent's answer, cannot be required."""
    if field.need is Need.OPTIONAL or not field.is_asked:
        return Need.OPTIONAL
    parents = parent_ids(form, field, answers)
    return Need.OPTIONAL if parents is not None and field.has_nothing_under(parents) else field.need


def note_on_stray(form: Form, field: Field, value_id: int) -> str:
    assert field.parent is not None
    parent = form.fields[field.parent]
    above = sorted(field.under[value_id] - parent.merged.keys())
    return (
        f"“{field.caption(value_id)}” goes with another “{parent.title}”: {', '.join(map(parent.caption, above[:3]))}."
    )


def _check(form: Form, field: Field, answer: Answer, others: Mapping[int, Answer]) -> None:
    need = need_of(form, field, others)
    if need is Need.REQUIRED and not (answer.strip() if isinstance(answer, str) else answer):
        raise InputError(f'"{field.title}" is required. Give it a value.')
    if need is Need.REQUIRED_IF_APPLICABLE and answer is None:
        raise InputError(f'"{field.title}" is required. Give it a value, or say that it does not apply.')
    if not isinstance(answer, list):
        check_typed(field, answer or "")
        return
    field.spell(answer)
    ids = {label: field.value_id(label) for label in answer}
    if gone := [label for label in answer if ids[label] in field.retired]:
        raise InputError(f'{quoted(field.captions(gone))} is retired from "{field.title}". Pick another value.')
    if broad := [label for label in answer if ids[label] in field.withheld]:
        raise InputError(f'{quoted(field.captions(broad))} is a heading in "{field.title}". Pick a code below it.')
    if field.closed and (new := [label for label in answer if ids[label] is None]):
        raise InputError(f'"{field.title}" takes only listed values, and {quoted(new)} is not one. Pick one of them.')
    if field.closed and field.parent is not None and (misplaced := strays(form, field, others)):
        parent = form.fields[field.parent].title
        raise InputError(
            f'{quoted(misplaced)} does not go with the answer to "{parent}". Pick another "{field.title}".'
        )
