"""CSV and its relatives. The `csv` module keeps cells as written, which pandas does not."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby, islice

from taskorder.errors import InputError
from taskorder.forms import limits
from taskorder.tables.formats.formulas import shown_text, unguard_all
from taskorder.tables.formats.quotes import are_plain_characters, repair_quotes
from taskorder.tables.grid import Grid, Mark

DELIMITERS = ",;\t|"
_RARE_DELIMITERS = "^~¦\x1f\x01"
_SAMPLE_ROWS = 200
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_QUOTED_HEADER = re.compile(r'(?:(?:"[^"]*+")++,)*+(?:"[^"]*+")++\r\n')
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_NEEDLESS_QUOTES = {Mark.EXPORT: 1, Mark.LITERAL: 2}
_ROWS_AT_ONCE = 1_000
_BLOCK = 1_000_000


class _QuotingError(InputError):
    pass


def write(rows: Iterable[Iterable[object]], mark: Mark = Mark.NONE) -> Iterator[bytes]:
    """UTF-8 with a BOM, which Excel needs. The first row is the header.

    The mark is needless quotes, which no CSV parser shows.
    """
    rows = iter(rows)
    yield (_marked_start(rows, mark) if mark else "").encode("utf-8-sig")
    yield from write_plainly(rows, ",")


def write_plainly(rows: Iterable[Iterable[object]], delimiter: str) -> Iterator[bytes]:
    """For another program: UTF-8 with no BOM and no mark."""
    rows = iter(rows)
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        text = io.StringIO(newline="")
        csv.writer(text, delimiter=delimiter).writerows(some)
        yield text.getvalue().encode()


def _marked_start(rows: Iterator[Iterable[object]], mark: Mark) -> str:
    """Take as many rows as the mark needs, and return their lines with quotes around some cells that need none.

    Those are the header's last one or two. If no title would stay bare, they are the file's first one or two, and the
    next but one. Programs that quote every cell, or every title, write neither.
    """
    count = _NEEDLESS_QUOTES[mark]
    taken: list[list[str]] = []
    bare: list[tuple[int, int]] = []
    for row in rows:
        cells = list(map(str, row))
        bare += [(len(taken), place) for place, cell in enumerate(cells) if cell and not _NEEDS_QUOTES.search(cell)]
        taken.append(cells)
        if len(bare) > count + (len(taken) > 1):
            break
    marked = bare[-count:] if len(taken) == 1 else [*bare[:count], *bare[count + 1 : count + 2]]

    def spelled(line: int, place: int, cell: str) -> str:
        is_quoted = (line, place) in marked or _NEEDS_QUOTES.search(cell) or taken[line] == [""]
        return '"' + cell.replace('"', '""') + '"' if is_quoted else cell

    return "".join(
        ",".join(spelled(line, place, cell) for place, cell in enumerate(cells)) + "\r\n"
        for line, cells in enumerate(taken)
    )


def _mark_of(text: str, name: str) -> Mark:
    for mark in _NEEDLESS_QUOTES:
        # Earlier releases could also quote every cell, and end the file in one or two empty lines.
        if text.endswith('"\r\n' + "\r\n" * mark) and _QUOTED_HEADER.match(text):
            return mark
    with suppress(csv.Error):
        for mark in _NEEDLESS_QUOTES:
            start = _marked_start(csv.reader(_lines(text, name)), mark)
            if start.strip() and text.startswith(start):
                return mark
    return Mark.NONE


def parse(text: str, name: str, has_bom: bool) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_LENGTH + 1))  # with a formula's guard
    mark = _mark_of(text, name) if has_bom else Mark.NONE
    if mark:
        delimiter = ","
        text = text.rstrip("\r\n")
    elif hint := _EXCEL_HINT.match(text):
        delimiter = hint[1]
        text = "\n" + text[hint.end() :]  # the blank row keeps the rows' numbers
    else:
        delimiter = _find_delimiter(text[:500_000])
    notes: list[str] = []
    try:
        grid = Grid.from_rows(_rows(text, name, delimiter), name)
    except _QuotingError:
        grid = Grid.from_rows(_rows(repair_quotes(text, delimiter, notes), name, delimiter), name)
    # Another tool's file may have the same look by chance, but ours have one width and no name twice.
    if len(set(grid.widths)) == 1 and len(set(grid.row(0)) - {""}) == len(grid.columns):
        grid.mark = mark
    grid.notes = notes
    grid.delimiter = delimiter
    if '="' in text or "'" in text:
        _undo_formula_guards(grid)
    return grid


def _undo_formula_guards(grid: Grid) -> None:
    for number, column in enumerate(grid.columns, 1):
        joined = "\n".join(["", *column])  # far quicker than asking each cell
        if '\n="' in joined and (shown := list(map(shown_text, column))) != column:
            grid.notes.append(f'Column {number} has cells such as ="007", which were read as the text in their quotes.')
            column[:] = shown
    unguard_all(grid.columns)


def _rows(text: str, name: str, delimiter: str) -> Iterator[list[str]]:
    if delimiter == "\t" and are_plain_characters(text):
        yield from (line.rstrip("\r\n").split("\t") for line in _lines(text, name))
        return
    unquoted = re.sub(r'"[^"]*"', '"', text[:10_000])
    following = re.findall(rf'{re.escape(delimiter)}(?=([^"\r\n]))', unquoted)
    padded = following.count(" ") > 0.9 * len(following)  # "a, b, c"
    number = 1
    try:
        # Strict, because a quote that is never closed would otherwise swallow the rest of the file.
        for row in csv.reader(_lines(text, name), delimiter=delimiter, skipinitialspace=padded, strict=True):
            yield row
            number += 1
    except (csv.Error, ValueError) as error:
        if "field limit" in str(error):
            raise InputError(
                f"A cell in row {number} of {name} has more than {limits.MAX_CELL_LENGTH:,} characters. "
                "Shorten it, or close its quotes."
            ) from error
        raise _QuotingError(
            f"Row {number} of {name} cannot be read ({error}). "
            'A cell that starts with " must end with one, and a " inside it must be doubled.'
        ) from error


def _lines(text: str, name: str) -> Iterator[str]:
    """A block at a time, as StringIO takes four bytes for each character."""
    rest = ""
    for start in range(0, len(text), _BLOCK):
        *lines, rest = io.StringIO(rest + text[start : start + _BLOCK], newline="")
        if len(rest) > limits.MAX_LINE_LENGTH:
            raise InputError(f"A line of {name} has more than {limits.MAX_LINE_LENGTH:,} characters. Shorten it.")
        yield from lines
    if rest:
        yield rest


def _find_delimiter(sample: str) -> str:
    """The mark that cuts the rows most evenly. clevercsv would cut a lone column of prose at its semicolons."""
    rare = [mark for mark in _RARE_DELIMITERS if mark in sample.partition("\n")[0]]
    return max([*DELIMITERS, *rare], key=lambda candidate: _regularity(sample, candidate))


def _regularity(sample: str, delimiter: str) -> tuple[float, int, int]:
    """How well a delimiter cuts the first rows to one width, how many it cuts in a row, and that width."""
    try:
        rows = islice(csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter), _SAMPLE_ROWS)
        widths = [len(row) for row in rows if any(row)]
    except csv.Error:
        return 0, 0, 0
    cut = Counter(width for width in widths if width > 1)
    width, count = max(cut.items(), key=lambda item: (item[1], item[0]), default=(0, 0))
    if not cut or count < min(2, len(widths) / 2):
        return 0, 0, 0
    # Titles and footnotes stay uncut. Uncut rows in between mean one column with the delimiter in some cells.
    places = [place for place, each in enumerate(widths) if each == width]
    if widths[places[0] : places[-1]].count(1) >= count:
        return 0, 0, 0
    # A mark that every record has, but not the header, falls one row short.
    run = max(len(list(rows)) for is_cut, rows in groupby(each > 1 for each in widths) if is_cut)
    return round(count / len(widths), 1), run, width
