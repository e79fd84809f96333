"""A form: its fields, its order rules and its settings.

A field's id is its position in the form, and a value's id is its position in the field. Both lists only
ever grow at the end, so ids are stable: a new name changes no record and no model.
"""

import dataclasses
from collections import Counter
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from enum import IntEnum
from functools import cached_property

from taskorder.errors import InputError, not_found
from taskorder.forms.field import Field, Logic, Presence
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.dependencies import Dependencies
from taskorder.forms.settings import Rule, Settings


@dataclass(frozen=True)
class XlsformSource:
    """The XLSForm that a form was made from. It is kept whole, so that it can be handed back."""

    sheets: dict[str, list[list[str]]]
    language: str = ""
    edition: int = 1
    """Of the rules by which it was read. The first ignored more questions, such as pictures and locations."""


class Phase(IntEnum):
    """A part of the order that no field leaves. Lists are suggested from typed answers, so they wait for those."""

    BEFORE_LISTS = 0
    LISTS = 1
    AFTER_LISTS = 2


@dataclass(frozen=True)
class Form:
    name: str
    fields: tuple[Field, ...]
    _: KW_ONLY
    rules: tuple[Rule, ...] = ()
    settings: Settings = dataclasses.field(default_factory=Settings)
    xlsform: XlsformSource | None = None
    typed_steps: frozenset[int] = frozenset()
    """The ids of the typed fields that have a place in the order: those with suggestions, or with a rule."""

    @cached_property
    def has_logic(self) -> bool:
        """Tell whether any field has a condition, a check, a section or the like. Most forms have none."""
        return any(field.logic != Logic() or "${" in field.wording for field in self.fields)

    @cached_property
    def has_consequences(self) -> bool:
        """Tell whether one answer can bear on another, through logic or a dependent list."""
        return self.has_logic or any(field.choices.parent is not None for field in self.fields)

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self.fields)

    def is_known_at_start(self, field: Field) -> bool:
        """Tell whether a typed field is asked before the first choice is made."""
        return field.is_known_at_start and not (self.has_logic and field.id in self.dependencies.late)

    @cached_property
    def choice_fields(self) -> tuple[Field, ...]:
        """The lists that a model knows: all but the retired ones."""
        return tuple(field for field in self.fields if field.is_choice and field.presence is not Presence.RETIRED)

    @cached_property
    def step_fields(self) -> tuple[Field, ...]:
        """The fields that an order arranges: the lists first, so that they keep their positions, then typed ones."""
        typed = (field for field in self.fields if field.id in self.typed_steps and field.may_be_suggested)
        return (*self.choice_fields, *typed)

    def phase_of(self, field: Field) -> Phase:
        if field.is_choice:
            return Phase.LISTS
        return Phase.BEFORE_LISTS if self.is_known_at_start(field) else Phase.AFTER_LISTS

    @cached_property
    def evidence_fields(self) -> tuple[Field, ...]:
        """The texts and documents that are known before the first choice is made."""
        texts = (field for field in self.fields if field.kind in (Kind.TEXT, Kind.DOCUMENT))
        return tuple(filter(self.is_known_at_start, texts))

    @cached_property
    def document_fields(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.kind is Kind.DOCUMENT)

    @cached_property
    def date_field(self) -> Field | None:
        """The date that tells which records are the latest: the one that is named for that, or else the first."""
        return max(self.opening_dates, key=lambda field: field.calendar.dates_records, default=None)

    @cached_property
    def opening_dates(self) -> tuple[Field, ...]:
        """The dates that are known at the start, and whose format is certain."""
        return tuple(field for field in self.fields if field.calendar.date_format and self.is_known_at_start(field))

    @cached_property
    def id_field(self) -> Field | None:
        """The first field of the kind id. No two records share its answer, and imports update by it."""
        return next((field for field in self.fields if field.kind is Kind.ID), None)

    @cached_property
    def _by_name(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}

    @cached_property
    def captions(self) -> list[str]:
        """By field id, its title, with its name where another field has the same title."""
        counts = Counter(field.title for field in self.fields)
        return [f"{field.title} ({field.name})" if counts[field.title] > 1 else field.title for field in self.fields]

    def has_field(self, name: str) -> bool:
        return name in self._by_name

    def field(self, name: str) -> Field:
        if name not in self._by_name:
            raise not_found("field", name, self._by_name)
        return self._by_name[name]

    def with_field(self, field: Field) -> "Form":
        """A changed field takes its old place, and a new one goes last."""
        return replace(self, fields=(*self.fields[: field.id], field, *self.fields[field.id + 1 :]))

    def with_typed_steps(self, field_ids: Iterable[int]) -> "Form":
        """Return the form with these typed fields in its order. One that a rule names stays there."""
        named = {field_id for rule in self.rules for field_id in rule.field_ids}
        steps = frozenset(field_id for field_id in (*field_ids, *named) if self.fields[field_id].may_be_suggested)
        return self if steps == self.typed_steps else replace(self, typed_steps=steps)

    def require_something_to_suggest(self) -> None:
        """Refuse a form that asks for no list, unless a typed field has another one to draw on."""
        typed = [field for field in self.fields if field.is_typed and field.presence is not Presence.RETIRED]
        has_typed_target = len(typed) > 1 and any(field.may_be_suggested for field in typed)
        if not has_typed_target and not any(field.is_asked for field in self.choice_fields):
            raise InputError(
                f'"{self.name}" has nothing to suggest. That takes a field that is picked from a list, or a typed '
                "field beside a text or a document. Add one, or make a field a list."
            )

    def require_lists(self, purpose: str) -> None:
        """Refuse a form that asks for no list. `purpose` begins the sentence, as "An audit" does."""
        if not any(field.is_asked for field in self.choice_fields):
            raise InputError(f'{purpose} is for fields that are picked from a list, and "{self.name}" has none.')
