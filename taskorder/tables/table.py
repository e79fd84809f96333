"""Finding the header and the records among a file's rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

from taskorder.errors import InputError
from taskorder.tables.formulas import unguard


@dataclass(frozen=True)
class Table:
    """Named columns of cells, as written."""

    columns: dict[str, Sequence[str]]


def find_table(rows: list[list[str]], name: str, notes: list[str]) -> Table:
    numbered = [(number, row) for number, row in enumerate(rows, 1) if any(map(str.strip, row))]
    if not numbered:
        raise InputError(f"{name} is empty. It needs a row of column names, then one row for each record.")
    start = _header_position([row for _, row in numbered[:30]])
    (header_number, header), body = numbered[start], numbered[start + 1 :]
    _note_rows(notes, "Skipped above the header", [number for number, _ in numbered[:start]])
    _note_rows(notes, "Skipped as a repeat of the header", [number for number, row in body if row == header])
    body = [(number, row) for number, row in body if row != header]
    if not body:
        raise InputError(f"{name} has column names but no records. Add at least one row below them.")
    if blank := body[-1][0] - header_number - sum(header_number < number <= body[-1][0] for number, _ in numbered):
        notes.append(f"Skipped {blank:,} blank {'row' if blank == 1 else 'rows'}.")

    width = len(header)
    for number, row in body:
        if len(row) > width and any(map(str.strip, row[width:])):
            raise InputError(
                f"Row {number} of {name} has {len(row)} cells, but the header (row {header_number}) has {width}. "
                "Put quotes around cells that contain the separator, or name the extra columns."
            )
    _note_rows(notes, "Shorter than the header, and filled up with blanks", [n for n, row in body if len(row) < width])
    cells = zip(*(row if len(row) == width else (row + [""] * width)[:width] for _, row in body), strict=True)
    return Table(_named(header, [list(map(unguard, column)) for column in cells], notes))


def _header_position(rows: list[list[str]]) -> int:
    """The first row that is about as full as most. Titles above it fill one or two cells."""
    filled = [sum(map(bool, map(str.strip, row))) for row in rows]
    typical = median_low(filled)
    return next(position for position, count in enumerate(filled) if count > min(2, typical / 2))


def _named(header: list[str], columns: list[list[str]], notes: list[str]) -> dict[str, Sequence[str]]:
    named: dict[str, Sequence[str]] = {}
    written = [unguard(cell).strip() for cell in header]
    uses: Counter[str] = Counter()
    for number, (title, column) in enumerate(zip(written, columns, strict=True), 1):
        if not title and not any(map(str.strip, column)):
            continue  # a separator at the end of each line
        name = stem = title or f"column {number}"
        while name in named or (name != title and name in written):
            uses[stem] += 1
            name = f"{stem} ({uses[stem] + 1})"
        if name != title:
            notes.append(f'Column {number} has {"a repeated" if title else "no"} name, so it is called "{name}".')
        named[name] = column
    return named


def _note_rows(notes: list[str], what: str, numbers: list[int]) -> None:
    if numbers:
        more = f" and {len(numbers) - 20:,} more" if len(numbers) > 20 else ""
        notes.append(f"{what}: {'row' if len(numbers) == 1 else 'rows'} {', '.join(map(str, numbers[:20]))}{more}.")
