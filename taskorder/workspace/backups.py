"""Copying a whole workspace out to a file, and in again."""

from pathlib import Path

from taskorder.store import backups as stored
from taskorder.workspace import Workspace


def back_up(workspace: Workspace, path: Path) -> None:
    stored.back_up(workspace.database, path)


def restore(workspace: Workspace, path: Path) -> None:
    stored.restore(workspace.database, path)
