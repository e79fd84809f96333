"""A text file line by line, with errors that name the line."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from taskorder.errors import InputError

LARGEST_NUMBER = 1e15  # its square, summed over many records, still fits single precision


class Line(NamedTuple):
    file_name: str
    number: int
    text: str

    def error(self, cause: str, fix: str) -> InputError:
        return InputError(f"Line {self.number} of {self.file_name} cannot be read: {cause}. {fix}")


@dataclass(frozen=True)
class TextFile:
    name: str
    content: bytes
    encoding: str | None = None

    def lines(self, comment: str | tuple[str, ...], strict: bool = True) -> Iterator[Line]:
        """Trimmed, without blank lines and those that start with `comment`. Only those may be in another encoding."""
        encoding = self.encoding or json.detect_encoding(self.content)  # UTF-8, -16 or -32, with any BOM
        try:
            file = io.TextIOWrapper(io.BytesIO(self.content), encoding, errors="replace")
            for position, written in enumerate(file, 1):
                line = Line(self.name, position, written.strip().removeprefix("\ufeff"))
                if line.text and not line.text.startswith(comment):
                    if strict and "\ufffd" in line.text:
                        raise line.error(f"it is not {encoding} text", "Name the encoding, as in --encoding cp1252.")
                    yield line
        except (LookupError, UnicodeError) as error:
            raise InputError(f'{self.name} cannot be read as "{encoding}". Try utf-8, utf-16 or cp1252.') from error


def number(written: str, line: Line) -> float:
    try:
        if abs(value := float(written)) <= LARGEST_NUMBER:
            return value
    except ValueError:
        pass
    raise line.error(f'"{written[:40]}" is not a usable number', "Write it like 0.25 or 1e-3, within ±1e15.")
