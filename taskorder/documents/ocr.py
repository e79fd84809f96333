"""Words from a picture, by RapidOCR on this machine."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from statistics import median
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from PIL.Image import Image

from taskorder.documents.layout import Box, Sheet

LONGEST_SIDE = 2000
_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
"""The files in RapidOCR's wheel. Left to find them itself, it would download any that it lacks."""
_LEAST_SCORE = 0.5
_READS_WELL = 0.85

_Corners: TypeAlias = Sequence[Sequence[float]]
"""Clockwise from the top left."""


class _Line(NamedTuple):
    text: str
    score: float
    corners: _Corners
    pieces: Sequence[tuple[str, float, _Corners]]
    """Its words or, beyond the English alphabet, its letters."""

    @property
    def is_level(self) -> bool:
        top_left, top_right, _, bottom_left = self.corners
        return math.dist(top_left, top_right) >= math.dist(top_left, bottom_left) / 1.5


def read(picture: Image) -> Sheet:
    """A page that reads badly is tried on its other sides. Turning single lines, as the library would, spoils some."""
    attempts = []
    for turns in (0, 1, 3, 2):
        turned = picture.rotate(90 * turns, expand=True)
        lines = _lines(turned)
        letters = sum(len(line.text) for line in lines)
        well_read = sum(len(line.text) * line.score**4 for line in lines if line.is_level)
        attempts.append((well_read, _sheet(turned, turns, lines)))
        if well_read >= _READS_WELL**4 * letters:
            break
    return max(attempts, key=lambda attempt: attempt[0])[1]


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR  # slow to load

    paths = {f"{part}.model_path": str(files("rapidocr") / "models" / name) for part, name in _MODELS.items()}
    settings = {"log_level": "critical", "use_cls": False, "return_word_box": True, "text_score": 0.0}
    return RapidOCR(params=paths | {f"Global.{name}": value for name, value in settings.items()})


def _lines(picture: Image) -> list[_Line]:
    found = _engine()(picture)
    if not getattr(found, "txts", None):
        return []
    return list(map(_Line, found.txts, found.scores, found.boxes.tolist(), found.word_results))


def _sheet(picture: Image, turns: int, lines: Sequence[_Line]) -> Sheet:
    lines = [line for line in lines if line.score >= _LEAST_SCORE]
    edges = [np.subtract(line.corners[1], line.corners[0]) for line in lines if line.is_level and len(line.text) > 8]
    return Sheet(
        width=picture.width,
        height=picture.height,
        boxes=[box for line in lines for box in _words(line)],
        quarter_turns=turns,
        slope=float(median(down / across for across, down in edges)) if edges else 0.0,
    )


def _words(line: _Line) -> Iterator[Box]:
    corners_by_letter = [corners for text, _, corners in line.pieces for _ in "".join(text.split())]
    start = 0
    for word in line.text.split():
        corners = np.concatenate(corners_by_letter[start : start + len(word)] or [line.corners])
        yield Box(word, *corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())
        start += len(word)
