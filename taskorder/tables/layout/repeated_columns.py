"""A list that a file spreads over repeated columns: Labels, Labels, Labels, or Tag 1, Tag 2, Tag 3."""

import re
from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise

from taskorder.forms.form import Kind
from taskorder.tables.columns.kinds import Profile, guess_kind
from taskorder.tables.grid import RawColumn, as_lists
from taskorder.tables.options import ReadOptions

_NUMBERED = re.compile(r"(.*[^\d\s._#/\[(])[\s._#/]*(?:\d\d?|\[\d\d?\]|\(\d\d?\))")


def gather_repeats(columns: list[RawColumn], options: ReadOptions, notes: list[str]) -> list[RawColumn]:
    """Each such list as one column. They stay apart if an option names one by its own name, such as "Tag 2"."""
    named, kinds, gathered = options.names, dict(options.kinds), []
    for (_, stem), members in groupby(columns, key=lambda column: (column.group, _stem(column.title))):
        run = list(members)
        apart = not stem or len(run) < 2 or any(column.listed for column in run)
        apart = apart or not named.isdisjoint({f"{stem} (2)", *(column.title for column in run)} - {stem})
        places = run if apart else [_blanked(column, options.missing) for column in run]
        if apart or not (kinds.get(stem) is Kind.MULTI or _is_one_list(places) or _are_options(places)):
            gathered += run
            continue
        title = run[0].title if run[0].title == run[1].title else stem
        cells = as_lists(places, lambda row: filter(str.strip, row))
        if options.missing:  # an empty list is not answered if its first place says so
            cells = [cell or first for cell, first in zip(cells, run[0].cells, strict=True)]
        gathered.append(replace(run[0], title=title, cells=cells, listed=True))
        notes.append(f'The {len(run)} columns of "{title}" were read as one field.')
    return gathered


def _stem(title: str) -> str:
    return match[1] if (match := _NUMBERED.fullmatch(title)) else title


def _blanked(column: RawColumn, missing: tuple[str, ...]) -> RawColumn:
    blanks = set(map(str.strip, missing))
    return (
        replace(column, cells=["" if cell.strip() in blanks else cell for cell in column.cells]) if blanks else column
    )


def _are_options(run: list[RawColumn]) -> bool:
    """Whether each column is blank or holds a word of its own, as Q5_1 and Q5_2 do for a survey's tick boxes."""
    stocks = [set(map(str.strip, column.cells)) for column in run]
    words = [word for stock in stocks for word in stock if word]
    recur = sum(bool(cell.strip()) for column in run for cell in column.cells) >= 2 * len(words)
    are_ticks = all(len(stock - {""}) < 2 for stock in stocks) and any(len(stock) == 2 for stock in stocks)
    return are_ticks and recur and len(set(words)) == len(words) > 1


def _is_one_list(run: list[RawColumn]) -> bool:
    """Whether columns are the places of one list: filled from the left, from one stock, with no value twice."""
    rows = {tuple(map(str.strip, row)) for row in zip(*(column.cells for column in run), strict=True)}
    lists = [list(filter(None, row)) for row in rows]
    same_title = len({column.title for column in run}) == 1
    if not any(lists):
        return same_title
    if any(len(set(values)) < len(values) for values in lists):
        return False
    packed = all(left or not right for row in rows for left, right in pairwise(row))
    ragged = packed and len({len(values) for values in lists if values}) > 1
    first, later = {row[0] for row in rows}, [cell for row in rows for cell in row[1:] if cell]
    shared = bool(later) and sum(cell in first for cell in later) >= len(later) / 2
    pooled = Counter(cell.strip() for column in run for cell in column.cells if cell.strip())
    is_list = (ragged or shared or not later) if same_title else (ragged and shared)
    return is_list and guess_kind(Profile(pooled, separator=""), may_be_text=True).kind not in (Kind.TEXT, Kind.DATE)
