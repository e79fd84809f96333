"""Forms and fields as JSON values, and back. Stored data has all of a field's attributes side by side, ungrouped."""

from typing import Any, TypeVar

from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.runtime import plain

_Stored = TypeVar("_Stored", Form, Field)
_GROUPS = ("choices", "calendar", "logic")


def dump(stored: Form | Field) -> dict[str, Any]:
    dumped: dict[str, Any] = plain.dump(stored)
    if isinstance(stored, Field):
        return _flattened(dumped)
    return dumped | {"fields": list(map(_flattened, dumped["fields"]))}


def load(kind: type[_Stored], dumped: dict[str, Any]) -> _Stored:
    if kind is Field:
        return plain.load(kind, _grouped(dumped))
    return plain.load(kind, dumped | {"fields": list(map(_grouped, dumped["fields"]))})


def _flattened(field: dict[str, Any]) -> dict[str, Any]:
    own = {name: part for name, part in field.items() if name not in _GROUPS}
    return own | {name: part for group in _GROUPS for name, part in field[group].items()}


def _grouped(field: dict[str, Any]) -> dict[str, Any]:
    """Offer every key to every group, as loading passes over the keys that a dataclass lacks."""
    return field | dict.fromkeys(_GROUPS, field)
