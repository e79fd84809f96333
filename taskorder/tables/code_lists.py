"""Reading an official list from any table, and writing it out again. docs/lead.md describes the columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from taskorder.errors import InputError, not_found
from taskorder.forms import editions, limits
from taskorder.forms.code_list import Code, Edition
from taskorder.forms.spelling import value_key
from taskorder.tables.cells import list_text
from taskorder.tables.columns import lists
from taskorder.tables.columns.code_columns import ListColumns, guess_columns, is_code, words_of
from taskorder.tables.columns.code_levels import parents_by_beginning
from taskorder.tables.grid import RawColumn
from taskorder.tables.options import ReadOptions
from taskorder.tables.table import Table, read_table
from taskorder.tables.writing import rows_to_csv

_BETWEEN_NAMES = re.compile(r"[|;\n]")
_LEVEL = re.compile(r"[^\W\d]*[ .]*(\d{1,9})(?:[.,]0+)?(?:[ .-]*[^\W\d]+)*\.?")  # such as Level 2 or 4-digit
_WITH_POINT = re.compile(r"\d+\.0")
_OLD_WORDS = {"old", "from", "previous", "former"}
_NEW_WORDS = {"new", "to", "current"}


@dataclass(frozen=True)
class ListFile:
    name: str
    table: Table

    @classmethod
    def parse(cls, content: bytes, name: str) -> "ListFile":
        table = read_table(content, name, ReadOptions())
        if not any(column.cells for column in table.columns.values()):
            raise InputError(f"{name} has no codes. It needs a row of column names, then a row for each code.")
        return cls(name, table)

    def guess(self) -> ListColumns:
        return guess_columns({title: column.cells for title, column in self.table.columns.items()})

    def edition(self, columns: ListColumns) -> Edition:
        self._require_header(columns.code)
        codes = _without_points(self._cells(columns.code))
        limits.check_growth(len(codes), self.name)
        places = self._places(columns.code)
        rows = zip(
            codes,
            (" ".join(label.split()) for label in self._cells(columns.label)),
            self._cells(columns.definition),
            map(_other_names, self._cells(columns.other_names)),
            self._parents(columns, codes, places),
            strict=True,
        )
        listed = tuple(map(Code._make, rows))
        editions.check(listed, places)
        return Edition(self.name, listed)

    def successors(self) -> list[tuple[str, str]]:
        """Read a table of old and new codes. The old ones come first, unless the columns' names say otherwise."""
        titles = [title for title, column in self.table.columns.items() if _mostly_codes(column)]
        titles = titles if len(titles) > 1 else list(self.table.columns)
        if len(titles) < 2:
            raise InputError(f"{self.name} needs two columns: the old code, and the new one.")
        new = next((title for title in titles if _NEW_WORDS.intersection(words_of(title))), None)
        others = [title for title in titles if title != new]
        old = next((title for title in others if _OLD_WORDS.intersection(words_of(title))), others[0])
        self._require_header(old)
        new = new or next(title for title in titles if title != old)
        return [pair for pair in zip(self._cells(old), self._cells(new), strict=True) if all(pair)]

    def _require_header(self, title: str) -> None:
        """Without a header, the first code would be lost as a column's name."""
        shape = _shape(title)
        if re.search(r"\d", title) and shape in map(_shape, self._cells(title)):
            raise InputError(f'{self.name} begins with the code "{title}". Add a first row such as: code, label.')

    def _cells(self, title: str | None) -> list[str]:
        columns = self.table.columns
        if title is None:
            return [""] * len(next(iter(columns.values())).cells)
        if title not in columns:
            raise not_found("column", title, columns)
        return list(map(str.strip, columns[title].cells))

    def _places(self, title: str) -> list[str]:
        column = self.table.columns[title]
        if len(column.rows) == len(column.cells):
            return [f"Row {row + 1} of {self.name}" for row in column.rows]
        return [f"Entry {number} of {self.name}" for number in range(1, len(column.cells) + 1)]

    def _parents(self, columns: ListColumns, codes: list[str], places: list[str]) -> list[str]:
        if columns.level and not columns.parent:
            return _parents_by_level(codes, self._cells(columns.level), places)
        if columns.by_beginnings and not columns.parent:
            return parents_by_beginning(codes)
        known = set(map(value_key, codes))
        tops = {"0", "-", "null", "none", "na", "n/a"} - known
        parents = self._cells(columns.parent)
        parents = parents if known.issuperset(filter(None, parents)) else _without_points(parents)
        return ["" if value_key(parent) in tops else parent for parent in parents]


def read_edition(content: bytes, name: str, notes: list[str]) -> Edition:
    file = ListFile.parse(content, name)
    columns = file.guess()
    edition = file.edition(columns)
    notes += (f"{name}: {note}" for note in file.table.notes)
    notes.append(f"{name} has {len(edition.codes):,} codes: {columns.described()}.")
    return edition


def to_csv(edition: Edition) -> bytes:
    header = ("code", "label", "definition", "other names", "parent")
    rows = (
        (code.code, code.label, code.definition, _names_as_cell(code.other_names), code.parent)
        for code in edition.codes
    )
    return rows_to_csv([header, *rows])


def _names_as_cell(names: Sequence[str]) -> str:
    return list_text(names) if any(map(_BETWEEN_NAMES.search, names)) else "|".join(names)


def _other_names(cell: str) -> tuple[str, ...]:
    if not cell:
        return ()
    names = lists.split_literal(cell) if cell.startswith('["') else _BETWEEN_NAMES.split(cell)
    return tuple(filter(None, map(str.strip, names)))


def _parents_by_level(codes: list[str], levels: list[str], places: list[str]) -> list[str]:
    """A code's parent is the nearest row above it of a lower level."""
    parents = []
    path: list[tuple[int, str]] = []
    for code, written, place in zip(codes, levels, places, strict=True):
        if (found := _LEVEL.fullmatch(written)) is None:
            raise InputError(f'{place} has the level "{written}". Write a whole number, such as 1 for the top.')
        level = int(found[1])
        while path and path[-1][0] >= level:
            path.pop()
        parents.append(path[-1][1] if path else "")
        path.append((level, code))
    return parents


def _without_points(cells: list[str]) -> list[str]:
    """A program that took the codes for numbers may have written every one of them as 12.0."""
    if all(_WITH_POINT.fullmatch(cell) for cell in cells if cell):
        return [cell.removesuffix(".0") for cell in cells]
    return cells


def _mostly_codes(column: RawColumn) -> bool:
    cells = [cell for cell in map(str.strip, column.cells) if cell]
    return 2 * sum(map(is_code, cells)) > len(cells)


def _shape(code: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d_]", "a", code))
