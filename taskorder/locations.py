"""Where things are on this computer."""

import os
from pathlib import Path

from platformdirs import user_data_path

HOME_VARIABLE = "TASKORDER_HOME"
OPENING_FORM_VARIABLE = "TASKORDER_FORM"


def default_home() -> Path:
    """The folder that holds the user's database."""
    return Path(os.environ.get(HOME_VARIABLE) or user_data_path("taskorder", appauthor=False))


def bundled(name: str) -> Path:
    """A file that sits beside the package in a checkout, and inside it in a wheel: app.py, pages/ or data/."""
    package = Path(__file__).parent
    in_wheel = package / "_bundled"
    return (in_wheel if in_wheel.is_dir() else package.parent) / name
