"""Cells as a file has them: first by position, then under their column's title."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache
from itertools import islice, zip_longest

from taskorder.forms import limits
from taskorder.tables.cells import list_text

_BATCH = 256
_MOST_SHARED = 20_000
"""Beyond so many distinct cells, a column seldom repeats one, and remembering them all is slow."""


class Mark(IntEnum):
    """What a file that taskorder wrote says about itself. Other programs drop the mark when they save the file."""

    NONE = 0
    LITERAL = 1
    """The first row is the header, and every other row is a record."""
    EXPORT = 2
    """As LITERAL, and several values are joined by `|` or are a JSON list. Nothing else splits a cell."""


@dataclass
class Grid:
    """A sheet or a CSV file before its header is known. It is kept by column, which takes far less memory."""

    columns: list[list[str]] = field(default_factory=list)
    widths: list[int] = field(default_factory=list)
    """How many cells each row had. The columns hold blanks for the rest."""
    mark: Mark = Mark.NONE
    delimiter: str = ","
    notes: list[str] = field(default_factory=list)
    uncalculated: dict[int, set[int]] = field(default_factory=dict)
    """For a column, the rows that have a formula with no stored result."""
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    counts_from_1904: bool = False
    """Whether the workbook's day numbers start in 1904, and not in 1900."""

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[str]], name: str) -> "Grid":
        grid = cls()
        checked = _not_too_wide(rows, name)
        shared: defaultdict[int, dict[str, str]] = defaultdict(dict)  # a column's equal cells become one object
        while batch := list(islice(checked, _BATCH)):
            columns = list(zip_longest(*batch, fillvalue=""))
            grid.columns += [[""] * len(grid) for _ in columns[len(grid.columns) :]]
            columns += [("",) * len(batch)] * (len(grid.columns) - len(columns))
            for place, cells in enumerate(columns):
                met = shared[place]
                grid.columns[place] += map(met.setdefault if len(met) < _MOST_SHARED else met.get, cells, cells)
            grid.widths += map(len, batch)
            limits.check_shape(len(grid) - 1, len(grid.columns), name)
        return grid

    def __len__(self) -> int:
        return len(self.widths)

    def row(self, position: int) -> list[str]:
        """A row's cells, trimmed."""
        return [column[position].strip() for column in self.columns]


def _not_too_wide(rows: Iterable[Sequence[str]], name: str) -> Iterator[Sequence[str]]:
    """A row that widens the grid is refused before every other row is padded to match."""
    width = 0
    for height, row in enumerate(rows):
        if len(row) > width:
            width = len(row)
            limits.check_shape(height, width, name)
        yield row


@dataclass(frozen=True)
class RawColumn:
    """The records' cells in one column, as written."""

    number: int
    """Its place in the file, from 1."""
    title: str
    cells: list[str]
    group: str = ""
    """The title above its own, in a header of several rows."""
    listed: bool = False
    """The file itself held lists, which the cells now spell in JSON."""
    unanswered: Sequence[int] = ()
    """The records for which the file says `null`, or has a formula with no stored result."""
    said_none: Sequence[int] = ()
    """Those for which it says `[]`. That is an answer, even where a blank is not."""
    separator: str | None = None
    """What the file itself says stands between values."""
    options: tuple[str, ...] = ()
    """The values that the file's header names, whether or not any record has them."""
    parts: tuple["RawColumn", ...] = field(default=(), compare=False)
    """The file's own columns, if this one was gathered from several."""
    option: str = ""
    """For such a part, the value that it ticks."""
    rows: Sequence[int] = field(default=(), compare=False)
    """Each cell's row in the file, from 0, where the file has rows."""
    counts_from_1904: bool = False

    def holding_lists(self, cells: list[str], parts: Iterable["RawColumn"]) -> "RawColumn":
        """Return the column with the lists that were gathered from these parts."""
        return replace(self, cells=cells, listed=True, unanswered=(), parts=tuple(parts))


def as_lists(columns: Sequence[RawColumn], values: Callable[[tuple[str, ...]], Iterable[str]]) -> list[str]:
    """The cells of a listed column, given the values that a record's cells in these columns stand for."""
    text = cache(lambda row: list_text(values(row)))
    return list(map(text, zip(*(column.cells for column in columns), strict=True)))
