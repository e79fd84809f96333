"""Options that several commands share."""

import csv
import functools
from collections.abc import Callable
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from taskorder.forms.settings import ModelName
from taskorder.tables.options import DATE_ORDERS, ReadOptions

PATH = click.Path(path_type=Path, readable=False)  # our own messages name the fix

no_formula_guard = click.option(
    "--no-formula-guard",
    is_flag=True,
    help="In CSV, put no apostrophe before a cell such as =A1. A spreadsheet would then run it.",
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed = click.option("--seed", type=click.IntRange(0), default=0, help="The same seed gives the same result.")
model = click.option("--model", type=click.Choice([name.value for name in ModelName]), help="[default: default]")
encoder = click.option("--encoder", metavar="NAME", help="A sentence encoder: a folder, or a hub name to download.")


def workspace(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --home and --database, and hands over what they name as one argument, `workspace`. It must exist."""
    return _with_workspace(command, create=False)


def workspace_or_new(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the same options as `workspace`, for a command that may make a new one."""
    return _with_workspace(command, create=True)


def _with_workspace(command: Callable[..., None], *, create: bool) -> Callable[..., None]:
    @click.option("--home", type=PATH, metavar="DIR", help="Where everything is kept [default: your data folder].")
    @click.option("--database", metavar="URL", help="Keep it in Postgres: postgresql://USER:PASSWORD@HOST/NAME")
    @functools.wraps(command)
    def inside(home: Path | None, database: str | None, **arguments: Any) -> None:
        from taskorder.workspace import Workspace

        with closing(Workspace.locate(home, database, create=create)) as located:
            command(workspace=located, **arguments)

    return inside


def comma_list(context: click.Context, option: click.Parameter, written: str | None) -> tuple[str, ...] | None:
    """Split as a row of CSV, so that a name with a comma can be quoted."""
    if written is None:
        return None
    return tuple(name for row in csv.reader(written.splitlines(), skipinitialspace=True) for name in row)


def _blank_too(context: click.Context, option: click.Parameter, written: str | None) -> tuple[str, ...] | None:
    return ("",) if written == "" else comma_list(context, option, written)


def _code_files(
    context: click.Context, option: click.Parameter, written: tuple[str, ...]
) -> tuple[tuple[str, str], ...]:
    pairs = [pair.partition("=")[::2] for pair in written]
    if not all(name and path for name, path in pairs):
        raise click.BadParameter("Give a column and a file, as in nature=nature.csv.")
    return tuple(pairs)


def _row_or_none(context: click.Context, option: click.Parameter, written: str | None) -> int | str | None:
    return int(written) if written and written.isdecimal() else written and written.lower()


_READING = [
    click.option("--text", callback=comma_list, metavar="A,B", help="Exactly these columns are text."),
    click.option("--choices", callback=comma_list, metavar="A,B", help="These columns are picked from a list."),
    click.option("--ignore", callback=comma_list, metavar="A,B", help="Never ask or learn from these columns."),
    click.option("--id", metavar="COLUMN|none", help="This column tells one record from another."),
    click.option("--date", metavar="COLUMN", help="This date orders the records."),
    click.option("--numbers", callback=comma_list, metavar="A,B", help="These columns are numbers."),
    click.option("--documents", callback=comma_list, metavar="A,B", help="These columns name PDFs, scans or texts."),
    click.option("--header", callback=_row_or_none, metavar="ROW|none", help="The row with the columns' names."),
    click.option("--separator", metavar="S", help="What stands between several values in one cell."),
    click.option("--missing", callback=_blank_too, metavar="A,B", help='Cells that mean "not answered".'),
    click.option("--encoding", metavar="NAME", help="The file's encoding, such as shift_jis."),
    click.option("--sheet", metavar="NAME", help="The one sheet to read from a workbook."),
    click.option("--date-order", type=click.Choice(DATE_ORDERS), help="What comes first in a date such as 03/04/26."),
    click.option("--codes", multiple=True, callback=_code_files, metavar="FIELD=FILE", help="A column's code list."),
    click.option("--xlsform", metavar="FILE", help="The XLSForm whose answers the file holds."),
    click.option("--language", metavar="NAME", help="The language of an XLSForm's labels."),
]


def reading(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options of `read_records`, and hands them over as one argument, `read_options`."""

    @functools.wraps(command)
    def gather(**arguments: Any) -> None:
        flags = {field.name: arguments.pop(field.name, None) for field in fields(ReadOptions)}
        given = {name: value for name, value in flags.items() if value is not None}
        command(read_options=ReadOptions(**given), **arguments)

    return functools.reduce(lambda decorated, option: option(decorated), reversed(_READING), gather)
