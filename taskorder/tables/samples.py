"""A sample of a table's rows as a file, and making sure that an answered one is still that sample."""

import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from taskorder.errors import InputError, counted, quoted
from taskorder.forms.spelling import value_key

ROW, DRAW = "row", "sample"
_DRAW = re.compile(r"(\d{1,9}) of (\d{1,9}) with seed (\d{1,30})")
_AGAIN = "Draw one with `taskorder sample`, and change nothing in it but the blanks."

Columns = Mapping[str, Sequence[str]]


class Draw(NamedTuple):
    size: int
    population: int
    seed: int

    def __str__(self) -> str:
        return f"{self.size} of {self.population} with seed {self.seed}"

    def rows(self) -> list[int]:
        """Return positions from 0. Of Python's generator, only `random` is promised to stay as it is."""
        generator = random.Random(self.seed)
        lots = [generator.random() for _ in range(self.population)]
        return sorted(range(self.population), key=lots.__getitem__)[: self.size]


def own_titles(table: Columns) -> tuple[str, str]:
    """Return the names of the two columns that a sample adds. The table's own columns keep theirs."""
    taken = set(map(value_key, table))
    row, draw = (f"{title} (taskorder)" if title in taken else title for title in (ROW, DRAW))
    return row, draw


def drawn_from(table: Columns, size: int, seed: int) -> dict[str, list[str]]:
    population = len(next(iter(table.values())))
    if not population:
        raise InputError("This file has no records to draw from. Give the file of the backlog.")
    draw = Draw(min(size, population), population, seed)
    rows = draw.rows()
    row_title, draw_title = own_titles(table)
    own = {title: [cells[row] for row in rows] for title, cells in table.items()}
    return {row_title: [str(row + 1) for row in rows], **own, draw_title: [str(draw)] * len(rows)}


def rows_of(sample: Columns, name: str, table: Columns) -> tuple[Draw, list[int]]:
    """Return a sample's draw, and the table's row for each of its own. It may have been sorted, and nothing else."""
    row_title, draw_title = own_titles(table)
    by_key = {value_key(title): cells for title, cells in sample.items()}
    if lacking := [title for title in (row_title, draw_title) if title not in by_key]:
        raise InputError(f"{name} has no column {quoted(lacking)}, so it is not a sample. {_AGAIN}")
    stated = {" ".join(cell.lower().split()) for cell in by_key[draw_title]} - {""}
    if len(stated) != 1 or not (match := _DRAW.fullmatch(stated.pop())):
        raise InputError(f'The column "{draw_title}" of {name} was edited, or it mixes several samples. {_AGAIN}')
    draw = Draw(*map(int, match.groups()))
    if draw.population != (population := len(next(iter(table.values())))):
        raise InputError(
            f"{name} was drawn from a file of {counted(draw.population, 'record')}, and this one has {population:,}. "
            "A sample vouches only for its own file. Give that file, or draw a sample of this one."
        )
    written = [cell.strip().removesuffix(".0") for cell in by_key[row_title]]
    wanted = {str(row + 1): row for row in draw.rows()}
    if strays := list(Counter(written) - Counter(list(wanted))):
        raise InputError(f"{name} has rows that were not drawn, or has them twice: {quoted(strays, 5)}. {_AGAIN}")
    if missing := sorted(wanted.keys() - set(written), key=int):
        raise InputError(
            f"{name} lacks {counted(len(missing), 'row')} of those that were drawn: {quoted(missing, 5)}. "
            "Without them it is not a random sample. Put them back, and answer them too."
        )
    return draw, [wanted[number] for number in written]
