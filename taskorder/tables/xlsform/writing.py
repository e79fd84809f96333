"""A form as an XLSForm, in the order in which it is asked."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import replace

import xlsxwriter

from taskorder.errors import InputError
from taskorder.forms.field import Clock, Field
from taskorder.forms.form import Form, XlsformSource
from taskorder.forms.logic.sequence import sequence_of
from taskorder.tables.xlsform import sheets as cells
from taskorder.tables.xlsform.draft_sheet import DraftSheet
from taskorder.tables.xlsform.rows import Row, RowMaker, is_select
from taskorder.tables.xlsform.sheets import Rows
from taskorder.tables.xlsform.updating import Update


def write(form: Form, order: Sequence[int]) -> bytes:
    """`order` holds the lists' ids. An imported form keeps its own rows, with what a lead has changed since."""
    sheets = _updated(form, form.xlsform, order) if form.xlsform else _made_anew(form, order)
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(rows[0]) if rows else 0, 24)
            for number, row in enumerate(rows):
                for at, cell in enumerate(row):
                    if cell:
                        sheet.write_string(number, at, cell)
    return content.getvalue()


def _made_anew(form: Form, order: Sequence[int]) -> dict[str, Rows]:
    maker = RowMaker(form)
    survey, settings = DraftSheet([["type", "name", "label"]]), DraftSheet()
    choices = DraftSheet([["list_name", "name", "label"]])
    within: tuple[str, ...] = ()
    for field in (form.fields[field_id] for field_id in _sequence(form, order)):
        while field.logic.section[: len(within)] != within:
            survey.add([{"type": "end_group"}])
            within = within[:-1]
        survey.add(map(maker.group, field.logic.section[len(within) :]))
        within = field.logic.section
        row = maker.question(field)
        survey.add([row | {"type": f"{row['type']} {row['name']}"} if is_select(field) else row])
        choices.add({"list_name": row["name"]} | own for rows in maker.choices(field).values() for own in rows)
    survey.add([{"type": "end_group"}] * len(within))
    _hide_empty_groups(survey)
    has_twins = any(len(rows) > 1 for field in form.fields for rows in field.logic.choice_rows.values())
    named = {"form_title": form.name.replace("${", "$ {"), "form_id": maker.free_name(form.name)}
    settings.add([named | {"clean_text_values": "no", "allow_choice_duplicates": "yes" if has_twins else ""}])
    return {"survey": survey.cells(), "choices": choices.cells(), "settings": settings.cells()}


def _sequence(form: Form, order: Sequence[int]) -> list[int]:
    """Retired lists have no place in an order."""
    lists = dict.fromkeys([*order, *(field.id for field in form.fields if field.is_choice)])
    in_order = [field_id for field_id in lists if form.fields[field_id].is_choice]
    try:
        return sequence_of(form, in_order, opening_apart=False)
    except InputError:  # a section needs an answer from another one's opening, which must then stand apart
        return sequence_of(form, in_order)


def _updated(form: Form, source: XlsformSource, order: Sequence[int]) -> dict[str, Rows]:
    update = Update(form, source)
    survey = update.survey
    numbers = {id(row): number for number, row in enumerate(survey.rows)}
    row_of = {field_id: numbers[id(row)] for field_id, row in update.row_of.items() if id(row) in numbers}
    try:
        sequence = _sequence(_as_imported(form, update.imported.form), order)
    except InputError:  # a new condition leads out of a group and back into it
        sequence = list(range(len(form.fields)))
    places = {row_of[field_id]: place for place, field_id in enumerate(sequence) if field_id in row_of}
    marks = [cells.group_mark(survey.cell(row, "type")) for row in survey.rows]
    arranged = [survey.rows[number] for number in _arranged(marks, places, start=0)[0]]
    repeated = {name for name, rows in cells.row_numbers(source.sheets).items() if len(rows) > 1}
    # Of two questions with one name, the order decides which field gets it.
    old, new = ([id(row) for row in rows if survey.cell(row, "name") in repeated] for rows in (survey.rows, arranged))
    survey.rows = arranged if old == new else survey.rows
    _hide_empty_groups(survey)
    return update.sheets()


def _hide_empty_groups(survey: DraftSheet) -> None:
    """ODK Validate refuses a group that shows no question."""
    empty: list[Row | None] = []
    for row in survey.rows:
        question_type = survey.cell(row, "type")
        if cells.group_mark(question_type) == "begin":
            empty.append(row)
        elif cells.group_mark(question_type) == "end":
            if group := empty.pop():
                survey.update(group, {"body::bodyless": "yes"})
        elif question_type not in ("", "hidden", "calculate", *Clock):
            empty = [None] * len(empty)


def _as_imported(form: Form, imported: Form) -> Form:
    """Rows never leave their groups, whatever sections a lead has made since."""

    def in_its_group(field: Field) -> Field:
        section = imported.field(field.name).logic.section if imported.has_field(field.name) else ()
        return field.with_logic(section=section)

    return replace(form, fields=tuple(map(in_its_group, form.fields)))


def _arranged(marks: Sequence[str], places: Mapping[int, int], start: int) -> tuple[list[int], int]:
    """Sort the rows from `start` to the end of their group, and say where that is.

    A group moves as a whole. A row that is no field stays behind the one above it, and a repeat stays as it is.
    """
    units: list[tuple[int, list[int]]] = []
    at = start
    while at < len(marks) and marks[at] != "end":
        rows = [at]
        if marks[at] == "begin":
            inner, at = _arranged(marks, places, at + 1)
            rows += [*inner, at]
        above = units[-1][0] if units else -1
        units.append((min((places[row] for row in rows if row in places), default=above), rows))
        at += 1
    return [row for _, rows in sorted(units, key=lambda unit: unit[0]) for row in rows], at
