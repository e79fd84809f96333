"""The process that `reader.py` starts. It answers each request with progress, and then a result or an error."""

import io
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from importlib.util import find_spec
from typing import Any

from taskorder.documents import formats
from taskorder.documents.formats import Format, Source
from taskorder.documents.images import Scan
from taskorder.documents.layout import Sheet, transcript_of
from taskorder.documents.pdfs import Pdf
from taskorder.documents.transcript import Transcript
from taskorder.errors import InputError, TaskorderError
from taskorder.runtime.processes import end_with, limit_memory

MAX_MEMORY = 3_000_000_000
_SHOWN_SIDE = 2200


class NeedsOcr(Exception):  # noqa: N818 (it is no error, but an early way out)
    """Reading was to be quick, and cannot be."""


def read(report: Callable[[float], None], source: Source, with_ocr: bool) -> Transcript | None:
    with closing(_open(source)) as pages:
        try:
            return transcript_of(_sheets(pages, source.name, with_ocr, report))
        except NeedsOcr:
            return None


def draw(report: Callable[[float], None], source: Source, number: int, quarter_turns: int) -> bytes:
    with closing(_open(source)) as pages:
        drawn = io.BytesIO()
        pages.picture(number, _SHOWN_SIDE).rotate(90 * quarter_turns, expand=True).save(drawn, "JPEG", quality=82)
        return drawn.getvalue()


def _open(source: Source) -> Pdf | Scan:
    return (Pdf if source.format is Format.PDF else Scan)(source.content, source.name)


def _sheets(pages: Pdf | Scan, name: str, with_ocr: bool, report: Callable[[float], None]) -> Iterator[Sheet]:
    characters = 0
    for number in range(len(pages)):
        sheet = pages.own_words(number) or _recognised(pages, number, name, with_ocr)
        characters += sum(len(box.text) + 1 for box in sheet.boxes)
        formats.check_length(characters, name)
        yield sheet
        report((number + 1) / len(pages))


def _recognised(pages: Pdf | Scan, number: int, name: str, with_ocr: bool) -> Sheet:
    from taskorder.documents import ocr  # slow to load

    picture = pages.picture(number, ocr.LONGEST_SIDE)
    if picture.getcolors(1):
        return Sheet(width=picture.width, height=picture.height, boxes=[])
    if not with_ocr:
        raise NeedsOcr
    if not find_spec("rapidocr"):
        raise InputError(f'{name} is a photo or a scan, and reading those needs an extra: pip install ".[ocr]"')
    return ocr.read(picture)


def main() -> None:
    limit_memory(MAX_MEMORY, only_written=True)
    end_with(os.getppid())
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints must not get among the replies

    def reply(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    actions: dict[str, Callable[..., Any]] = {"read": read, "draw": draw}
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        action, source, *arguments = pickle.load(sys.stdin.buffer)
        try:
            reply(actions[action](reply, source, *arguments))
        except TaskorderError as error:
            reply(error)
        except MemoryError:
            return
        except Exception:  # image and PDF libraries raise errors of every kind on a broken file
            reply(formats.damaged(source.name))


if __name__ == "__main__":
    main()
