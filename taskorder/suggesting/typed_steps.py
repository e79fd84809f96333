"""What a person is offered for a typed field, and when that is right. Entries, replays and backlogs all ask here."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.logic.scope import Scope
from taskorder.models.typed.ranker import Candidate
from taskorder.suggesting.suggester import Suggester


class Offer(NamedTuple):
    candidates: list[Candidate]
    """Best first."""
    preselected: str
    """The best one's value if that is likely enough to stand in the box, and else blank."""
    confidence: float
    """The chance that it is right. A blank has 0: an answer that is not found cannot be told from none."""


def offer_for(
    suggester: Suggester, field: Field, answers: Mapping[int, Answer], most: int | None, scope: Scope | None = None
) -> Offer:
    """Return a field's suggestions, given a record's answers by field id. One that the form refuses is left out."""
    answers = {field_id: answer for field_id, answer in answers.items() if answer is not None}
    scope = (scope or Scope(suggester.form, answers)) if field.logic.checks else None
    allowed = (
        candidate
        for candidate in suggester.candidates(field, answers)
        if not field.problem(candidate.value)
        and not (scope and scope.after(field.id, candidate.value).complaint(field))
    )
    candidates = list(islice(allowed, most))
    if candidates and candidates[0].probability > suggester.form.settings.tick_above:
        return Offer(candidates, candidates[0].value, candidates[0].probability)
    return Offer(candidates, "", 0.0)


def meaning_of(suggester: Suggester, field: Field, answer: str) -> str:
    """Return what two answers share if they are the same day, the same number, or the same letters and digits."""
    ranker = suggester.typed.trained.get(field.id)
    return (ranker and ranker.finder.notation.key_of(answer)) or answer.strip()


def means_the_same(suggester: Suggester, field: Field, first: str, second: str) -> bool:
    return meaning_of(suggester, field, first) == meaning_of(suggester, field, second)
