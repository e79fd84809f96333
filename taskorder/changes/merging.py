"""The three-way merge of one field, for a draft, a Save and an import alike."""

from enum import Enum, auto
from typing import NamedTuple

from taskorder.forms.answers import Answer
from taskorder.forms.field import Field


class Conflict(NamedTuple):
    """Two answers to one field, each given without sight of the other."""

    standing: Answer
    incoming: Answer


class Merged(Enum):
    AGREED = auto()
    TAKEN = auto()
    """Only the source has changed the answer."""
    KEPT = auto()
    """Only the record has."""
    CONFLICT = auto()


def merge(field: Field, *, seen: Answer, standing: Answer, incoming: Answer) -> Merged:
    """Decide between a record's answer and a source's, given the one that the source last saw there."""
    if field.same(standing, incoming):
        return Merged.AGREED
    if field.same(standing, seen):
        return Merged.TAKEN
    return Merged.KEPT if field.same(incoming, seen) else Merged.CONFLICT
