"""People, their roles and their API tokens."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Role(StrEnum):
    """Each may do all that the ones above it may."""

    CLERK = "clerk"
    ANALYST = "analyst"
    ADMIN = "admin"


@dataclass(frozen=True)
class Person:
    name: str | None
    """None where there are no accounts."""
    role: Role

    def may_act_as(self, role: Role) -> bool:
        return list(Role).index(self.role) >= list(Role).index(role)


@dataclass(frozen=True)
class Token:
    person: str
    label: str
    created_at: datetime
