import json

import pytest

from taskorder.forms import flat
from taskorder.forms.choices import Choices
from taskorder.forms.dates import Calendar
from taskorder.forms.field import AnswerCheck, Field, Logic
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind

FIELD = Field(
    0,
    "day",
    Kind.DATE,
    choices=Choices(values=("a", "b"), merged={1: 0}),
    calendar=Calendar(date_format="%d.%m.%Y"),
    logic=Logic(checks=(AnswerCheck(". > 0"),)),
)


@pytest.mark.parametrize("stored", [FIELD, Form("log", (FIELD,))])
def test_what_is_dumped_loads_the_same(stored):
    assert flat.load(type(stored), json.loads(json.dumps(flat.dump(stored)))) == stored


def test_a_dumped_field_has_its_attributes_side_by_side():
    assert flat.dump(FIELD).keys() >= {"name", "values", "date_format", "checks"}
