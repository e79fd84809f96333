"""Commands for accounts and tokens."""

import sys
from typing import TYPE_CHECKING

import click

from taskorder.cli import options, terminal
from taskorder.team.person import Role

if TYPE_CHECKING:
    from taskorder.workspace import Workspace

_ROLES = click.Choice(["clerk", "analyst", "admin"])


@click.group()
def user() -> None:
    """Manage accounts. Once one exists, everyone must sign in."""


def _ask_password() -> str:
    """Never an option, which other people on this computer could see."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


@user.command()
@click.argument("name")
@click.option("--role", type=_ROLES, help="[default: admin for the first account, then clerk]")
@options.workspace_or_new
def add(workspace: "Workspace", name: str, role: str | None) -> None:
    """Make an account. Its password is asked for, or read from standard input."""
    from taskorder.workspace import people

    role = role or ("clerk" if people.everyone(workspace) else "admin")
    people.add(workspace, name, Role(role), _ask_password())
    terminal.say(f'Added "{name}" as {role}.')


@user.command("list")
@options.workspace
def list_(workspace: "Workspace") -> None:
    """Show each account with its role and its tokens."""
    from taskorder.workspace import people

    tokens, everyone = people.tokens(workspace), people.everyone(workspace)
    rows = [
        [name, role, ", ".join(each.label for each in tokens if each.person == name)] for name, role in everyone.items()
    ]
    terminal.print_table(["Name", "Role", "Tokens"], rows)


@user.command()
@click.argument("name")
@options.workspace
def password(workspace: "Workspace", name: str) -> None:
    """Set a new password, and sign the person out."""
    from taskorder.workspace import people

    people.change(workspace, name, password=_ask_password())
    terminal.say(f'"{name}" has a new password.')


@user.command()
@click.argument("name")
@click.argument("role", type=_ROLES)
@options.workspace
def role(workspace: "Workspace", name: str, role: str) -> None:
    """Change a role, and sign the person out."""
    from taskorder.workspace import people

    people.change(workspace, name, role=Role(role))
    terminal.say(f'"{name}" is now {role}.')


@user.command()
@click.argument("name")
@options.workspace
def remove(workspace: "Workspace", name: str) -> None:
    """Remove an account, which ends its open pages and its tokens. Its records stay."""
    from taskorder.workspace import people

    people.remove(workspace, name)
    terminal.say(f'Removed "{name}".')


@user.command()
@click.argument("name")
@click.option("--label", default="api", show_default=True, help="What will use the token.")
@click.option("--revoke", is_flag=True, help="End the token with this label.")
@options.workspace
def token(workspace: "Workspace", name: str, label: str, revoke: bool) -> None:
    """Print a new API token with the person's role. It cannot be shown again."""
    from taskorder.workspace import people

    if revoke:
        people.revoke_token(workspace, name, label)
    terminal.say(f'Revoked "{label}".' if revoke else people.issue_token(workspace, name, label))
