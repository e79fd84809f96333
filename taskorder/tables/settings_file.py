"""A form's settings as TOML. docs/reference.md has the format. Fields and values go by name, not by id."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Literal

import tomli_w
from pydantic import BaseModel, ValidationError

from taskorder.errors import InputError, not_found
from taskorder.forms import dating, editions, edits
from taskorder.forms.code_list import Code, Edition
from taskorder.forms.field import AnswerCheck, Clock, Field, Need, Presence
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records, renumbered
from taskorder.forms.settings import Place, Rule, Settings
from taskorder.forms.spelling import value_key
from taskorder.ordering import rules
from taskorder.runtime import plain
from taskorder.runtime.decoding import decode
from taskorder.tables.options import NO_ID, ReadOptions
from taskorder.tables.xlsform.answers import as_history

FORMAT = 3
_OF_THE_FIELD = {"label", "help", "need", "carry_over", "weight", "asked_last", "presence"}
_OF_ITS_CHOICES = {"closed", "lowest_only"}
_OF_ITS_LOGIC = {"condition", "section", "default", "calculation", "choice_filter", "is_note", "clock"}


class _Code(BaseModel, extra="forbid"):
    code: str
    label: str = ""
    definition: str = ""
    other_names: tuple[str, ...] = ()
    parent: str = ""


class _CodeList(BaseModel, extra="forbid"):
    name: str
    label_column: str = ""
    hides_codes: bool = False
    codes: list[_Code]


class _Check(BaseModel, extra="forbid"):
    test: str
    message: str = ""


class _Field(BaseModel, extra="forbid"):
    name: str
    kind: Kind
    label: str = ""
    help: str = ""
    need: Need = Need.OPTIONAL
    closed: bool = False
    carry_over: bool = False
    weight: float = 1.0
    asked_last: bool = False
    date_format: str | None = None
    parent: str | None = None
    values: list[str] = []
    retired: list[str] = []
    merged: dict[str, str] = {}
    under: dict[str, list[str]] = {}
    renamed: dict[str, str] = {}
    lowest_only: bool = False
    presence: Presence = Presence.ASKED
    code_list: _CodeList | None = None
    condition: str = ""
    checks: list[_Check] = []
    section: tuple[str, ...] = ()
    default: str = ""
    calculation: str = ""
    choice_filter: str = ""
    choice_rows: dict[str, tuple[dict[str, str], ...]] = {}
    is_note: bool = False
    clock: Clock | None = None


class _Rule(BaseModel, extra="forbid"):
    field: str
    before: str | None = None
    at: int | Literal["first", "last"] | None = None


class _Reading(BaseModel, extra="forbid"):
    separator: str | None = None
    missing: tuple[str, ...] = ()
    date_order: str | None = None
    id: str | None = None
    date: str | None = None
    numbers: tuple[str, ...] = ()
    header: int | str | None = None


class SettingsFile(BaseModel, extra="forbid"):
    format: int = FORMAT
    order: list[str] = []
    settings: Settings = Settings()
    reading: _Reading = _Reading()
    rules: list[_Rule] = []
    fields: list[_Field] = []

    @staticmethod
    def parse(content: bytes, name: str) -> "SettingsFile":
        try:
            document = tomllib.loads(decode(content, name, None, []))
            if isinstance(document.get("format"), int) and document["format"] > FORMAT:
                raise InputError(f"{name} was written by a newer taskorder. Upgrade taskorder to open it.")
            if not document:
                raise InputError(f"{name} is empty. Download a form's settings from the Forms page, and edit those.")
            return SettingsFile.model_validate(document)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{name} is not valid TOML ({error}). Correct it, and try again.") from error
        except ValidationError as error:
            fault = error.errors()[0]
            place = ", ".join(f"number {part + 1}" if isinstance(part, int) else part for part in fault["loc"])
            raise InputError(f"{name} has a mistake under {place}: {fault['msg']}. Correct or remove it.") from error

    def read_options(self, given: ReadOptions) -> ReadOptions:
        """What `given` says wins."""
        own = ReadOptions(**self.reading.model_dump())
        stated = dict(own.stated_kinds) | {field.name: field.kind for field in self.fields}
        kinds = {name: kind for name, kind in stated.items() if name not in given.names}
        return replace(
            falling_back(given, own),
            id=given.id or (own.id if own.id == NO_ID or kinds.get(own.id or "") is Kind.ID else None),
            date=given.date or (own.date if kinds.get(own.date or "") is Kind.DATE else None),
            header=given.header or own.header,
            kinds=(*given.kinds, *kinds.items()),
        )

    def applied_to(self, form: Form) -> Form:
        """Fields and values that the form lacks are added, and those that the file does not name stay as they are."""
        for given in self.fields:
            if given.name.strip() not in (field.name for field in form.fields):
                form = edits.add_field(form, given.name, given.kind)
            field = edits.with_kind(form.field(given.name.strip()), given.kind)
            field = _with_values(field, given) if field.is_choice else field
            if given.closed and field.is_choice and self.format >= 3:  # earlier ones listed history's codes as values
                named = {edits.id_of(field, name) for name in given.values if value_key(name)}
                field = edits.offered(field, named - field.choices.retired)
            form = form.with_field(_with_settings(field, given))
        for given in self.fields:
            form = _with_parent(form, given)
        for given in self.fields:
            field = form.field(given.name.strip())
            targets = {
                edits.id_of(field, old): edits.id_of(field, new) for old, new in (given.merged | given.renamed).items()
            }
            form = edits.merge_each(form, field.id, targets) if targets else form
        form = replace(form, settings=self.settings, rules=tuple(_rule(form, given) for given in self.rules))
        ordered = (field.id for field in form.fields if field.name in self.order)
        form = form.with_typed_steps([*form.typed_steps, *ordered])
        for name in self.settings.queue_for:
            if not form.has_field(name):
                raise not_found("field for queue_for", name, [field.name for field in form.fields])
        if self.reading.id == NO_ID:
            form = _with_no_id_but(form, NO_ID)
        if self.reading.date is not None:
            form = dating.dated_by(form, form.field(self.reading.date).name)
        edits.check(form)
        rules.constraints_of(form)
        return form

    def applied_to_records(self, records: Records) -> Records:
        read_id = records.form.id_field
        form = self.applied_to(records.form)
        if read_id is None and not form.xlsform:  # an option has overruled the file
            form = _with_no_id_but(form, *(field.name for field in form.fields[len(records.columns) :]))
        elif read_id and self.reading.id == NO_ID:
            form = form.with_field(replace(form.fields[read_id.id], kind=Kind.ID))
        if date := dating.named_date(records.form):  # an option may have overruled the file
            form = dating.dated_by(form, date)
        added = Records.from_rows(form, [()] * len(records)).columns[len(records.columns) :]
        columns = tuple(
            renumbered(column, field.choices.merged if field.is_choice else {})
            for field, column in zip(form.fields, (*records.columns, *added), strict=True)
        )
        form, notes = self._closed_to_history(form)
        return as_history(Records(form, columns, tuple(dict.fromkeys([*records.notes, *notes]))))

    def _closed_to_history(self, form: Form) -> tuple[Form, list[str]]:
        """Return a new form without the records' own values on the lists that the file closes, and notes on those."""
        notes = []
        for given in self.fields:
            field = form.field(given.name.strip())
            if given.closed and field.choices.code_list.is_official:
                notes += editions.note_on_unlisted(field)
            elif given.closed and given.values and not given.code_list:
                named = map(field.choices.value_id, [*given.values, *given.merged, *given.renamed])
                if lacking := sorted(set(field.choices.on_offer).difference(named)):
                    form = form.with_field(edits.retired(field, lacking))
                    notes.append(editions.note_on_history_alone(field, [field.choices.values[at] for at in lacking]))
        return form, notes

    def order_in(self, form: Form) -> list[int] | None:
        return [_step_field(form, name).id for name in self.order] or None


def dump(form: Form, order: Sequence[int], reading: ReadOptions) -> bytes:
    def rule(each: Rule) -> dict[str, object]:
        if each.place is Place.BEFORE:
            return {"before": form.fields[each.other].name}
        return {"at": each.other if each.place is Place.AT else each.place}

    read_as = _Reading(
        separator=reading.separator,
        missing=reading.missing,
        date_order=reading.date_order,
        id=NO_ID if reading.id == NO_ID and not form.id_field else None,
        date=dating.named_date(form),
        header=reading.header,
    )
    fields = [_described(form, field).model_dump(exclude_defaults=True) for field in form.fields]
    document = {
        "format": FORMAT,
        "order": [form.fields[field_id].name for field_id in order],
        "rules": [{"field": form.fields[each.field].name} | rule(each) for each in form.rules],
        "settings": plain.dump(form.settings),
        "reading": read_as.model_dump(exclude_defaults=True),
        "fields": fields,
    }
    return tomli_w.dumps(document).encode()


def falling_back(given: ReadOptions, usual: ReadOptions) -> ReadOptions:
    """How cells are written carries over from a form's first file. Its encoding, sheet and header row do not."""
    separator = usual.separator if given.separator is None else given.separator
    return replace(
        given,
        separator=separator,
        missing=given.missing or usual.missing,
        date_order=given.date_order or usual.date_order,
    )


def choice_field(form: Form, name: str) -> Field:
    if name not in (names := [field.name for field in form.choice_fields]):
        raise not_found("list field", name, names)
    return form.field(name)


def _step_field(form: Form, name: str) -> Field:
    is_typed = form.has_field(name) and form.field(name).may_be_suggested
    return form.field(name) if is_typed else choice_field(form, name)


def _with_no_id_but(form: Form, *names: str) -> Form:
    ids = (field for field in form.fields if field.kind is Kind.ID and field.name not in names)
    return reduce(Form.with_field, (edits.with_kind(field, Kind.TEXT) for field in ids), form)


def _described(form: Form, field: Field) -> _Field:
    groups = ((field, _OF_THE_FIELD), (field.choices, _OF_ITS_CHOICES), (field.logic, _OF_ITS_LOGIC))
    own = {name: getattr(group, name) for group, names in groups for name in names}
    own["date_format"] = field.calendar.date_format
    own["checks"] = [_Check(**vars(each)) for each in field.logic.checks]
    if not field.is_choice:
        return _Field(name=field.name, kind=field.kind, **own)
    labels = field.choices.names
    parent = None if field.choices.parent is None else form.fields[field.choices.parent]
    under = edits.under_without_merges(field)
    elsewhere = field.choices.retired.union(field.choices.merged, field.choices.code_list.listed)
    codes = [_Code(**code._asdict()) for code in editions.edition_of(field).codes]
    return _Field(
        name=field.name,
        kind=field.kind,
        parent=parent.name if parent else None,
        values=[label for value_id, label in labels.items() if value_id not in elsewhere],
        retired=[labels[value_id] for value_id in sorted(field.choices.retired)],
        merged={labels[old]: labels[new] for old, new in field.choices.merged.items()},
        renamed={old: labels[value_id] for old, value_id in field.choices.former_names.items()},
        under={
            labels[each]: [parent.choices.values[above] for above in sorted(under[each])] for each in under if parent
        },
        choice_rows={labels[at]: rows for at, rows in field.logic.choice_rows.items() if at in labels},
        code_list=_CodeList(
            name=field.choices.code_list.name,
            hides_codes=field.choices.code_list.hides_codes,
            label_column=field.choices.code_list.label_column,
            codes=codes,
        )
        if codes
        else None,
        **own,
    )


def _with_settings(field: Field, given: _Field) -> Field:
    checks = tuple(AnswerCheck(check.test, check.message) for check in given.checks)
    rows = {edits.id_of(field, value): own_rows for value, own_rows in given.choice_rows.items()}
    field = replace(field, **given.model_dump(include=_OF_THE_FIELD))
    field = field.with_choices(**given.model_dump(include=_OF_ITS_CHOICES))
    field = field.with_calendar(**given.model_dump(include={"date_format"}, exclude_none=True))
    return field.with_logic(checks=checks, choice_rows=rows, **given.model_dump(include=_OF_ITS_LOGIC))


def _with_values(field: Field, given: _Field) -> Field:
    """Return the field with the file's values, names and codes, and with nothing merged."""
    kept_out = field.choices.retired if given.closed else frozenset()
    field = field.with_choices(merged={}, closed=False)
    for old, new in given.renamed.items():
        if field.choices.value_id(new) is None and (value_id := field.choices.value_id(old)) is not None:
            field = edits.with_name(field, value_id, new)
    field = edits.with_values(field, given.values)
    if given.code_list:
        codes = tuple(Code(**vars(code)) for code in given.code_list.codes)
        editions.check(codes, (f'Code {number} of "{field.name}"' for number in range(1, len(codes) + 1)))
        field = editions.with_edition(field, Edition(given.code_list.name, codes))
        field = field.with_choices(
            code_list=replace(
                field.choices.code_list, **given.code_list.model_dump(include={"label_column", "hides_codes"})
            )
        )
    named = [*given.retired, *given.merged, *given.merged.values(), *given.under, *given.renamed.values()]
    field = edits.with_values(field, named)
    former = {old: edits.id_of(field, new) for old, new in given.renamed.items() if field.choices.value_id(old) is None}
    dropped = field.choices.retired.intersection(field.choices.code_list.labels).difference(
        field.choices.code_list.listed
    )
    unnamed = kept_out.difference(field.choices.code_list.listed, map(field.choices.value_id, given.values))
    retired = dropped.union(unnamed, (edits.id_of(field, label) for label in given.retired))
    return field.with_choices(former_names=field.choices.former_names | former, retired=retired)


def _with_parent(form: Form, given: _Field) -> Form:
    field = form.field(given.name.strip())
    if given.parent is None:
        return edits.with_parent(form, field.id, None, {})
    parent = choice_field(form, given.parent).with_choices(merged={})
    under = {
        edits.id_of(field, label): frozenset(edits.id_of(parent, each) for each in above)
        for label, above in given.under.items()
    }
    return edits.with_parent(form, field.id, parent.id, under)


def _rule(form: Form, given: _Rule) -> Rule:
    field = _step_field(form, given.field)
    if given.before is not None and given.at is None:
        return Rule(field.id, Place.BEFORE, _step_field(form, given.before).id)
    if given.at is None or given.before is not None:
        raise InputError(f'The rule for "{given.field}" needs either before = "FIELD" or at = 3, "first" or "last".')
    return Rule(field.id, Place.AT, given.at) if isinstance(given.at, int) else Rule(field.id, Place(given.at))
