"""Which of a workbook's sheets make the table."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from taskorder.errors import quoted
from taskorder.forms.spelling import value_key
from taskorder.tables.formats.formulas import unguard_all
from taskorder.tables.formats.workbooks import Workbook
from taskorder.tables.grid import RawColumn
from taskorder.tables.layout.body import find_columns
from taskorder.tables.options import ReadOptions

_Key = tuple[str, str, int]


@dataclass(frozen=True)
class _Sheet:
    title: str
    columns: dict[_Key, RawColumn]
    notes: list[str]


def join_sheets(book: Workbook, name: str, options: ReadOptions, notes: list[str]) -> list[RawColumn]:
    """The first sheet, with all that have its columns. A sheet far smaller than another is taken for a cover."""
    alike: defaultdict[frozenset[_Key], list[_Sheet]] = defaultdict(list)
    for title, grid in book.grids.items():
        told: list[str] = []
        if not grid.mark:  # it may be one of our CSV files, saved as a workbook
            unguard_all(grid.columns)
        if columns := _keyed(find_columns(grid, name, options, told)):
            alike[frozenset(columns)].append(_Sheet(title, columns, told))
    if not alike:
        return []
    largest = max(map(_size, alike.values()))
    chosen = next(sheets for sheets in alike.values() if _size(sheets) >= largest / 5)

    titles = [sheet.title for sheet in chosen]
    blank = book.grids.keys() - {sheet.title for sheets in alike.values() for sheet in sheets}
    if len(chosen) > 1:
        notes.append(f"The sheets {quoted(titles)} have the same columns, so they were joined.")
    if options.sheet is None and (others := [title for title in book.sheets if title not in {*titles, *blank}]):
        notes.append(f"Read {quoted(titles)}, and not {quoted(others)}. Choose another with the option sheet.")
    for sheet in chosen:
        notes += [f'Sheet "{sheet.title}": {note}' if len(chosen) > 1 else note for note in sheet.notes]
    return [_joined([sheet.columns[key] for sheet in chosen]) for key in chosen[0].columns]


def _joined(parts: list[RawColumn]) -> RawColumn:
    cells: list[str] = []
    unanswered = []
    for part in parts:
        unanswered += [len(cells) + record for record in part.unanswered]
        cells += part.cells
    return replace(parts[0], cells=cells, unanswered=unanswered)


def _keyed(columns: list[RawColumn]) -> dict[_Key, RawColumn]:
    """Columns by what matches them across sheets, whatever their order and letter case."""
    uses: Counter[tuple[str, str]] = Counter()
    keyed = {}
    for column in columns:
        names = value_key(column.group), value_key(column.title)
        uses[names] += 1
        keyed[*names, uses[names]] = column
    return keyed


def _size(sheets: list[_Sheet]) -> int:
    return sum(len(column.cells) for sheet in sheets for column in sheet.columns.values())
