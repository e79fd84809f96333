"""What an official list says of a field's values. A value is its code, which is what records store and export."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


class Code(NamedTuple):
    """One row of a list."""

    code: str
    label: str = ""
    definition: str = ""
    other_names: tuple[str, ...] = ()
    parent: str = ""


@dataclass(frozen=True)
class Edition:
    """A list as it is published. No code stands twice, each parent is on it, and none is its own ancestor."""

    name: str
    codes: tuple[Code, ...]


@dataclass(frozen=True)
class CodeList:
    """Each part goes by value id. Codes that an edition dropped are still described, as old records have them."""

    name: str = ""
    listed: tuple[int, ...] = ()
    """The codes of the current edition, in its order."""
    labels: dict[int, str] = field(default_factory=dict)
    definitions: dict[int, str] = field(default_factory=dict)
    other_names: dict[int, tuple[str, ...]] = field(default_factory=dict)
    parents: dict[int, int] = field(default_factory=dict)
    label_column: str = ""
    """The column of the form's records that the labels came from, if any. Exports keep it filled."""
    hides_codes: bool = False
    """Whether people see the labels alone, as with an XLSForm, whose names are meant for programs."""

    def __bool__(self) -> bool:
        return bool(self.listed)

    @property
    def is_official(self) -> bool:
        """Tell whether the list was given, and not gathered from the labels beside the records' own codes."""
        return bool(self.listed) and self.name != self.label_column

    @cached_property
    def headings(self) -> frozenset[int]:
        """The codes that have others below them."""
        return frozenset(self.parents[each] for each in self.listed if each in self.parents)

    def ancestors(self, value_id: int) -> list[int]:
        """List the codes above one, from the top down."""
        above: list[int] = []
        while value_id in self.parents:
            value_id = self.parents[value_id]
            above.append(value_id)
        return above[::-1]


NO_CODE_LIST = CodeList()
