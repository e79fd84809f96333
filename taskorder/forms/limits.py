"""How large a table may be. Answers and lists keep to the same limits, so that their export can be read back.

`files.MAX_BYTES` limits a file itself, packed and unpacked.
"""

import json
from collections.abc import Iterable

from taskorder.errors import InputError

MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 30_000_000
MAX_CELL_LENGTH = 1_000_000
MAX_LINE_LENGTH = 10_000_000
MAX_VALUES = 100_000
MAX_LEVELS = 30
_MARKS_AROUND_A_CELL = 4  # in CSV: two quotes, a comma, and the guard against formulas


def check_shape(rows: int, columns: int, name: str) -> None:
    _check(columns, MAX_COLUMNS, "columns", name)
    _check(rows, MAX_ROWS, "rows", name)
    check_cells(rows * columns, name)


def check_cells(count: int, name: str) -> None:
    _check(count, MAX_CELLS, "cells", name)


def _check(count: int, most: int, what: str, name: str) -> None:
    if count > most:
        raise InputError(f"{name} has more than {most:,} {what}. Use a part of it.")


def check_cell_length(length: int, column: str) -> None:
    if length > MAX_CELL_LENGTH:
        raise InputError(f'A cell in "{column}" has more than {MAX_CELL_LENGTH:,} characters. Shorten it.')


def check_values(count: int, column: str) -> None:
    if count > MAX_VALUES:
        raise InputError(
            f'"{column}" has more than {MAX_VALUES:,} different values, too many for a list. '
            "Name it in the option text or ignore."
        )


def check_answer(answer: str | list[str], field: str) -> None:
    if len(_as_cell(answer)) > MAX_CELL_LENGTH:
        raise InputError(f'The answer to "{field}" has more than {MAX_CELL_LENGTH:,} characters. Shorten it.')


def check_record(answers: Iterable[str | list[str] | None]) -> None:
    """A record must fit a line of CSV, in which each quote is doubled."""
    cells = [_as_cell(answer or "") for answer in answers]
    if sum(len(cell) + cell.count('"') + _MARKS_AROUND_A_CELL for cell in cells) > MAX_LINE_LENGTH:
        raise InputError(f"This record has more than {MAX_LINE_LENGTH:,} characters. Shorten its longest answers.")


def check_growth(count: int, field: str) -> None:
    """Refuse new values that would bring a list to `count`, if that is too many."""
    if count > MAX_VALUES:
        raise InputError(
            f'The list of "{field}" would have more than {MAX_VALUES:,} values. Use values that it has already.'
        )


def check_levels(count: int) -> None:
    if count > MAX_LEVELS:
        raise InputError(f"This list has more than {MAX_LEVELS} levels. Check the column that they come from.")


def _as_cell(answer: str | list[str]) -> str:
    """The longest way in which an export writes an answer."""
    return answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
