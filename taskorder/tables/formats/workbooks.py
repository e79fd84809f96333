"""Spreadsheets: xlsx, xls and ods.

They are read in a process of their own. On some damaged files, and on one cell in a sheet's far corner, the
library asks for more memory than there is and aborts, which must not end the app.
"""

import pickle
import subprocess
from dataclasses import dataclass

from taskorder.errors import InputError
from taskorder.runtime.processes import invocation_of
from taskorder.tables.grid import Grid

MAX_SECONDS = 300


@dataclass(frozen=True)
class Workbook:
    sheets: tuple[str, ...]
    grids: dict[str, Grid]
    """The sheet that was asked for, or else the visible ones."""


def read_workbook(content: bytes, name: str, sheet: str | None) -> Workbook:
    try:
        done = subprocess.run(
            **invocation_of("taskorder.tables.formats.workbook_process"),
            input=pickle.dumps((content, name, sheet)),
            capture_output=True,
            timeout=MAX_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(f"{name} took over {MAX_SECONDS} seconds to read. Save its table as CSV.") from error
    if done.returncode:
        raise too_large(name) from RuntimeError(done.stderr.decode(errors="replace"))
    result: Workbook | InputError = pickle.loads(done.stdout)
    if isinstance(result, Exception):
        raise result
    return result


def damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged, or is not a spreadsheet. Save the table as xlsx or CSV and try again.")


def too_large(name: str) -> InputError:
    return InputError(
        f"{name} is too large to open, or damaged. Delete any cells far outside its table, or save it as CSV."
    )
