"""From a table's cells to a form and its records."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from taskorder.errors import InputError, not_found, quoted
from taskorder.forms import dates, dating, editions, edits
from taskorder.forms.code_list import Edition
from taskorder.forms.date_formats import find_dates
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.numbers import without_placeholders
from taskorder.forms.records import Column, Records, as_column
from taskorder.forms.spelling import value_key
from taskorder.runtime import files
from taskorder.tables import code_lists, coded_fields
from taskorder.tables.columns.choices import read_choices
from taskorder.tables.columns.date_titles import names_a_date, names_these_days
from taskorder.tables.columns.doubts import doubts_about
from taskorder.tables.columns.kinds import KindGuess, Profile, guess_kind
from taskorder.tables.grid import RawColumn
from taskorder.tables.options import DATE_ORDERS, NO_ID, ReadOptions, is_added_by_export
from taskorder.tables.source_layout import SourceLayout, layout_of
from taskorder.tables.table import Table

_STATED = "you said so"


@dataclass(frozen=True)
class Reading:
    records: Records
    reasons: dict[str, str]
    """Why each field has its kind."""
    sheets: tuple[str, ...] = ()
    """Every sheet of a workbook, read or not."""
    ambiguous_dates: tuple[str, ...] = ()
    """The fields whose cells leave open what comes first, even if `date_order` decided it."""
    layout: SourceLayout | None = None
    languages: tuple[str, ...] = ()
    """Those that an XLSForm has labels in."""


def interpret(table: Table, file_name: str, options: ReadOptions) -> Reading:
    is_empty = not any(column.cells for column in table.columns.values())
    if is_empty and not (options.kinds or options.codes or options.documents or options.may_be_empty):
        raise InputError(f"{file_name} has column names but no records. Add at least one row below them.")
    notes = list(table.notes)
    stated = _stated_kinds(options, list(table.columns))
    official = _read_code_lists(options, notes)
    known = tuple((name, frozenset(value_key(each.code) for each in official[name].codes)) for name in official)
    options = replace(options, known=(*options.known, *known))
    labelled = coded_fields.label_columns(table.columns, {name: guess.kind for name, guess in stated.items()})
    stated = (_kinds_by_name(table, options) if is_empty else _kinds_of_pairs(labelled)) | stated
    fields = []
    columns = []
    reasons = {}
    ambiguous = []
    for field_id, (name, raw) in enumerate(table.columns.items()):
        profile = _profile(name, raw, options)
        if stated[name].kind is Kind.DATE if name in stated else names_these_days(name, _days_of(raw, profile)):
            raw, profile = _without_serials(name, raw, profile, options, notes)
        guess = stated.get(name) or guess_kind(profile, options.text is None, may_be_id=options.id is None)
        if name in options.copied and name not in stated:
            guess = KindGuess(Kind.TEXT, "its values are copied from the document or text, and new ones keep coming")
        field, column = _read_column(Field(field_id, name, guess.kind), raw, profile, options, notes)
        column[list(raw.unanswered)] = None
        if field.is_choice:
            column[list(raw.said_none)] = as_column([()])
            field = _with_codes(edits.with_values(field, raw.options), labelled.get(name), official.get(name), notes)
        notes += doubts_about(field, profile)
        fields.append(field)
        columns.append(column)
        several = field.kind is Kind.MULTI and name not in stated and not profile.holds_literals
        reasons[name] = "its cells hold several values" if several else guess.reason
        if field.kind is Kind.DATE and profile.dates and profile.dates.ambiguous:
            ambiguous.append(name)
    records = Records(Form(form_name(file_name), tuple(fields)), tuple(columns), tuple(notes))
    return Reading(_dated(records, options), reasons, table.sheets, tuple(ambiguous), layout_of(table, records))


def _dated(records: Records, options: ReadOptions) -> Records:
    """A form or settings file that gives the first date its kind, and names no other, is ordered by that one."""
    if options.date is not None:
        return replace(records, form=dating.dated_by(records.form, options.date.strip()))
    first = records.form.date_field
    fullest = dating.fullest(records)
    if not first or not fullest or fullest is first or first.name in dict(options.kinds):
        return records
    return replace(records, form=dating.dated_by(records.form, fullest.name))


def form_name(file_name: str) -> str:
    """
    >>> form_name("reports.2026.csv.gz")
    'reports.2026'
    """
    path = Path(file_name)
    return Path(path.stem).stem if path.suffix.lower() in (".gz", ".zip") else path.stem


def _read_code_lists(options: ReadOptions, notes: list[str]) -> dict[str, Edition]:
    """Return them by field name. A file that serves several fields is read once."""
    paths = dict.fromkeys(path for _, path in options.codes)
    read = {path: code_lists.read_edition(files.read_bytes(path), Path(path).name, notes) for path in paths}
    return {name.strip(): read[path] for name, path in options.codes}


def _with_codes(
    field: Field, beside: coded_fields.LabelColumn | None, edition: Edition | None, notes: list[str]
) -> Field:
    if edition:
        field = editions.with_edition(field, edition, closed=True)
        notes += editions.note_on_unlisted(field)
    elif beside:
        field = coded_fields.with_labels(field, beside)
    if not beside:
        return field
    notes.append(
        f'"{beside.title}" spells out the codes in "{field.name}", so the two are asked as one field. '
        "To ask both, name it in the option choices."
    )
    return field.with_choices(code_list=replace(field.choices.code_list, label_column=beside.title))


def _kinds_of_pairs(labelled: Mapping[str, coded_fields.LabelColumn]) -> dict[str, KindGuess]:
    codes = dict.fromkeys(labelled, KindGuess(Kind.SINGLE, "it holds codes, with their labels beside them"))
    return codes | {
        each.title: KindGuess(Kind.IGNORED, "it spells out the codes beside it") for each in labelled.values()
    }


def _kinds_by_name(table: Table, options: ReadOptions) -> dict[str, KindGuess]:
    """In a file with a header alone, only the names can tell."""
    dated = KindGuess(Kind.DATE, "it is named like a date")
    other = KindGuess(Kind.TEXT if options.text is None else Kind.SINGLE, "there are no records to tell by")
    return {name: dated if names_a_date(name) else other for name in table.columns}


def _stated_kinds(options: ReadOptions, columns: list[str]) -> dict[str, KindGuess]:
    stated: dict[str, KindGuess] = {}
    for name, kind in options.stated_kinds:
        is_from_a_form = kind in (Kind.ID, Kind.DATE) and (name, kind) in options.kinds
        if name not in columns and not is_from_a_form:
            raise not_found("column", name, columns)
        if name in stated:
            raise InputError(
                f'"{name}" is named in two of text, choices, codes, ignore, id, date, numbers and documents. '
                "Keep it in one."
            )
        stated[name] = KindGuess(kind, _STATED)
    stated |= {name: KindGuess(kind, _STATED) for name, kind in options.kinds}
    for title in filter(is_added_by_export, columns):
        stated.setdefault(title, KindGuess(Kind.IGNORED, "an export added it"))
    if options.id == NO_ID:
        ids = [name for name, guess in stated.items() if guess.kind is Kind.ID and name != NO_ID]
        stated |= dict.fromkeys(ids, KindGuess(Kind.TEXT, _STATED))
        stated.setdefault(NO_ID, KindGuess(Kind.ID, _STATED))
    return stated


def _profile(name: str, raw: RawColumn, options: ReadOptions) -> Profile:
    counts = Counter(map(str.strip, raw.cells))
    for blank in ("", *map(str.strip, options.missing)):
        del counts[blank]
    separator = raw.separator if options.separator is None else options.separator
    known = dict(options.known).get(name, frozenset())
    exported = separator is not None and separator == raw.separator
    named_as = dict(options.stated_kinds).get(name)
    is_choice = named_as is Kind.SINGLE  # which leaves open whether it takes several values
    forced = dict(options.kinds).get(name, None if is_choice else named_as)
    return Profile(counts, separator, forced, raw.listed, known, exported, name, is_choice)


def _days_of(raw: RawColumn, profile: Profile) -> Iterator[datetime]:
    return filter(None, (dates.from_serial(cell, raw.counts_from_1904) for cell in profile.cells))


def _without_serials(
    name: str, raw: RawColumn, profile: Profile, options: ReadOptions, notes: list[str]
) -> tuple[RawColumn, Profile]:
    """Day numbers become dates, spelled like the column's others. They stay if the rest are not dates."""
    moments = {cell: moment for cell in profile.cells if (moment := dates.from_serial(cell, raw.counts_from_1904))}
    rest = set(without_placeholders(profile.cells)) - moments.keys()
    written = find_dates(rest) if moments else None
    if not moments or (rest and not written and profile.forced is not Kind.DATE):
        return raw, profile
    date_format = written.format(options.date_order) if written else None
    spelled = {cell: dates.spell(moment, date_format) for cell, moment in moments.items()}
    serial, date = next(iter(spelled.items()))
    notes.append(
        f'"{name}" has a spreadsheet\'s day numbers, which were read as dates: {serial} is {date}. '
        "To keep the numbers, name it in the option ignore."
    )
    raw = replace(raw, cells=[spelled.get(cell.strip(), cell) for cell in raw.cells])
    return raw, _profile(name, raw, options)


def _read_column(
    field: Field, raw: RawColumn, profile: Profile, options: ReadOptions, notes: list[str]
) -> tuple[Field, Column]:
    missing = set(map(str.strip, options.missing))
    if field.is_choice:
        return read_choices(field.id, field.name, raw.cells, profile, missing, notes)
    if field.name == options.date and profile.cells and not profile.dates and not options.kinds:
        raise InputError(
            f'"{field.name}" cannot order the records, as cells such as {quoted(profile.misfits(Kind.DATE), most=3)} '
            "are no dates. Write them as 2026-04-03, or name another column in the option date."
        )
    if misfits := profile.misfits(field.kind):
        notes.append(f'"{field.name}" holds {field.kind}s, except for {quoted(misfits, most=5)}, kept as written.')
    if field.kind is Kind.DATE and not raw.cells and not options.kinds:
        field = field.with_calendar(date_format=dates.ISO_DATES)
    if field.kind is Kind.DATE and profile.dates:
        field = field.with_calendar(date_format=profile.dates.format(options.date_order))
        if field.calendar.date_format is None:
            notes.append(_doubt_about_dates(field.name, profile))
    cells = (None if cell.strip() in missing else cell for cell in raw.cells) if missing else raw.cells
    return field, as_column(cells)


def _doubt_about_dates(name: str, profile: Profile) -> str:
    consequence = "They are kept as written, but do not decide which records are the latest."
    if profile.dates and profile.dates.ambiguous:
        example = next(filter(dates.looks_like_a_date, map(dates.first_date, profile.cells)))
        orders = " or ".join(order for order in DATE_ORDERS if profile.dates.format(order))
        return (
            f'The dates in "{name}", such as {example}, leave open which part comes first. {consequence} '
            f"Say which with the option date_order (--date-order {orders or 'dmy or mdy'})."
        )
    cause = "follow no one format, or an unusual one"
    return f'The dates in "{name}" {cause}. {consequence} Write them as 2026-04-03 to change that.'
