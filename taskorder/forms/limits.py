"""How large a table may be. `files.MAX_BYTES` limits the file itself, packed and unpacked."""

from taskorder.errors import InputError

MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 30_000_000
MAX_CELL_LENGTH = 1_000_000
MAX_LINE_LENGTH = 10_000_000
MAX_VALUES = 100_000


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
