"""Changes that a lead makes to a form. Each gives a new form, and none needs a record to be rewritten."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat

from taskorder.errors import InputError, NotFoundError, not_found
from taskorder.forms import limits
from taskorder.forms.answers import Answer, labels_in
from taskorder.forms.choices import SEPARATOR
from taskorder.forms.date_formats import certain_format
from taskorder.forms.dates import ISO_DATES, Calendar
from taskorder.forms.dependent_lists import parent_values
from taskorder.forms.field import Field, Need, Presence
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.kinds.document import digest_in
from taskorder.forms.logic.evaluation import verify
from taskorder.forms.logic.sequence import sequence_of
from taskorder.forms.logic.syntax import ExpressionError, references
from taskorder.forms.spelling import value_key


def add_field(form: Form, name: str, kind: Kind, values: Iterable[str] = ()) -> Form:
    if len(form.fields) >= limits.MAX_COLUMNS:
        raise InputError(f"A form has at most {limits.MAX_COLUMNS:,} fields. Make a second form for the rest.")
    if len(name) > limits.MAX_CELL_LENGTH:
        raise InputError(f"A field's name has more than {limits.MAX_CELL_LENGTH:,} characters. Shorten it.")
    twin = next((field.name for field in form.fields if value_key(field.name) == value_key(name)), None)
    if twin is not None and kind is not Kind.IGNORED:  # a file's extra column is kept, whatever its name
        raise InputError(f'Each field needs a name of its own, and there is "{twin}" already. Choose another.')
    calendar = Calendar(date_format=ISO_DATES if kind is Kind.DATE else None)
    field = Field(len(form.fields), name.strip(), kind, calendar=calendar)
    return form.with_field(with_values(field, values) if field.is_choice else field)


def with_kind(field: Field, kind: Kind, cells: Collection[Answer] | None = None) -> Field:
    """Change a field's kind, if all of its stored `cells` survive that. A date takes its format from them.

    Without them, a field cannot change between a list and typed.
    """
    to_list = replace(field, kind=kind).is_choice
    if cells is None and (to_list != field.is_choice or (field.kind, kind) == (Kind.MULTI, Kind.SINGLE)):
        raise InputError(
            f'"{field.name}" cannot change from {field.kind} to {kind} here, as its stored answers must be checked. '
            "Change it under Fields on the Forms page."
        )
    stored = cells or ()
    as_listed = map(field.current, stored) if field.is_choice else stored
    if kind is Kind.SINGLE and any(isinstance(cell, tuple) and len(cell) > 1 for cell in as_listed):
        raise InputError(f'Some records have several values in "{field.name}". Make it a list of several.')
    if to_list and not field.is_choice:
        texts = sorted(cell for cell in stored if isinstance(cell, str))
        labels = (label for text in texts for label in (field.choices.split(text) if kind is Kind.MULTI else [text]))
        field = replace(with_values(field, labels), asked_last=False)
    if (field.kind, kind) == (Kind.SINGLE, Kind.MULTI):
        field = _with_joined_values_split(field)
    if not to_list:
        field = field.with_choices(parent=None, under={}, under_by_merge=frozenset())
    date_format = None
    if kind is Kind.DATE:
        date_format = field.calendar.date_format or certain_format([*stored, *field.choices.names.values()])
    changed = replace(field, kind=kind).with_calendar(date_format=date_format)
    answers = [cell for cell in stored if cell and isinstance(cell, str | tuple)] if changed.is_ordered else []
    if kind is Kind.DOCUMENT and any(cell and not digest_in(str(cell)) for cell in stored):
        raise InputError(f'"{field.name}" has answers that are no documents. Add a new field instead.')
    if len(problems := list(filter(None, map(changed.problem, answers)))) > len(answers) / 2:
        raise InputError(f"Most stored answers would not fit that kind: {min(problems)} Add a new field instead.")
    return changed


def _with_joined_values_split(field: Field) -> Field:
    """Some part must also be a value of its own, as `Hardware | Printer` may be a path."""
    choices = field.choices
    tended = {*choices.merged, *choices.merged.values(), *choices.code_list.listed}
    joined = {at: name for at, name in choices.names.items() if SEPARATOR in name and at not in tended}
    parts = [part for name in joined.values() for part in name.split(SEPARATOR)]
    if all(choices.value_id(part) is None for part in parts):
        return field
    grown = with_values(field, parts)
    return grown.with_choices(lapsed=grown.choices.lapsed.union(joined), retired=choices.retired.difference(joined))


def with_values(field: Field, labels: Iterable[str]) -> Field:
    """Put values on a list. Those that it has, in any spelling, are passed over, and a lapsed one gets its id back."""
    choices = field.choices
    new: dict[str, str] = {}
    for label in labels:
        if value_key(label) and choices.value_id(label) is None:
            limits.check_answer([label], field.name)
            new.setdefault(value_key(label), label.strip())
    if not new:
        return field
    values = list(choices.values)
    revived = set()
    for label in new.values():
        if (value_id := choices.own_id(label)) is None:
            values.append(label)
        else:
            values[value_id] = label
            revived.add(value_id)
    limits.check_growth(len(values), field.name)
    return field.with_choices(values=tuple(values), lapsed=choices.lapsed - revived)


def with_reserved(field: Field, labels: Iterable[str]) -> Field:
    """Give new values their ids, but keep them off the list until `with_values` puts them on it."""
    grown = with_values(field, (label for label in labels if field.choices.own_id(label) is None))
    reserved = range(len(field.choices.values), len(grown.choices.values))
    return grown.with_choices(lapsed=grown.choices.lapsed.union(reserved)) if reserved else field


def with_lapsed(form: Form, unused: Mapping[int, Collection[int]]) -> Form:
    """Take values off their lists, by field id. One that a lead has merged, renamed or given a code stays."""
    for field_id, value_ids in unused.items():
        choices = form.fields[field_id].choices
        tended = {*choices.merged, *choices.merged.values(), *choices.former_names.values(), *choices.code_list.listed}
        gone = frozenset(value_ids) - tended
        under = {value_id: parents for value_id, parents in choices.under.items() if value_id not in gone}
        changes = {"lapsed": choices.lapsed | gone, "retired": choices.retired - gone, "under": under}
        form = form.with_field(form.fields[field_id].with_choices(**changes))
        for child in (field for field in form.fields if field.choices.parent == field_id):
            left = {own: above - gone for own, above in child.choices.under.items() if not above or above - gone}
            form = form.with_field(child.with_choices(under=left))
    return form


def with_erased(form: Form, unused: Mapping[int, Collection[int]]) -> Form:
    """Let values lapse, by field id, and blot out their names."""
    form = with_lapsed(form, unused)
    for field_id, value_ids in unused.items():
        choices = form.fields[field_id].choices
        gone = choices.lapsed.intersection(value_ids)
        names = tuple("" if value_id in gone else name for value_id, name in enumerate(choices.values))
        form = form.with_field(form.fields[field_id].with_choices(values=names))
    return form


def values_gained(old: Form, new: Form) -> dict[int, frozenset[int]]:
    """Find, by field id, the values that are listed in the new form and were not in the old one."""
    pairs = (
        (before.choices, after) for before, after in zip(old.fields, new.fields, strict=False) if before is not after
    )
    gained = {
        field.id: before.lapsed.union(range(len(before.values), len(field.choices.values))) - field.choices.lapsed
        for before, field in pairs
    }
    return {field_id: value_ids for field_id, value_ids in gained.items() if value_ids}


def has_same_kinds(old: Form, new: Form) -> bool:
    """Tell whether answers that were worked out for the old form mean the same in the new one."""
    pairs = zip(old.fields, new.fields, strict=False)
    return all(before.kind is after.kind for before, after in pairs) and bool(old.id_field) == bool(new.id_field)


def with_listed(form: Form, answers: Sequence[Answer]) -> tuple[Form, tuple[Answer, ...]]:
    """Return the form with a record's new values on its lists, and the record's current answers in that form.

    A new value in a dependent list goes under the parent's answer. With nothing new, the form is the same object.
    """
    padded = chain(answers, repeat(None))
    current = [field.current(answer) for field, answer in zip(form.fields, padded, strict=False)]
    limits.check_record(map(Field.show, form.fields, current))
    growing = [field for field in form.fields if labels_in(current[field.id])]
    before = form
    for field in growing:
        grown = with_values(field, labels_in(current[field.id]))
        if field.choices.closed:  # the record keeps them, but they are not offered
            grown = retired(grown, set(grown.choices.on_offer).difference(field.choices.on_offer))
        form = form.with_field(grown)
        current[field.id] = grown.current(current[field.id])
    for field in growing:  # only now are the parents' own new values listed
        grown = form.fields[field.id]
        if parents := parent_values(form, grown, dict(enumerate(current))):
            added = dict.fromkeys(values_gained(before, form).get(field.id, ()), frozenset(parents))
            form = form.with_field(grown.with_choices(under=grown.choices.under | added))
    return form, tuple(current)


def id_of(field: Field, label: str) -> int:
    if (value_id := field.choices.value_id(label)) is None:
        raise not_found(f'value of "{field.name}"', label, field.choices.names.values())
    return value_id


def renamed(field: Field, value_id: int, label: str) -> Field:
    """Change what people see of a value. Records store and export a code, so only its label changes."""
    if not value_key(label):
        raise InputError("A value needs a name. To take one off the list, retire it.")
    return (_with_label if field.choices.code_list else with_name)(field, value_id, label)


def _with_label(field: Field, value_id: int, label: str) -> Field:
    """The old label lives on as another name, by which people and files still find the code."""
    limits.check_answer([label], field.name)
    choices, label = field.choices, " ".join(label.split())
    described = choices.code_list
    is_told_apart = not described.hides_codes or (choices.parent is None and field.logic.choice_filter)
    parents = choices.under.get(value_id)
    beside_it = (other for other in choices.on_offer if not parents or choices.fits(other, parents))
    others = (choices.label_of(other) for other in beside_it if other != value_id)
    if not is_told_apart and value_key(label) in map(value_key, others):
        raise InputError(f'"{field.name}" has "{label}" already. To make the two one value, merge them.')
    former = (*described.other_names.get(value_id, ()), described.labels.get(value_id, ""))
    names = tuple(name for name in dict.fromkeys(former) if value_key(name) not in ("", value_key(label)))
    other_names = {own: kept for own, kept in (described.other_names | {value_id: names}).items() if kept}
    relabelled = replace(described, labels=described.labels | {value_id: label}, other_names=other_names)
    return field.with_choices(code_list=relabelled)


def with_name(field: Field, value_id: int, label: str) -> Field:
    """Change the name that every record stores and exports."""
    if field.choices.value_id(label) not in (None, value_id):
        raise InputError(f'"{field.name}" has "{label}" already. To make the two one value, merge them.')
    limits.check_answer([label], field.name)
    values = list(field.choices.values)
    former = field.choices.former_names | {values[value_id]: value_id}
    for other in field.choices.merged:  # a spelling that was merged into this value changes places with its name
        if other != value_id and value_key(values[other]) == value_key(label):
            values[other] = values[value_id]
            del former[values[value_id]]
    values[value_id] = label.strip()
    former = {name: each for name, each in former.items() if value_key(name) != value_key(label)}
    return field.with_choices(values=tuple(values), former_names=former)


def with_new_values(field: Field, labels: Collection[str]) -> Field:
    """Add values that a lead typed. Any that would not be offered afterwards is refused, with what to do instead."""
    choices = field.choices
    of_history = choices.retired.difference(choices.code_list.labels) if choices.closed else frozenset()
    for label in labels:
        if (own := choices.own_id(label)) is None or own in choices.lapsed or own in of_history:
            continue
        if own in choices.retired or own in choices.merged:
            state = "retired" if own in choices.retired else f'merged into "{choices.values[choices.merged[own]]}"'
            raise InputError(f'Nothing was added: "{label.strip()}" is {state}. Use "Bring back" to offer it again.')
        if value_key(choices.values[own]) != value_key(label):
            raise InputError(f'Nothing was added: "{label.strip()}" was renamed, and is now "{choices.values[own]}".')
    grown = with_values(field, labels)
    grown = offered(grown, {id_of(grown, label) for label in labels if value_key(label)}.difference(choices.on_offer))
    if grown.choices.on_offer == choices.on_offer:
        raise InputError(f'Nothing was added, as "{field.name}" has these values already.')
    return grown


def merge(form: Form, field_id: int, value_ids: Collection[int], into: int) -> Form:
    field = form.fields[field_id]
    into = field.choices.merged.get(into, into)
    gone = {field.choices.merged.get(value_id, value_id) for value_id in value_ids} - {into}
    if not gone:
        raise InputError("A value cannot be merged into itself. Pick another one to keep.")
    return merge_each(form, field_id, dict.fromkeys(gone, into))


def merge_each(form: Form, field_id: int, targets: Mapping[int, int]) -> Form:
    """Merge each of some values into its own target."""
    field = form.fields[field_id]
    direct = dict(field.choices.merged)

    def last(value_id: int) -> int:
        while value_id in direct:
            value_id = direct[value_id]
        return value_id

    for old, new in targets.items():
        direct.pop(old, None)
        if last(new) != old:
            direct[old] = last(new)
    merged = {old: last(old) for old in direct}
    field = field.with_choices(merged=merged, retired=field.choices.retired.difference(merged))
    return _rejoined(form.with_field(field))


def retired(field: Field, value_ids: Collection[int]) -> Field:
    return field.with_choices(retired=field.choices.retired | set(value_ids))


def offered(field: Field, value_ids: Collection[int]) -> Field:
    """Offer values on purpose, though they were retired or the code list lacks them."""
    choices = field.choices
    extras = set(value_ids).difference(choices.code_list.listed) if choices.code_list.is_official else ()
    return field.with_choices(retired=choices.retired.difference(value_ids), extras=choices.extras.union(extras))


def restored(form: Form, field_id: int, value_ids: Collection[int]) -> Form:
    """Undo a retiring or a merge, with all that the merge joined in dependent lists."""
    field = form.fields[field_id]
    merged = {old: new for old, new in field.choices.merged.items() if old not in value_ids}
    return _rejoined(form.with_field(offered(field.with_choices(merged=merged), value_ids)))


def with_parent(form: Form, field_id: int, parent: int | None, under: Mapping[int, frozenset[int]]) -> Form:
    """Say what goes with what, as it would be without merges."""
    field = form.fields[field_id].with_choices(parent=parent, under=dict(under), under_by_merge=frozenset())
    return _rejoined(form.with_field(field))


def under_without_merges(field: Field) -> dict[int, frozenset[int]]:
    return {
        own: frozenset(parent for parent in parents if (own, parent) not in field.choices.under_by_merge)
        for own, parents in field.choices.under.items()
    }


def _rejoined(form: Form) -> Form:
    """A value that stands for others goes with all that they went with, as a parent and as a child."""
    for field in form.fields:
        if field.choices.parent is None:
            continue
        stated = under_without_merges(field)
        above = form.fields[field.choices.parent].choices.merged
        joined: dict[int, set[int]] = defaultdict(set)
        for own, parents in stated.items():
            for each in {own, field.choices.merged.get(own, own)} & stated.keys():
                joined[each] |= parents | {above.get(parent, parent) for parent in parents}
        gained = frozenset((own, parent) for own in joined for parent in joined[own] - stated[own])
        under = {own: frozenset(parents) for own, parents in joined.items()}
        form = form.with_field(field.with_choices(under=under, under_by_merge=gained))
    return form


def check(form: Form) -> None:
    """Everything that must hold for a form, apart from its order rules."""
    if not form.name.strip() or not form.name.isprintable() or "/" in form.name or len(form.name) > 200:
        raise InputError("A form's name needs 1 to 200 printable characters, and no slash. Choose another.")
    form.require_something_to_suggest()
    names = [field.name for field in form.fields]
    listed = {field.id for field in form.choice_fields}
    for field in form.fields:
        if not field.name.strip() or names.count(field.name) > 1:
            raise InputError(f'Each field needs a name of its own, and "{field.name}" is not one. Choose another.')
        if not 0 < field.weight < math.inf:
            raise InputError(f'The weight of "{field.name}" must be a number above 0. The usual one is 1.')
        if field.choices.parent is not None and not (field.is_choice and field.choices.parent in listed):
            raise InputError(
                f'"{field.name}" depends on "{form.fields[field.choices.parent].name}", so both must be lists in use. '
                "First let it depend on nothing."
            )
    for rule in form.rules:
        for field_id in set(rule.field_ids).difference(field.id for field in form.step_fields):
            raise InputError(f'A rule names "{form.fields[field_id].name}". First remove it, on the Order page.')
    if form.has_logic:
        _check_logic(form)
    settings = form.settings
    if not all(0 < cost < math.inf for cost in (settings.addition_cost, settings.deletion_cost)):
        raise InputError("The costs of an addition and of a deletion must be numbers above 0, such as 2 and 1.")
    if not (0 <= settings.unaided_share <= 1 and 0 <= settings.recheck_share <= 1) or settings.retrain_after < 0:
        raise InputError("unaided_share and recheck_share must be from 0 to 1, and retrain_after must be 0 or more.")
    if not 0.5 <= settings.precision < 1:
        raise InputError("The precision must be at least 0.5 and under 1, such as 0.95.")


def check_change(old: Form, new: Form) -> None:
    """Refuse an edit after which no record could be saved. A form that was so before may be mended step by step."""
    before = {field.id for field in old.choice_fields if _cannot_be_answered(field)}
    for field in (field for field in new.choice_fields if _cannot_be_answered(field) and field.id not in before):
        raise InputError(
            f'"{field.title}" would be a required, closed list with no value to pick, so no record could be saved. '
            "Give it a value, make it optional, or retire the field."
        )


def _cannot_be_answered(field: Field) -> bool:
    return field.is_asked and field.need is Need.REQUIRED and field.choices.closed and not field.choices.on_offer


def _check_logic(form: Form) -> None:
    for field in form.fields:
        if len(field.logic.section) > limits.MAX_LEVELS:
            raise InputError(f'"{field.name}" is more than {limits.MAX_LEVELS} sections deep. Use fewer.')
        plain = [
            field.logic.condition,
            field.logic.default,
            field.logic.calculation,
            *(each.test for each in field.logic.checks),
        ]
        for expression in filter(None, [*plain, field.logic.choice_filter]):
            try:
                verify(expression, has_columns=expression not in plain)
                list(map(form.field, references(expression)))
            except (ExpressionError, NotFoundError) as error:
                cause = str(error).removesuffix(".")
                raise InputError(f'"{field.name}" cannot use {expression[:200]}: {cause}.') from error
    for field in form.fields:
        read = (form.fields[each] for each in form.dependencies.reads[field.id] if field.is_asked)
        for name in (each.name for each in read if each.presence is Presence.RETIRED):
            raise InputError(f'The condition of "{field.name}" reads "{name}", so that cannot be retired.')
    sequence_of(form, [field.id for field in form.choice_fields])
