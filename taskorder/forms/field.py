"""One field of a form. Whatever concerns its answers, it leaves to its kind."""

from dataclasses import KW_ONLY, dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from taskorder.forms.answers import Answer, Given, Shown
from taskorder.forms.choices import Choices
from taskorder.forms.dates import Calendar
from taskorder.forms.kinds import KINDS, Kind
from taskorder.forms.kinds.base import SortKey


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


class Clock(StrEnum):
    """What a field that nobody is asked takes from the clock, when its record is first saved."""

    TODAY = "today"
    START = "start"
    END = "end"


@dataclass(frozen=True)
class AnswerCheck:
    test: str
    """An expression that must hold, in which a dot stands for the answer."""
    message: str = ""


@dataclass(frozen=True, kw_only=True)
class Logic:
    """When a field is asked, where it stands, and what its answer must meet. Most fields have none of it."""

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
    choice_rows: dict[int, tuple[dict[str, str], ...]] = field(default_factory=dict)
    """By value id. A value may have several rows, each with its own text under `label`."""
    is_note: bool = False
    """Whether its label is only shown, and takes no answer. A required note keeps a record from being saved."""
    clock: Clock | None = None


@dataclass(frozen=True)
class Field:
    id: int
    name: str
    kind: Kind
    _: KW_ONLY
    label: str = ""
    help: str = ""
    need: Need = Need.OPTIONAL
    presence: Presence = Presence.ASKED
    asked_last: bool = False
    """For text that is written after the choices, such as a resolution. It is no evidence for them."""
    carry_over: bool = False
    """Whether a new record starts from the previous one's answer."""
    weight: float = 1.0
    """How much the field counts in every metric."""
    choices: Choices = field(default_factory=Choices)
    calendar: Calendar = field(default_factory=Calendar)
    logic: Logic = field(default_factory=Logic)

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def wording(self) -> str:
        """All its texts in which `${name}` stands for an answer."""
        listed = self.choices.code_list
        return " ".join([self.label, self.help, *(listed.labels.values() if listed.hides_codes else ())])

    @cached_property
    def labels_vary(self) -> bool:
        """Whether a value's label may depend on a record's other answers."""
        listed = self.choices.code_list
        has_twins = any(len(rows) > 1 for rows in self.logic.choice_rows.values())
        return listed.hides_codes and (has_twins or any("${" in label for label in listed.labels.values()))

    @property
    def is_choice(self) -> bool:
        return KINDS[self.kind].is_choice

    @property
    def is_typed(self) -> bool:
        return not self.is_choice and KINDS[self.kind].is_askable

    @property
    def is_ordered(self) -> bool:
        return KINDS[self.kind].is_ordered

    @property
    def is_asked(self) -> bool:
        return self.presence is Presence.ASKED and KINDS[self.kind].is_askable

    @property
    def may_be_suggested(self) -> bool:
        """Whether it is a typed field that could get suggestions. A document is only ever read."""
        return self.is_typed and self.is_asked and self.kind is not Kind.DOCUMENT

    @property
    def is_known_at_start(self) -> bool:
        return not self.asked_last and self.presence is not Presence.RETIRED

    @property
    def effort_weight(self) -> float:
        """A field that is not asked takes no effort."""
        return self.weight if self.is_asked else 0

    def with_choices(self, **changes: Any) -> "Field":
        return replace(self, choices=replace(self.choices, **changes))

    def with_calendar(self, **changes: Any) -> "Field":
        return replace(self, calendar=replace(self.calendar, **changes))

    def with_logic(self, **changes: Any) -> "Field":
        return replace(self, logic=replace(self.logic, **changes))

    def parse(self, given: Given) -> Answer:
        """Return the answer that a caller means, or raise an `InputError` if it has the wrong shape or size."""
        return KINDS[self.kind].parse(self, given)

    def current(self, answer: Answer) -> Answer:
        """Return a stored answer as it reads now that values may be merged or listed, and the kind changed.

        Nothing is lost, so it may have several values where the field has come to take one.
        """
        return KINDS[self.kind].current(self, answer)

    def show(self, answer: Answer) -> Shown:
        """Return the current answer with its values by name."""
        kind = KINDS[self.kind]
        return kind.show(self, kind.current(self, answer))

    def same(self, first: Answer, second: Answer) -> bool:
        """Tell whether two answers say the same now. The order of values, outer space and line ends do not count."""
        if first == second:
            return True
        kind = KINDS[self.kind]
        return kind.essence(kind.current(self, first)) == kind.essence(kind.current(self, second))

    def problem(self, answer: Answer) -> str | None:
        """Say what keeps an answer out of a new record, whatever the other answers are. A blank is always fine."""
        kind = KINDS[self.kind]
        return kind.problem(self, kind.current(self, answer))

    def sort_key(self, answer: Answer) -> SortKey:
        """Return an answer's place in a list of records: by size for dates and numbers, and else by the alphabet."""
        kind = KINDS[self.kind]
        return kind.sort_key(self, kind.current(self, answer))

    def text_of(self, answer: Answer) -> str:
        """Return what a model reads in an answer: typed text, or a document's words if they have been read."""
        return KINDS[self.kind].text_of(answer)

    def standard(self, text: str) -> str:
        """Return typed text as expressions read it, with a number or a date in its standard spelling."""
        return KINDS[self.kind].standard(self, text.strip())
