"""The answers that earlier records gave to a typed field, and the other answers that they went with."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median_low
from typing import NamedTuple

from taskorder.models.typed.passage import Passage

_PIECE = 5
"""A text mentions an answer as far as it has its pieces of this many letters."""
_LEAST_CLOSENESS = 0.55
_SHORTEST_MISSPELLED = 10
_MOST_MENTIONED = 12
_MOST_PLACES = 4


class Mention(NamedTuple):
    start: int
    end: int
    key: str
    closeness: float
    """1 where the text has the very letters."""


@dataclass(eq=False)
class EarlierAnswers:
    """Everything goes by the answers' keys. Only training changes the counts."""

    spellings: dict[str, str] = field(default_factory=dict)
    """The usual one of each answer."""
    counts: dict[str, int] = field(default_factory=dict)
    beside: dict[int, dict[str, dict[str, int]]] = field(default_factory=dict)
    """By another field's id and its answer, the counts in the records that had that answer."""

    def count(self, key: str, others: Mapping[int, str], times: int) -> None:
        """Add a record, or take it out again with `times` -1."""
        if key not in self.spellings:
            return
        self.counts[key] = self.counts.get(key, 0) + times
        for field_id in self.beside.keys() & others.keys():
            counts = self.beside[field_id].setdefault(others[field_id], {})
            counts[key] = counts.get(key, 0) + times

    def commonest(self, most: int) -> list[str]:
        return [key for key in self._by_count[:most] if self.counts[key] > 1]

    def with_answer(self, field_id: int, answer: str) -> Counter[str]:
        return +Counter(self.beside[field_id].get(answer, {}))

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        """Find the answers that a text has, to the letter or nearly."""
        if not self.spellings:
            return
        present = self._holders.keys() & {*_pieces(passage.letters), *passage.words}
        shared = Counter(key for piece in present for key in self._holders[piece] if self.counts[key])
        closeness = {key: count / self._piece_counts[key] for key, count in shared.items()}
        close = (key for key in closeness if closeness[key] >= _LEAST_CLOSENESS)
        for key in sorted(close, key=lambda key: (-closeness[key], -len(key), key))[:_MOST_MENTIONED]:
            exact = [Mention(start, end, key, 1) for start, end in _exact_places(key, passage)]
            yield from exact
            if not exact and len(key) >= _SHORTEST_MISSPELLED:
                places = ((passage.letters.find(piece), at) for at, piece in enumerate(_pieces(key)))
                first = median_low(place - at for place, at in places if place >= 0)
                start, end, _ = passage.stretch_of(first, first + len(key))
                yield Mention(start, end, key, min(closeness[key], 0.99))

    def is_familiar(self, word: str) -> bool:
        """Tell whether an earlier answer has this word, as many names have "Ltd"."""
        return any(map(self.counts.__getitem__, self._users.get(word, ())))

    @cached_property
    def _users(self) -> dict[str, list[str]]:
        users = defaultdict(list)
        for key, spelling in self.spellings.items():
            for word in set(Passage(spelling).words_between(0, len(spelling))):
                users[word].append(key)
        return dict(users)

    @cached_property
    def _by_count(self) -> list[str]:
        return sorted(self.counts, key=lambda key: -self.counts[key])

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for key in self.spellings:
            for piece in set(_pieces(key)):
                holders[piece].append(key)
        return dict(holders)

    @cached_property
    def _piece_counts(self) -> dict[str, int]:
        return {key: len(set(_pieces(key))) for key in self.spellings}


def _pieces(letters: str) -> list[str]:
    return [letters[at : at + _PIECE] for at in range(max(len(letters) - _PIECE, 0) + 1)]


def _exact_places(key: str, passage: Passage) -> list[tuple[int, int]]:
    places: list[tuple[int, int]] = []
    at = passage.letters.find(key)
    while at >= 0 and len(places) < _MOST_PLACES:
        start, end, is_whole = passage.stretch_of(at, at + len(key))
        places += [(start, end)] * is_whole
        at = passage.letters.find(key, at + 1)
    return places
