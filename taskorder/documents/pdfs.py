"""A PDF's own words, and pictures of its pages. pdfium is not thread-safe, so only `worker.py` uses this."""

import math
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator

import pypdfium2
from PIL.Image import Image
from pypdfium2 import raw

from taskorder.documents import formats
from taskorder.documents.layout import Box, Sheet
from taskorder.errors import InputError

_FEW_WORDS = 25
"""A scanner's stamp or a fax's header has no more."""
_UNREADABLE = ("Cc", "Co", "Cn", "Cs", "So")
"""The categories of the characters that come of a font which does not say what its glyphs mean."""
_SAME_WORD = 0.3
"""The widest gap within a word, in heights of the type."""
_CANVAS = 100_000
_LINE_END_HYPHEN = 2
_SAMPLED_CHARACTERS = 50


class Pdf:
    def __init__(self, content: bytes, name: str) -> None:
        self._name = name
        try:
            self._document = pypdfium2.PdfDocument(content)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise InputError(f"{name} is locked with a password. Save a copy without one.") from error
            raise
        self._document.init_forms()  # or what was typed into its boxes would not be drawn
        formats.check_pages(len(self), name)

    def __len__(self) -> int:
        return len(self._document)

    def close(self) -> None:
        self._document.close()

    def picture(self, number: int, longest_side: int) -> Image:
        page = self._document[number]
        picture: Image = page.render(scale=longest_side / max(page.get_size())).to_pil().convert("RGB")
        page.close()
        return picture

    def own_words(self, number: int) -> Sheet | None:
        """Return None for a page that only OCR can read."""
        page = self._document[number]
        if self._document.formenv and page.flatten() == raw.FLATTEN_SUCCESS:  # what was typed into it becomes text
            page.close()
            page = self._document[number]
        text = page.get_textpage()
        formats.check_length(text.count_chars(), self._name)
        turns = _quarter_turns(page, text)
        width, height = page.get_size()[:: -1 if turns % 2 else 1]
        placed = (_placed(page, turns, box, width, height) for box in _words(text))
        boxes = [box for box in placed if box.right > 0 and box.bottom > 0 and box.left < width and box.top < height]
        is_a_scan = len(boxes) < _FEW_WORDS and _is_mostly_pictures(page)
        page.close()
        if not boxes or is_a_scan or _is_garbled("".join(box.text for box in boxes)):
            return None
        return Sheet(width=width, height=height, boxes=boxes, quarter_turns=turns)


def _words(text: pypdfium2.PdfTextPage) -> Iterator[Box]:
    """Yield the words in the PDF's own coordinates. Its rectangles of text may be words or lines, so go by letters."""
    word = None
    for index in range(text.count_chars()):
        letter = _letter(raw.FPDFText_GetUnicode(text, index))
        left, low, right, high = text.get_charbox(index, loose=True)
        if word:
            gap = max(left - word.right, word.left - right, low - word.bottom, word.top - high)
            if letter.isspace() or gap > _SAME_WORD * max(right - left, high - low):
                yield word
                word = None
        if word:
            corners = min(word.left, left), min(word.top, low), max(word.right, right), max(word.bottom, high)
            word = Box(word.text + letter, *corners)
        elif not letter.isspace():
            word = Box(letter, left, low, right, high)
    if word:
        yield word


def _letter(code: int) -> str:
    if code == _LINE_END_HYPHEN:
        return "-"
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code <= sys.maxunicode else " "


def _quarter_turns(page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage) -> int:
    """Return how often the page must be turned anticlockwise for most of its letters to stand upright."""
    count = text.count_chars()
    sample = range(0, count, count // _SAMPLED_CHARACTERS + 1)
    printed = (index for index in sample if not raw.FPDFText_IsGenerated(text, index))
    turns = Counter(round(raw.FPDFText_GetCharAngle(text, index) / (math.pi / 2)) for index in printed)
    return (max(turns, key=turns.__getitem__, default=0) + int(page.get_rotation()) // 90) % 4


def _placed(page: pypdfium2.PdfPage, turns: int, box: Box, width: float, height: float) -> Box:
    canvas = pypdfium2.PdfPosConv(page, (0, 0, _CANVAS, _CANVAS, -turns % 4))
    across, down = zip(canvas.to_bitmap(box.left, box.top), canvas.to_bitmap(box.right, box.bottom), strict=True)
    left, right = (edge * width / _CANVAS for edge in sorted(across))
    top, bottom = (edge * height / _CANVAS for edge in sorted(down))
    return Box(unicodedata.normalize("NFC", box.text), left, top, right, bottom)


def _is_mostly_pictures(page: pypdfium2.PdfPage) -> bool:
    bounds = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered: float = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > math.prod(page.get_size()) / 4)


def _is_garbled(letters: str) -> bool:
    return sum(unicodedata.category(letter) in _UNREADABLE for letter in letters) > len(letters) / 3
