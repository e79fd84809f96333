"""Rows to an xlsx workbook in which text stays text."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cache
from itertools import chain
from typing import IO

import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from taskorder.errors import InputError
from taskorder.runtime import files
from taskorder.tables.formats.xlsx_marks import copy_with_checksum, properties_for
from taskorder.tables.grid import Mark

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767
_NEEDS_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4})|[\0-\x08\x0b-\x1f\ufffe\uffff]")


class _TextSheet(Worksheet):  # type: ignore[misc]
    @staticmethod
    def _escape_control_characters(data: str) -> str:
        """xlsx spells them as _x001B_. The library garbles text that overlaps such a code, as _x0041_x0042_ does."""
        return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", data)


def write(header: Sequence[str], rows: Iterable[Sequence[object]], mark: Mark) -> Iterator[bytes]:
    with files.scratch() as workbook, files.scratch() as marked:
        _write_workbook(workbook, header, rows, mark)
        copy_with_checksum(workbook, marked)
        yield from files.chunks_of(marked)


def _write_workbook(content: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[object]], mark: Mark) -> None:
    with xlsxwriter.Workbook(content, {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        book.set_properties(properties_for(mark))
        sheet = book.add_worksheet("Records", worksheet_class=_TextSheet)
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, min(len(header), MAX_COLUMNS) - 1, 18)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        with_places = cache(lambda places: book.add_format({"num_format": "0." + "0" * places}))
        for row, cells in enumerate(chain([header], rows)):
            if row >= MAX_ROWS or len(cells) > MAX_COLUMNS:
                raise InputError(
                    f"A sheet holds {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. Export to .csv instead."
                )
            for column, cell in enumerate(cells):
                if isinstance(cell, str) and _utf16_length(cell) > MAX_CELL_LENGTH:
                    raise InputError(
                        f'"{header[column]}" in row {row + 1:,} has more than the {MAX_CELL_LENGTH:,} characters '
                        "that an xlsx cell holds, where an emoji counts as two. Export to .csv or .jsonl instead."
                    )
                if isinstance(cell, Decimal):
                    sheet.write_number(row, column, float(cell), with_places(len(f"{cell:f}".partition(".")[2])))
                else:
                    _write_cell(sheet, row, column, cell)
            if all(cell in (None, "") for cell in cells):
                sheet.write_string(row, 0, "")  # a sheet ends at its last cell, and this record would be lost


def _utf16_length(text: str) -> int:
    """Spreadsheets count a cell's length in these units, and cut off the rest."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def _write_cell(sheet: Worksheet, row: int, column: int, cell: object) -> None:
    match cell:
        case None | "":
            pass
        case bool():
            sheet.write_boolean(row, column, cell)
        case int() | float() if math.isfinite(cell):
            sheet.write_number(row, column, cell)
        case date():
            sheet.write_datetime(row, column, cell)
        case _:
            sheet.write_string(row, column, str(cell))
