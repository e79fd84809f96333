"""Tables in HTML, which many systems export under the name .xls. Each table counts as a sheet."""

import io
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from taskorder.errors import InputError, not_found
from taskorder.forms import limits
from taskorder.forms.spelling import value_key
from taskorder.tables.formats.workbooks import Workbook
from taskorder.tables.grid import Grid

_BLOCKS = {"br", "p", "div", "li", "tr"}
_UNSEEN = {"script", "style"}
_LINE_END = "\0"  # the parser lets no text have it


class _Cell(NamedTuple):
    text: str
    columns: int
    rows: int


def read_tables(text: str, name: str, wanted: str | None) -> Workbook:
    tables = {f"Table {number}": rows for number, rows in enumerate(_tables(text, name), 1)}
    chosen = [title for title in tables if wanted is None or value_key(title) == value_key(wanted)]
    if tables and wanted is not None and not chosen:
        raise not_found("sheet", wanted, tables)
    grids = {}
    cells = 0
    for title in chosen:
        grids[title] = grid = Grid.from_rows(_laid_out(tables[title], name), name)
        cells += len(grid) * len(grid.columns)
        limits.check_cells(cells, name)
    return Workbook(tuple(tables), grids)


def _tables(text: str, name: str) -> list[list[list[_Cell]]]:
    """Each row is dropped from the tree once it is read, as the whole tree would be many times the file's size."""
    tables = defaultdict(list)
    rows = etree.iterparse(io.BytesIO(text.encode()), tag="tr", html=True, encoding="utf-8", huge_tree=True)
    try:
        for _, row in rows:
            table = next(row.iterancestors("table"), None)
            tables[table].append([_cell(each) for each in row if each.tag in ("td", "th")])
            if next(row.iterancestors("tr"), None) is None:
                row.clear()
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is a web page that cannot be read. Save its table as CSV or xlsx.") from error
    return list(tables.values())


def _cell(element: etree._Element) -> _Cell:
    """The text is as a browser shows it: spaces run together, and only markup ends a line."""
    lines = (" ".join(line.split()) for line in "".join(_pieces(element)).split(_LINE_END))
    return _Cell("\n".join(filter(None, lines)), _span(element, "colspan"), _span(element, "rowspan"))


def _pieces(cell: etree._Element) -> Iterator[str]:
    for event, element in etree.iterwalk(cell, events=("start", "end", "comment", "pi")):
        if element.tag in _BLOCKS:
            yield _LINE_END
        if event == "start" and element.tag not in _UNSEEN:
            yield element.text or ""
        if event != "start" and element is not cell:
            yield " " if element.tag in ("td", "th") else ""
            yield element.tail or ""


def _span(element: etree._Element, attribute: str) -> int:
    written = element.get(attribute, "").strip()
    return max(int(written), 1) if written.isdecimal() and len(written) < 8 else 1


def _laid_out(rows: list[list[_Cell]], name: str) -> Iterator[list[str]]:
    """As in a workbook, a cell that spans rows is in each of them, and one that spans columns is in the first."""
    spanning: dict[int, tuple[str, int]] = {}  # for a column, its text and the row at which that ends
    for number, cells in enumerate(rows):
        texts = {column: text for column, (text, end) in spanning.items() if number < end}
        column = 0
        for cell in cells:
            while column in texts:
                column += 1
            limits.check_shape(number, column + cell.columns, name)
            for text in (cell.text, *[""] * (cell.columns - 1)):
                texts[column] = text
                if cell.rows > 1:
                    spanning[column] = (text, number + cell.rows)
                column += 1
        yield [texts.get(column, "") for column in range(max(texts, default=-1) + 1)]
