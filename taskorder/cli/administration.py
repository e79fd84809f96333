"""Commands for looking after a workspace."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from taskorder.cli import options, terminal
from taskorder.errors import counted

if TYPE_CHECKING:
    from taskorder.store.upkeep.backups import Contents
    from taskorder.workspace import Workspace


@click.command()
@click.argument("file", type=options.PATH)
@options.workspace
def backup(workspace: "Workspace", file: Path) -> None:
    """Copy everything to FILE. The app can keep running."""
    from taskorder.workspace import backups

    contents = backups.back_up(workspace, file)
    terminal.say(f"Backed up {_listed(contents)} to {file}.")


@click.command()
@click.argument("file", type=options.PATH)
@options.workspace_or_new
def restore(workspace: "Workspace", file: Path) -> None:
    """Load the backup in FILE into an empty folder or database."""
    from taskorder.workspace import backups

    contents = backups.restore(workspace, file)
    terminal.say(f"Restored {_listed(contents)} from {file}.")


def _listed(contents: "Contents") -> str:
    forms = counted(contents.forms, "form")
    records = counted(contents.records, "record")
    accounts = counted(contents.accounts, "account")
    return f"{forms}, {records} and {accounts}"


@click.command()
@click.argument("form")
@click.option("--use", type=int, metavar="VERSION", help="Do not train, but go back or on to this version.")
@options.workspace
def retrain(workspace: "Workspace", form: str, use: int | None) -> None:
    """Train a new version of FORM's model, and use it if it is no worse."""
    from taskorder.workspace import forms, learning, models
    from taskorder.workspace.analysis import orders

    form_id = forms.named(workspace, form).id
    if use is not None:
        models.use(workspace, form_id, use)
        return terminal.say(f"Version {use} is in use.")
    with terminal.progress_bar() as progress:
        outcome = learning.TrainingResult(**learning.train_form(workspace, progress, form_id))
    terminal.say(f"Version {outcome.version}. {outcome.verdict}")
    if orders.proposal(workspace, forms.get(workspace, form_id)):
        terminal.say("A new order is proposed. It applies once a lead accepts it on the Forms page.")
    return None
