"""The model file: a zip of NumPy arrays and a JSON manifest. It holds no code, so opening one runs nothing."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from taskorder.errors import InputError, TaskorderError
from taskorder.runtime.arrays import Sparse

FORMAT = "taskorder-model"
VERSION = 3
_MANIFEST = "manifest.json"

Parts: TypeAlias = dict[str, Any]
"""Each part is an array, or anything that JSON can hold."""


def pack(parts: Mapping[str, Any]) -> bytes:
    arrays: dict[str, NDArray[Any]] = {name: part for name, part in parts.items() if isinstance(part, np.ndarray)}
    manifest = {"format": FORMAT, "version": VERSION} | {name: parts[name] for name in parts if name not in arrays}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:  # weights hardly compress, and stored they load faster
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest), zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


@contextmanager
def unpacked(content: bytes, name: str) -> Iterator[Parts]:
    """The parts. One that the caller finds missing or misshapen is reported as damage too."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = json.loads(archive.read(_MANIFEST))
            if parts["format"] != FORMAT:
                raise ValueError(parts["format"])
            if parts["version"] > VERSION:
                raise InputError(
                    f"{name} was made by a newer taskorder (model format {parts['version']}; this one reads up to "
                    f"{VERSION}). Upgrade taskorder, or train the model again."
                )
            for member in archive.namelist():
                if member != _MANIFEST:
                    parts[member.removesuffix(".npy")] = np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
        yield parts
    except TaskorderError:
        raise
    except Exception as error:  # damaged bytes can make zipfile and NumPy raise nearly anything
        raise InputError(
            f"{name} is not a complete taskorder model: it is cut short, damaged, or another kind of file. "
            "Copy it again, or train the model again."
        ) from error


def nested(name: str, parts: Parts) -> Parts:
    return {f"{name}/{key}": part for key, part in parts.items()}


def within(name: str, parts: Parts) -> Parts:
    """The reverse of `nested`."""
    return {key.removeprefix(f"{name}/"): part for key, part in parts.items() if key.startswith(f"{name}/")}


def sparse_parts(matrix: Sparse) -> Parts:
    return {
        "data": matrix.data,
        "indices": matrix.indices,
        "starts": matrix.indptr,
        "shape": list(map(int, matrix.shape)),
    }


def sparse_from(parts: Parts) -> Sparse:
    matrix = csr_array((parts["data"], parts["indices"], parts["starts"]), shape=tuple(parts["shape"]))
    matrix.check_format()  # scipy's products trust the indices blindly
    return matrix
