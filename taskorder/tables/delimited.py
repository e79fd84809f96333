"""CSV and its relatives, as rows of text. The `csv` module keeps cells as written, which pandas does not."""

import codecs
import csv
import io
import re
from collections import Counter
from itertools import islice

from taskorder.errors import InputError

DELIMITERS = ",;\t|"
MAX_CELL_LENGTH = 1_000_000
_SAMPLE_ROWS = 200
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_OTHER_FORMATS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1", b"%PDF")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)


def decode(content: bytes, name: str, encoding: str | None, notes: list[str]) -> str:
    if content.startswith(_OTHER_FORMATS):
        raise InputError(f"{name} is not a CSV file. Save the table as CSV and try again.")
    marked = next((codec for mark, codec in _BYTE_ORDER_MARKS.items() if content.startswith(mark)), None)
    codec = encoding or marked or _unmarked_encoding(content, notes)
    try:
        text = content.decode(codec)
    except LookupError as error:
        raise InputError(f'"{codec}" is not an encoding. Try utf-8, utf-16 or cp1252.') from error
    except UnicodeError as error:
        raise InputError(f"{name} is not {codec} text. Name its encoding with the option encoding.") from error
    if text[:1000].count("\0") > len(text[:1000]) / 20:
        raise InputError(f"{name} does not look like text. Save it as CSV, or name its encoding (such as utf-16-le).")
    return text.lstrip("\ufeff")


def _unmarked_encoding(content: bytes, notes: list[str]) -> str:
    try:
        content.decode("utf-8")
    except UnicodeDecodeError:
        notes.append("The file is not UTF-8, so it was read as Windows-1252. If letters look wrong, set the encoding.")
        return "cp1252"
    return "utf-8"


def parse(text: str, name: str) -> list[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    if hint := _EXCEL_HINT.match(text):
        delimiter, text = hint[1], "\n" + text[hint.end() :]  # the blank row keeps the rows' numbers
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _regularity(text[:500_000], candidate))
    first_cells = text[:10_000].strip().partition("\n")[0].split(delimiter)
    padded = len(first_cells) > 1 and all(cell.startswith(" ") for cell in first_cells[1:])  # "a, b, c"
    rows: list[list[str]] = []
    try:
        # Strict, because a quote that is never closed would otherwise swallow the rest of the file.
        rows.extend(
            csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=padded, strict=True)
        )
    except csv.Error as error:
        raise InputError(
            f"Row {len(rows) + 1} of {name} cannot be read ({error}). "
            'A cell that starts with " must end with one, and a " inside it must be doubled.'
        ) from error
    return rows


def _regularity(sample: str, delimiter: str) -> tuple[float, int]:
    """How well a delimiter cuts the first rows to one width, and that width."""
    try:
        rows = islice(csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter), _SAMPLE_ROWS)
        widths = [len(row) for row in rows if any(row)]
    except csv.Error:
        return 0, 0
    width, count = max(Counter(widths).items(), key=lambda item: (item[1], item[0]), default=(0, 0))
    return (round(count / len(widths), 1), width) if width > 1 else (0, 0)
