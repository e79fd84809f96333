"""What every kind of field must say about its answers. `Field` has a method for each, which tells what it promises."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from typing import Protocol, TypeAlias

from taskorder.errors import InputError
from taskorder.forms.answers import Answer, Given, Shown
from taskorder.forms.choices import Choices
from taskorder.forms.dates import Calendar
from taskorder.forms.spelling import search_key

SortKey: TypeAlias = tuple[bool, float, str]

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_DIGITS = re.compile(r"[0-9]+")
_COMPARED_CHARACTERS = 200


class Described(Protocol):
    """What a kind may read of a field."""

    @property
    def name(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def kind(self) -> str: ...

    @property
    def choices(self) -> Choices: ...

    @property
    def calendar(self) -> Calendar: ...


class FieldKind(ABC):
    """One object serves all fields of a kind. Every method but `current` is given answers that are current."""

    is_choice = False
    """Whether its answers are picked from a list."""
    is_askable = True
    is_ordered = False
    """Whether one answer can be more than another."""

    def parse(self, field: Described, given: Given) -> Answer:
        if given is None or (isinstance(given, float) and math.isnan(given)):  # pandas marks a blank with NaN
            return None
        items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        if isinstance(given, bytes | Mapping) or any(map(_is_not_a_value, items)):
            raise InputError(f'The answer to "{field.name}" must be text or a list of texts, not {given!r}.')
        texts = list(map(str, items))
        if any(map(_HALF_CHARACTER.search, texts)):
            raise InputError(f'The answer to "{field.name}" has half of a character in it. Send it as valid Unicode.')
        return self.from_texts(field, texts)

    @abstractmethod
    def from_texts(self, field: Described, texts: list[str]) -> Answer:
        """Return the answer that a caller means by these texts, or raise an `InputError`."""

    @abstractmethod
    def current(self, field: Described, answer: Answer) -> Answer: ...

    @abstractmethod
    def show(self, field: Described, answer: Answer) -> Shown: ...

    @abstractmethod
    def essence(self, answer: Answer) -> Hashable:
        """Return what two answers share if they count as the same."""

    @abstractmethod
    def sort_key(self, field: Described, answer: Answer) -> SortKey: ...

    def problem(self, field: Described, answer: Answer) -> str | None:
        return None

    def text_of(self, answer: Answer) -> str:
        return answer if isinstance(answer, str) else ""

    def standard(self, field: Described, text: str) -> str:
        """Return typed text in the spelling that expressions read."""
        return text


def by_size_or_alphabet(size: float | None, text: str) -> SortKey:
    """Return a key by which whatever has a size comes first. In the alphabet, T-9 comes before T-10."""
    padded = _DIGITS.sub(lambda digits: digits[0].zfill(20), search_key(text[:_COMPARED_CHARACTERS]))
    return size is None, size or 0, padded


def _is_not_a_value(item: object) -> bool:
    return item is None or (isinstance(item, Iterable) and not isinstance(item, str))
