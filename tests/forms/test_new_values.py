"""Values that are not listed yet, and how they bear on dependent lists."""

import pytest

from taskorder.forms import edits
from taskorder.forms.choices import Choices
from taskorder.forms.dependent_lists import misfits, parent_values
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.models.layout import Layout

PART = Field(0, "part", Kind.MULTI, choices=Choices(values=("Seal", "Bolt"), parent=1, under={0: frozenset([0])}))
SYSTEM = Field(1, "system", Kind.SINGLE, choices=Choices(values=("Pump", "Fan")))
FORM = Form("repairs", (PART, SYSTEM))


@pytest.mark.parametrize(
    ("system", "values"), [((1,), (1,)), (("fan",), (1,)), ((), ()), (("Lift",), None), (None, None)]
)
def test_only_a_listed_answer_or_none_narrows_a_list(system, values):
    assert parent_values(FORM, PART, {1: system}) == values


@pytest.mark.parametrize(("system", "found"), [((0,), []), ((1,), [0]), (None, [])])
def test_a_value_under_another_parent_is_a_misfit(system, found):
    assert misfits(FORM, PART, {0: (0, 1, "Hose"), 1: system}) == found


def test_with_nothing_new_the_form_is_the_same_object():
    assert edits.with_listed(FORM, [("seal",), (0,)])[0] is FORM


def test_a_new_value_gets_the_next_id():
    assert edits.with_listed(FORM, [("Hose", 0)])[1] == ((2, 0), None)


def test_a_new_value_goes_under_a_parent_that_is_new_too():
    form, _ = edits.with_listed(FORM, [("Rope",), ("Lift",)])
    assert form.fields[0].choices.under[2] == {2}


def test_records_keep_a_value_that_is_only_a_label():
    assert list(Records.from_rows(FORM, [[("Hose", "seal"), "Lift"]]).rows()) == [(("Hose", 0), ("Lift",))]


def test_a_model_does_not_read_a_value_that_is_only_a_label():
    assert Layout.of(FORM).encode_rows([[("Hose", 1), ("Lift",)]]).indices.tolist() == [1]
