"""A form and its fields.

A field's id is its position in the form, and a value's id is its position in the field. Both lists only
ever grow at the end, so ids are stable: a new name changes no record and no model.
"""

import dataclasses
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property

from taskorder.errors import InputError, not_found, quoted
from taskorder.forms import dates
from taskorder.forms.code_list import NO_CODE_LIST, CodeList
from taskorder.forms.logic.dependencies import Dependencies
from taskorder.forms.settings import Rule, Settings


class Kind(StrEnum):
    TEXT = "text"
    SINGLE = "single"
    MULTI = "multi"
    DATE = "date"
    NUMBER = "number"
    ID = "id"
    IGNORED = "ignored"


class Need(StrEnum):
    OPTIONAL = "optional"
    REQUIRED = "required"
    REQUIRED_IF_APPLICABLE = "required or not applicable"
    """It cannot be skipped, and the answer "none" must be given on purpose."""


class Presence(StrEnum):
    ASKED = "asked"
    CONTEXT = "context"
    """Shown beside the record, and evidence where a file or a program gives it."""
    HIDDEN = "hidden"
    """The same evidence, but never shown."""
    RETIRED = "retired"
    """Old records keep their answers. Nothing else uses it."""


def value_key(label: str) -> str:
    """What two spellings of one value share: all but letter case and spacing.

    >>> value_key(" Seal,  SHAFT") == value_key("seal, shaft")
    True
    """
    return " ".join(unicodedata.normalize("NFC", label).casefold().split())


@dataclass(frozen=True)
class AnswerCheck:
    test: str
    """An expression that must hold, in which a dot stands for the answer."""
    message: str = ""


@dataclass(frozen=True)
class XlsformSource:
    """The XLSForm that a form was made from. It is kept whole, so that it can be handed back."""

    sheets: dict[str, list[list[str]]]
    language: str = ""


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
    label: str = ""
    help: str = ""
    need: Need = Need.OPTIONAL
    closed: bool = False
    """Whether people are kept from adding values."""
    carry_over: bool = False
    """Whether a new record starts from the previous one's answer."""
    weight: float = 1.0
    """How much the field counts in every metric."""
    retired: frozenset[int] = frozenset()
    merged: dict[int, int] = dataclasses.field(default_factory=dict)
    """For a value that was merged away, the one that stands for it. Its label lives on as another spelling."""
    parent: int | None = None
    """The id of the field that narrows this one's list."""
    under: dict[int, frozenset[int]] = dataclasses.field(default_factory=dict)
    """For each value, the parent's values that it belongs to. One that is not here fits them all."""
    under_by_merge: frozenset[tuple[int, int]] = frozenset()
    """The pairs of a value and a parent's value that are in `under` only while some merge lasts."""
    former_names: dict[str, int] = dataclasses.field(default_factory=dict)
    """What values were called before. These live on as other spellings."""
    code_list: CodeList = NO_CODE_LIST
    lowest_only: bool = False
    """Whether a code that has others below it is kept from new records."""
    presence: Presence = Presence.ASKED
    was_typed: bool = False
    """Whether older records may hold this list's values as text. A typed field that was a list keeps its values."""
    dates_records: bool = False
    """Whether this date orders the records, though another may come before it."""
    condition: str = ""
    """An expression. The field applies only if it holds."""
    checks: tuple[AnswerCheck, ...] = ()
    section: tuple[str, ...] = ()
    """The headings that it stands under, from the outermost in."""
    default: str = ""
    """An expression for the answer that a new record starts from."""
    calculation: str = ""
    """An expression for a field that is worked out, and never asked."""
    choice_filter: str = ""
    """An expression that a value must meet to be offered. It reads the columns in `choice_rows`."""
    choice_rows: dict[int, tuple[dict[str, str], ...]] = dataclasses.field(default_factory=dict)
    is_note: bool = False
    """Whether its label is only shown, and takes no answer."""

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def is_choice(self) -> bool:
        return self.kind in (Kind.SINGLE, Kind.MULTI)

    @property
    def is_typed(self) -> bool:
        return not self.is_choice and self.kind is not Kind.IGNORED

    @property
    def is_asked(self) -> bool:
        return self.presence is Presence.ASKED and self.kind is not Kind.IGNORED

    @property
    def is_known_at_start(self) -> bool:
        return not self.asked_last and self.presence is not Presence.RETIRED

    @property
    def effort_weight(self) -> float:
        """A field that is not asked takes no effort."""
        return self.weight if self.is_asked else 0

    @cached_property
    def _own_ids(self) -> dict[str, int]:
        former = {value_key(name): value_id for name, value_id in self.former_names.items()}
        return former | {value_key(label): value_id for value_id, label in enumerate(self.values)}

    @cached_property
    def withheld(self) -> frozenset[int]:
        """The ids of the values that a new record may not use."""
        headings = self.code_list.headings if self.lowest_only else ()
        return self.retired.union(self.merged, headings)

    @cached_property
    def on_offer(self) -> tuple[int, ...]:
        """The ids of the values that a new record may use."""
        return tuple(value_id for value_id in range(len(self.values)) if value_id not in self.withheld)

    def fits(self, value_id: int, parents: Iterable[int]) -> bool:
        return value_id not in self.under or not self.under[value_id].isdisjoint(parents)

    def has_nothing_under(self, parents: Collection[int]) -> bool:
        """Tell whether a dependent list has no value left once its parent has this answer."""
        return self._parents_in_use is not None and self._parents_in_use.isdisjoint(parents)

    @cached_property
    def _parents_in_use(self) -> frozenset[int] | None:
        """The parent's values that have a value on offer under them. None where some value fits them all."""
        if not self.under or not self.under.keys() >= set(self.on_offer):
            return None
        return frozenset(parent for value_id in self.on_offer for parent in self.under[value_id])

    def own_id(self, label: str) -> int | None:
        """Find a value by any of its spellings, even one that was merged away."""
        return self._own_ids.get(value_key(label))

    def value_id(self, label: str) -> int | None:
        """Find the value that stands for a spelling now."""
        own = self.own_id(label)
        return None if own is None else self.merged.get(own, own)

    def label_of(self, value_id: int) -> str:
        """Return a code's label. A value without one is its own label."""
        return self.code_list.labels.get(value_id) or self.values[value_id]

    def caption(self, value_id: int) -> str:
        """Return a value as people are shown it: its code and its label together."""
        label = self.code_list.labels.get(value_id)
        if self.code_list.hides_codes:
            return self.label_of(value_id)
        return f"{self.values[value_id]} {label}" if label else self.values[value_id]

    def captions(self, answer: Iterable[str]) -> list[str]:
        return [value if (found := self.own_id(value)) is None else self.caption(found) for value in answer]

    def spell(self, labels: Iterable[str]) -> list[str]:
        """A valid answer: no blanks or repeats, and each listed value in the list's own spelling."""
        spellings: dict[str, str] = {}
        for label in labels:
            if key := value_key(label):
                listed = self.value_id(label)
                spellings.setdefault(key, label.strip() if listed is None else self.values[listed])
        answer = list(spellings.values())
        if self.kind is Kind.SINGLE and len(answer) > 1:
            raise InputError(f'"{self.name}" takes one value, but got {quoted(answer)}. Give one of them.')
        return answer

    def moment(self, text: str) -> datetime | None:
        """A date field's cell as a time in UTC. None if it is no date, or the field's format is not certain."""
        return dates.moment_of(text, self.date_format) if self.date_format else None


@dataclass(frozen=True)
class Form:
    name: str
    fields: tuple[Field, ...]
    rules: tuple[Rule, ...] = ()
    settings: Settings = dataclasses.field(default_factory=Settings)
    xlsform: XlsformSource | None = None

    @cached_property
    def has_logic(self) -> bool:
        """Tell whether any field has a condition, a check, a section or the like. Most forms have none."""
        return any(
            any((each.condition, each.checks, each.section, each.default, each.calculation, each.choice_filter))
            or each.is_note
            or "${" in each.label
            for each in self.fields
        )

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self)

    def is_known_at_start(self, field: Field) -> bool:
        """Tell whether a typed field is asked before the first choice is made."""
        return field.is_known_at_start and not (self.has_logic and field.id in self.dependencies.late)

    @cached_property
    def choice_fields(self) -> tuple[Field, ...]:
        """The lists that a model knows: all but the retired ones."""
        return tuple(field for field in self.fields if field.is_choice and field.presence is not Presence.RETIRED)

    @cached_property
    def evidence_fields(self) -> tuple[Field, ...]:
        """The text fields that are known before the first choice is made."""
        return tuple(field for field in self.fields if field.kind is Kind.TEXT and self.is_known_at_start(field))

    @cached_property
    def date_field(self) -> Field | None:
        """The date that tells which records are the latest: the one that is named for that, or else the first."""
        return max(self.opening_dates, key=lambda field: field.dates_records, default=None)

    @cached_property
    def opening_dates(self) -> tuple[Field, ...]:
        """The dates that are known at the start, and whose format is certain."""
        return tuple(field for field in self.fields if field.date_format and self.is_known_at_start(field))

    @cached_property
    def id_field(self) -> Field | None:
        """The first field of the kind id. No two records share its answer, and imports update by it."""
        return next((field for field in self.fields if field.kind is Kind.ID), None)

    @cached_property
    def _by_name(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}

    def has_field(self, name: str) -> bool:
        return name in self._by_name

    def field(self, name: str) -> Field:
        if name not in self._by_name:
            raise not_found("field", name, self._by_name)
        return self._by_name[name]

    def with_field(self, field: Field) -> "Form":
        """A changed field takes its old place, and a new one goes last."""
        return replace(self, fields=(*self.fields[: field.id], field, *self.fields[field.id + 1 :]))

    def require_choices(self) -> None:
        if not any(field.is_asked for field in self.choice_fields):
            raise InputError(
                f'"{self.name}" has no field that is picked from a list, so there is nothing to suggest. '
                "Give a column that kind, or name it in the option choices (--choices a,b)."
            )
