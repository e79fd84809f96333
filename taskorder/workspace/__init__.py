"""What a front end can do, with a module for each subject. Every function takes the workspace first."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from taskorder.documents.reader import Reader
from taskorder.errors import InputError
from taskorder.runtime.locations import DATABASE_VARIABLE, default_home
from taskorder.store.database import Database, Transaction
from taskorder.store.turns import Patience, waiting_with
from taskorder.workspace.cache import Cache

FORM_CACHE_BYTES = 1_200_000_000
CACHE_BYTES = 500_000_000

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Workspace:
    """One team's forms, records and accounts: their database, and what this process keeps of it in memory."""

    def __init__(self, location: Path | str, *, create: bool = True) -> None:
        """`location` is a folder, or a database's URL. Without `create`, there must be a workspace there already."""
        self.location = location
        self.form_cache = Cache(FORM_CACHE_BYTES)
        """Forms and their models, which every answer needs. Nothing else can push them out."""
        self.cache = Cache(CACHE_BYTES)
        self.failed_runs: defaultdict[str, set[str]] = defaultdict(set)
        """By a job's key, the runs that this process has seen fail since the last success."""
        self.reader = Reader()
        self.painter = Reader()
        """A second one, so that no page's picture waits while a long document is read."""
        self._create = create
        self._database: Database | None = None
        self._opening = threading.Lock()

    @classmethod
    def locate(cls, home: Path | None = None, database: str | None = None, *, create: bool = True) -> "Workspace":
        """The workspace that the options name, or else the environment, or else the user's own."""
        if home and database:
            raise InputError("Give --home or --database, but not both: each says where everything is kept.")
        if not home and (url := database or os.environ.get(DATABASE_VARIABLE)):
            return cls(url, create=create)
        return cls((home or default_home()).expanduser().absolute(), create=create)

    @property
    def database(self) -> Database:
        """It is opened and migrated at first use, so that a server can start while its database is away."""
        with self._opening:
            if self._database is None:
                if isinstance(self.location, Path):
                    self._database = Database.in_folder(self.location, create=self._create)
                else:
                    self._database = Database(self.location, create=self._create)
            return self._database

    def reading(self) -> AbstractContextManager[Transaction]:
        return self.database.reading()

    def writing(self) -> AbstractContextManager[Transaction]:
        return self.database.writing()

    def close(self) -> None:
        self.reader.close()
        self.painter.close()
        if self._database is not None:
            self._database.close()


def serving_a_request(stand_aside: Callable[[], AbstractContextManager[object]]) -> AbstractContextManager[None]:
    """Within this, a writer's wait counts from now, and it enters `stand_aside` while it is in line."""
    return waiting_with(Patience(since=time.monotonic(), stand_aside=stand_aside))


def cached(
    function: Callable[Concatenate[Workspace, _Arguments], _Result],
) -> Callable[Concatenate[Workspace, _Arguments], _Result]:
    """Keep a function's results in its workspace's cache. Its other arguments must name all that they depend on.

    The first of those is the subject, such as a form's id. Only each subject's latest result is kept.
    """

    @wraps(function)
    def look_up(workspace: Workspace, /, *arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        key = (function, *arguments[:1])
        edition = (*arguments[1:], *keywords.items())
        return workspace.cache.get(key, lambda: function(workspace, *arguments, **keywords), edition)

    return look_up
