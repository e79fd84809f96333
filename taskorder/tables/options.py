"""What a user can say about a file. `read_records` explains each option."""

import json
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class ReadOptions:
    text: tuple[str, ...] | None = None
    choices: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    separator: str | None = None
    missing: tuple[str, ...] = ()
    encoding: str | None = None

    def fingerprint(self) -> str:
        """Just the options that are set, so that adding an option changes no stored fingerprint."""
        defaults = asdict(ReadOptions())
        return json.dumps(
            {name: value for name, value in asdict(self).items() if value != defaults[name]}, sort_keys=True
        )
