"""Changes that a lead makes to a form. Each gives a new form, and none needs a record to be rewritten."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace

from taskorder.errors import InputError, not_found
from taskorder.forms import limits
from taskorder.forms.dates import ISO_DATES, certain_format
from taskorder.forms.form import Field, Form, Kind, value_key


def add_field(form: Form, name: str, kind: Kind, values: Iterable[str] = ()) -> Form:
    if len(form.fields) >= limits.MAX_COLUMNS:
        raise InputError(f"A form has at most {limits.MAX_COLUMNS:,} fields. Make a second form for the rest.")
    if len(name) > limits.MAX_CELL_LENGTH:
        raise InputError(f"A field's name has more than {limits.MAX_CELL_LENGTH:,} characters. Shorten it.")
    field = Field(len(form.fields), name.strip(), kind, date_format=ISO_DATES if kind is Kind.DATE else None)
    return form.with_field(with_values(field, values) if field.is_choice else field)


def with_kind(field: Field, kind: Kind, cells: Iterable[object] = ()) -> Field:
    """Only changes that every stored answer survives are made. A date takes its format from the stored `cells`."""
    if kind not in kinds_open_to(field):
        raise InputError(
            f'"{field.name}" cannot change from {field.kind} to {kind}, as its stored answers would not fit. '
            "Export the records, and make a new form of them."
        )
    if kind is Kind.DATE:
        return replace(field, kind=kind, date_format=field.date_format or certain_format(cells))
    return replace(field, kind=kind, date_format=None)


def kinds_open_to(field: Field) -> list[Kind]:
    if field.is_choice:
        return list(dict.fromkeys([field.kind, Kind.MULTI]))
    return [kind for kind in Kind if kind not in (Kind.SINGLE, Kind.MULTI)]


def with_values(field: Field, labels: Iterable[str]) -> Field:
    """Those that the list has, in any spelling, are passed over."""
    new: dict[str, str] = {}
    for label in labels:
        if value_key(label) and field.value_id(label) is None:
            limits.check_answer([label], field.name)
            new.setdefault(value_key(label), label.strip())
    if not new:
        return field
    limits.check_growth(len(field.values) + len(new), field.name)
    return replace(field, values=(*field.values, *new.values()))


def id_of(field: Field, label: str) -> int:
    if (value_id := field.value_id(label)) is None:
        raise not_found(f'value of "{field.name}"', label, field.values)
    return value_id


def renamed(field: Field, value_id: int, label: str) -> Field:
    if not value_key(label):
        raise InputError("A value needs a name. To take one off the list, retire it.")
    if field.value_id(label) not in (None, value_id):
        raise InputError(f'"{field.name}" has "{label}" already. To make the two one value, merge them.')
    limits.check_answer([label], field.name)
    values = list(field.values)
    for other in field.merged:  # a spelling that was merged into this value changes places with its name
        if value_key(values[other]) == value_key(label):
            values[other] = values[value_id]
    values[value_id] = label.strip()
    return replace(field, values=tuple(values))


def merge(form: Form, field_id: int, value_ids: Collection[int], into: int) -> Form:
    field = form.fields[field_id]
    into = field.merged.get(into, into)
    gone = {field.merged.get(value_id, value_id) for value_id in value_ids} - {into}
    merged = {old: into if new in gone else new for old, new in field.merged.items()} | dict.fromkeys(gone, into)
    under = dict(field.under)
    if into in under:
        under[into] = under[into].union(*(under.get(value_id, ()) for value_id in gone))
    for child in form.choice_fields:
        if child.parent == field_id:
            widened = {own: parents | {into} if parents & gone else parents for own, parents in child.under.items()}
            form = form.with_field(replace(child, under=widened))
    return form.with_field(replace(field, merged=merged, retired=field.retired - gone, under=under))


def retired(field: Field, value_ids: Collection[int]) -> Field:
    return replace(field, retired=field.retired | set(value_ids))


def restored(field: Field, value_ids: Collection[int]) -> Field:
    """Undo a retiring or a merge."""
    merged = {old: new for old, new in field.merged.items() if old not in value_ids}
    return replace(field, retired=field.retired - set(value_ids), merged=merged)


def check(form: Form) -> None:
    """Everything that must hold for a form, apart from its order rules."""
    if not form.name.strip() or not form.name.isprintable() or "/" in form.name or len(form.name) > 200:
        raise InputError("A form's name needs 1 to 200 printable characters, and no slash. Choose another.")
    form.require_choices()
    names = [field.name for field in form.fields]
    for field in form.fields:
        if not field.name.strip() or names.count(field.name) > 1:
            raise InputError(f'Each field needs a name of its own, and "{field.name}" is not one. Choose another.')
        if not 0 < field.weight < math.inf:
            raise InputError(f'The weight of "{field.name}" must be a number above 0. The usual one is 1.')
        if field.parent is not None and not (field.is_choice and form.fields[field.parent].is_choice):
            raise InputError(f'"{field.name}" and the field that it depends on must both be picked from a list.')
    settings = form.settings
    if not all(0 < cost < math.inf for cost in (settings.addition_cost, settings.deletion_cost)):
        raise InputError("The costs of an addition and of a deletion must be numbers above 0, such as 2 and 1.")
    if not 0 <= settings.unaided_share <= 1 or settings.retrain_after < 0:
        raise InputError("unaided_share must be from 0 to 1, and retrain_after must be 0 or more.")
    if not 0.5 <= settings.precision < 1:
        raise InputError("The precision must be at least 0.5 and under 1, such as 0.95.")
