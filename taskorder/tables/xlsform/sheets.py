"""An XLSForm's cells, and pyxform's reading of them. Its validators, which start other programs, are never used."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from taskorder.errors import InputError
from taskorder.tables.formats.workbooks import Workbook, read_workbook
from taskorder.tables.grid import Grid

Rows: TypeAlias = list[list[str]]
Element: TypeAlias = dict[str, Any]
"""A question or a group, as pyxform describes it."""

MAX_ROWS = 2_000
OWN_COLUMN = "taskorder"
"""It says what XLSForm has no word for, such as the two below. ODK passes over it."""
OPEN = "open"
ID = "id"
PARENT_COLUMN = "parent_value"
"""The first of the columns of choices in which a download says what a dependent list's value goes with."""
_DEFINING = ("survey", "choices", "settings", "external_choices", "entities", "osm")
_GROUP_MARK = re.compile(r"(begin|end)[ _](group|repeat|loop|lgroup|looped group)\b")


def is_xlsform(book: Workbook) -> bool:
    """Tell an XLSForm from records that happen to be on a sheet named survey."""
    grid = next((grid for title, grid in book.grids.items() if title.strip().lower() == "survey"), None)
    header = [title.lower() for title in grid.row(0)] if grid else []
    has_labels = any(title.startswith(("label", "caption")) for title in header)
    return {"type", "name"} <= set(header) and (has_labels or "choices" in map(str.lower, book.sheets))


def cells_of(book: Workbook, content: bytes, name: str) -> dict[str, Rows]:
    """Return the rows of each visible sheet, and of any hidden one that defines the form."""
    grids = dict(book.grids)
    for title in book.sheets:
        if title not in grids and title.strip().lower() in _DEFINING:
            grids |= read_workbook(content, name, title).grids
    return {title: rows_of(grid) for title, grid in grids.items()}


def survey_title(sheets: Mapping[str, Rows]) -> str:
    return next(title for title in sheets if title.strip().lower() == "survey")


def column(rows: Rows, *titles: str) -> list[str]:
    """Return the cells, from the header down, of the first column with one of these titles."""
    at = next((at for at, title in enumerate(rows[0]) if title.lower() in titles), None)
    return ["" if at is None else row[at] for row in rows]


def group_mark(question_type: str) -> str:
    """Return "begin" or "end" for a row that bounds a group or a repeat, and else nothing."""
    match = _GROUP_MARK.match(" ".join(question_type.split()))
    return match[1] if match else ""


def row_numbers(sheets: Mapping[str, Rows]) -> dict[str, list[int]]:
    """List, for each name, the rows of the survey sheet that have it, counted from 1."""
    rows = sheets[survey_title(sheets)]
    numbers = defaultdict(list)
    for number, (kind, name) in enumerate(zip(column(rows, "type"), column(rows, "name"), strict=True), 1):
        if number > 1 and kind and group_mark(kind) != "end":
            numbers[name or f"generated_note_name_{number}"].append(number)
    return numbers


def survey_of(sheets: Mapping[str, Rows], name: str) -> Element:
    from pyxform.errors import PyXFormError  # slow to load
    from pyxform.xls2json import workbook_to_json
    from pyxform.xls2json_backends import DefinitionData

    if sum(map(any, sheets[survey_title(sheets)])) > MAX_ROWS:
        raise InputError(f"{name} has more than {MAX_ROWS:,} rows on its survey sheet. Split it into several forms.")
    parts: dict[str, object] = {}
    for title, rows in sheets.items():
        if (key := title.strip().lower()) in _DEFINING and rows:
            parts[key] = [_by_title(rows[0], row) for row in rows[1:] if key != "settings" or any(row)]
            parts[f"{key}_header"] = [dict.fromkeys(filter(None, rows[0]))]
    try:
        survey: Element = workbook_to_json(DefinitionData(sheet_names=list(sheets), **parts))
    except PyXFormError as error:
        raise InputError(f"{name} is not a valid XLSForm. {str(error).strip()[:600]}") from error
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise InputError(f"{name} is not a valid XLSForm. Check the titles in each sheet's first row.") from error
    return survey


def external_choices(sheets: Mapping[str, Rows]) -> dict[str, list[Element]]:
    """Read the sheet of that name as pyxform reads the other one, with lists by their names."""
    rows = next(rows for title, rows in sheets.items() if title.strip().lower() == "external_choices")
    settings = [["allow_choice_duplicates"], ["yes"]]
    form = {"survey": [["type", "name"], ["hidden", "any"]], "choices": rows, "settings": settings}
    return dict(survey_of(form, "The sheet external_choices").get("choices", {}))


def rows_of(grid: Grid) -> Rows:
    rows = [grid.row(at) for at in range(len(grid))]
    while rows and not any(rows[-1]):
        rows.pop()
    return rows


def _by_title(header: Sequence[str], row: Sequence[str]) -> dict[str, str]:
    return {title: cell.replace("\xa0", " ") for title, cell in zip(header, row, strict=True) if title and cell}
