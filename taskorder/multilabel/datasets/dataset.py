"""Labelled records, from a file of any kind or from a form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy.sparse import csr_array, hstack

from taskorder.errors import InputError
from taskorder.forms.field import Field
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Column, Records
from taskorder.forms.spelling import value_key
from taskorder.runtime.arrays import Bools, Ints, Sparse

MAX_CELLS = 100_000_000
"""Of records × labels, and of features × labels. Both are held as dense tables."""

_SHORT_LIST = 30
_TICKED, _UNTICKED = {"1", "1.0", "true", "yes"}, {"0", "0.0", "false", "no"}


@dataclass(frozen=True, eq=False)
class Dataset:
    inputs: Sparse | Column
    """A row of features for each record, or its text."""
    truth: Bools
    labels: tuple[str, ...]
    answered: Bools
    """(records,): whether the labels are known. Other records are predicted, but neither learned from nor scored."""
    oldest_first: Ints | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, positions: Ints) -> "Dataset":
        return Dataset(self.inputs[positions], self.truth[positions], self.labels, self.answered[positions])

    def with_labels(self, labels: Sequence[str]) -> "Dataset":
        """The same records, with a column for each of `labels`, which include their own."""
        truth, column = blank_truth(len(self), len(labels)), {label: at for at, label in enumerate(labels)}
        truth[:, [column[label] for label in self.labels]] = self.truth
        return replace(self, truth=truth, labels=tuple(labels))


def with_shared_labels(train: Dataset, test: Dataset) -> tuple[Dataset, Dataset]:
    """A label that only the test records have is added, so that missing it counts."""
    known, spelling = set(train.labels), {value_key(label): label for label in train.labels}
    respelled = tuple(label if label in known else spelling.get(value_key(label), label) for label in test.labels)
    labels = list(dict.fromkeys(train.labels + respelled))
    return train.with_labels(labels), replace(test, labels=respelled).with_labels(labels)


def blank_truth(records: int, labels: int) -> Bools:
    if records * labels > MAX_CELLS:
        raise InputError(f"{records:,} records with {labels:,} labels are too many to hold. Use fewer of either.")
    return np.zeros((records, labels), bool)


def usual_label_fields(records: Records) -> list[Field]:
    """The fields that take several values. Failing those, single-valued ones, which together give several labels.

    A field that most records leave unanswered would cost those records. A form without text keeps some to predict from.
    """
    form = records.form
    form.require_lists("Multi-label F1")
    answered = [field for field in form.choice_fields if _is_mostly_answered(records.columns[field.id])]
    fields = answered or list(form.choice_fields)
    multi = [field for field in fields if field.kind is Kind.MULTI]
    labels = multi or [field for field in fields if len(field.choices.names) <= _SHORT_LIST] or fields
    return labels[len(labels) // 2 :] if labels == fields and not form.evidence_fields else labels


def labels_of(fields: Sequence[Field]) -> list[tuple[Field, int, str]]:
    """Each label's field, value id and name."""
    return [(field, value_id, name) for field in fields for value_id, name in _labels(field, len(fields) > 1)]


def from_records(records: Records, label_fields: Sequence[Field]) -> Dataset:
    """The inputs are the form's text or, if it has none, its other choices."""
    labels = labels_of(label_fields)
    names = list(dict.fromkeys(name for _, _, name in labels))
    column = {name: position for position, name in enumerate(names)}
    truth, answered = blank_truth(len(records), len(names)), np.ones(len(records), bool)
    picks = {field.id: _picks(records, field).tocsc() for field in label_fields}
    for field, value_id, name in labels:
        truth[picks[field.id][:, [value_id]].indices, column[name]] = True
    for field in label_fields:
        answered &= [cell is not None for cell in records.columns[field.id]]
    return Dataset(_inputs(records, label_fields), truth, tuple(names), answered, records.oldest_first(), records.notes)


def _is_mostly_answered(column: Column) -> bool:
    return sum(cell is not None for cell in column) >= len(column) / 2


def _labels(field: Field, with_others: bool) -> list[tuple[int, str]]:
    """Value ids with their labels' names. A field of yes and no is one label, or "no" would count as a hit."""
    keys = {value_id: value_key(name) for value_id, name in field.choices.names.items()}
    if with_others and set(keys.values()) <= _TICKED | _UNTICKED:
        return [(value_id, field.name) for value_id, key in keys.items() if key in _TICKED]
    prefix = f"{field.name}: " if with_others else ""
    return [(value_id, prefix + field.choices.caption(value_id)) for value_id in keys]


def _inputs(records: Records, label_fields: Sequence[Field]) -> Sparse | Column:
    if records.form.evidence_fields:
        return np.array(records.texts(), object)
    if others := [field for field in records.form.choice_fields if field not in label_fields]:
        return hstack([_picks(records, field) for field in others], format="csr")
    raise InputError(
        f'"{records.form.name}" has no text, and all its choices are labels, so there is nothing to predict them '
        "from. Use fewer fields as labels."
    )


def _picks(records: Records, field: Field) -> Sparse:
    """(records, values)"""
    cells = [cell or () for cell in records.value_ids(field)]
    ids, starts = np.fromiter(chain.from_iterable(cells), np.int32), np.cumsum([0, *map(len, cells)])
    return csr_array(
        (np.ones(len(ids), np.float32), ids, starts), shape=(len(cells), max(len(field.choices.values), 1))
    )
