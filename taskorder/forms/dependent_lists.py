"""Dependent lists, such as a part that always goes with one system: what fits, and finding them in past records."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations

from taskorder.forms.answers import Answer, ValueIds
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records

_LEAST_PURITY = 0.97
_FEWEST_CASES = 20
_SLIP_SHARE = 0.05


@dataclass(frozen=True)
class ParentProposal:
    parent: int
    child: int
    purity: float
    """How often one of the child's values stands with its usual parent."""


def parent_values(form: Form, field: Field, answers: Mapping[int, Answer]) -> ValueIds | None:
    """Return the listed values of the answer to a field's parent. None where that narrows nothing."""
    if field.choices.parent is None:
        return None
    parent = form.fields[field.choices.parent]
    return parent.choices.ids_in(parent.current(answers.get(parent.id)))


def misfits(form: Form, field: Field, answers: Mapping[int, Answer]) -> list[int]:
    """List the values of a dependent list's answer that belong under another answer to its parent."""
    if (parents := parent_values(form, field, answers)) is None:
        return []
    chosen = field.choices.ids_in(field.current(answers.get(field.id))) or ()
    return [value_id for value_id in chosen if not field.choices.fits(value_id, parents)]


def under_other_parents(form: Form, field: Field, answers: Mapping[int, Answer]) -> list[int]:
    """List the misfits as they will be once a parent's new value is listed. An undo must work out the same again."""
    parent = field.choices.parent
    if parent is None or not answers.get(parent) or parent_values(form, field, answers) is not None:
        return misfits(form, field, answers)
    chosen = field.choices.ids_in(field.current(answers.get(field.id))) or ()
    return [value_id for value_id in chosen if not field.choices.fits(value_id, ())]


def has_nothing_to_offer(form: Form, field: Field, answers: Mapping[int, Answer]) -> bool:
    """Tell whether a dependent list has no value under the answer to its parent."""
    parents = parent_values(form, field, answers)
    return parents is not None and field.choices.has_nothing_under(parents)


def proposals(records: Records) -> list[ParentProposal]:
    """For each field without a parent, the one that narrows its list most, if any does."""
    found: dict[int, ParentProposal] = {}
    for parent, child in permutations(
        sorted(records.form.choice_fields, key=lambda field: len(field.choices.on_offer)), 2
    ):
        if (
            parent.kind is Kind.SINGLE
            and child.choices.parent is None
            and len(child.choices.on_offer) > len(parent.choices.on_offer)
        ):
            # A value that was used once cannot help standing with one parent, so it is no evidence.
            pairs = _pairs(records, parent, child).values()
            repeated = [parents for parents in pairs if parents.total() > 1]
            usual = Counter[int]()
            for parents in repeated:
                usual.update(dict(parents.most_common(1)))
            cases = sum(parents.total() for parents in repeated)
            enough = cases >= max(_FEWEST_CASES, sum(parents.total() for parents in pairs) / 2)
            if enough and usual.total() >= _LEAST_PURITY * cases and max(usual.values()) < 0.9 * cases:
                found[child.id] = ParentProposal(parent.id, child.id, usual.total() / cases)
    return list(found.values())


def belonging(records: Records, parent: Field, child: Field) -> dict[int, frozenset[int]]:
    """What `Choices.under` holds: the parents that each value was used with, but for rare slips."""
    return {
        value_id: frozenset(each for each, count in parents.items() if count >= _SLIP_SHARE * max(parents.values()))
        for value_id, parents in _pairs(records, parent, child).items()
    }


def _pairs(records: Records, parent: Field, child: Field) -> dict[int, Counter[int]]:
    """For each of the child's values, how often it stands with each of the parent's."""
    pairs: dict[int, Counter[int]] = defaultdict(Counter)
    for (above, below), count in Counter(zip(records.value_ids(parent), records.value_ids(child), strict=True)).items():
        for value_id in below if above and below else ():
            pairs[value_id].update(dict.fromkeys(above, count))
    return pairs
