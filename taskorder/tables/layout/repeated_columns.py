"""A list that a file spreads over repeated columns: Labels, Labels, Labels, or Tag 1, Tag 2, Tag 3."""

import re
from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise

from taskorder.forms.kinds import Kind
from taskorder.tables.columns.kinds import Profile, guess_kind
from taskorder.tables.grid import RawColumn, as_lists
from taskorder.tables.options import ReadOptions

_NUMBERED = re.compile(r"(.*[^\d\s._#/\[(])[\s._#/]*(?:\d\d?|\[\d\d?\]|\(\d\d?\))")


def gather_repeats(columns: list[RawColumn], options: ReadOptions, notes: list[str]) -> list[RawColumn]:
    """The columns, with each such list as one."""
    gathered = []
    for (_, stem), members in groupby(columns, key=lambda column: (column.group, _stem(column.title))):
        run = list(members)
        if _belong_together(run, stem, options):
            gathered.append(_as_one(run, stem, options.missing))
            notes.append(f'The {len(run)} columns of "{gathered[-1].title}" were read as one field.')
        else:
            gathered += run
    return gathered


def _belong_together(run: list[RawColumn], stem: str, options: ReadOptions) -> bool:
    if not stem or len(run) < 2 or any(column.listed for column in run):
        return False
    own_names = {f"{stem} (2)", *(column.title for column in run)} - {stem}
    if own_names & options.names:  # an option names one of them, such as "Tag 2"
        return False
    if (stem, Kind.MULTI) in options.kinds:
        return True
    places = [_blanked(column, options.missing) for column in run]
    return _is_one_list(places) or _are_options(places)


def _as_one(run: list[RawColumn], stem: str, missing: tuple[str, ...]) -> RawColumn:
    places = [_blanked(column, missing) for column in run]
    cells = as_lists(places, lambda row: filter(str.strip, row))
    if missing:  # an empty list is not answered if its first place says so
        cells = [cell or first for cell, first in zip(cells, run[0].cells, strict=True)]
    title = run[0].title if run[0].title == run[1].title else stem
    return replace(run[0].holding_lists(cells, run), title=title)


def _stem(title: str) -> str:
    return match[1] if (match := _NUMBERED.fullmatch(title)) else title


def _blanked(column: RawColumn, missing: tuple[str, ...]) -> RawColumn:
    if not missing:
        return column
    blanks = set(map(str.strip, missing))
    return replace(column, cells=["" if cell.strip() in blanks else cell for cell in column.cells])


def _pooled(run: list[RawColumn]) -> Counter[str]:
    return Counter(cell.strip() for column in run for cell in column.cells if cell.strip())


def _are_options(run: list[RawColumn]) -> bool:
    """Whether each column is blank or holds a word of its own, as Q5_1 and Q5_2 do for a survey's tick boxes."""
    stocks = [set(map(str.strip, column.cells)) for column in run]
    one_word_each = all(len(stock - {""}) < 2 for stock in stocks)
    some_unticked = any(len(stock) == 2 for stock in stocks)
    words = [word for stock in stocks for word in stock if word]
    words_differ = len(set(words)) == len(words) > 1
    return one_word_each and some_unticked and words_differ and _pooled(run).total() >= 2 * len(words)


def _is_one_list(run: list[RawColumn]) -> bool:
    """Whether columns are the places of one list: filled from the left, from one stock, with no value twice."""
    rows = {tuple(map(str.strip, row)) for row in zip(*(column.cells for column in run), strict=True)}
    lists = [list(filter(None, row)) for row in rows if any(row)]
    same_title = len({column.title for column in run}) == 1
    if not lists:
        return same_title
    if any(len(set(values)) < len(values) for values in lists):
        return False
    filled_from_the_left = all(left or not right for row in rows for left, right in pairwise(row))
    ragged = filled_from_the_left and len(set(map(len, lists))) > 1
    first = {row[0] for row in rows}
    later = [cell for row in rows for cell in row[1:] if cell]
    one_stock = sum(cell in first for cell in later) >= len(later) / 2
    signs = (ragged, one_stock)
    if not (any(signs) if same_title else all(signs)):
        return False
    return guess_kind(Profile(_pooled(run), separator=""), may_be_text=True).kind not in (Kind.TEXT, Kind.DATE)
