"""Copying a whole workspace out to a file, and in again."""

from pathlib import Path

from taskorder.store.upkeep import backups as stored
from taskorder.store.upkeep.backups import Contents
from taskorder.workspace import Workspace


def back_up(workspace: Workspace, path: Path) -> Contents:
    return stored.back_up(workspace.database, path)


def restore(workspace: Workspace, path: Path) -> Contents:
    with stored.opened(path) as backup:  # first, so that a bad backup makes no workspace
        return stored.restore(workspace.database, backup)
