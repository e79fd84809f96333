"""Parquet files."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from taskorder.errors import InputError
from taskorder.forms import limits
from taskorder.runtime import files
from taskorder.tables.formats.objects import as_columns
from taskorder.tables.grid import RawColumn


def read_parquet(content: bytes, name: str) -> list[RawColumn]:
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        metadata, titles = file.metadata, file.schema_arrow.names
        limits.check_shape(metadata.num_rows, metadata.num_columns, name)
        files.check_size(sum(metadata.row_group(n).total_byte_size for n in range(metadata.num_row_groups)), name)
        if len(set(titles)) < len(titles):
            raise InputError(f"Two columns of {name} have the same name. Rename one.")
        columns = as_columns(_records(file, name), name)
    except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise InputError(f"{name} is a damaged or incomplete Parquet file. Export it again.") from error
    # Parquet has only null for a blank.
    blanked = [replace(column, unanswered=()) for column in columns]
    return blanked or [RawColumn(number, title, []) for number, title in enumerate(titles, 1)]


def _records(file: pq.ParquetFile, name: str) -> Iterator[dict[str, Any]]:
    size = 0
    for batch in file.iter_batches(batch_size=512):
        size += batch.nbytes  # a value that is stored once may fill every row
        files.check_size(size, name)
        for row in zip(*map(_cells, batch.columns), strict=True):
            yield dict(zip(batch.schema.names, row, strict=True))


def _cells(column: pa.Array) -> list[Any]:
    if pa.types.is_floating(column.type):  # Arrow knows how many digits a short float has
        return ["" if cell == "nan" else cell for cell in column.cast(pa.string()).to_pylist()]
    return list(column.to_pylist())
