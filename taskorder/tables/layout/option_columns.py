"""A question that a file spreads over one column for each option."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, groupby

from taskorder.errors import quoted
from taskorder.forms.numbers import PLACEHOLDERS
from taskorder.forms.spelling import value_key
from taskorder.tables.cells import list_text
from taskorder.tables.grid import RawColumn, as_lists
from taskorder.tables.options import ReadOptions

_TICKED = {"1", "1.0", "true", "yes", "y", "x", "✓", "✔", "checked", "selected", "on"}
_UNTICKED = {"", "0", "0.0", "false", "no", "n", "unchecked", "not selected", "off"}
_TITLES = [
    re.compile(r"(.+?) ?\[(.+)\]", re.DOTALL),
    re.compile(r"(.+?) \(choice=(.+)\)", re.DOTALL),
    re.compile(r"(.+?)(?:___|: | - |/)(.+)", re.DOTALL),
]
_DOUBTFUL_TITLE = re.compile(r"(.{4,})\.(\w+)|([^\W_]{4,}|\w+\d)_(.+)")  # not is_open or has_key
_LONGEST_TITLE = 1_000
_MOST_SPELLINGS = 50


@dataclass(frozen=True)
class _Option:
    column: RawColumn
    question: str = ""
    """Blank for a column that is no option."""
    label: str = ""
    doubtful: bool = False
    """Ordinary columns have such titles too."""

    def is_ticked(self, cell: str) -> bool:
        return (key := value_key(cell)) in _TICKED or key == value_key(self.label)

    @cached_property
    def others(self) -> set[str]:
        """The column's cells that say neither yes nor no."""
        return {cell for cell in set(self.column.cells) if not (value_key(cell) in _UNTICKED or self.is_ticked(cell))}


def gather_options(columns: list[RawColumn], told: ReadOptions, notes: list[str]) -> list[RawColumn]:
    """Each such question as one column of lists. A column that an option names stays a field of its own."""
    named, titles = told.names, {column.title for column in columns}
    options = [_Option(column) if column.title in named else _as_option(column, titles) for column in columns]
    group_sizes = Counter(column.group for column in columns)
    gathered: list[RawColumn] = []
    for question, members in groupby(_holding_ticks(options, told.missing), key=lambda option: option.question):
        run = list(members)
        is_a_question = question and len(run) > 1 and len({option.label for option in run}) == len(run)
        if not is_a_question or (unasked := _unasked(run, told.missing, question in named)) is None:
            gathered += [option.column for option in run]
            continue
        if gathered and gathered[-1].title == question and _sums_up(gathered[-1], run):
            gathered[-1] = _from_summary(gathered[-1], run)
        elif question in named or _is_convincing(run, group_sizes[question]):
            gathered.append(_from_ticks(question, run))
        else:
            gathered += [option.column for option in run]
            continue
        notes.append(f'"{question}" has a column for each of {len(run)} options, which were read as one field.')
        if others := sorted(set().union(*(option.others for option in run))):
            gathered[-1] = _not_answered_in(gathered[-1], unasked, others)
            meaning = "not answered where it fills all options, and else as not ticked" if unasked else "not ticked"
            notes.append(f'In "{question}", {quoted(others)} counts as {meaning}.')
    return gathered


def _as_option(column: RawColumn, titles: Collection[str]) -> _Option:
    if column.listed or not 0 < len(column.title) <= _LONGEST_TITLE:
        return _Option(column)
    option = _Option(column, column.group, column.title) if column.group else _by_title(column, titles)
    return option if option.question and option.label and len(set(column.cells)) <= _MOST_SPELLINGS else _Option(column)


def _holding_ticks(options: list[_Option], missing: Collection[str]) -> list[_Option]:
    """Beside ticks, an option may have a word for "not shown": a placeholder, or one that its neighbours have too."""
    words = [option.others - {*missing} if option.question else set() for option in options]
    uses = Counter((option.question, word) for option, own in zip(options, words, strict=True) for word in own)
    return [
        option
        if len(own) < 2 and all(value_key(word) in PLACEHOLDERS or uses[option.question, word] > 1 for word in own)
        else _Option(option.column)
        for option, own in zip(options, words, strict=True)
    ]


def _unasked(run: list[_Option], missing: Collection[str], is_one_field: bool) -> list[int] | None:
    """Return the records that were shown no option. None if such a word is a third answer, as in a checklist."""
    if not any(option.others for option in run):
        return []
    hidden = list(zip(*(map(option.others.__contains__, option.column.cells) for option in run), strict=True))
    words = set().union(*(option.others for option in run)) - {*missing}
    are_placeholders = all(value_key(word) in PLACEHOLDERS for word in words)
    says_no = any(value_key(cell) in _UNTICKED for option in run for cell in set(option.column.cells))
    if words and are_placeholders and not says_no:  # the word is how this file spells a blank
        return []
    whole = [record for record, row in enumerate(hidden) if all(row)]
    partial = [row for row in hidden if any(row) and not all(row)]
    if partial and not are_placeholders:
        return None
    return whole if is_one_field or len(set(partial)) < 2 or len(partial) <= len(whole) else None


def _not_answered_in(column: RawColumn, records: list[int], words: Collection[str]) -> RawColumn:
    """A summary column may have the word too, which is no value. Any other answer there stands."""
    empty = {"", *(list_text([word.strip()]) for word in words)}
    cells = ["" if cell in empty else cell for cell in column.cells]
    return replace(column, cells=cells, unanswered=[record for record in records if not cells[record]])


def _by_title(column: RawColumn, titles: Collection[str]) -> _Option:
    title = column.title
    # A column that is named after the question shows where the title divides.
    for mark in reversed(list(re.finditer(r"[/.]|_+", title))):
        if title[: mark.start()] in titles:
            return _Option(column, title[: mark.start()], title[mark.end() :], doubtful=mark[0] != "/")
    for pattern in (*_TITLES, _DOUBTFUL_TITLE):
        if match := pattern.fullmatch(title):
            question, label = filter(None, match.groups())
            return _Option(column, question.strip(), label.strip(), doubtful=pattern is _DOUBTFUL_TITLE)
    return _Option(column)


def _is_convincing(run: list[_Option], group_size: int) -> bool:
    """In a header of two rows, a question's group holds nothing else but a column for "Other"."""
    ticked = any(option.is_ticked(cell) for option in run for cell in set(option.column.cells))
    return ticked and len(run) >= group_size - 1 and (len(run) > 2 or not run[0].doubtful)


def _sums_up(summary: RawColumn, run: list[_Option]) -> bool:
    """Whether a column lists the options that are ticked beside it."""
    ticks = [
        option.label in listed
        for option in run
        for listed, cell in set(zip(summary.cells, option.column.cells, strict=True))
        if option.is_ticked(cell)
    ]
    return all(ticks) and (bool(ticks) or not run[0].doubtful)


def _from_ticks(question: str, run: list[_Option]) -> RawColumn:
    labels = [option.label for option in run]
    columns = [option.column for option in run]
    cells = as_lists(columns, lambda row: compress(labels, map(_Option.is_ticked, run, row)))
    return replace(columns[0].holding_lists(cells, _parts(run)), title=question, group="", options=tuple(labels))


def _from_summary(summary: RawColumn, run: list[_Option]) -> RawColumn:
    """The summary has every tick, and also any answer whose column was left blank or has been dropped."""
    labels = [option.label for option in run]
    longest_first = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    label = re.compile(rf"(?<![^\s,;|])({longest_first})(?![^\s,;|])")
    cells = as_lists([summary], lambda row: filter(None, (part.strip(" ,;|") for part in label.split(row[0]))))
    return replace(summary.holding_lists(cells, [summary, *_parts(run)]), options=tuple(labels))


def _parts(run: list[_Option]) -> list[RawColumn]:
    return [replace(option.column, option=option.label) for option in run]
