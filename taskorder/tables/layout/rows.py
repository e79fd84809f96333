"""The rows below a header, and what the rules on totals and other strays ask about them."""

import re
from functools import cached_property

import numpy as np

from taskorder.runtime.arrays import Ints
from taskorder.tables.grid import Grid
from taskorder.tables.layout.headers import CODE, Row, is_typed

TOTAL = re.compile(
    r"\s*(?:(?:grand |sub-? ?)?totals?|sum|summe|gesamt\w*|totaal|totale|итого|合計|合计|average|count:)(?!\w).{0,30}"
    r"|.{1,30} total",
    re.IGNORECASE,
)


class Body:
    """The rows below a header that are not blank, by their positions in the grid."""

    def __init__(self, grid: Grid, rows: Ints, filled: Ints, header: list[Row]) -> None:
        self.grid = grid
        self.rows = rows
        self.filled = filled  # how many cells each row of the grid fills
        self.typical = float(np.median(filled[rows]))
        self.header = header
        self.lead = min(map(first_filled, header))  # the table's first column

    def cells(self, row: int) -> list[str]:
        """The row's cells that are not blank."""
        return list(filter(None, self.grid.row(row)))

    def lead_cell(self, row: int) -> str:
        return self.grid.columns[self.lead][row].strip()

    def is_thin(self, row: int) -> bool:
        return bool(self.filled[row] < self.typical)

    def follows_a_blank(self, row: int) -> bool:
        return not self.filled[row - 1]

    @cached_property
    def lead_is_coded(self) -> bool:
        return self.start_with_codes(self.rows)

    def start_with_codes(self, rows: Ints) -> bool:
        """Whether these records start with a date, number or code, so that words there stand out."""
        rows = rows[self.filled[rows] > 1]
        sample = (self.lead_cell(row) for row in rows[:: len(rows) // 200 + 1] if not self._may_sum_up(row))
        cells = [cell for cell in sample if cell != self.header[0][self.lead] and not TOTAL.fullmatch(cell)]
        return len(cells) > 1 and sum(map(is_coded, cells)) >= 0.95 * len(cells)

    def _may_sum_up(self, row: int) -> bool:
        """Whether a thin or last row has only figures after a label, which then says nothing of the records."""
        label, *figures = self.cells(row)
        is_apart = self.is_thin(row) or row == self.rows[-1]
        return is_apart and not is_coded(label) and all(any(map(str.isdigit, cell)) for cell in figures)


def is_coded(cell: str) -> bool:
    return is_typed(cell) or CODE.fullmatch(cell) is not None


def first_filled(row: Row) -> int:
    return next(place for place, cell in enumerate(row) if cell)
