"""A sheet that is being written or changed, whose columns may have any of the titles that pyxform knows them by."""

import re
from collections.abc import Iterable
from functools import cache

from pyxform import aliases

from taskorder.tables.xlsform.rows import Row
from taskorder.tables.xlsform.sheets import Rows

_TRANSLATED = ("label", "hint", "constraint_message")


class DraftSheet:
    def __init__(self, cells: Rows | None = None, language: str = "") -> None:
        self._header, *body = cells or [[]]
        # A column without a title, or with a repeated one, is kept too.
        self._keys = [
            title if title and title not in self._header[:at] else f"\0{at}" for at, title in enumerate(self._header)
        ]
        # One title with two colons makes pyxform stop cutting the others at one.
        self._colons = ":" if ":" in "".join(self._header) and "::" not in " ".join(self._header) else "::"
        self._suffix = "" if language in ("", "default") else f"::{language}"
        self.rows = [dict(zip(self._keys, row, strict=True)) for row in body]

    def cell(self, row: Row, title: str) -> str:
        return row.get(self._key(title), "")

    def update(self, row: Row, cells: Row, *, is_new: bool = False) -> None:
        """A text is changed in the form's language. A new or a blank one holds for every language."""
        for title, cell in cells.items():
            row[self._key(title)] = cell
            if title in _TRANSLATED and (is_new or not cell):
                row.update((key, cell) for key in self._keys if _meaning(key).startswith(_meaning(title)))

    def made(self, cells: Row) -> Row:
        row: Row = {}
        self.update(row, cells, is_new=True)
        return row

    def add(self, rows: Iterable[Row]) -> None:
        self.rows += map(self.made, rows)

    def cells(self) -> Rows:
        keys = list(dict.fromkeys([*self._keys, *(key for row in self.rows for key in row if row[key])]))
        return [[*self._header, *keys[len(self._header) :]], *([row.get(key, "") for key in keys] for row in self.rows)]

    def _key(self, title: str) -> str:
        wished = [title + self._suffix, title] if title in _TRANSLATED else [title]
        known = (key for own in wished for key in self._keys if _meaning(key) == _meaning(own))
        return next(known, wished[0].replace("::", self._colons))


@cache
def _meaning(title: str) -> str:
    """Return what all the titles of one column share."""
    first, *rest = re.split(r"\s*::?\s*", title.strip())
    first = "_".join(first.lower().split())
    known = aliases.survey_header.get(first, first)
    return ":".join([*([known] if isinstance(known, str) else known), *rest, ""]).lower()
