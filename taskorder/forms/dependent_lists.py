"""Finding dependent lists in past records: a part that always goes with one system."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import permutations

from taskorder.forms.form import Field, Kind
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


def proposals(records: Records) -> list[ParentProposal]:
    """For each field without a parent, the one that narrows its list most, if any does."""
    found: dict[int, ParentProposal] = {}
    for parent, child in permutations(sorted(records.form.choice_fields, key=lambda field: len(field.on_offer)), 2):
        if parent.kind is Kind.SINGLE and child.parent is None and len(child.on_offer) > len(parent.on_offer):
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
    """What `Field.under` holds: the parents that each value was used with, but for rare slips."""
    return {
        value_id: frozenset(each for each, count in parents.items() if count >= _SLIP_SHARE * max(parents.values()))
        for value_id, parents in _pairs(records, parent, child).items()
    }


def _pairs(records: Records, parent: Field, child: Field) -> dict[int, Counter[int]]:
    """For each of the child's values, how often it stands with each of the parent's."""
    pairs: dict[int, Counter[int]] = defaultdict(Counter)
    for (above, below), count in Counter(
        zip(records.columns[parent.id], records.columns[child.id], strict=True)
    ).items():
        for value_id in below if above and below else ():
            pairs[value_id].update(dict.fromkeys(above, count))
    return pairs
