"""Several values in one cell."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

Splitter: TypeAlias = Callable[[str], list[str]]

SEPARATOR = "|"


def whole(cell: str) -> list[str]:
    return [cell]


def split_on(separator: str) -> Splitter:
    return lambda cell: cell.split(separator)


def find_splitter(cells: Counter[str]) -> Splitter:
    """How a column's distinct cells come apart into values. In doubt they stay whole."""
    if cells and all(_json_list(cell) is not None for cell in cells):
        return lambda cell: _json_list(cell) or []
    for separator in (SEPARATOR, ";", ","):
        if _separates_values(cells, separator):
            return split_on(separator)
    return whole


def _separates_values(cells: Counter[str], separator: str) -> bool:
    """Whether the parts are values in their own right: short, and found alone or in other company too.

    `Seal, shaft` beside `Seal, lip` and `Bearing, shaft` is not a list, as no part ever stands alone.
    """
    lists = [[part.strip() for part in cell.split(separator)] for cell in cells if separator in cell]
    parts = [part for each in lists for part in each if part]
    if not parts or sum(map(len, parts)) / len(parts) > 60:
        return False
    if separator == SEPARATOR:  # hardly ever punctuation
        return len(lists) >= 0.2 * len(cells) or len(set(parts)) < len(parts) or not cells.keys().isdisjoint(parts)
    if all(part.isdigit() for part in parts) and separator == ",":  # 1,5 and 1,000 are numbers
        return False
    alone = sum(part in cells for part in parts)
    return len(lists) >= 0.2 * len(cells) and alone >= 0.7 * len(parts)


def _json_list(cell: str) -> list[str] | None:
    try:
        parsed = json.loads(cell) if cell.startswith("[") else None
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, list) and all(isinstance(item, str) for item in parsed) else None


def joiner(values: Iterable[str]) -> Callable[[Sequence[str]], str]:
    """How to write a field's lists so that they read back: as JSON if a value contains the separator."""
    if any(SEPARATOR in value for value in values):
        return lambda labels: json.dumps(list(labels), ensure_ascii=False) if labels else ""
    return SEPARATOR.join
