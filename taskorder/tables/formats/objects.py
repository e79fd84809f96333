"""JSON and JSON Lines, and any other records that come as objects with named parts."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeAlias

from taskorder.errors import InputError
from taskorder.forms import limits
from taskorder.tables.cells import LABEL_KEYS, cell_text, label_text, list_text
from taskorder.tables.grid import RawColumn

_Cell: TypeAlias = str | tuple[str, ...] | None
_NEXT_VALUE = re.compile(r"\S")


def read_json(text: str, name: str, one_a_line: bool, notes: list[str]) -> list[RawColumn]:
    try:
        documents = _documents(text, name)
        first = list(islice(documents, 2))
        whole = len(first) == 1 and (isinstance(first[0], list) or not one_a_line)
        columns = as_columns(_records(first[0], name, notes) if whole else chain(first, documents), name)
        for column in columns:
            "".join([column.title, *column.cells]).encode()
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {error.lineno:,} of {name} is not valid JSON ({error.msg}, at character {error.colno}). "
            "Correct it, or export the file again."
        ) from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply to be a table. Export a flat list of records.") from error
    except UnicodeEncodeError as error:
        raise InputError(f"{name} has half a character, {error.object[error.start]!a}. Remove it.") from error
    return columns


def _documents(text: str, name: str) -> Iterator[Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(parts := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise InputError(f'An object in {name} has the key "{key}" twice. Keep one, or put the values in a list.')
        return parts

    # Numbers stay text, so that 1.10 is not 1.1.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, object_pairs_hook=without_repeats, strict=False)
    position = 0
    while start := _NEXT_VALUE.search(text, position):
        document, position = decoder.raw_decode(text, start.start())
        yield document


def _records(document: Any, name: str, notes: list[str]) -> Iterable[Any]:
    """The records of a document, in whichever of the usual shapes it holds them."""
    match document:
        case {"columns": [*titles], "data": [*rows]} if all(isinstance(row, list) for row in rows):
            return _under(titles, rows, name)
        case [[*titles], *rows] if all(isinstance(row, list) for row in rows):
            return _under(titles, rows, name)
        case list():
            return document
        case dict() if document:
            lists = {key: part for key, part in document.items() if isinstance(part, list)}
            tables = dict(_tables(document))
            are_columns = len(lists) == len(document) and len(set(map(len, lists.values()))) == 1
            if are_columns and len(tables) < len(lists):
                return _under(list(lists), zip(*lists.values(), strict=True), name)
            if tables:
                key = max(tables, key=lambda key: sum(len(row) for row in tables[key] if isinstance(row, dict | list)))
                if key not in document or len(document) > 1:
                    notes.append(f'The records were read from "{key}", and the rest of the file was skipped.')
                return _records(tables[key], name, notes)
            if all(isinstance(part, dict) for part in document.values()):
                return _keyed_records(document, notes)
    return [document]


def _tables(document: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Each list of objects or of rows, by its path. Like objects side by side are records, not wrappers."""
    are_records = len(document) > 2 and all(isinstance(part, dict) for part in document.values())
    are_records = are_records and len({frozenset(part) for part in document.values()}) <= len(document) / 2
    for key, part in document.items():
        if isinstance(part, list) and part and isinstance(part[0], dict | list):
            yield prefix + key, part
        elif isinstance(part, dict) and not are_records:
            yield from _tables(part, f"{prefix}{key}.")


def _keyed_records(document: dict[str, dict[str, Any]], notes: list[str]) -> Iterable[Any]:
    rows = dict.fromkeys(chain.from_iterable(document.values()))
    if all(map(str.isdigit, rows)):  # pandas' default: each column by row number
        return ({title: column.get(row, "") for title, column in document.items()} for row in rows)
    notes.append("Each key of the file was read as one record, and the keys themselves were skipped.")
    return document.values()


def _under(titles: list[Any], rows: Iterable[Any], name: str) -> Iterator[dict[str, Any]]:
    keys = list(map(cell_text, titles))
    for number, row in enumerate(rows, 1):
        if not len(row) == len(keys) == len(set(keys)):
            raise InputError(f"Record {number} of {name} needs one cell for each column, and each its own name.")
        yield dict(zip(keys, row, strict=True))


def as_columns(records: Iterable[Any], name: str) -> list[RawColumn]:
    """A column for each key, in order of appearance. A key that a record lacks is a blank."""
    columns: dict[str, list[_Cell]] = {}
    shared: dict[Any, Any] = {}  # equal cells become one object
    nested: set[str] = set()
    count = 0
    for count, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f'Record {count} of {name} is not an object. Write each like {{"system": "Pump"}}.')
        for title, cell in _flattened(record, nested):
            if title not in columns:
                limits.check_shape(count, len(columns) + 1, name)
            column = columns.setdefault(title, [])
            if len(column) == count:
                raise InputError(f'Record {count} of {name} has "{title}" twice, once nested. Rename one.')
            column += [""] * (count - 1 - len(column))
            column.append(shared.setdefault(cell, cell))
        limits.check_shape(count, len(columns), name)
    for cells in columns.values():
        cells += [""] * (count - len(cells))
    for title in sorted(nested & columns.keys(), reverse=True):
        columns = _unwrapped(columns, title)
    empty = [title for title, cells in columns.items() if None in cells and not any(cells)]
    nulls_for_objects = {title for title in empty if any(other.startswith(f"{title}.") for other in columns)}
    return [
        _column(number, title, cells)
        for number, (title, cells) in enumerate(columns.items(), 1)
        if title not in nulls_for_objects
    ]


def _unwrapped(columns: dict[str, list[_Cell]], title: str) -> dict[str, list[_Cell]]:
    """Where a key holds now `"a"` and now `{"choices": ["a", "b"]}`, make one column of the two."""
    keys = {other: other.removeprefix(f"{title}.") for other in columns if other.rpartition(".")[0] == title}
    inner = [other for other, key in keys.items() if key in LABEL_KEYS or tuple in map(type, columns[other])]
    if len(inner) != 1 or not any(columns.get(title, ())):
        return columns
    pairs = list(zip(columns[title], columns[inner[0]], strict=True))
    if any(plain and wrapped for plain, wrapped in pairs):
        return columns
    joined = [plain if plain or wrapped == "" else wrapped for plain, wrapped in pairs]
    return {
        title if other == inner[0] else other: joined if other in (title, inner[0]) else cells
        for other, cells in columns.items()
    }


def _flattened(record: dict[str, Any], nested: set[str], prefix: str = "") -> Iterator[tuple[str, _Cell]]:
    """Yield each cell under its path. `nested` gains the paths that hold objects."""
    for key, part in record.items():
        if isinstance(part, dict):
            nested.add(prefix + key)
            yield from _flattened(part, nested, f"{prefix}{key}.")
        elif isinstance(part, list):
            yield prefix + key, tuple(map(label_text, part))
        else:
            yield prefix + key, None if part is None else label_text(part)


def _column(number: int, title: str, cells: list[_Cell]) -> RawColumn:
    distinct = set(cells)
    listed = any(isinstance(cell, tuple) for cell in distinct)
    texts = {
        cell: list_text(cell) if isinstance(cell, tuple) else list_text([cell]) if cell and listed else cell or ""
        for cell in distinct
    }
    unanswered = [position for position, cell in enumerate(cells) if cell is None]
    said_none = [position for position, cell in enumerate(cells) if cell == ()] if listed else []
    return RawColumn(number, title.strip(), [texts[cell] for cell in cells], "", listed, unanswered, said_none)
