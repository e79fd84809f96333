"""Reading a command's FILE, with a form's settings if they are given."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from taskorder.cli import options, terminal
from taskorder.errors import InputError
from taskorder.runtime import files
from taskorder.tables.options import ReadOptions

if TYPE_CHECKING:
    from taskorder.forms.records import Records
    from taskorder.tables.settings_file import SettingsFile

settings = click.option("--settings", type=options.PATH, metavar="TOML", help="A form's settings, from the Forms page.")


def read_settings(path: Path | None) -> "SettingsFile | None":
    from taskorder.tables.settings_file import SettingsFile

    return SettingsFile.parse(files.read_bytes(path), path.name) if path else None


def with_settings(read_options: ReadOptions, settings: Path | None) -> ReadOptions:
    chosen = read_settings(settings)
    return chosen.read_options(read_options) if chosen else read_options


def read(file: Path, read_options: ReadOptions, settings: Path | None) -> "Records":
    """The notes go to standard error."""
    from taskorder.tables.reading import read_file

    chosen = read_settings(settings)
    records = read_file(file, chosen.read_options(read_options) if chosen else read_options).records
    terminal.note(records.notes)
    return chosen.applied_to_records(records) if chosen else records


def refuse_to_overwrite(output: Path, *inputs: Path | None, option: str = "-o") -> None:
    for each in filter(None, inputs):
        with suppress(OSError):
            if output.samefile(each):
                raise InputError(f"The result would overwrite {each}. Give {option} another name.")
