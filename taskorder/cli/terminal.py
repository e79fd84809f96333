"""Output. Results go to standard output; progress and notes go to standard error."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from taskorder.runtime.progress import Progress

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Users' text with control characters spelled out, so that a terminal shows it and does not obey it."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def say(line: str = "") -> None:
    click.echo(printable(line))


def tell(line: str) -> None:
    click.echo(printable(line), err=True)


def note(lines: Iterable[str]) -> None:
    for line in lines:
        tell(f"Note: {line}")


def print_json(result: object) -> None:
    click.echo(json.dumps(result, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(Text(printable(title)), overflow="fold") for title in header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))  # plain strings would be read as markup
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda share, activity: bar.update(task, completed=share, description=activity)
