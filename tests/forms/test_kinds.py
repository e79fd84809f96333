import pytest

from taskorder.errors import InputError
from taskorder.forms.choices import Choices
from taskorder.forms.code_list import CodeList
from taskorder.forms.dates import Calendar
from taskorder.forms.field import Field
from taskorder.forms.kinds import KINDS, Kind

PARTS = Choices(values=("Pump", "Seal", "Gasket", "Belt"), merged={2: 1}, retired=frozenset([3]))
MANY = Field(0, "parts", Kind.MULTI, choices=PARTS)
ONE = Field(0, "part", Kind.SINGLE, choices=PARTS)
TEXT = Field(0, "note", Kind.TEXT, choices=PARTS)  # it was a list once
CODED = ONE.with_choices(code_list=CodeList(listed=(0, 1), parents={1: 0}), lowest_only=True)


def test_every_kind_has_its_object():
    assert KINDS.keys() == set(Kind)


@pytest.mark.parametrize(
    ("field", "given", "answer"),
    [
        (MANY, [" pump", "Hose ", "HOSE", ""], (0, "Hose")),
        (MANY, [1], ("1",)),
        (MANY, "", ()),
        (MANY, float("nan"), None),
        (ONE, ["Seal", "Gasket"], (1,)),
        (TEXT, " Pump ", " Pump "),
        (TEXT, [], ""),
    ],
)
def test_what_a_caller_gives_becomes_an_answer(field, given, answer):
    assert field.parse(given) == answer


@pytest.mark.parametrize(
    ("field", "given", "message"),
    [(ONE, ["Pump", "Hose"], "takes one value"), (TEXT, ["a", "b"], "one text"), (MANY, [["a"]], "must be text")],
)
def test_an_answer_of_the_wrong_shape_is_refused(field, given, message):
    with pytest.raises(InputError, match=message):
        field.parse(given)


@pytest.mark.parametrize(
    ("field", "stored", "now"),
    [
        (MANY, (2, 1), (1,)),
        (MANY, ("pump", "Hose"), (0, "Hose")),
        (MANY, "gasket", (1,)),
        (MANY, "Hose", ("Hose",)),
        (MANY, " ", ()),
        (MANY, (9,), (9,)),
        (ONE, (0, 1), (0, 1)),
        (TEXT, (0, 2, "Hose"), "Pump|Seal|Hose"),
        (TEXT, (), ""),
        (TEXT, None, None),
    ],
)
def test_a_stored_answer_follows_its_field(field, stored, now):
    assert field.current(stored) == now


def test_an_answer_is_shown_by_its_current_names():
    assert ONE.show((2, "Hose", 9)) == ["Seal", "Hose", "?"]


@pytest.mark.parametrize(
    ("field", "first", "second", "same"),
    [
        (MANY, (0, 2), ("seal", 0), True),
        (MANY, ("Hose",), ("hose",), True),
        (MANY, (0,), (0, 1), False),
        (MANY, None, (), False),
        (TEXT, " a\r\nb", "a\nb\n", True),
        (TEXT, "a", "A", False),
        (TEXT, (), " ", True),
        (TEXT, None, "", False),
    ],
)
def test_answers_are_compared_by_what_they_say(field, first, second, same):
    assert field.same(first, second) is same


@pytest.mark.parametrize(
    ("field", "answer", "message"),
    [
        (ONE, (0, 1), "takes one value"),
        (MANY, (0, 3), "is retired"),
        (CODED, (0,), "is a heading"),
        (MANY.with_choices(closed=True), ("Hose",), "only listed values"),
    ],
)
def test_a_problem_is_named(field, answer, message):
    assert message in field.problem(answer)


@pytest.mark.parametrize("answer", [None, (), (2,), ("pump",)])
def test_a_closed_list_takes_a_blank_and_any_spelling_of_its_values(answer):
    assert ONE.with_choices(closed=True).problem(answer) is None


@pytest.mark.parametrize(
    ("field", "answers"),
    [
        (Field(0, "n", Kind.NUMBER), ["-3", "9.5", "1,200", "n/a"]),
        (Field(0, "day", Kind.DATE, calendar=Calendar(date_format="%d.%m.%Y")), ["31.01.2026", "01.02.2026", "?"]),
        (TEXT, ["a", "T-9", "t-10"]),
        (MANY, [(3,), ("Hose",), (0,), (2,)]),
    ],
)
def test_answers_are_sorted_as_their_kind_has_it(field, answers):
    assert sorted(answers[1:] + answers[:1], key=field.sort_key) == answers
