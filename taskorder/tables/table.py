"""From a file of any format to named columns of cells, as written."""

import codecs
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from taskorder.documents import formats
from taskorder.errors import InputError
from taskorder.forms import limits
from taskorder.runtime import files
from taskorder.runtime.decoding import decode
from taskorder.tables.formats import delimited
from taskorder.tables.formats.archives import ZIP, unzipped
from taskorder.tables.formats.objects import read_json
from taskorder.tables.formats.workbooks import Workbook, read_workbook
from taskorder.tables.grid import RawColumn
from taskorder.tables.layout.body import find_columns
from taskorder.tables.layout.option_columns import gather_options
from taskorder.tables.layout.repeated_columns import gather_repeats
from taskorder.tables.layout.sheets import join_sheets
from taskorder.tables.options import NO_HEADER, ReadOptions
from taskorder.tables.xlsform.sheets import Rows, cells_of, is_xlsform

WORKBOOK_STARTS = (ZIP, b"\xd0\xcf\x11\xe0")
_PARQUET = re.compile(rb"PAR1[\x00-\x08\x15]")
_JSON = re.compile(r'\s*(?:\{|\[\s*[\[{])\s*"')
_LINE_OF_JSON = re.compile(r'^[ \t]*(?:\{|\[[ \t]*(?:[\[\]{"\d]|\r?$))|\A\s*\Z', re.MULTILINE)
_UNCUT = re.compile(r"[,;:\t]|  +")
_JSON_LINES = (".jsonl", ".ndjson")
_ARFF = re.compile(r"(?:\s|%[^\r\n]*+)*+@relation[ \t]", re.IGNORECASE)
_SVMLIGHT_ENDINGS = (".svm", ".svmlight", ".libsvm")
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|head|body|style|table|meta)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    columns: dict[str, RawColumn]
    notes: tuple[str, ...]
    sheets: tuple[str, ...]
    xlsform: dict[str, Rows] | None = None
    """The sheets of a file that is an XLSForm. It then has no columns."""
    delimiter: str = ","

    @property
    def is_export(self) -> bool:
        """Whether the file bears the mark of our exports, which alone states a separator."""
        return any(column.separator for column in self.columns.values())


def read_table(content: bytes, name: str, options: ReadOptions) -> Table:
    """The content tells the format. The name's ending only helps to tell JSON from CSV."""
    notes: list[str] = []
    content, name = unzipped(files.unpacked(content, name), name, notes)
    _refuse_documents(content, name)
    is_text = not content.startswith(WORKBOOK_STARTS) and not _PARQUET.match(content)
    text = decode(content, name, options.encoding, notes) if is_text else ""
    sheets: tuple[str, ...] = ()
    delimiter = ","
    if book := _open_book(content, text, name, options.sheet):
        if options.sheet is None and is_xlsform(book):
            return Table({}, (), (), cells_of(book, content, name))
        columns = join_sheets(book, name, options, notes)
        sheets = book.sheets
        if not all(grid.mark for grid in book.grids.values()):
            columns = _gathered(columns, options, notes)
    elif options.sheet is not None:
        raise InputError(f"{name} is not a workbook, so it has no sheets. Leave out the option sheet.")
    elif not is_text:
        from taskorder.tables.formats.parquet import read_parquet  # slow to load

        _note_unused_header(options, notes)
        columns = _gathered(read_parquet(content, name), options, notes)
    else:
        columns, delimiter = _read_text(text, content.startswith(codecs.BOM_UTF8), name, options, notes)
    if not columns:
        raise InputError(f"{name} is empty. It needs a row of column names, then one row for each record.")
    named = _named(columns, notes)
    for title, column in named.items():
        limits.check_cell_length(max(map(len, column.cells), default=0), title)
    return Table(named, tuple(notes), sheets, delimiter=delimiter)


def _refuse_documents(content: bytes, name: str) -> None:
    if formats.is_pdf(content) or formats.is_image(content):
        raise InputError(
            f"{name} is {'a PDF' if formats.is_pdf(content) else 'a picture'}, not a table. "
            "To key it in as a record, add it to a form's queue as a document. Else save its table as CSV or xlsx."
        )


def _open_book(content: bytes, text: str, name: str, sheet: str | None) -> Workbook | None:
    """Return the sheets of a workbook or the tables of a web page, and None for any other format."""
    if content.startswith(WORKBOOK_STARTS):
        return read_workbook(content, name, sheet)
    if not _MARKUP.match(text):
        return None
    from taskorder.tables.formats.web_pages import read_tables  # slow to load

    book = read_tables(text, name, sheet)
    if not book.sheets:
        raise InputError(
            f"{name} is an XML file or a web page with no table. Save its table as CSV or xlsx and try again."
        )
    return book


def _note_unused_header(options: ReadOptions, notes: list[str]) -> None:
    if options.header is not None:
        notes.append("The option header was not used: this file names its columns itself.")


def _read_text(
    text: str, has_bom: bool, name: str, options: ReadOptions, notes: list[str]
) -> tuple[list[RawColumn], str]:
    """Return the columns, and what stood between them."""
    ending = Path(name.lower().removesuffix(".gz")).suffix
    if _ARFF.match(text) or ending in _SVMLIGHT_ENDINGS:
        raise InputError(
            f"{name} is {'an ARFF' if _ARFF.match(text) else 'an svmlight'} file, not a table. To predict its labels, "
            "give it to the command taskorder multilabel. To make a form from it, save it as CSV or xlsx."
        )
    # Where the name agrees, a slight likeness will do, so that broken JSON is refused and not read as CSV.
    if _JSON.match(text) or (ending in (".json", *_JSON_LINES) and _LINE_OF_JSON.search(text[:1000])):
        _note_unused_header(options, notes)
        columns = read_json(text, name, ending in _JSON_LINES, notes)
        # With no records, JSON has nowhere to name its columns.
        return columns or [RawColumn(number, title, []) for number, (title, _) in enumerate(options.kinds, 1)], ","
    grid = delimited.parse(text, name, has_bom)
    columns = find_columns(grid, name, options, notes)
    delimiter = grid.delimiter
    if grid.mark:
        return columns, delimiter
    del grid  # the columns hold the same cells
    if len(columns) == 1 and len(_UNCUT.findall(columns[0].title)) > 1:
        notes.append("Only one column was found. If there are more, separate them with commas, semicolons or tabs.")
    return _gathered(columns, options, notes), delimiter


def _gathered(columns: list[RawColumn], options: ReadOptions, notes: list[str]) -> list[RawColumn]:
    if options.header == NO_HEADER:  # the titles are ours, and tell nothing
        return columns
    return gather_repeats(gather_options(columns, options, notes), options, notes)


def _named(columns: list[RawColumn], notes: list[str]) -> dict[str, RawColumn]:
    """A title that several groups have gets its group in front. Any that still repeats gets a number."""
    groups = defaultdict(set)
    for column in columns:
        groups[column.title].add(column.group)
    titles = [
        f"{column.group}: {column.title}" if column.group and len(groups[column.title]) > 1 else column.title
        for column in columns
    ]
    named: dict[str, RawColumn] = {}
    written = set(titles)
    uses = Counter[str]()
    for title, column in zip(titles, columns, strict=True):
        name = stem = title or f"column {column.number}"
        while name in named or (name != title and name in written):
            uses[stem] += 1
            name = f"{stem} ({uses[stem] + 1})"
        if name != title:
            notes.append(
                f'Column {column.number} has {"a repeated" if title else "no"} name, so it is called "{name}".'
            )
        named[name] = column
    return named
