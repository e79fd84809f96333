"""Where things are on this computer."""

import ipaddress
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from taskorder.errors import InputError

HOME_VARIABLE = "TASKORDER_HOME"
DATABASE_VARIABLE = "TASKORDER_DATABASE"
HOSTS_VARIABLE = "TASKORDER_HOSTS"
OPENING_FORM_VARIABLE = "TASKORDER_FORM"


def default_home() -> Path:
    """The folder that holds the user's database."""
    return Path(os.environ.get(HOME_VARIABLE) or user_data_path("taskorder", appauthor=False))


@contextmanager
def using(home: Path | None, database: str | None) -> Iterator[None]:
    """Name the workspace in the environment, where the app's pages and routes look for it."""
    if home and database:
        raise InputError("Give --home or --database, but not both: each says where everything is kept.")
    wished = {HOME_VARIABLE: str(home.expanduser().absolute()), DATABASE_VARIABLE: ""} if home else {}
    wished |= {DATABASE_VARIABLE: database} if database else {}
    before = {name: os.environ.get(name, "") for name in wished}
    os.environ.update(wished)
    try:
        yield
    finally:
        os.environ.update(before)


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return bool((getattr(address, "ipv4_mapped", None) or address).is_loopback)


def bundled(name: str) -> Path:
    """A file that sits beside the package in a checkout, and inside it in a wheel: app.py, pages/ or data/."""
    package = Path(__file__).parents[1]
    in_wheel = package / "_bundled"
    return (in_wheel if in_wheel.is_dir() else package.parent) / name
