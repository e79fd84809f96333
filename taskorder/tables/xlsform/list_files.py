"""Lists that an XLSForm keeps in other files. Each becomes one more sheet, so that it stays with the form."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import PurePath
from xml.etree import ElementTree

from taskorder.documents.bundles import Bundle
from taskorder.errors import InputError
from taskorder.forms.kinds.document import file_name
from taskorder.runtime.decoding import decode
from taskorder.tables.formats import delimited
from taskorder.tables.xlsform import sheets as cells
from taskorder.tables.xlsform.sheets import Element, Rows

_FROM_FILE = re.compile(r"select[ _](?:one|multiple)[ _]from[ _]file\s+(\S+\.(?:csv|xml|geojson))")
_LONGEST_TITLE = 31


def with_lists(sheets: dict[str, Rows], beside: Bundle | None, form_file: str) -> dict[str, Rows]:
    """Add the files that the survey sheet names, from beside the form or from a folder of its media."""
    types = cells.column(sheets[cells.survey_title(sheets)], "type")
    names = dict.fromkeys(file_name(match[1]) for match in map(_FROM_FILE.match, types) if match)
    found = {}
    for name in names if beside else ():
        content = None
        for folder in ("", f"{PurePath(form_file).stem}-media/", "media/"):
            with suppress(InputError):
                content = content or (beside and beside.content(folder + name))
        if content:
            found[_sheet_title(name)] = _rows_of(decode(content, name, None, []), name)
    return sheets | found


def choices_of(element: Element, sheets: Mapping[str, Rows]) -> list[Element] | None:
    """Return a question's choices, wherever the form has them. None if it has not."""
    if "search(" in element.get("control", {}).get("appearance", ""):  # its rows only name a file's columns
        return None
    if element["type"] == "select one external":
        return cells.external_choices(sheets).get(element["query"])
    if "choices" in element:
        return list(element["choices"])
    name = element.get("itemset", "")
    if _sheet_title(file_name(name)) not in sheets:
        return None
    header, *rows = sheets[_sheet_title(file_name(name))] or [[]]
    usual = {"value": "id", "label": "title"} if name.endswith(".geojson") else {"value": "name", "label": "label"}
    titles = usual | element.get("parameters", {})
    if titles["value"] not in header:
        raise InputError(
            f'{name} has no column "{titles["value"]}" for the choices\' names. Its first row must name it.'
        )
    listed = (dict(zip(header, row, strict=True)) for row in rows)
    return [
        row | {"name": row[titles["value"]], "label": row.get(titles["label"]) or _translations(row, titles["label"])}
        for row in listed
        if row.get(titles["value"])
    ]


def _translations(row: Mapping[str, str], title: str) -> dict[str, str]:
    return {key.partition("::")[2]: cell for key, cell in row.items() if key.startswith(f"{title}::")}


def _sheet_title(name: str) -> str:
    return re.sub(r"[][:*?/\\']", "_", name.lower())[-_LONGEST_TITLE:]


def _rows_of(text: str, name: str) -> Rows:
    if name.lower().endswith(".csv"):
        return cells.rows_of(delimited.parse(text, name, False))
    try:
        items = _features(text) if name.lower().endswith(".geojson") else _items(text)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, ElementTree.ParseError) as error:
        raise InputError(f"{name} cannot be read as a list of choices. Correct it, or take it away.") from error
    header = list(dict.fromkeys(key for item in items for key in item))
    return [header, *([item.get(key, "") for key in header] for item in items)]


def _features(text: str) -> list[dict[str, str]]:
    features: Iterable[Element] = json.loads(text)["features"]
    described = ({"id": feature.get("id")} | (feature.get("properties") or {}) for feature in features)
    return [{key: str(part) for key, part in parts.items() if part is not None} for parts in described]


def _items(text: str) -> list[dict[str, str]]:
    if "<!ENTITY" in text:  # entities can expand without bound
        raise ValueError(text)
    return [{part.tag: (part.text or "").strip() for part in item} for item in ElementTree.fromstring(text)]
