"""Reading and writing users' files, with errors that they can act on."""

import gzip
import io
import os
import shutil
import tempfile
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TypeAlias

from taskorder.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]
Content: TypeAlias = bytes | Iterable[bytes]
"""A file's bytes, at once or in chunks that are made as they are asked for."""

_CHUNK_BYTES = 2**20
MAX_BYTES = 1_000_000_000
PRIVATE = 0o600
_GZIP_MAGIC = b"\x1f\x8b"


def read_bytes(path: FilePath) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    return unpacked(read_as_stored(Path(path)), Path(path).name)


def read_as_stored(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, path.name)
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)  # a pipe has no size to check beforehand
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the file's name and permissions.") from error


def unpacked(content: bytes, name: str) -> bytes:
    """The content itself, or what it holds if it is gzipped."""
    check_size(len(content), name)
    if not content.startswith(_GZIP_MAGIC):
        return content
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as file:
            check_size(file.seek(MAX_BYTES + 1), name)  # measures without keeping, so a bomb takes no memory
            file.rewind()
            return file.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged or incomplete gzip file. Copy or download it again.") from error


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} holds more than {MAX_BYTES // 10**6:,} MB. Use a part of it.")


def write_bytes(path: FilePath, content: Content, *, private: bool = False) -> None:
    """Write all of the content or none of it: a failure leaves an earlier file as it was.

    private: only its owner may read the file, whoever could read an earlier one.
    """
    path = Path(path)
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            with spooled(content) as whole, path.open("wb") as file:
                shutil.copyfileobj(whole, file)
            return
        target = path.resolve()
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            partial.touch(PRIVATE if private else 0o666)
            with partial.open("wb") as file:
                file.writelines(_as_chunks(content))
            if target.exists() and not private:
                partial.chmod(target.stat().st_mode)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place or name.") from error


def spooled(content: Content) -> IO[bytes]:
    """Return all of the content as an open file that has no name, and that is gone once it is closed."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(scratch())
        for chunk in _as_chunks(content):
            file.write(chunk)
        file.seek(0)
        on_failure.pop_all()
    return file


def scratch() -> IO[bytes]:
    """Return an empty file that has no name. It moves from memory to the disk once it is large."""
    return tempfile.SpooledTemporaryFile(_CHUNK_BYTES)


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    """Yield a file from its start."""
    file.seek(0)
    while chunk := file.read(_CHUNK_BYTES):
        yield chunk


def _as_chunks(content: Content) -> Iterable[bytes]:
    return [content] if isinstance(content, bytes) else content


def copy_privately(source: IO[bytes], path: Path) -> None:
    """Make a file that only its owner can read. It gets its name once it is whole, so a kill leaves nothing behind."""
    try:
        unnamed = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, PRIVATE)
    except (AttributeError, OSError):  # only Linux has such files, and not on every file system
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
            partial = Path(folder, path.name)
            partial.touch(PRIVATE)
            with partial.open("wb") as target:
                _copy_durably(source, target)
            partial.replace(path)
        return
    with os.fdopen(unnamed, "wb") as target:
        _copy_durably(source, target)
        os.link(f"/proc/self/fd/{unnamed}", path, src_dir_fd=unnamed)  # only with a dir_fd is the link followed


def _copy_durably(source: IO[bytes], target: IO[bytes]) -> None:
    shutil.copyfileobj(source, target)
    target.flush()
    os.fsync(target.fileno())
