"""Fields of codes in a table of records: their labels from a list or from the next column, and labels in exports."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from taskorder.forms import editions
from taskorder.forms.answers import Answer
from taskorder.forms.code_list import Code, Edition
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Column, Records, as_column
from taskorder.forms.spelling import value_key
from taskorder.tables.columns.code_columns import labels_beside
from taskorder.tables.grid import RawColumn


@dataclass(frozen=True)
class LabelColumn:
    title: str
    labels: dict[str, str]
    """By code."""


def label_columns(columns: Mapping[str, RawColumn], stated: Mapping[str, Kind]) -> dict[str, LabelColumn]:
    """Find, by the code column's name, each column that only spells out its neighbour's codes."""
    found: dict[str, LabelColumn] = {}
    taken: set[str] = set()
    for left, right in pairwise(columns):
        for code, title in ((left, right), (right, left)):
            may_pair = stated.get(code, Kind.SINGLE) is Kind.SINGLE and stated.get(title, Kind.IGNORED) is Kind.IGNORED
            if not may_pair or not taken.isdisjoint((code, title)):
                continue
            if labels := labels_beside(code, columns[code].cells, title, columns[title].cells):
                found[code] = LabelColumn(title, labels)
                taken |= {code, title}
    return found


def with_labels(field: Field, beside: LabelColumn) -> Field:
    codes = tuple(Code(value, beside.labels.get(value, "")) for value in sorted(field.choices.values))
    return editions.with_edition(field, Edition(beside.title, codes))


def for_export(records: Records, add_labels: bool) -> Records:
    """Fill the label columns that the form came with. `add_labels` puts one after each other field of codes."""
    form = records.form
    coded = [field for field in form.fields if field.is_choice and field.choices.code_list]
    sources = {field.choices.code_list.label_column: field for field in coded}
    unlabelled = added_label_titles(form) if add_labels else {}
    fields: list[Field] = []
    columns = []
    for field, column in zip(form.fields, records.columns, strict=True):
        if field.kind is Kind.IGNORED and (source := sources.get(field.name)):
            column = _brought_up_to_date(column, source, records.columns[source.id])
        fields.append(replace(field, id=len(fields)))
        columns.append(column)
        if field.id in unlabelled:
            fields.append(Field(len(fields), unlabelled[field.id], Kind.IGNORED))
            columns.append(_labels(field, column))
    return replace(records, form=replace(form, fields=tuple(fields)), columns=tuple(columns))


def added_label_titles(form: Form) -> dict[int, str]:
    """Return, by field id, the titles of the label columns that an export can add."""
    names = {field.name for field in form.fields}
    return {
        field.id: _free_name(f"{field.name} label", names)
        for field in form.fields
        if field.is_choice and field.choices.code_list and field.choices.code_list.label_column not in names
    }


def _labels(field: Field, column: Column) -> Column:
    def label(value: int | str) -> str:
        return value if isinstance(value, str) else field.choices.label_of(value)

    texts = {cell: None if cell is None else "|".join(map(label, cell)) for cell in set(column)}
    return as_column(map(texts.__getitem__, column))


def _brought_up_to_date(written: Column, field: Field, codes: Column) -> Column:
    """A label stays as it was imported, unless it is blank or belongs to a code that the record no longer has."""
    listed = set(map(value_key, field.choices.code_list.labels.values()))

    def current(cell: Answer, label: Answer) -> Answer:
        key = value_key(cell) if isinstance(cell, str) else ""
        is_outdated = key in listed and key != value_key(label if isinstance(label, str) else "")
        return label if not key or is_outdated else cell

    return as_column(map(current, written, _labels(field, codes)))


def _free_name(wished: str, taken: Collection[str]) -> str:
    while wished in taken:
        wished += "_"
    return wished
