"""What calamine leaves out of an xlsx sheet.

That is errors such as #N/A, the zeros of 00000 or 0.00, formulas with no result, what is hidden, and the first day.
"""

import io
import re
import zipfile
from collections.abc import Collection, Iterator
from functools import lru_cache
from xml.etree import ElementTree

from taskorder.tables.cells import cell_text
from taskorder.tables.grid import Grid

_ADDRESS = re.compile(rb'\br="([A-Z]+)(\d+)"')
_VALUE = re.compile(rb"<(?:\w+:)?v>([^<]*)")
_CELL_END = re.compile(rb"</(?:\w+:)?c>")
_NUMBER = re.compile(r"(-?)(\d+)(?:\.(\d+))?")
_STORED_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_FORMULA_TAGS = (b"<f>", b"<f ", b":f>", b":f ")
_FORMULA_END = re.compile(rb"(?:f>|<(?:\w+:)?f\b[^<>]*/>)\s*(?:<(?:\w+:)?v\s*(?:/>|></(?:\w+:)?v>)\s*)?</(?:\w+:)?c>")
_HIDDEN = re.compile(rb' hidden="(?:1|true)"')
_DECORATION = re.compile(r"\[[^\]]*\]|_.|;.*")
_BUILT_IN = {"2": "0.00"}
_BLOCK = 4_000_000


def restore_display(content: bytes, sheet: str, grid: Grid) -> None:
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if (path := _sheet_path(archive, sheet)) is None:
            return
        paddings = _paddings(archive)
        properties = _elements(archive, "xl/workbook.xml", "{*}workbookPr")
        grid.counts_from_1904 = any(each.get("date1904") in ("1", "true") for each in properties)
        for block in _blocks(archive, path):
            _find_hidden(block, grid)
            _find_uncalculated(block, grid)
            for row, column, value, _ in _cells_with(b"t", [b"e"], block, grid):
                grid.columns[column][row] = value
            for row, column, value, style in _cells_with(b"s", paddings, block, grid):
                cells = grid.columns[column]
                cells[row] = _padded(cells[row], value, paddings[style])


def _find_hidden(block: bytes, grid: Grid) -> None:
    for match in _HIDDEN.finditer(block):
        tag = block[block.rfind(b"<", 0, match.start()) : block.find(b">", match.end())]
        numbers = {key: int(number) for key, number in re.findall(rb' (r|min|max)="(\d{1,9})"', tag)}
        if b"r" in numbers:
            grid.hidden_rows.add(numbers[b"r"] - 1)
        elif b"min" in numbers:
            grid.hidden_columns.update(range(numbers[b"min"] - 1, min(numbers.get(b"max", 0), len(grid.columns))))


def _find_uncalculated(block: bytes, grid: Grid) -> None:
    """A program that writes a workbook often leaves its formulas for a spreadsheet to work out."""
    if not any(tag in block for tag in _FORMULA_TAGS):  # far quicker than the search below
        return
    for match in _FORMULA_END.finditer(block):
        start = block.rfind(b' r="', 0, match.start())
        tag = block[block.rfind(b"<", 0, start) : block.find(b">", start)]
        gave_empty_text = b' t="str"' in tag and re.search(rb"[<:]v\b", match[0].rpartition(b"f")[2])
        if not gave_empty_text and (address := _ADDRESS.search(tag)):
            row, column = _position(address)
            grid.uncalculated.setdefault(column, set()).add(row)


def _position(address: re.Match[bytes]) -> tuple[int, int]:
    column = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(address[1])))
    return int(address[2]) - 1, column - 1


@lru_cache(maxsize=100_000)
def _padded(cell: str, stored: str, number_format: str) -> str:
    """Zeros are added, but nothing is rounded."""
    number = _NUMBER.fullmatch(cell)
    if not number or not _STORED_NUMBER.fullmatch(stored) or cell_text(float(stored)) != cell:
        return cell
    digits, _, places = number_format.partition(".")
    decimals = (number[3] or "").ljust(len(places), "0")
    return number[1] + number[2].zfill(len(digits)) + ("." + decimals if decimals else "")


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[dict[str, str]]:
    """The attributes of the elements on a path, without their namespaces."""
    found = ElementTree.fromstring(archive.read(part)).iterfind(path) if part in archive.namelist() else ()
    return [{key.rpartition("}")[2]: value for key, value in element.items()} for element in found]


def _sheet_path(archive: zipfile.ZipFile, sheet: str) -> str | None:
    ids = {each["name"]: each["id"] for each in _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet")}
    targets = {each["Id"]: each["Target"] for each in _elements(archive, "xl/_rels/workbook.xml.rels", "*")}
    target = targets.get(ids.get(sheet, ""), "")
    path = target[1:] if target.startswith("/") else f"xl/{target}"
    return path if target and path in archive.namelist() else None


def _paddings(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """The number format of each style that pads with zeros."""
    formats = _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    codes = _BUILT_IN | {each["numFmtId"]: each["formatCode"] for each in formats}
    padding = {format_id: zeros for format_id, code in codes.items() if (zeros := _zeros(code))}
    styles = (each.get("numFmtId") for each in _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf"))
    return {b"%d" % style: padding[format_id] for style, format_id in enumerate(styles) if format_id in padding}


def _zeros(number_format: str) -> str | None:
    """Return the zeros that a format pads with, as in `0.00`, `00000;@` or `000-0000`."""
    if re.fullmatch(r"0+\.0+", number_format):
        return number_format
    mask = _DECORATION.sub("", number_format)
    return "0" * mask.count("0") if re.fullmatch(r"00+(?:\\?[- ]0+)*", mask) else None


def _blocks(archive: zipfile.ZipFile, path: str) -> Iterator[bytes]:
    """A sheet's XML in runs of whole rows. Searching these takes a fraction of the time that parsing would."""
    rest = b""
    with archive.open(path) as file:
        while block := file.read(_BLOCK):
            rows, _, rest = (rest + block).rpartition(b"row>")
            yield rows


def _cells_with(
    attribute: bytes, settings: Collection[bytes], block: bytes, grid: Grid
) -> Iterator[tuple[int, int, str, bytes]]:
    """The row, column, stored value and setting of each cell, text aside, whose attribute has one of the settings."""
    if not settings:
        return
    for match in re.finditer(b' %b="(%b)"[^<>]*(?<!/)>' % (attribute, b"|".join(settings)), block):
        tag = block[block.rfind(b"<", 0, match.start()) : match.end()]
        address = None if b' t="s' in tag else _ADDRESS.search(tag)
        end = address and _CELL_END.search(block, match.end())
        if address and end and (value := _VALUE.search(block, match.end(), end.start())):
            row, column = _position(address)
            if row < len(grid) and column < len(grid.columns):
                yield row, column, value[1].decode(), match[1]
