"""From words with their boxes to lines of text that keep the page's columns."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from taskorder.documents.transcript import GRID, Page, Transcript, Word

_COLUMN_GAP = 0.8
"""In heights of the type. A narrower gap is a space."""
_MOST_COLUMNS = 200


class Box(NamedTuple):
    """A word on an upright page, whose origin is at the top left."""

    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """A page as it was read, with its words in any order."""

    width: float
    height: float
    boxes: Sequence[Box]
    quarter_turns: int = 0
    slope: float = 0.0
    """How far its lines sink for each unit to the right."""


def transcript_of(sheets: Iterable[Sheet]) -> Transcript:
    texts, pages, offset = [], [], 0
    for sheet in sheets:
        text, words = _laid_out(sheet, offset)
        texts.append(text)
        pages.append(Page(round(sheet.height / sheet.width, 4), tuple(words), sheet.quarter_turns))
        offset += len(text) + 1
    return Transcript("\n".join(texts), tuple(pages))


def _laid_out(sheet: Sheet, offset: int) -> tuple[str, list[Word]]:
    if not sheet.boxes:
        return "", []
    margin = min(box.left for box in sheet.boxes)
    pitch = max(median((box.right - box.left) / len(box.text) for box in sheet.boxes), sheet.width / _MOST_COLUMNS)
    lines, words = [], []
    for boxes in _lines(sheet):
        line = ""
        for previous, box in zip([None, *boxes], boxes, strict=False):
            column = min(round((box.left - margin) / pitch), _MOST_COLUMNS)
            if previous is None:
                line = " " * column
            elif box.left - previous.right > _COLUMN_GAP * min(box.height, previous.height):
                line = f"{line}  ".ljust(column)
            else:
                line += " "
            start = offset + len(line)
            words.append(Word(start, start + len(box.text), *_on_grid(box, sheet)))
            line += box.text
        lines.append(line + "\n")
        offset += len(line) + 1
    return "".join(lines), words


def _lines(sheet: Sheet) -> list[list[Box]]:
    def level(box: Box) -> float:
        return (box.top + box.bottom) / 2 - sheet.slope * (box.left + box.right) / 2

    lines: list[list[Box]] = []
    middle = -math.inf
    for box in sorted(sheet.boxes, key=level):
        if not lines or level(box) - middle > min(box.height, lines[-1][0].height) / 2:
            lines.append([])
        lines[-1].append(box)
        middle = level(lines[-1][len(lines[-1]) // 2])
    return [sorted(line, key=lambda box: box.left) for line in lines]


def _on_grid(box: Box, sheet: Sheet) -> list[int]:
    shares = box.left / sheet.width, box.top / sheet.height, box.right / sheet.width, box.bottom / sheet.height
    return [round(GRID * min(max(share, 0), 1)) for share in shares]
