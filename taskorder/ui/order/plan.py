"""The rules and the order that a person is trying. The address keeps them, so they outlast a reload.

Rules are kept as changes to the form's own. So a rule that someone else adds meanwhile is never undone by adopting.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Final, Literal, TypeAlias

from taskorder.errors import InputError
from taskorder.forms.form import Form
from taskorder.forms.settings import Place, Rule
from taskorder.ordering import rules
from taskorder.ui import findings, frame
from taskorder.workspace.forms import StoredForm

BEST: Final = "best"
Tried: TypeAlias = Sequence[int] | Literal["best"]
"""Field ids, or the solver's order under whatever the rules are. No ids stand for the form's order."""

_ADDED, _REMOVED, _ORDER = "with", "without", "order"
_RULE = re.compile(rf"([0-9]{{1,6}})-({'|'.join(Place)})-([0-9]{{1,6}})")


def ruled_form(stored: StoredForm) -> Form:
    """Return the form under the rules that are tried. Added ones that it no longer has room for are given up."""
    form = stored.form
    kept = tuple(rule for rule in form.rules if rule not in _recall_rules(form, _REMOVED))
    ruled = replace(form, rules=tuple(dict.fromkeys([*kept, *_recall_rules(form, _ADDED)])))
    try:
        rules.constraints_of(ruled)
    except InputError as error:
        frame.problem(f"The rules that you were trying no longer fit the form, and are taken back. {error}")
        findings.remember(_ADDED, "")
        return replace(form, rules=kept)
    return ruled


def tried_order(stored: StoredForm, ruled: Form, best: list[int]) -> list[int]:
    written = findings.recall(_ORDER, "")
    if written == BEST:
        return best
    return rules.mended(ruled, [*map(int, re.findall("[0-9]{1,6}", written))] or stored.order)


def try_order(order: Tried) -> None:
    findings.remember(_ORDER, BEST if order == BEST else ".".join(map(str, order)))


def try_rules(stored: StoredForm, wished: Sequence[Rule]) -> None:
    own = stored.form.rules
    _remember_rules(_ADDED, (rule for rule in wished if rule not in own))
    _remember_rules(_REMOVED, (rule for rule in own if rule not in wished))


def forget() -> None:
    for name in (_ADDED, _REMOVED, _ORDER):
        findings.remember(name, "")


def _recall_rules(form: Form, name: str) -> list[Rule]:
    """Leave out those that name a field that is no step any more."""
    steps = {field.id for field in form.step_fields}
    written = _RULE.findall(findings.recall(name, ""))
    found = (Rule(int(field), Place(place), int(other)) for field, place, other in written)
    return [rule for rule in found if steps.issuperset(rule.field_ids)]


def _remember_rules(name: str, tried: Iterable[Rule]) -> None:
    findings.remember(name, ".".join(f"{rule.field}-{rule.place}-{rule.other}" for rule in tried))
