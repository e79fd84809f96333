"""The two rules that every walk shares: what may be passed, and what fits its parent."""

import pytest

from taskorder.forms import edits
from taskorder.forms.field import Field, Need
from taskorder.forms.kinds import Kind
from taskorder.suggesting.sureness import may_be_passed


@pytest.mark.parametrize(
    ("need", "is_ticked", "unsure", "expected"),
    [
        (Need.REQUIRED, True, False, True),
        (Need.OPTIONAL, False, False, True),
        (Need.OPTIONAL, False, True, False),
        (Need.REQUIRED_IF_APPLICABLE, False, False, False),
    ],
)
def test_none_is_passed_only_where_it_is_likely_and_allowed(need, is_ticked, unsure, expected):
    assert may_be_passed(Field(0, "part", Kind.SINGLE, need=need), is_ticked, unsure) is expected


@pytest.mark.parametrize("parents", [[], [0], [1], [0, 1]])
def test_the_suggester_offers_exactly_what_fits(assistant, parents):
    state = assistant.state
    parent, child = state.form.field("symptoms"), state.form.field("part")
    form = edits.with_parent(state.form, child.id, parent.id, {0: frozenset([0]), 1: frozenset([1]), 2: frozenset()})
    entry = state.adapted(form, state.field_ids).start({"symptoms": [parent.choices.values[at] for at in parents]})
    choices = form.field("part").choices
    fitting = {name for value_id, name in choices.names.items() if choices.fits(value_id, parents)}
    assert {suggestion.value for suggestion in entry.suggest("part", k=None).suggestions} == fitting
