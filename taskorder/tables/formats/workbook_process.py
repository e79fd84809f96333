"""The process that `workbooks.py` starts. It takes a file on standard input, and gives its cells or an error."""

import io
import pickle
import sys
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineSheet, PasswordError, SheetTypeEnum, SheetVisibleEnum, load_workbook

from taskorder.errors import InputError, TaskorderError, not_found
from taskorder.forms import limits
from taskorder.forms.spelling import value_key
from taskorder.runtime.processes import limit_memory
from taskorder.tables.cells import cell_text
from taskorder.tables.formats.workbooks import Workbook, damaged, too_large
from taskorder.tables.formats.xlsx_display import restore_display
from taskorder.tables.formats.xlsx_marks import mark_of
from taskorder.tables.grid import Grid

MAX_MEMORY = 4_000_000_000
_XLS_FROM_1904 = bytes.fromhex("2200 0200 0100 0e00 0200")  # the record that says so, and the head of the next


def read(content: bytes, name: str, wanted: str | None) -> Workbook:
    book = load_workbook(io.BytesIO(content))
    sheets = {sheet.name: sheet.visible for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet}
    if wanted is None:
        chosen = [title for title, visible in sheets.items() if visible == SheetVisibleEnum.Visible]
    elif not (chosen := [title for title in sheets if value_key(title) == value_key(wanted)][:1]):
        raise not_found("sheet", wanted, sheets)
    grids = {}
    cells = 0
    for title in chosen:
        sheet = book.get_sheet_by_name(title)
        height, width = (last + 1 for last in sheet.end or (-1, -1))
        limits.check_shape(height, width, name)
        limits.check_cells(cells := cells + height * width, name)
        grids[title] = grid = Grid.from_rows(_rows(sheet), name)
        grid.mark = mark_of(content)
        grid.counts_from_1904 = _XLS_FROM_1904 in content
        restore_display(content, title, grid)
        _fill_merged_cells(sheet, grid)
        del sheet  # before the next one is loaded
    return Workbook(tuple(sheets), grids)


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    margin = [""] * (sheet.start or (0, 0))[1]  # the library keeps leading blank rows, but not columns
    for row in sheet.iter_rows():
        yield margin + [cell if isinstance(cell, str) else cell_text(cell) for cell in row]


def _fill_merged_cells(sheet: CalamineSheet, grid: Grid) -> None:
    """A cell that is merged over several rows speaks for each, unless that row has nothing else."""
    merged = [(top, bottom, left) for (top, left), (bottom, _) in sheet.merged_cell_ranges or () if bottom > top]
    blanks = [
        (top, row, left)
        for top, bottom, left in merged
        for row in range(top + 1, min(bottom + 1, len(grid)))
        if left < len(grid.columns) and grid.columns[left][top] and not grid.columns[left][row] and any(grid.row(row))
    ]
    for top, row, left in blanks:
        grid.columns[left][row] = grid.columns[left][top]
    if blanks:
        grid.notes.append("A cell that is merged over several rows was read in each of them.")


def main() -> None:
    limit_memory(MAX_MEMORY)
    content, name, wanted = pickle.load(sys.stdin.buffer)
    result: Workbook | TaskorderError
    try:
        result = read(content, name, wanted)
    except PasswordError:
        result = InputError(f"{name} is locked with a password. Save a copy without one.")
    except CalamineError as error:
        result = too_large(name) if "limit exceeded" in str(error) else damaged(name)
    except TaskorderError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    main()
