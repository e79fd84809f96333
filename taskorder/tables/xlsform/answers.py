"""Exported answers, whose columns and cells may have names or labels, in the terms of their form."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache

from taskorder.forms.field import Field, Need
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic.history import notes_on_breaches
from taskorder.forms.records import Records, as_column
from taskorder.forms.spelling import value_key
from taskorder.tables.cells import list_text
from taskorder.tables.grid import RawColumn
from taskorder.tables.table import Table
from taskorder.tables.xlsform import sheets

_REPEATED = re.compile(r" \(\d+\)$")
_JOINERS = " ,;|"


def titles_of(form: Form) -> dict[str, list[str]]:
    """List, for each title that an export may give a column, the fields that it can mean in the file's order."""
    assert form.xlsform
    rows = form.xlsform.sheets[sheets.survey_title(form.xlsform.sheets)]
    label_columns = [at for at, title in enumerate(rows[0]) if title.lower().startswith("label")]
    titles = defaultdict(list, {field.name: [field.name] for field in form.fields})
    groups: list[list[str]] = []
    for row, kind, name in zip(rows, sheets.column(rows, "type"), sheets.column(rows, "name"), strict=True):
        spellings = [name, *(row[at] or name for at in label_columns)]
        if sheets.group_mark(kind):
            groups = [*groups, spellings] if sheets.group_mark(kind) == "begin" else groups[:-1]
            continue
        paths = list(zip(*groups, spellings, strict=True))
        own = next((each for each in ("/".join(paths[0]), name) if form.has_field(each)), None)
        for title in {*spellings, *(mark.join(path) for path in paths for mark in "/-.:")} - {own} if own else ():
            titles[title].append(str(own))
    return titles


def in_form_terms(table: Table, form: Form, missing: Collection[str]) -> Table:
    """Give each column its field's name, and spell each list's cells as lists of values."""
    meanings: dict[str, list[str]] = defaultdict(list)
    for title, names in titles_of(form).items():
        meanings[value_key(title)] += names
    taken = {title for title in table.columns if form.has_field(title)}
    columns = {}
    for title, column in table.columns.items():
        keys = (value_key(each) for each in (title, _REPEATED.sub("", title), title.removeprefix("data-")))
        free = (name for key in keys for name in meanings[key] if name not in taken)
        name = title if form.has_field(title) else next(free, title)
        taken.add(name)
        is_list = form.has_field(name) and form.field(name).is_choice
        columns[name] = _as_lists(column, form.field(name), missing) if is_list else column
    return replace(table, columns=columns)


def as_history(records: Records) -> Records:
    """Read the blanks of a form with conditions rightly, and note the records that break its rules.

    A blank is not the answer "none" where the field does not apply, or where an XLSForm requires an answer.
    """
    form = records.form
    if not (form.has_logic or form.xlsform) or not len(records):
        return records
    columns = [
        as_column(cell or None for cell in column) if form.xlsform and field.need is Need.REQUIRED else column
        for field, column in zip(form.fields, records.columns, strict=True)
    ]
    records = replace(records, columns=tuple(columns)).without_inapplicable(only_blanks=True)
    return replace(records, notes=tuple(dict.fromkeys([*records.notes, *notes_on_breaches(records)])))


def _as_lists(column: RawColumn, field: Field, missing: Collection[str]) -> RawColumn:
    split = _splitter(field)

    @cache
    def spelled(cell: str) -> str:
        if cell.strip() in missing:
            return cell
        parts = json.loads(cell) if column.listed and cell.startswith("[") else [cell]
        return list_text(value for part in parts for value in split(part))

    return replace(column, cells=list(map(spelled, column.cells)), listed=True, separator=None, options=())


def _splitter(field: Field) -> Callable[[str], list[str]]:
    """Labels have spaces of their own, so a cell is cut at the longest name or label that fits."""
    described = field.choices.code_list
    names = {
        value_key(name): field.choices.values[at] for at, others in described.other_names.items() for name in others
    }
    names |= {value_key(label): field.choices.values[at] for at, label in described.labels.items() if label}
    names |= {value_key(value): value for value in field.choices.names.values()}
    longest = max((len(key.split()) for key in names), default=1)

    def split(cell: str) -> list[str]:
        if field.kind is Kind.SINGLE or value_key(cell) in names:
            return [names.get(value_key(cell), cell)] if cell.strip() else []
        words = re.sub(r"([;|,])(?=\S)", r"\1 ", cell).split() if "|" in cell or " " not in cell else cell.split()
        values = []
        while words:
            runs = (" ".join(words[:count]) for count in range(min(longest, len(words)), 0, -1))
            run = next((each for each in runs if value_key(each.rstrip(_JOINERS)) in names), words[0])
            values.append(names.get(value_key(run.rstrip(_JOINERS)), run.rstrip(_JOINERS)))
            words = words[len(run.split()) :]
        return list(filter(None, values))

    return split
