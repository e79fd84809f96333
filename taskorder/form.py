"""A form and its fields.

A field's id is its position in the form, and a value's id is its position in the field. Both lists only
ever grow at the end, so ids are stable: a new name changes no record and no model.
"""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from taskorder.errors import InputError, not_found, quoted

ISO_DATES = "ISO8601"
"""The date format that stands for 2026-12-31 with any time after it. It is pandas' name for them."""


class Kind(StrEnum):
    TEXT = "text"
    SINGLE = "single"
    MULTI = "multi"
    DATE = "date"
    NUMBER = "number"
    ID = "id"
    IGNORED = "ignored"


def value_key(label: str) -> str:
    """What two spellings of one value share: all but letter case and spacing.

    >>> value_key(" Seal,  SHAFT") == value_key("seal, shaft")
    True
    """
    return " ".join(unicodedata.normalize("NFC", label).casefold().split())


@dataclass(frozen=True)
class Field:
    id: int
    name: str
    kind: Kind
    values: tuple[str, ...] = ()
    asked_last: bool = False
    """For text that is written after the choices, such as a resolution. It is no evidence for them."""
    date_format: str | None = None
    """How a date field's cells are written, as for `strptime`. None where that is not certain."""

    @property
    def is_choice(self) -> bool:
        return self.kind in (Kind.SINGLE, Kind.MULTI)

    @property
    def is_typed(self) -> bool:
        return not self.is_choice and self.kind is not Kind.IGNORED

    @cached_property
    def _value_ids(self) -> dict[str, int]:
        return {value_key(label): value_id for value_id, label in enumerate(self.values)}

    def value_id(self, label: str) -> int | None:
        return self._value_ids.get(value_key(label))

    def spell(self, labels: Iterable[str]) -> list[str]:
        """A valid answer: no blanks or repeats, and each listed value in the list's own spelling."""
        spellings: dict[str, str] = {}
        for label in labels:
            if key := value_key(label):
                listed = self._value_ids.get(key)
                spellings.setdefault(key, label.strip() if listed is None else self.values[listed])
        answer = list(spellings.values())
        if self.kind is Kind.SINGLE and len(answer) > 1:
            raise InputError(f'"{self.name}" takes one value, but got {quoted(answer)}. Give one of them.')
        return answer


@dataclass(frozen=True)
class Form:
    name: str
    fields: tuple[Field, ...]

    @cached_property
    def choice_fields(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.is_choice)

    @cached_property
    def evidence_fields(self) -> tuple[Field, ...]:
        """The text fields that are known before the first choice is made."""
        return tuple(field for field in self.fields if field.kind is Kind.TEXT and not field.asked_last)

    @cached_property
    def _by_name(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}

    def field(self, name: str) -> Field:
        if name not in self._by_name:
            raise not_found("field", name, self._by_name)
        return self._by_name[name]

    def require_choices(self) -> None:
        if not self.choice_fields:
            raise InputError(
                f'"{self.name}" has no field that is picked from a list, so there is nothing to suggest. '
                "Name such columns with the option choices (--choices a,b)."
            )
