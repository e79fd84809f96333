"""What an xlsx cell shows but calamine leaves out: errors such as #N/A, and the zeros of a format such as 00000."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from taskorder.tables.grid import Grid

_ADDRESS = re.compile(rb'\br="([A-Z]+)(\d+)"')
_VALUE = re.compile(rb"<(?:\w+:)?v>([^<]*)")
_CELL_END = re.compile(rb"</(?:\w+:)?c>")
_BLOCK = 4_000_000


def restore_display(content: bytes, sheet: str, grid: Grid) -> None:
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if (path := _sheet_path(archive, sheet)) is None:
            return
        paddings = _paddings(archive)
        for block in _blocks(archive, path):
            for row, column, value in _cells_with(b' t="e"', block, grid):
                grid.columns[column][row] = value
            for style, digits in paddings.items():
                for row, column, value in _cells_with(b' s="%d"' % style, block, grid):
                    if value.isdigit() and value == grid.columns[column][row]:
                        grid.columns[column][row] = value.zfill(digits)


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


def _paddings(archive: zipfile.ZipFile) -> dict[int, int]:
    """The number of digits for each style that pads with zeros."""
    formats = _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    digits = {each["numFmtId"]: len(each["formatCode"]) for each in formats if re.fullmatch("00+", each["formatCode"])}
    styles = (each.get("numFmtId") for each in _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf"))
    return {style: digits[format_id] for style, format_id in enumerate(styles) if format_id in digits}


def _blocks(archive: zipfile.ZipFile, path: str) -> Iterator[bytes]:
    """A sheet's XML in runs of whole rows. Searching these takes a fraction of the time that parsing would."""
    rest = b""
    with archive.open(path) as file:
        while block := file.read(_BLOCK):
            rows, _, rest = (rest + block).rpartition(b"row>")
            yield rows


def _cells_with(attribute: bytes, block: bytes, grid: Grid) -> Iterator[tuple[int, int, str]]:
    """The row, column and stored value of each cell that has an attribute."""
    for match in re.finditer(re.escape(attribute) + rb"[^<>]*(?<!/)>", block):
        address = _ADDRESS.search(block, block.rfind(b"<", 0, match.start()), match.end())
        end = address and _CELL_END.search(block, match.end())
        if address and end and (value := _VALUE.search(block, match.end(), end.start())):
            row = int(address[2]) - 1
            column = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(address[1]))) - 1
            if row < len(grid) and column < len(grid.columns):
                yield row, column, value[1].decode()
