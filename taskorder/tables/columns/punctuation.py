"""Lists that are joined by ordinary punctuation, which prose and the values themselves have too."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

_SAMPLE = 2_000
_MANY_LISTS = 30
_ENCLOSED = r'\([^()]*\)|\[[^\[\]]*\]|"[^"]*"'
_THOUSANDS = r"\d,\d{3}(?:,\d{3})*(?!\d|,\d)"
_PROTECTED = re.compile(r'[(\["]|,\d{3}')
_CONTINUATIONS = ("and ", "or ", "etc", "such as ", "e.g.", "i.e.")


@dataclass(frozen=True)
class Punctuation:
    """Splits cells on a mark, except within brackets, quotes, numbers and the values that are known to hold it."""

    mark: str
    inner: frozenset[tuple[str, str]] = frozenset()
    """Neighbouring pieces that belong to one value."""

    @classmethod
    def learn(cls, mark: str, cells: Counter[str]) -> "Punctuation":
        """Two pieces are one value if they hardly occur apart, or if the second reads on from the first."""
        plain = cls(mark)
        pieces: Counter[str] = Counter()
        pairs: Counter[tuple[str, str]] = Counter()
        firsts, lasts = set(), set()
        for cell in sample(cells):
            if parts := plain(cell):
                weight = min(cells[cell], 2)  # a common cell must not drown the others
                pieces.update(parts * weight)
                pairs.update(list(pairwise(parts)) * weight)
                firsts.add(parts[0])
                lasts.add(parts[-1])
        capitalised = sum(first[0].islower() for first in firsts) < len(firsts) / 4

        def belong(left: str, right: str) -> bool:
            together = pairs[left, right]
            if together > 1 and together >= 0.9 * max(pieces[left], pieces[right]):
                return left not in cells and right not in cells
            reads_on = right.startswith(_CONTINUATIONS) or (capitalised and right[0].islower())
            return reads_on and left not in lasts and right not in firsts

        return cls(mark, frozenset(pair for pair in pairs if belong(*pair)))

    def __call__(self, cell: str) -> list[str]:
        if self.mark not in cell:
            return [cell]
        if not self.inner and not _PROTECTED.search(cell):  # the usual case, and far quicker
            return list(filter(None, map(str.strip, cell.split(self.mark))))
        values: list[str] = []
        previous = ""
        for piece in self._pieces(cell):
            if (previous, piece.strip()) in self.inner:
                values[-1] += self.mark + piece
            elif piece.strip():
                values.append(piece)
            previous = piece.strip()
        return [_unquoted(value.strip(), self.mark) for value in values]

    def _pieces(self, cell: str) -> Iterator[str]:
        start = 0
        for match in re.finditer(rf"{_ENCLOSED}|{_THOUSANDS}|{re.escape(self.mark)}", cell):
            if match[0] == self.mark:
                yield cell[start : match.start()]
                start = match.end()
        yield cell[start:]

    def evidence(self, cells: Counter[str]) -> float:
        """The share of listed parts that are values in their own right: they stand alone too, or change places.

        `Seal, shaft` beside `Seal, lip` and `Bearing, shaft` scores 0, and so does prose.
        """
        split = [parts for cell in sample(cells) if (parts := self(cell))]
        lists = [parts for parts in split if len(parts) > 1]
        if len(lists) < max(1, min(0.2 * len(split), _MANY_LISTS)):
            return 0
        free = {parts[0] for parts in split if len(parts) == 1}
        free |= {parts[0] for parts in lists} & {part for parts in lists for part in parts[1:]}
        free |= {parts[-1] for parts in lists} & {part for parts in lists for part in parts[:-1]}
        listed = [part for parts in lists for part in parts]
        return sum(part in free or part in cells for part in listed) / len(listed)


def sample(cells: Counter[str], most: int = _SAMPLE) -> Iterator[str]:
    return islice(cells, 0, None, len(cells) // most + 1)


def _unquoted(value: str, mark: str) -> str:
    return value[1:-1] if value[0] == value[-1] == '"' and mark in value and value.count('"') == 2 else value
