"""A text file line by line, with errors that name the line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from taskorder.errors import InputError
from taskorder.runtime.decoding import decode

LARGEST_NUMBER = 1e15  # its square, summed over many records, still fits single precision
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")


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
    notes: list[str] = field(default_factory=list)
    """What reading the lines has assumed."""

    def lines(self, comment: str | tuple[str, ...]) -> Iterator[Line]:
        """The lines, trimmed, without blank ones and those that start with `comment`."""
        self.notes.clear()
        text = decode(self.content, self.name, self.encoding, self.notes)
        for position, match in enumerate(_LINE.finditer(text), 1):
            trimmed = match[1].strip().removeprefix("\ufeff")
            if trimmed and not trimmed.startswith(comment):
                yield Line(self.name, position, trimmed)


def number(written: str, line: Line) -> float:
    try:
        if abs(value := float(written)) <= LARGEST_NUMBER:
            return value
    except ValueError:
        pass
    raise line.error(f'"{written[:40]}" is not a usable number', "Write it like 0.25 or 1e-3, within ±1e15.")
