"""Reading a further file for a form that exists already."""

from dataclasses import replace

from taskorder.errors import InputError, quoted
from taskorder.forms import dates, editions, edits, limits
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Column, Records, as_column
from taskorder.forms.spelling import value_key
from taskorder.tables.coded_fields import added_label_titles
from taskorder.tables.interpreting import interpret
from taskorder.tables.options import ReadOptions, is_added_by_export
from taskorder.tables.table import Table, read_table
from taskorder.tables.xlsform import answers


def read_for(form: Form, content: bytes, file_name: str, options: ReadOptions, blanks_are_open: bool) -> Records:
    """Each column with the name and kind of its field. Those that the form lacks are read as ignored."""
    return read_with_table(form, content, file_name, options, blanks_are_open)[0]


def read_with_table(
    form: Form, content: bytes, file_name: str, options: ReadOptions, blanks_are_open: bool = False
) -> tuple[Records, Table]:
    """The table has the same columns, as they are written."""
    options = replace(options, missing=(*options.missing, "")) if blanks_are_open else options
    kinds = {field.name: field.kind for field in form.fields}
    values = {
        field.name: frozenset(map(value_key, (*field.choices.names.values(), *field.choices.former_names)))
        for field in form.fields
        if field.is_choice
    }

    def read_as(names: dict[str, str]) -> tuple[Records, Table]:
        stated = tuple((column, kinds.get(name, Kind.IGNORED)) for column, name in names.items())
        known = tuple((column, values[name]) for column, name in names.items() if name in values)
        told = replace(options, kinds=stated, known=known, codes=())
        titled = tuple((title, kinds[own[0]]) for title, own in answers.titles_of(form).items()) if form.xlsform else ()
        table = read_table(content, file_name, replace(told, kinds=(*stated, *titled)))
        if table.xlsform:
            raise InputError(f"{file_name} is an XLSForm, and holds no records. Give the file of its answers.")
        translated = answers.in_form_terms(table, form, options.missing) if form.xlsform else table
        return interpret(translated, file_name, told).records, table

    read, table = read_as({name: name for name in kinds})
    written = [field.name for field in read.form.fields]
    absent = {value_key(name): name for name in kinds if name not in written}
    names = {name: name if name in kinds else absent.pop(value_key(name), name) for name in written}
    if kinds.keys().isdisjoint(names.values()):
        raise InputError(f'{file_name} has none of the columns of "{form.name}": {quoted(kinds)}. Check its header.')
    if not kinds.keys() >= set(written):
        read, table = read_as(names)
    fields = tuple(replace(field, name=names[field.name]) for field in read.form.fields)
    unused = ["The option codes was not used: this form has its lists. Load a new edition on the Forms page."]
    notes = (*read.notes, *unused) if options.codes else read.notes
    return replace(read, form=replace(read.form, fields=fields, xlsform=form.xlsform), notes=notes), table


def fitted(read: Records, form: Form) -> Records:
    """Records from `read_for` under the form, which gains their new columns and values. The notes tell of each."""
    own, known, notes = {field.name for field in read.form.fields}, {field.name for field in form.fields}, [*read.notes]
    if lacking := [field.name for field in form.fields if field.name not in own]:
        notes.append(f"The file has no column {quoted(lacking)}, which counts as not answered.")
    labels = {title for at, title in added_label_titles(form).items() if form.fields[at].name in own}
    unknown = own - known - labels
    if extra := [
        field.name for field in read.form.fields if field.name in unknown and not is_added_by_export(field.name)
    ]:
        notes.append(f"The form had no field {quoted(extra)}. It is kept and exported, but not asked.")
    for name in extra:
        form = edits.add_field(form, name, Kind.IGNORED)
    columns = tuple(
        _dated(field, form.field(field.name), column, notes) if form.has_field(field.name) else column
        for field, column in zip(read.form.fields, read.columns, strict=True)
    )
    records = Records(read.form, columns).under(form)
    for old, new in zip(form.fields, records.form.fields, strict=True):
        if added := new.choices.values[len(old.choices.values) :]:
            limits.check_growth(len(new.choices.values), new.name)
            notes.append(_note_on_new_values(old, added))
    return replace(records, notes=tuple(notes))


def _note_on_new_values(field: Field, added: tuple[str, ...]) -> str:
    if not field.choices.closed:
        return f'New values of "{field.name}": {quoted(added)}.'
    return editions.note_on_history_alone(field, added)


def _dated(source: Field, target: Field, column: Column, notes: list[str]) -> Column:
    """Dates in another format would be misread under the form's."""
    if (
        not source.calendar.date_format
        or not target.calendar.date_format
        or source.calendar.date_format == target.calendar.date_format
    ):
        return column
    moments = {
        cell: source.calendar.moment(cell) for cell in set(column) if cell and not dates.is_partial(cell.strip())
    }
    spelled = {
        cell: cell.strip().replace(
            dates.first_date(cell.strip()), dates.spell(moment.replace(tzinfo=None), dates.ISO_DATES), 1
        )
        for cell, moment in moments.items()
        if moment and moment != target.calendar.moment(cell)
    }
    if spelled:
        old, new = next(iter(spelled.items()))
        notes.append(f'The dates in "{source.name}" are not written as the form\'s are, so {old} is stored as {new}.')
    return as_column(spelled.get(cell, cell) for cell in column)
