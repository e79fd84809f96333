"""Reading documents and drawing their pages.

Both happen in a process of their own, under a cap on memory and on the time for a page. A hostile or broken file can
end that process and no other. It is kept for the next file, as loading OCR takes longer than reading a page.
"""

import atexit
import hashlib
import pickle
import subprocess
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from taskorder.documents import formats
from taskorder.documents.formats import Format, Source
from taskorder.documents.transcript import Transcript
from taskorder.errors import InputError
from taskorder.forms.answers import Document
from taskorder.runtime.decoding import decode
from taskorder.runtime.processes import invocation_of
from taskorder.runtime.progress import Progress, silent

SECONDS_A_PAGE = 20
SECONDS_A_PAGE_BY_OCR = 120
_KEPT_TEXTS = 32
_latest_texts: dict[bytes, str] = {}


class Reader:
    """One process, which starts when it is first needed. Threads take turns."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, source: Source, progress: Progress = silent) -> Transcript:
        """Return a document's words, or raise an `InputError` if it has none or cannot be read."""
        if transcript := self.read_without_ocr(source, progress):
            return transcript
        return _unless_blank(self._ask(("read", source, True), SECONDS_A_PAGE_BY_OCR, progress), source.name)

    def read_without_ocr(self, source: Source, progress: Progress = silent) -> Transcript | None:
        """Do as `read` if that is quick, and else return None."""
        if source.format is Format.TEXT:
            text = decode(source.content, source.name, None, []).replace("\r\n", "\n").replace("\r", "\n")
            formats.check_length(len(text), source.name)
            return _unless_blank(Transcript(text), source.name)
        transcript = self._ask(("read", source, False), SECONDS_A_PAGE, progress)
        return transcript and _unless_blank(transcript, source.name)

    def draw(self, source: Source, number: int, quarter_turns: int) -> bytes:
        """Return a page as a JPEG. The first page has the number 0."""
        drawn: bytes = self._ask(("draw", source, number, quarter_turns), SECONDS_A_PAGE, silent)
        return drawn

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.communicate()

    def _ask(self, request: tuple[Any, ...], seconds: float, progress: Progress) -> Any:
        name = request[1].name
        with self._turn:
            try:
                reply = self._exchange(request, seconds, lambda share: progress(share, f"Reading {name}"))
            except BaseException as error:
                self.close()  # it may still be at work, and its next reply would be taken for another file's
                if isinstance(error, EOFError | BrokenPipeError | pickle.UnpicklingError):
                    raise InputError(
                        f"{name} needs too much time or memory to read, and may be damaged. Print it to a new PDF."
                    ) from error
                raise
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _exchange(self, request: tuple[Any, ...], seconds: float, report: Callable[[float], None]) -> Any:
        if self._process is None or self._process.poll() is not None:
            self._process = subprocess.Popen(
                **invocation_of("taskorder.documents.worker"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        process = self._process
        assert process.stdin and process.stdout
        pickle.dump(request, process.stdin)
        process.stdin.flush()
        while True:
            patience = threading.Timer(seconds, process.kill)
            patience.daemon = True
            patience.start()
            try:
                reply = pickle.load(process.stdout)
            finally:
                patience.cancel()
            if not isinstance(reply, float):
                return reply
            report(reply)


def read_path(path: str, folder: Path = Path()) -> Document:
    """Return the answer that names a file. A relative path starts from `folder`."""
    return Document(path, text_of(Source.at(folder / path)))


def text_of(source: Source) -> str:
    """The latest are kept, as a record is often started and then observed, and a table read with several options."""
    digest = hashlib.sha256(source.content).digest()
    if (text := _latest_texts.get(digest)) is None:
        text = _shared_reader().read(source).text
        if len(_latest_texts) >= _KEPT_TEXTS:
            _latest_texts.clear()
        _latest_texts[digest] = text
    return text


@cache
def _shared_reader() -> Reader:
    reader = Reader()
    atexit.register(reader.close)
    return reader


def _unless_blank(transcript: Transcript, name: str) -> Transcript:
    if not transcript.text.strip():
        raise InputError(f"{name} is blank: no words were found in it. Check the file, or scan it again.")
    return transcript
