"""The cells of an export's lists. A column holds names or labels throughout, and a label may be that of two values."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from typing import TypeAlias

from taskorder.forms.answers import Answer
from taskorder.forms.dependent_lists import parent_values
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.scope import Scope
from taskorder.forms.spelling import value_key
from taskorder.tables.cells import list_text
from taskorder.tables.columns.lists import split_literal
from taskorder.tables.grid import RawColumn

_JOINERS = " ,;|"

_Meanings: TypeAlias = dict[str, list[int]]
"""By a word's key, the ids of the values that it may stand for."""


def as_lists(
    form: Form, columns: Mapping[str, RawColumn], missing: Collection[str], titles_are_labels: bool
) -> dict[str, RawColumn]:
    """Spell the cells of each list as lists of values.

    Where a column could as well hold names as labels, the other columns decide, and else the titles.
    """
    lists = {
        field.id: _ListColumn(field, columns[field.name], missing)
        for field in form.fields
        if field.is_choice and field.name in columns
    }
    leaning = sum(column.leaning for column in lists.values()) or titles_are_labels
    for column in lists.values():
        column.read(has_labels=(column.leaning or leaning) > 0)
    spelled = {field_id: column.spelled() for field_id, column in lists.items()}
    doubtful = [field_id for field_id in form.dependencies.order if field_id in lists and lists[field_id].doubts]
    for row in sorted({row for field_id in doubtful for row in lists[field_id].doubts}):
        answers: dict[int, Answer] = {
            field.id: lists[field.id].answer(row) if field.id in lists else columns[field.name].cells[row]
            for field in form.fields
            if field.name in columns
        }
        for field_id in (field_id for field_id in doubtful if row in lists[field_id].doubts):
            answers[field_id] = answer = lists[field_id].answer(row, _fitting(form, form.fields[field_id], answers))
            spelled[field_id][row] = list_text(map(form.fields[field_id].choices.name_of, answer or ()))
    named = {form.fields[field_id].name: cells for field_id, cells in spelled.items()}
    return {
        name: replace(columns[name], cells=cells, listed=True, separator=None, options=())
        for name, cells in named.items()
    }


def _fitting(form: Form, field: Field, answers: Mapping[int, Answer]) -> set[int]:
    """Find the values that a record's other answers leave on a list."""
    refused = Scope(form, answers).filtered_out(field) if field.logic.choice_rows else set()
    parents = parent_values(form, field, answers)
    return {at for at in field.choices.names if at not in refused and (not parents or field.choices.fits(at, parents))}


class _ListColumn:
    def __init__(self, field: Field, column: RawColumn, missing: Collection[str]) -> None:
        self._field = field
        self._cells = column.cells
        self._missing = missing
        self._names, self._labels = _meanings(field)
        self._meanings = self._labels | self._names
        self._longest = max((len(key.split()) for key in self._meanings), default=1)
        counts = Counter(cell for cell in column.cells if cell.strip() not in missing)
        self._words = {cell: [word for part in _parts(column, cell) for word in self._split(part)] for cell in counts}
        keys = ((value_key(word), counts[cell]) for cell, words in self._words.items() for word in words)
        self.leaning = sum(count * ((key in self._labels) - (key in self._names)) for key, count in keys)
        """By how many answers more are labels than are names."""
        self.doubts: set[int] = set()
        """The rows with a label that several values have."""

    def read(self, *, has_labels: bool) -> None:
        self._meanings = self._names | self._labels if has_labels else self._labels | self._names
        shared = {key for key, value_ids in self._meanings.items() if len(value_ids) > 1}
        cells = {cell for cell, words in self._words.items() if not shared.isdisjoint(map(value_key, words))}
        self.doubts = {row for row, cell in enumerate(self._cells) if cell in cells}

    def spelled(self) -> list[str]:
        @cache
        def spell(cell: str) -> str:
            return list_text(map(self._field.choices.name_of, self._values(cell))) if cell in self._words else cell

        return list(map(spell, self._cells))

    def answer(self, row: int, fitting: Collection[int] = ()) -> tuple[int | str, ...] | None:
        return self._values(self._cells[row], fitting) or None

    def _values(self, cell: str, fitting: Collection[int] = ()) -> tuple[int | str, ...]:
        """A label is kept as it is written unless it can mean just one value."""
        values: list[int | str] = []
        for word in self._words.get(cell, ()):
            meant = self._meanings.get(value_key(word), [])
            meant = [value_id for value_id in meant if value_id in fitting] if len(meant) > 1 else meant
            values.append(meant[0] if len(meant) == 1 else word)
        return tuple(values)

    def _split(self, cell: str) -> list[str]:
        """Labels have spaces of their own, so a cell is cut at the longest name or label that fits."""
        if self._field.kind is Kind.SINGLE or value_key(cell) in self._meanings:
            return [cell] if cell.strip() else []
        words = re.sub(r"([;|,])(?=\S)", r"\1 ", cell).split() if "|" in cell or " " not in cell else cell.split()
        found = []
        while words:
            runs = (" ".join(words[:count]) for count in range(min(self._longest, len(words)), 0, -1))
            run = next((run for run in runs if value_key(run.rstrip(_JOINERS)) in self._meanings), words[0])
            found.append(run.rstrip(_JOINERS))
            words = words[len(run.split()) :]
        return list(filter(None, found))


def _parts(column: RawColumn, cell: str) -> list[str]:
    """Our own export has JSON lists where a value holds its separator."""
    return split_literal(cell) if column.listed or cell.startswith('["') else [cell]


def _meanings(field: Field) -> tuple[_Meanings, _Meanings]:
    """Return what the names stand for, and what the labels in any language do. The form's own language comes first."""
    choices = field.choices
    own: dict[str, dict[int, None]] = defaultdict(dict)
    others: dict[str, dict[int, None]] = defaultdict(dict)
    for value_id in choices.names:
        standing = choices.merged.get(value_id, value_id)
        if value_id in choices.code_list.labels:
            own[value_key(choices.label_of(value_id))][standing] = None
        for label in choices.code_list.other_names.get(value_id, ()):
            others[value_key(label)][standing] = None
    for key in own.keys() & others.keys():
        own[key] |= {at: None for at in others[key] if key in map(value_key, choices.label_of(at).split(" / "))}
    labels = {key: list(value_ids) for key, value_ids in (others | own).items()}
    # A label that an earlier file left in doubt was kept as a value, but is no name.
    named = ((value_key(name), value_id) for value_id, name in choices.names.items())
    return {key: [at] for key, at in named if at in choices.code_list.labels or key not in labels}, labels
