"""What the form would answer in a record's blanks."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from taskorder.forms.answers import ValueIds
from taskorder.forms.form import Form

if TYPE_CHECKING:
    from taskorder.models.typed.finder import Place


class Proposal(NamedTuple):
    answer: str | ValueIds
    """Typed text, or a list's values, of which there are none for the answer "none"."""
    confidence: float
    """It is no higher than that of a proposal which decides whether this one applies or fits."""
    is_likely: bool
    """Whether it may be filled in, should a sample vouch for its confidence."""
    place: "Place | None" = None
    """Where a text has a typed answer."""


Proposals: TypeAlias = dict[int, Proposal]
"""By field id, for each blank of one record where the form would preselect something, or expects "none"."""


def likely(proposals: Proposals) -> Proposals:
    return {field_id: proposal for field_id, proposal in proposals.items() if proposal.is_likely}


def without(form: Form, proposals: Proposals, field_ids: Collection[int]) -> Proposals:
    """Leave out some of a record's proposals, and all that apply or fit only because of those."""
    gone = form.dependencies.resting_on(field_ids) if field_ids else ()
    return {field_id: proposal for field_id, proposal in proposals.items() if field_id not in gone}
