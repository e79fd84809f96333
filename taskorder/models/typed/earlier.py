"""The answers that earlier records gave to a typed field, and the other answers that they went with."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Self

from taskorder.forms.answers import Answer
from taskorder.forms.spelling import letters_of
from taskorder.models.typed.mentions import MentionIndex
from taskorder.models.typed.passage import stems_of
from taskorder.models.typed.phrases import LONGEST_PHRASE

_MOST_COMMON = 16


def companion_key(answer: Answer) -> str:
    """Return what the spellings of another field's answer share."""
    return letters_of(answer[:LONGEST_PHRASE]) if isinstance(answer, str) else " ".join(sorted(map(str, answer or ())))


@dataclass(frozen=True, eq=False)
class Tally:
    """The answers of some records, by their keys."""

    spellings: dict[str, dict[str, int]] = field(default_factory=dict)
    """How often each spelling was given."""
    beside: dict[int, dict[str, dict[str, int]]] = field(default_factory=dict)
    """By another field's id and its answer, the counts in the records that had that answer."""

    @classmethod
    def of(cls, records: Iterable[tuple[str, str, Mapping[int, Answer]]], times: int = 1) -> Self:
        """Count keys, each with its spelling and its record's other answers. With `times` -1 it cancels them."""
        tally = cls()
        for key, spelling, others in records:
            spellings = tally.spellings.setdefault(key, {})
            spellings[spelling] = spellings.get(spelling, 0) + times
            for field_id, other in others.items():
                if other:
                    counts = tally.beside.setdefault(field_id, {}).setdefault(companion_key(other), {})
                    counts[key] = counts.get(key, 0) + times
        return tally

    @cached_property
    def counts(self) -> dict[str, int]:
        """Commonest first."""
        return dict(Counter({key: sum(own.values()) for key, own in self.spellings.items()}).most_common())

    @cached_property
    def stems(self) -> dict[int, int]:
        """How many records have each word in their answer."""
        counts: dict[int, int] = defaultdict(int)
        for spellings in self.spellings.values():
            for spelling, count in spellings.items():
                for stem in stems_of(spelling):
                    counts[stem] += count
        return dict(counts)

    @cached_property
    def index(self) -> MentionIndex:
        return MentionIndex([key for key, count in self.counts.items() if count > 0])


@dataclass(frozen=True, eq=False)
class EarlierAnswers:
    """A sum of tallies, so that a Save is added, or a training record left out, without counting all again."""

    tallies: tuple[Tally, ...] = ()

    def plus(self, tally: Tally) -> "EarlierAnswers":
        return EarlierAnswers((*self.tallies, tally))

    def count(self, key: str) -> int:
        return sum(tally.counts.get(key, 0) for tally in self.tallies)

    def by_count(self, most_of_each: int | None = None) -> list[str]:
        """List the keys, commonest first."""
        keys = dict.fromkeys(key for tally in self.tallies for key in islice(tally.counts, most_of_each))
        return sorted(filter(self.count, keys), key=self.count, reverse=True)

    def commonest(self, most: int) -> list[str]:
        return [key for key in self.by_count(_MOST_COMMON)[:most] if self.count(key) > 1]

    def spelling(self, key: str) -> str | None:
        """Return the usual one, or None for a new answer. Of two that are as common, it is the later."""
        counts = _summed(tally.spellings.get(key, {}) for tally in self.tallies)
        return max(reversed(counts), key=counts.__getitem__, default=None)

    def beside(self, field_id: int, answer: Answer) -> Counter[str]:
        """Count the answers of the records that had this answer in another field."""
        other = companion_key(answer)
        return _summed(tally.beside.get(field_id, {}).get(other, {}) for tally in self.tallies)

    def has_stem(self, stem: int) -> bool:
        """Tell whether an earlier answer has this word, as many names have "Ltd"."""
        return sum(tally.stems.get(stem, 0) for tally in self.tallies) > 0


def _summed(parts: Iterable[Mapping[str, int]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for counts in parts:
        total.update(counts)
    return +total
