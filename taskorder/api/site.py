"""What a server is handed when it starts."""

import os
from dataclasses import dataclass, field

from taskorder.api.downloads import Downloads
from taskorder.runtime.locations import HOSTS_VARIABLE
from taskorder.workspace import Workspace


@dataclass(frozen=True)
class Site:
    workspace: Workspace
    hosts: frozenset[str]
    """The names that it answers under, besides this computer's own."""
    opening_form: str | None = None
    downloads: Downloads = field(default_factory=Downloads)

    @classmethod
    def of(cls, workspace: Workspace, *hosts: str, opening_form: str | None = None) -> "Site":
        """A site that also answers under the names that the environment gives."""
        listed = os.environ.get(HOSTS_VARIABLE, "").replace(",", " ").split()
        return cls(workspace, frozenset(name.lower() for name in (*listed, *hosts)), opening_form)
