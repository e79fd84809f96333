"""What a front end can do, with a module for each subject. Every function takes the workspace first."""

import os
from functools import cache
from pathlib import Path
from typing import TypeAlias

from taskorder.runtime.locations import DATABASE_VARIABLE, default_home
from taskorder.store.backups import back_up as back_up
from taskorder.store.backups import restore as restore
from taskorder.store.database import Database

Workspace: TypeAlias = Database


def open_workspace(home: Path | None = None) -> Workspace:
    """The workspace in a folder, or else where the environment says. It is made and migrated as needed, once."""
    if not home and (url := os.environ.get(DATABASE_VARIABLE)):
        return _at_url(url)
    return _in_folder((home or default_home()).expanduser().absolute())


_at_url, _in_folder = cache(Database), cache(Database.in_folder)
