"""The typed cells of spreadsheets, JSON and Parquet, as text."""

import json
import math
from collections.abc import Iterable
from datetime import datetime, time, timedelta

LABEL_KEYS = ("name", "label", "value", "title")


def cell_text(cell: object) -> str:
    """
    >>> [cell_text(cell) for cell in (3.0, 0.1 + 0.2, True, None, datetime(2026, 4, 3), timedelta(hours=36))]
    ['3', '0.3', 'TRUE', '', '2026-04-03', '36:00:00']
    """
    match cell:
        case str():
            return cell
        case float() if cell.is_integer() and abs(cell) < 2**53:
            return str(int(cell))
        case float():
            return "" if math.isnan(cell) else f"{cell:.15g}"  # the digits that a spreadsheet shows
        case None:
            return ""
        case bool():
            return str(cell).upper()
        case datetime() if cell.time() == time() and cell.tzinfo is None:
            return cell.date().isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
            sign = "-" if cell.days < 0 else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case bytes():
            return cell.decode(errors="backslashreplace")
    return str(cell)


def label_text(part: object) -> str:
    """An object in a list stands for its name, as in `[{"id": 7, "name": "bug"}]`."""
    if isinstance(part, dict):
        part = next((part[key] for key in LABEL_KEYS if isinstance(part.get(key), str)), part)
    nested = isinstance(part, dict | list | bool)
    return json.dumps(part, ensure_ascii=False, default=str) if nested else cell_text(part)


def list_text(values: Iterable[str]) -> str:
    """Several values as one cell that reads back exactly. No values make a blank."""
    return json.dumps(listed, ensure_ascii=False) if (listed := list(values)) else ""
