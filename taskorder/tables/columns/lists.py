"""Several values in one cell."""

import re
from collections import Counter
from collections.abc import Callable
from typing import TypeAlias

from taskorder.forms.choices import SEPARATOR
from taskorder.forms.numbers import is_number
from taskorder.tables.columns.combinations import find_combinations
from taskorder.tables.columns.literals import parse_list
from taskorder.tables.columns.punctuation import Punctuation, sample

Splitter: TypeAlias = Callable[[str], list[str]]

_LOOKUP_SEPARATOR = ";#"
_EVIDENCE_NEEDED = {";": 0.6, "\n": 0.7, ",": 0.7}
_LAST_RESORTS = ("/", "+", "&")
_VALUE_SAMPLE = 20_000
_BRACKETED = re.compile(r"\[.*\]|\{.*\}")
_NAMES = re.compile(r"(?:(?:[a-z\d][a-z\d_-]*+|#[\w-]++)(?: |$))++")


def whole(cell: str) -> list[str]:
    return [cell]


def split_on(separator: str) -> Splitter:
    return (lambda cell: cell.split(separator)) if separator else whole


def split_literal(cell: str) -> list[str]:
    values = parse_list(cell)
    return [cell] if values is None else values


def unwrap(cell: str) -> list[str]:
    """For a field of one value: a list of one is that value, and a longer one stays as it is written."""
    return values if len(values := split_literal(cell)) < 2 else [cell]


def are_literals(cells: Counter[str]) -> bool:
    """Tell whether most cells are literals, or else the values of objects, which some tools write bare if alone."""
    some = list(sample(cells))
    parsed = {cell: values for cell in some if (values := parse_list(cell)) is not None}
    wrapped = {value for cell in parsed if cell.startswith("{") for value in parsed[cell]}
    if sum(value in cells for value in wrapped) > len(wrapped) / 2:
        return True
    return sum(cell in parsed or cell in wrapped for cell in some) > len(some) / 2


def are_joined(cells: Counter[str]) -> bool:
    """Whether an export's column holds lists. Text may have a `|` too, but seldom so often and with no space by it."""
    lists = [cell.split(SEPARATOR) for cell in cells if SEPARATOR in cell]
    are_trimmed = all(value and value == value.strip() for values in lists for value in values)
    return are_trimmed and len(lists) > 0.2 * len(cells)


def find_splitter(cells: Counter[str]) -> Splitter:
    """How a column's distinct cells come apart into values. In doubt they stay whole."""
    if are_literals(cells):
        return split_literal
    if _are_piped(cells):
        return split_on(SEPARATOR)
    if all(map(is_number, cells)):  # 1,5 and 1,000
        return whole
    if sum(_LOOKUP_SEPARATOR in cell for cell in cells) > 0.1 * len(cells):
        return _split_lookups if all(map(_has_lookup_ids, cells)) else split_on(_LOOKUP_SEPARATOR)
    if all(map(_BRACKETED.fullmatch, cells)):  # [a, b] and {a,b}
        inner = find_punctuation(
            Counter({cell[1:-1].strip(): count for cell, count in cells.items() if cell[1:-1].strip()})
        )
        return (lambda cell: [_unquoted(value) for value in inner(cell[1:-1])]) if inner else whole
    split = find_punctuation(cells) or _find_spaces(cells) or whole
    further = find_combinations({value.strip() for cell in sample(cells, _VALUE_SAMPLE) for value in split(cell)})
    return (lambda cell: [part for value in split(cell) for part in further(value)]) if further else split


def _unquoted(value: str) -> str:
    return value[1:-1] if value.count('"') == 2 and value[0] == value[-1] == '"' else value


def find_wrapping(cells: Counter[str]) -> Splitter:
    """For a field that is known to take one value: `3;#Pump` is still `Pump`, unless some cell would come apart."""
    split = find_splitter(cells)
    return split if all(len(split(cell)) < 2 for cell in cells) else whole


def best_splitter(cells: Counter[str]) -> Splitter:
    """For a field that is known to take several values: a doubtful separator will do."""
    if (found := find_splitter(cells)) is not whole:
        return found
    if any(parse_list(cell) for cell in cells):
        return split_literal
    for mark in (SEPARATOR, _LOOKUP_SEPARATOR, *_EVIDENCE_NEEDED):
        if any(mark in cell for cell in cells):
            if mark not in _EVIDENCE_NEEDED:
                return split_on(mark)
            learned = Punctuation.learn(mark, cells)
            return learned if any(len(learned(cell)) > 1 for cell in cells) else Punctuation(mark)
    # These are part of too many values, such as N/A and C++, to split on without a sign.
    return next((split for split in map(Punctuation, _LAST_RESORTS) if split.evidence(cells) >= 0.5), whole)


def find_punctuation(cells: Counter[str]) -> Splitter | None:
    for mark, needed in _EVIDENCE_NEEDED.items():
        if any(mark in cell for cell in cells) and not _are_unique(cells, mark):
            split = Punctuation.learn(mark, cells)
            if split.evidence(cells) >= needed or (mark == ";" and _end_each_value(cells, mark)):
                return split
    return None


def _are_unique(cells: Counter[str], mark: str) -> bool:
    """A quick way out for prose, whose parts hardly ever recur."""
    parts = [part for cell in sample(cells) if mark in cell for part in cell.split(mark)]
    return (
        len(parts) > 100
        and len(set(parts)) > 0.9 * len(parts)
        and sum(part.strip() in cells for part in parts) < len(parts) / 2
    )


def _end_each_value(cells: Counter[str], mark: str) -> bool:
    return len(cells) > 1 and all(cell.endswith(mark) for cell in cells)


def _are_piped(cells: Counter[str]) -> bool:
    """A pipe is hardly ever punctuation, so it needs little evidence."""
    lists = [cell for cell in cells if SEPARATOR in cell]
    parts = list(filter(None, map(str.strip, SEPARATOR.join(lists).split(SEPARATOR))))
    if not parts or _are_paths(cells):
        return False
    distinct = set(parts)
    if sum(map(len, parts)) / len(parts) > 60:
        return len(distinct) < len(parts) / 2
    return len(lists) >= 0.2 * len(cells) or len(distinct) < len(parts) or not cells.keys().isdisjoint(distinct)


def _are_paths(cells: Counter[str]) -> bool:
    """`Hardware | Printer` is one value: every cell has such parts, and each part keeps its place."""
    spaced = f" {SEPARATOR} "
    if len(cells) < 3 or not all(spaced in cell for cell in cells):
        return False
    places = {(part, place) for cell in cells for place, part in enumerate(cell.split(spaced))}
    return len(places) == len({part for part, _ in places})


def _find_spaces(cells: Counter[str]) -> Splitter | None:
    """Survey tools join the internal names of options with spaces."""
    if not all(map(_NAMES.fullmatch, cells)):
        return None
    lists = [cell.split() for cell in sample(cells) if " " in cell]
    parts = [part for each in lists for part in each]
    return str.split if len(lists) > 3 and sum(part in cells for part in parts) >= 0.9 * len(parts) else None


def _has_lookup_ids(cell: str) -> bool:
    """SharePoint writes a lookup's values with their ids: `Pump;#3;#Valve;#7`, or `3;#Pump`."""
    parts = cell.split(_LOOKUP_SEPARATOR)
    return len(parts) % 2 == 0 and all(map(str.isdigit, parts[::2])) != all(map(str.isdigit, parts[1::2]))


def _split_lookups(cell: str) -> list[str]:
    parts = cell.split(_LOOKUP_SEPARATOR)
    return parts[::2] if all(map(str.isdigit, parts[1::2])) else parts[1::2]
