"""Exported answers, whose columns and cells may have names or labels, in the terms of their form."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from taskorder.forms.field import Need
from taskorder.forms.form import Form
from taskorder.forms.logic.history import notes_on_breaches
from taskorder.forms.records import Records, as_column
from taskorder.forms.spelling import value_key
from taskorder.tables.table import Table
from taskorder.tables.xlsform import answer_cells, sheets

_REPEATED = re.compile(r" \(\d+\)$")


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
        own = next(filter(form.has_field, ("/".join(paths[0]), name)), None)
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
    has_labels = False
    for title, column in table.columns.items():
        keys = (value_key(each) for each in (title, _REPEATED.sub("", title), title.removeprefix("data-")))
        free = (name for key in keys for name in meanings[key] if name not in taken)
        name = title if form.has_field(title) else next(free, title)
        taken.add(name)
        columns[name] = column
        has_labels |= form.has_field(name) and not title.endswith(name.rpartition("/")[2])
    return replace(table, columns=columns | answer_cells.as_lists(form, columns, missing, has_labels))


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
