"""A form as an XLSForm, in the order in which it is asked."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import replace

import xlsxwriter

from taskorder.forms.field import Field
from taskorder.forms.form import Form, XlsformSource
from taskorder.forms.logic.sequence import sequence_of
from taskorder.tables.xlsform import sheets as cells
from taskorder.tables.xlsform.questions import import_form
from taskorder.tables.xlsform.rows import Row, RowMaker
from taskorder.tables.xlsform.sheets import Rows


def write(form: Form, order: Sequence[int]) -> bytes:
    """`order` holds the lists' ids. An imported form keeps its own rows, with what a lead has changed since."""
    sheets = _reordered(form, form.xlsform, order) if form.xlsform else _made_anew(form, order)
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
    survey: list[Row] = []
    within: tuple[str, ...] = ()
    for field in (form.fields[each] for each in sequence_of(form, order, opening_apart=False)):
        while field.logic.section[: len(within)] != within:
            survey.append({"type": "end_group"})
            within = within[:-1]
        survey += map(maker.group, field.logic.section[len(within) :])
        within = field.logic.section
        survey.append(maker.question(field))
    survey += [{"type": "end_group"}] * len(within)
    choices = [row for field in form.choice_fields for row in maker.choices(field)]
    settings = {"form_title": form.name, "form_id": maker.free_name(form.name)}
    if maker.has_repeated_choices:
        settings["allow_choice_duplicates"] = "yes"
    return {"survey": _as_rows(survey), "choices": _as_rows(choices), "settings": _as_rows([settings])}


def _reordered(form: Form, source: XlsformSource, order: Sequence[int]) -> dict[str, Rows]:
    imported = import_form(source.sheets, form.name, form.name, source.language)
    title = cells.survey_title(source.sheets)
    header = source.sheets[title][0]
    maker = RowMaker(form, source)
    survey = [dict(zip(_keys(header), row, strict=True)) for row in source.sheets[title]]
    row_of = {field_id: number - 1 for field_id, number in imported.rows.items()}
    added: list[Row] = []
    for field in form.fields:
        original = imported.form.fields[field.id] if field.id < len(imported.form.fields) else None
        if original and field.id in row_of:
            survey[row_of[field.id]] |= _under(header, maker.changes(original, field))
        elif not original and (field.is_choice or field.is_typed):
            row_of[field.id] = len(survey)
            survey.append(_under(header, maker.question(field)))
            added += maker.choices(field)
    sequence = sequence_of(_as_imported(form, imported.form), order, opening_apart=False)
    places = {row_of[field_id]: place for place, field_id in enumerate(sequence) if field_id in row_of}
    type_key = next(key for key in header if key.lower() == "type")
    marks = [cells.group_mark(row.get(type_key, "")) for row in survey]
    rows, _ = _arranged(marks, places, start=1)
    sheets = source.sheets | {title: _as_rows([survey[at] for at in rows], header)}
    if added:
        listed = next((each for each in sheets if each.strip().lower() == "choices"), "choices")
        titles, *old = sheets.get(listed) or [[]]
        kept = [dict(zip(_keys(titles), row, strict=True)) for row in old]
        sheets[listed] = _as_rows([*kept, *(_under(titles, row) for row in added)], titles)
    return sheets


def _as_imported(form: Form, imported: Form) -> Form:
    """Rows never leave their groups, whatever sections a lead has made since."""

    def in_its_group(field: Field) -> Field:
        return field.with_logic(
            section=imported.fields[field.id].logic.section if field.id < len(imported.fields) else ()
        )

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


def _keys(header: Sequence[str]) -> list[str]:
    """A column without a title, or with a repeated one, is kept too."""
    return [title if title and title not in header[:at] else f"\0{at}" for at, title in enumerate(header)]


def _under(header: Sequence[str], row: Row) -> Row:
    """Spell a row's titles as the sheet does."""
    own = {_plain(title): title for title in reversed(header)}
    return {own.get(_plain(title), title): cell for title, cell in row.items()}


def _plain(title: str) -> str:
    return title.lower().replace("relevance", "relevant").replace("::", ":").replace("_", "").replace(" ", "")


def _as_rows(rows: Sequence[Row], header: Sequence[str] = ()) -> Rows:
    keys = list(dict.fromkeys([*_keys(header), *(key for row in rows for key in row if row[key])]))
    return [[*header, *keys[len(header) :]], *([row.get(key, "") for key in keys] for row in rows)]
