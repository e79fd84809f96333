"""Reading an XLSForm by itself, or with its exported answers."""

from dataclasses import replace
from pathlib import Path

from taskorder.documents.bundles import Bundle, Folder, Zip
from taskorder.errors import InputError, quoted
from taskorder.forms import editions, edits
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.runtime import files
from taskorder.tables import matching
from taskorder.tables.formats.archives import ZIP
from taskorder.tables.interpreting import Reading, form_name
from taskorder.tables.options import ReadOptions
from taskorder.tables.table import Table, read_table
from taskorder.tables.xlsform import list_files
from taskorder.tables.xlsform.answers import as_history
from taskorder.tables.xlsform.questions import import_form


def packed_form(content: bytes, file_name: str) -> Table | None:
    """Find the XLSForm in a zip file that has its lists too."""
    packed = _archive(content, file_name)
    names = [name.lower() for name in packed.names] if packed else []
    books = [name for name in names if name.endswith((".xlsx", ".xls"))]
    if not packed or len(books) != 1 or not any(name.endswith(".csv") for name in names):
        return None
    table = read_table(packed.content(books[0]), books[0], ReadOptions())
    return table if table.xlsform else None


def read(
    definition: Table | None, content: bytes, file_name: str, options: ReadOptions, beside: Bundle | None
) -> Reading:
    """The file is either the `definition` itself, or the answers to the one that the options name."""
    defined_in = Path(options.xlsform or file_name).name
    defining = files.read_bytes(options.xlsform) if options.xlsform else content
    if options.xlsform:
        definition = packed_form(defining, defined_in) or read_table(defining, defined_in, ReadOptions())
        beside = Folder(Path(options.xlsform).parent)
    if definition is None or definition.xlsform is None:
        raise InputError(f"{defined_in} is not an XLSForm: a workbook whose sheet survey begins with type and name.")
    if options.text is not None or replace(options, kinds=()).names:
        raise InputError("An XLSForm says what each question is. Leave out the options that name columns.")
    sheets = list_files.with_lists(definition.xlsform, _archive(defining, defined_in) or beside, defined_in)
    imported = import_form(sheets, defined_in, form_name(file_name), options.language)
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


def _archive(content: bytes, file_name: str) -> Zip | None:
    return Zip(content, file_name) if content.startswith(ZIP) and file_name.lower().endswith(".zip") else None
