"""Reading an XLSForm by itself, or with its exported answers."""

from dataclasses import replace
from pathlib import Path

from taskorder.errors import InputError, quoted
from taskorder.forms import editions, edits
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.runtime import files
from taskorder.tables import matching
from taskorder.tables.interpreting import Reading, form_name
from taskorder.tables.options import ReadOptions
from taskorder.tables.table import Table, read_table
from taskorder.tables.xlsform.answers import as_history
from taskorder.tables.xlsform.questions import import_form


def read(definition: Table | None, content: bytes, file_name: str, options: ReadOptions) -> Reading:
    """The file is either the `definition` itself, or the answers to the one that the options name."""
    defined_in = Path(options.xlsform or file_name).name
    if options.xlsform:
        definition = read_table(files.read_bytes(options.xlsform), defined_in, ReadOptions())
    if definition is None or definition.xlsform is None:
        raise InputError(f"{defined_in} is not an XLSForm: a workbook whose sheet survey begins with type and name.")
    if options.text is not None or replace(options, kinds=()).names:
        raise InputError("An XLSForm says what each question is. Leave out the options that name columns.")
    imported = import_form(definition.xlsform, defined_in, form_name(file_name), options.language)
    form = imported.form
    records = answers_to(form, content, file_name, options) if options.xlsform else Records.from_rows(form, [])
    reasons = {
        each.name: "the XLSForm " + ("says so" if form.has_field(each.name) else "lacks it")
        for each in records.form.fields
    }
    return Reading(replace(records, notes=(*imported.notes, *records.notes)), reasons, languages=imported.languages)


def answers_to(form: Form, content: bytes, file_name: str, options: ReadOptions) -> Records:
    read = matching.read_for(form, content, file_name, options, blanks_are_open=False)
    notes = list(read.notes)
    asked = (field for field in form.fields if field.kind is not Kind.IGNORED)
    if lacking := [field.name for field in asked if not read.form.has_field(field.name)]:
        notes.append(f"The file has no column {quoted(lacking)}, which counts as not answered.")
    if extra := [field.name for field in read.form.fields if not form.has_field(field.name)]:
        notes.append(f"The XLSForm has no question {quoted(extra)}. It is kept and exported, but not asked.")
    for name in extra:
        form = edits.add_field(form, name, Kind.IGNORED)
    records = matching.fitted(read, form)
    notes += [
        note
        for each in records.form.choice_fields
        if each.choices.code_list
        for note in editions.note_on_unlisted(each)
    ]
    return as_history(replace(records, notes=tuple(notes)))
