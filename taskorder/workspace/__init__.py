"""What a front end can do, with a module for each subject. Every function takes the workspace first."""

from functools import cache
from pathlib import Path
from typing import TypeAlias

from taskorder.locations import default_home
from taskorder.store.database import Database

Workspace: TypeAlias = Database


def open_workspace(home: Path | None = None) -> Workspace:
    """The workspace in a folder, made and migrated as needed. A process opens each one once."""
    return _open((home or default_home()).expanduser().absolute())


_open = cache(Database.in_folder)
