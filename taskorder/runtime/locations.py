"""Where things are on this computer."""

import ipaddress
import os
from pathlib import Path

from platformdirs import user_data_path

HOME_VARIABLE = "TASKORDER_HOME"
DATABASE_VARIABLE = "TASKORDER_DATABASE"
HOSTS_VARIABLE = "TASKORDER_HOSTS"
PREPARE_VARIABLE = "TASKORDER_PREPARE"


def default_home() -> Path:
    """The folder that holds the user's database."""
    return Path(os.environ.get(HOME_VARIABLE) or user_data_path("taskorder", appauthor=False))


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
