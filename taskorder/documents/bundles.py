"""Many documents at once: in a folder or a zip file, perhaps beside a table that names them."""

import io
import lzma
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import filterfalse, islice
from pathlib import Path, PurePosixPath
from typing import Protocol

from taskorder.documents import formats
from taskorder.documents.formats import Source
from taskorder.errors import InputError
from taskorder.forms.kinds.base import by_size_or_alphabet
from taskorder.forms.kinds.document import file_name
from taskorder.forms.spelling import value_key
from taskorder.runtime import files

MAX_FILES = 20_000
_DEEPEST = 20
_CLUTTER = ("Thumbs.db", "desktop.ini")


class Bundle(Protocol):
    @property
    def names(self) -> list[str]:
        """The paths of its files, in order, but for hidden ones."""

    def source(self, name: str) -> Source:
        """Return the file that a path or a table's cell names, or raise an `InputError`."""

    def content(self, name: str) -> bytes:
        """Return the bytes of such a file, which need not be a document."""


class Folder:
    """Only for a folder that this machine's own user has named, as a cell may lead out of it."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def names(self) -> list[str]:
        paths = (path.relative_to(self._path).as_posix() for path in self._path.rglob("*") if path.is_file())
        return _visible(paths, self._path.name)

    def source(self, name: str) -> Source:
        return Source.at(self._path / name.replace("\\", "/"))

    def content(self, name: str) -> bytes:
        return files.read_bytes(self._path / name)


class Uploads:
    def __init__(self, contents: Mapping[str, bytes]) -> None:
        self._contents = contents
        self.names = list(contents)

    def source(self, name: str) -> Source:
        return Source.of(self._contents[name], file_name(name))

    def content(self, name: str) -> bytes:
        return self._contents[name]


class Zip:
    def __init__(self, content: bytes, name: str) -> None:
        self._name = name
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(content))
        except (zipfile.BadZipFile, ValueError, OSError, NotImplementedError) as error:
            raise InputError(f"{name} is a damaged or incomplete zip file. Pack or download it again.") from error
        files.check_size(sum(part.file_size for part in self._archive.infolist()), name)
        self.names = _visible((part.filename for part in self._archive.infolist() if not part.is_dir()), name)
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for path in self.names:
            for ending in _endings(path):
                self._by_ending[ending].append(path)

    def find(self, cell: str) -> str | None:
        """Return the file that a cell names. The table may lie deeper in the zip, or have its maker's whole paths."""
        for ending in _endings(cell):
            if paths := self._by_ending.get(ending):
                exact = [path for path in paths if _endings(path)[0] == ending] or paths
                return cell if cell in exact else exact[0] if len(exact) == 1 else None
        return None

    def source(self, name: str) -> Source:
        return Source.of(self.content(name), file_name(self.find(name) or name))

    def content(self, name: str) -> bytes:
        if (path := self.find(name)) is None:
            raise InputError(f"{self._name} has no file {name}, or several. Check its name, or add it to the zip file.")
        part = self._archive.getinfo(path)
        own_name = file_name(path)
        formats.check_size(part.file_size, own_name)
        if part.flag_bits & 1:
            raise InputError(f"{self._name} is locked with a password. Pack it again without one.")
        try:
            with self._archive.open(part) as file:
                return file.read(part.file_size + 1)  # no further than it states
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError) as error:
            raise formats.damaged(own_name) from error


def _endings(path: str) -> list[str]:
    """
    >>> _endings("C:\\\\Scans\\\\A.pdf")
    ['c:/scans/a.pdf', 'scans/a.pdf', 'a.pdf']
    """
    parts = PurePosixPath(value_key(path).replace("\\", "/")).parts[-_DEEPEST:]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _visible(paths: Iterable[str], name: str) -> list[str]:
    def is_hidden(path: str) -> bool:
        return any(part.startswith((".", "__MACOSX")) or part in _CLUTTER for part in PurePosixPath(path).parts)

    found = list(islice(filterfalse(is_hidden, paths), MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise InputError(f"{name} holds more than {MAX_FILES:,} files. Add them in parts.")
    return sorted(found, key=lambda path: by_size_or_alphabet(None, path))
