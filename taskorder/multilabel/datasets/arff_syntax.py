"""ARFF's header and rows, dense or sparse. SciPy reads no sparse rows, and liac-arff is no longer kept up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from taskorder.errors import InputError, quoted
from taskorder.multilabel.datasets.lines import Line, TextFile, number
from taskorder.runtime.arrays import Sparse

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*" """.strip()
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"""((?:{_QUOTED}|[^,'"])*),""")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_NUMERIC, _UNUSED = ("numeric", "real", "integer"), ("string", "date")


@dataclass(frozen=True)
class Attribute:
    name: str
    values: tuple[str, ...] | None = None
    """Those of a nominal attribute."""
    is_used: bool = True

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {value: code for code, value in enumerate(self.values or ())}

    def read(self, cell: str, line: Line) -> float:
        """A number, or a nominal value's position. Either way, what a sparse row leaves out is 0. Missing is NaN."""
        if not self.is_used:
            return 0
        if cell == "?":
            return np.nan
        if self.values is None:
            return number(cell, line)
        if (code := self._codes.get(_unquoted(cell))) is None:
            raise line.error(f'"{self.name}" cannot be "{cell[:40]}"', f"Use one of {quoted(self.values)}.")
        return code


@dataclass(frozen=True, eq=False)
class Arff:
    relation: str
    attributes: list[Attribute]
    rows: list[Line]
    codes: Sparse
    """(rows, attributes), as `Attribute.read` gives them."""


def parse(source: TextFile) -> Arff:
    lines = _without_comments(source)
    relation, attributes = _header(lines, source.name)
    if not (rows := list(lines)):
        raise InputError(f"{source.name} has no records. Put them after its @data line.")
    return Arff(relation, attributes, rows, _codes(rows, attributes))


def _without_comments(source: TextFile) -> Iterator[Line]:
    for line in source.lines(comment="%"):
        before = _BEFORE_COMMENT.match(line.text) if "%" in line.text else None
        yield line._replace(text=before[0].rstrip()) if before else line


def _header(lines: Iterator[Line], file_name: str) -> tuple[str, list[Attribute]]:
    relation, attributes = "", dict[str, Attribute]()
    for line in lines:
        if line.text.lower() == "@data":
            return relation, list(attributes.values())
        if line.text.lower().startswith("@relation"):
            relation = line.text
        elif attributes.setdefault((attribute := _attribute(line)).name, attribute) is not attribute:
            raise line.error(f'"{attribute.name}" is declared twice', "Rename one.")
    raise InputError(f"{file_name} has no @data line. Put one between the attributes and the records.")


def _attribute(line: Line) -> Attribute:
    if not (match := _ATTRIBUTE.fullmatch(line.text)):
        raise line.error("it is no attribute", "Write @attribute NAME TYPE, or @data before the first record.")
    name, kind = _unquoted(match[1]), match[2]
    if kind.startswith("{") and kind.endswith("}"):
        return Attribute(name, tuple(map(_unquoted, _cells(kind[1:-1], line))))
    if (word := kind.split()[0].lower()) not in _NUMERIC + _UNUSED:
        raise line.error(f'"{kind[:40]}" is not a type that can be read', "Use numeric, or a list such as {0,1}.")
    return Attribute(name, is_used=word in _NUMERIC)


def _codes(rows: list[Line], attributes: list[Attribute]) -> Sparse:
    columns, values = [], []
    for line in rows:
        cells = _sparse_row(line, len(attributes)) if line.text.startswith("{") else _dense_row(line, len(attributes))
        row = np.array([attributes[position].read(cell, line) for position, cell in cells.items()], np.float32)
        columns.append(np.fromiter(cells, np.int32)[row != 0])
        values.append(row[row != 0])
    starts = np.cumsum([0, *map(len, columns)])
    codes = csr_array((np.concatenate(values), np.concatenate(columns), starts), shape=(len(rows), len(attributes)))
    return codes.sorted_indices()


def _dense_row(line: Line, width: int) -> dict[int, str]:
    if len(cells := _cells(line.text, line)) != width:
        raise line.error(
            f"it has {len(cells):,} values for {width:,} attributes", "Give one each, with commas between."
        )
    return dict(enumerate(cells))


def _sparse_row(line: Line, width: int) -> dict[int, str]:
    if not line.text.endswith("}") or line.text.count("}") > 1 > line.text.count("'") + line.text.count('"'):
        raise line.error("it does not end at its first }", "Write a sparse record as {3 1, 17 0.5}, with no weight.")
    cells: dict[int, str] = {}
    for pair in filter(None, _cells(line.text[1:-1], line)):
        position, *value = pair.split(maxsplit=1)
        if not (value and position.isdecimal() and len(position) < 10 and int(position) < width):
            raise line.error(f'"{pair[:40]}" is no position and value', f"Positions run from 0 to {width - 1}.")
        if int(position) in cells:
            raise line.error(f"position {position} comes twice", "Keep one.")
        cells[int(position)] = value[0]
    return cells


def _cells(text: str, line: Line) -> list[str]:
    if "'" not in text and '"' not in text:
        return [cell.strip() for cell in text.split(",")]
    if ",".join(cells := _CELL.findall(text + ",")) != text:
        raise line.error("a quote is not closed", "Close it, or write \\' for one inside a value.")
    return [cell.strip() for cell in cells]


def _unquoted(cell: str) -> str:
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if cell.startswith(("'", '"')) else cell
