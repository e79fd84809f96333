"""Reading and writing users' files, with errors that they can act on."""

import gzip
import os
import uuid
import zlib
from pathlib import Path
from typing import TypeAlias

from taskorder.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]

MAX_BYTES = 1_000_000_000
_GZIP_MAGIC = b"\x1f\x8b"


def read_bytes(path: FilePath) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            packed = file.peek(2).startswith(_GZIP_MAGIC)
            content = (gzip.GzipFile(fileobj=file) if packed else file).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} is a damaged or incomplete gzip file. Copy or download it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the file's name and permissions.") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path.name} holds more than {MAX_BYTES // 10**6:,} MB. Use a part of it.")
    return content


def write_bytes(path: FilePath, content: bytes) -> None:
    """Write all of the content or none of it: a failure leaves an earlier file as it was."""
    path = Path(path)
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            path.write_bytes(content)
            return
        target = path.resolve()
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            partial.write_bytes(content)
            if target.exists():
                partial.chmod(target.stat().st_mode)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place or name.") from error
