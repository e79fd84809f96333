"""The `taskorder` command. Each command imports what it needs when it runs, so that --help is instant."""

import io
import sys

import click

from taskorder.cli.administration import backup, restore, retrain
from taskorder.cli.evaluation import compare, evaluate
from taskorder.cli.filling import fill, sample
from taskorder.cli.importing import import_
from taskorder.cli.inspecting import inspect
from taskorder.cli.lop import lop
from taskorder.cli.models import train
from taskorder.cli.multilabel import multilabel
from taskorder.cli.people import user
from taskorder.cli.records import audit, erase, export
from taskorder.cli.serving import app
from taskorder.cli.terminal import printable
from taskorder.errors import TaskorderError
from taskorder.runtime import startup


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except TaskorderError as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(
    cls=_Commands,
    commands=[
        *(app, inspect, train, sample, fill, evaluate, compare, lop, multilabel),
        *(import_, export, erase, audit, retrain, backup, restore, user),
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="taskorder")
def main() -> None:
    """Learn from past records, then fill new ones in the best order with suggestions."""
    startup.collect_less_often()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal's encoding may lack a letter of users' text
