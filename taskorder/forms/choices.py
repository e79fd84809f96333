"""What only a list has: its values, and what has become of them. A value's id is its position, and never changes."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from taskorder.forms.answers import Answer, ValueIds
from taskorder.forms.code_list import NO_CODE_LIST, CodeList
from taskorder.forms.spelling import value_key

SEPARATOR = "|"
"""What stands between several values in one text."""


@dataclass(frozen=True, kw_only=True)
class Choices:
    values: tuple[str, ...] = ()
    closed: bool = False
    """Whether people are kept from adding values."""
    retired: frozenset[int] = frozenset()
    lapsed: frozenset[int] = frozenset()
    """The values that only keep their ids, as what brought them was undone. They count as not listed."""
    merged: dict[int, int] = field(default_factory=dict)
    """For a value that was merged away, the one that stands for it. Its label lives on as another spelling."""
    parent: int | None = None
    """The id of the field that narrows this one's list."""
    under: dict[int, frozenset[int]] = field(default_factory=dict)
    """For each value, the parent's values that it belongs to. One that is not here fits them all."""
    under_by_merge: frozenset[tuple[int, int]] = frozenset()
    """The pairs of a value and a parent's value that are in `under` only while some merge lasts."""
    former_names: dict[str, int] = field(default_factory=dict)
    """What values were called before. These live on as other spellings."""
    code_list: CodeList = NO_CODE_LIST
    lowest_only: bool = False
    """Whether a code that has others below it is kept from new records."""
    extras: frozenset[int] = frozenset()
    """The values that a lead offers on purpose, though the code list lacks them."""

    def __post_init__(self) -> None:
        """A closed list retires what its code list lacks, however that came: from history, a file or an old format."""
        listed = self.code_list.listed
        if self.closed and self.code_list.is_official and len(self.values) > len(listed):
            lacking = set(range(len(self.values))).difference(listed, self.extras, self.merged)
            object.__setattr__(self, "retired", self.retired.union(lacking) - self.lapsed)

    @cached_property
    def _own_ids(self) -> dict[str, int]:
        """A name that a lapsed value shares with another means the other. An erased value has none."""
        lapsed = ((name, value_id) for value_id, name in enumerate(self.values) if name and value_id in self.lapsed)
        current = ((name, value_id) for value_id, name in self.names.items())
        return {value_key(name): value_id for name, value_id in (*lapsed, *self.former_names.items(), *current)}

    @cached_property
    def names(self) -> dict[int, str]:
        """The listed values by id: all but the lapsed ones."""
        return {value_id: name for value_id, name in enumerate(self.values) if value_id not in self.lapsed}

    @cached_property
    def withheld(self) -> frozenset[int]:
        """The ids of the values that a new record may not use."""
        headings = self.code_list.headings if self.lowest_only else ()
        return self.retired.union(self.lapsed, self.merged, headings)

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
        return None if own is None or own in self.lapsed else self.merged.get(own, own)

    def label_of(self, value_id: int) -> str:
        """Return a code's label. A value without one is its own label."""
        return self.code_list.labels.get(value_id) or self.values[value_id]

    def caption(self, value_id: int) -> str:
        """Return a value as people are shown it: its code and its label together. No two have the same caption."""
        name, label = self.values[value_id], self.code_list.labels.get(value_id)
        if not label:
            return name
        if not self.code_list.hides_codes:
            return f"{name} {label}"
        return f"{label} ({name})" if self._label_counts[label] > 1 else label

    @cached_property
    def _label_counts(self) -> Counter[str]:
        return Counter(map(self.label_of, self.names))

    def captions(self, answer: Iterable[str]) -> list[str]:
        return [value if (found := self.own_id(value)) is None else self.caption(found) for value in answer]

    def name_of(self, value: int | str) -> str:
        """Return the name of a chosen value. An id from a later state of the form has none yet."""
        if isinstance(value, str):
            return value
        return self.values[value] if value < len(self.values) else "?"

    def resolved(self, chosen: Iterable[int | str]) -> tuple[int | str, ...]:
        """Return chosen values without blanks or repeats, and each listed one by the id that stands for it now."""
        found: dict[int | str, int | str] = {}
        for given in chosen:
            value = self.name_of(given) if given in self.lapsed else given
            if not isinstance(value, str):
                value_id = self.merged.get(value, value)
                found[value_id] = value_id
            elif (listed := self.value_id(value)) is not None:
                found[listed] = listed
            elif key := value_key(value):
                found.setdefault(key, value.strip())
        return tuple(found.values())

    def split(self, text: str) -> list[str]:
        """Return the values that a text names, from a time when the field was typed or took one value."""
        return [text] if self.value_id(text) is not None else text.split(SEPARATOR)

    def parts_of(self, value: int | str) -> Sequence[int | str]:
        """A value such as `noise|safety` lapses when its list comes to take several, and then stands for its parts."""
        return self.split(self.name_of(value)) if value in self.lapsed else [value]

    def ids_in(self, answer: Answer) -> ValueIds | None:
        """Return the listed values of an answer. None if it has only others, as that is not the answer "none"."""
        if not isinstance(answer, tuple):
            return None
        listed = tuple(value for value in answer if not isinstance(value, str) and value < len(self.values))
        return listed if listed or not answer else None
