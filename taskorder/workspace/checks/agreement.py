"""How well a form's people agree, by field and by person."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from taskorder.changes.blind_checks import Pair, Recheck
from taskorder.changes.content import Origin
from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.spelling import value_key
from taskorder.scoring.agreement import Values, alpha, share
from taskorder.scoring.intervals import Estimate
from taskorder.store.checks import rechecks
from taskorder.team.person import Person, Role
from taskorder.workspace import Workspace, forms
from taskorder.workspace.analysis import usage
from taskorder.workspace.analysis.usage import Pace

MOST_RECORDS = 2_000
_MOST_CONFUSIONS = 20


@dataclass(frozen=True)
class FieldAgreement:
    field: Field
    compared: int
    agreed: Estimate
    alpha: Estimate | None


@dataclass(frozen=True)
class Confusion:
    """Two values that one person gave where the other gave the other. A blank name is "none"."""

    field: Field
    values: tuple[str, ...]
    times: int


@dataclass(frozen=True, kw_only=True)
class PersonFigures:
    name: str | None
    pace: Pace | None
    compared: int
    agreed: Estimate | None
    ruled_on: int
    overruled: int


@dataclass(frozen=True, kw_only=True)
class Agreement:
    records: int
    picked: int
    """Those among them that a lead picked, and that chance did not."""
    fields: list[FieldAgreement]
    confusions: list[Confusion]
    people: list[PersonFigures]


def of_form(workspace: Workspace, form_id: int, viewer: Person) -> Agreement:
    """A clerk gets only their own figures."""
    with workspace.reading() as transaction:
        form = forms.load(workspace, transaction, form_id).form
        answered = rechecks.answered(transaction, form_id, MOST_RECORDS)
    people = _people(form, answered, usage.paces(workspace, form_id))
    if not viewer.may_act_as(Role.ANALYST):
        own = [person for person in people if person.name == viewer.name]
        return Agreement(records=0, picked=0, fields=[], confusions=[], people=own)
    by_field = defaultdict(list)
    for pair in (pair for recheck in answered for pair in _comparable(recheck)):
        by_field[pair.field_id].append(pair)
    fields = [field for field in form.fields if field.id in by_field]
    confusions = [confusion for field in fields for confusion in _confusions(field, by_field[field.id])]
    return Agreement(
        records=len(answered),
        picked=sum(not recheck.is_random for recheck in answered),
        fields=[_of_field(field, by_field[field.id]) for field in fields],
        confusions=sorted(confusions, key=lambda confusion: -confusion.times)[:_MOST_CONFUSIONS],
        people=people,
    )


def _comparable(recheck: Recheck) -> list[Pair]:
    """A skipped field is no answer, and a coded one is no person's."""
    return [
        pair
        for pair in recheck.pairs
        if None not in (pair.first, pair.second) and pair.first_origin is not Origin.CODED
    ]


def _agrees(field: Field, pair: Pair) -> bool:
    """Two values may have been merged since."""
    return pair.agrees or field.same(pair.first, pair.second)


def _values(field: Field, answer: Answer) -> frozenset[str]:
    shown = field.show(answer) or ()
    return frozenset([value_key(shown)] if isinstance(shown, str) else field.choices.captions(list(shown)))


def _of_field(field: Field, pairs: Sequence[Pair]) -> FieldAgreement:
    units: list[list[Values]] = [
        [_values(field, pair.first), _values(field, pair.first if pair.agrees else pair.second)] for pair in pairs
    ]
    return FieldAgreement(
        field, len(pairs), share(sum(_agrees(field, pair) for pair in pairs), len(pairs)), alpha(units)
    )


def _confusions(field: Field, pairs: Sequence[Pair]) -> list[Confusion]:
    times: Counter[tuple[str, ...]] = Counter()
    for pair in (pair for pair in pairs if field.is_choice and not _agrees(field, pair)):
        first, second = _values(field, pair.first), _values(field, pair.second)
        times.update(tuple(sorted([one, other])) for one in first - second or [""] for other in second - first or [""])
    return [Confusion(field, values, count) for values, count in times.items()]


def _people(form: Form, answered: Sequence[Recheck], paces: dict[str | None, Pace]) -> list[PersonFigures]:
    agreed: dict[str | None, list[bool]] = defaultdict(list)
    overruled: dict[str | None, list[bool]] = defaultdict(list)
    for recheck in answered:
        comparable = _comparable(recheck)
        for pair in recheck.pairs:
            field = form.fields[pair.field_id]
            sides = [(recheck.holder, pair.second)]
            if pair.first_origin in (Origin.GIVEN, Origin.PASSED):
                sides.append((pair.first_author, pair.first))
            for name, answer in sides:
                agreed[name] += [_agrees(field, pair)] * (pair in comparable)
                if recheck.ruling and field.id in recheck.ruling:
                    overruled[name].append(not field.same(answer, recheck.ruling[field.id]))
    return [
        PersonFigures(
            name=name,
            pace=paces.get(name),
            compared=len(agreed[name]),
            agreed=share(sum(agreed[name]), len(agreed[name])) if agreed[name] else None,
            ruled_on=len(overruled[name]),
            overruled=sum(overruled[name]),
        )
        for name in sorted({*paces, *agreed}, key=lambda name: value_key(name or ""))
    ]
