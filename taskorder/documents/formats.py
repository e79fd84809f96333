"""Which files are documents, and how large one may be."""

import stat
from enum import StrEnum
from pathlib import Path, PurePath
from typing import NamedTuple

from taskorder.errors import InputError
from taskorder.runtime import files

MAX_BYTES = 50_000_000
MAX_PAGES = 200
MAX_PIXELS = 120_000_000
MAX_CHARACTERS = 1_000_000
ENDINGS = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".txt")
_IMAGE_STARTS = {b"\xff\xd8\xff": ".jpg", b"\x89PNG\r\n": ".png", b"II*\0": ".tif", b"MM\0*": ".tif"}
_BEFORE_A_PDF = 1024  # readers allow this much before the header, and some mailers put their own there


class Format(StrEnum):
    PDF = "pdf"
    IMAGE = "image"
    TEXT = "text"


class Source(NamedTuple):
    """A document's file."""

    content: bytes
    name: str
    """What messages call it."""
    format: Format

    @classmethod
    def of(cls, content: bytes, name: str) -> "Source":
        return cls(content, name, _format_of(content, name)).named(name)

    @classmethod
    def at(cls, path: Path) -> "Source":
        check_size(_size_of(path), path.name)
        return cls.of(files.read_as_stored(path), path.name)

    def named(self, name: str) -> "Source":
        """Return it under a name with a document's ending. Its content could pass for a program's too."""
        ending = next((ending for start, ending in _IMAGE_STARTS.items() if self.content.startswith(start)), None)
        usual = ending or (".pdf" if self.format is Format.PDF else ".txt")
        return self._replace(name=name if is_named_as_document(name) else name + usual)


def _size_of(path: Path) -> int:
    try:
        if stat.S_ISREG((status := path.stat()).st_mode):
            return status.st_size
    except (OSError, ValueError) as error:
        raise InputError(f"There is no file {path}. Check its name, and the folder's permissions.") from error
    raise InputError(f"{path} is not a file. Name one document.")


def is_named_as_document(name: str) -> bool:
    return name.lower().endswith(ENDINGS)


def is_pdf(content: bytes) -> bool:
    return content.lstrip().startswith(b"%PDF-")


def is_image(content: bytes) -> bool:
    return content.startswith(tuple(_IMAGE_STARTS))


def _format_of(content: bytes, name: str) -> Format:
    """Tell the format by the content, or raise an `InputError`. Only a text file needs its name's ending."""
    check_size(len(content), name)
    ending = PurePath(name).suffix.lower()
    if not content:
        raise InputError(f"{name} is empty. Save or scan it again.")
    if is_pdf(content) or (ending == ".pdf" and b"%PDF-" in content[:_BEFORE_A_PDF]):
        return Format.PDF
    if is_image(content):
        return Format.IMAGE
    if ending == ".txt":
        return Format.TEXT
    if ending in ENDINGS:
        raise damaged(name)
    raise InputError(f"{name} is not a PDF, JPEG, PNG, TIFF or text file (.txt). Save it as one of those.")


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES // 10**6} MB. Split it, or scan it at a lower resolution.")


def check_pages(count: int, name: str) -> None:
    if count > MAX_PAGES:
        raise InputError(f"{name} has more than {MAX_PAGES} pages. Split it, or keep the pages that you need.")


def check_length(characters: int, name: str) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(f"{name} has more than {MAX_CHARACTERS:,} characters. Split it, or keep the part you need.")


def damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged, or is not what its name says. Save or scan it again.")
