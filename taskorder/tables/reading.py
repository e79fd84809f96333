"""From a file to a form and its records."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from taskorder import files
from taskorder.errors import InputError, not_found, quoted
from taskorder.form import Field, Form, Kind
from taskorder.records import Column, Records, as_column
from taskorder.tables import delimited, lists
from taskorder.tables.choices import read_choices
from taskorder.tables.kinds import Guess, Profile, guess_kind
from taskorder.tables.options import ReadOptions
from taskorder.tables.table import find_table


@dataclass(frozen=True)
class Reading:
    records: Records
    reasons: dict[str, str]
    """Why each field has its kind."""


def read_records(
    path: files.FilePath,
    *,
    text: Iterable[str] | None = None,
    choices: Iterable[str] | None = None,
    ignore: Iterable[str] | None = None,
    separator: str | None = None,
    missing: Iterable[str] | None = None,
    encoding: str | None = None,
) -> Records:
    """Read a CSV file, gzipped or not, and work out each column's kind.

    text: exactly these columns are text. Others that are not dates, ids or numbers are then choices.
    choices: these columns are picked from a list, whatever they look like.
    ignore: these columns are kept, but never asked or learned from.
    separator: what stands between several values in one cell. Cells are split on this alone.
    missing: cells that mean "not answered". Otherwise a blank is the answer "none".
    encoding: the file's encoding, if it is not UTF-8, Windows-1252 or marked with a BOM.
    """
    options = ReadOptions(
        None if text is None else _listed(text),
        _listed(choices),
        _listed(ignore),
        separator,
        _listed(missing),
        encoding,
    )
    return read_file(path, options).records


def read_file(path: files.FilePath, options: ReadOptions) -> Reading:
    if not isinstance(path, str) and not hasattr(path, "__fspath__"):
        raise InputError(f"Give the path of a file, not a {type(path).__name__}.")
    return read_content(files.read_bytes(path), Path(path).name, options)


def read_content(content: bytes, file_name: str, options: ReadOptions) -> Reading:
    notes: list[str] = []
    rows = delimited.parse(delimited.decode(content, file_name, options.encoding, notes), file_name)
    table = find_table(rows, file_name, notes)
    stated = _stated_kinds(options, list(table.columns))
    fields, columns, reasons = [], [], {}
    for field_id, (name, cells) in enumerate(table.columns.items()):
        profile = _profile(cells, options)
        guess = stated.get(name) or guess_kind(profile, may_be_text=options.text is None)
        field, column = _read_column(field_id, name, cells, guess.kind, profile, options, notes)
        fields.append(field)
        columns.append(column)
        reasons[name] = guess.reason
    form = Form(form_name(file_name), tuple(fields))
    return Reading(Records(form, tuple(columns), tuple(notes)), reasons)


def form_name(file_name: str) -> str:
    """
    >>> form_name("reports.2026.csv.gz")
    'reports.2026'
    """
    path = Path(file_name)
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def _listed(names: Iterable[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else () if names is None else tuple(map(str, names))


def _stated_kinds(options: ReadOptions, columns: list[str]) -> dict[str, Guess]:
    stated: dict[str, Guess] = {}
    for kind, names in (
        (Kind.TEXT, options.text or ()),
        (Kind.SINGLE, options.choices),
        (Kind.IGNORED, options.ignore),
    ):
        for name in dict.fromkeys(map(str.strip, names)):
            if name not in columns:
                raise not_found("column", name, columns)
            if name in stated:
                raise InputError(f'"{name}" is named in two of text, choices and ignore. Keep it in one.')
            stated[name] = Guess(kind, "you said so")
    return stated


def _profile(cells: Sequence[str], options: ReadOptions) -> Profile:
    counts = Counter(map(str.strip, cells))
    for blank in ("", *map(str.strip, options.missing)):
        del counts[blank]
    if options.separator is None:
        return Profile(counts, lists.find_splitter(counts))
    return Profile(counts, lists.split_on(options.separator) if options.separator else lists.whole)


def _read_column(
    field_id: int, name: str, cells: Sequence[str], kind: Kind, profile: Profile, options: ReadOptions, notes: list[str]
) -> tuple[Field, Column]:
    missing = set(map(str.strip, options.missing))
    if kind is Kind.SINGLE:
        return read_choices(field_id, name, cells, profile, missing, notes)
    if misfits := profile.misfits(kind):
        notes.append(
            f'"{name}" holds {kind}s, except for {quoted(misfits, most=5)}. Those rows are kept as records; '
            "if one is a total, a footnote or a row of units, remove it from the file."
        )
    formats = profile.date_formats if kind is Kind.DATE else []
    if len(formats) > 1:
        notes.append(
            f'The dates in "{name}" could have the day or the month first. They are kept as written, but do not '
            "decide which records are the latest. Write them as 2026-04-03 to change that."
        )
    field = Field(field_id, name, kind, date_format=formats[0] if len(formats) == 1 else None)
    return field, as_column(None if cell.strip() in missing else cell for cell in cells)
