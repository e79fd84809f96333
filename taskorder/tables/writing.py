"""Records back out, under the source's headers and in its column order."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from taskorder.errors import InputError
from taskorder.form import Field, Kind
from taskorder.records import Column, Records, as_answer
from taskorder.tables import lists
from taskorder.tables.formulas import guard


def to_csv(records: Records) -> bytes:
    """UTF-8 with a BOM, which Excel needs. "None" and "not answered" are both blank."""
    fields = records.form.fields
    cells = zip(*map(_csv_cells, fields, records.columns), strict=True)
    return _encoded(chain([[guard(field.name) for field in fields]], cells))


def rows_to_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Any table, header first, with its text guarded."""
    return _encoded([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _encoded(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO(newline="")
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def to_json_lines(records: Records) -> bytes:
    """One object a line. "None" is `[]` and "not answered" is `null`."""
    return "".join(json.dumps(answers) + "\n" for answers in records.answers()).encode()


WRITERS: dict[str, Callable[[Records], bytes]] = {".csv": to_csv, ".jsonl": to_json_lines}


def writer_for(path: Path) -> Callable[[Records], bytes]:
    if (ending := path.suffix.lower() or ".csv") not in WRITERS:
        raise InputError(f"Cannot export to a {ending} file. End the name with {' or '.join(WRITERS)}.")
    return WRITERS[ending]


def _csv_cells(field: Field, column: Column) -> Iterator[str]:
    join = lists.joiner(field.values) if field.kind is Kind.MULTI else "".join
    for cell in column:
        answer = as_answer(field, cell)
        yield guard(join(answer) if isinstance(answer, list) else answer or "", number=field.kind is Kind.NUMBER)
