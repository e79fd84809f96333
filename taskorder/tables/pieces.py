"""A table that is written a piece at a time, so that a large one is never in memory whole."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from taskorder.forms.form import Form
from taskorder.forms.records import Records

Pieces: TypeAlias = Iterable[Records]
"""Some records after another, under one form. There is at least one piece, and they can be gone through again."""


@dataclass
class ValuesInUse:
    """What must be known of a list's whole column before its first cell is written."""

    labels: set[str] = field(default_factory=set)
    most_in_an_answer: int = 0


def survey(pieces: Pieces) -> tuple[Form, dict[int, ValuesInUse]]:
    """Return the table's form, and by field id what its lists' columns hold."""
    in_use: defaultdict[int, ValuesInUse] = defaultdict(ValuesInUse)
    for records in pieces:
        for own in (own for own in records.form.fields if own.is_choice):
            found = in_use[own.id]
            for labels in (own.show(cell) or () for cell in set(records.columns[own.id])):
                found.labels.update(labels)
                found.most_in_an_answer = max(found.most_in_an_answer, len(labels))
    return records.form, in_use
