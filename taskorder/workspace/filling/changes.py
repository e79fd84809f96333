"""Applying a person's edits to answers that may have changed since that person saw them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from taskorder.forms.records import Answer
from taskorder.workspace.answers import same


class Edit(NamedTuple):
    field_id: int
    answer: Answer
    replaces: Answer
    """What the person had before them when they gave it."""


@dataclass(frozen=True)
class Merge:
    answers: dict[int, Answer]
    """By field id, in the order in which they were last given."""
    rivals: dict[int, Answer]
    """By field id, an answer from elsewhere that an edit would overwrite, though its person has not seen it."""


def merge(base: Mapping[int, Answer], edits: Iterable[Edit]) -> Merge:
    """A rival stands until an edit names it as the one that it replaces, or agrees with it."""
    answers = dict(base)
    rivals: dict[int, Answer] = {}
    for field_id, answer, replaces in edits:
        standing = rivals.get(field_id, answers.get(field_id, replaces))
        if same(standing, replaces) or same(standing, answer):
            rivals.pop(field_id, None)
        elif same(answer, replaces):
            continue  # the person changed nothing, so the newer answer holds
        else:
            rivals[field_id] = standing
        answers.pop(field_id, None)
        answers[field_id] = answer
    return Merge(answers, rivals)
