import pytest

from taskorder.errors import InputError
from taskorder.forms import edits
from taskorder.forms.choices import Choices
from taskorder.forms.dates import Calendar
from taskorder.forms.field import AnswerCheck, Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic import building, proposing
from taskorder.forms.logic.building import Relation
from taskorder.forms.logic.scope import Scope
from taskorder.forms.records import Records

ODD = """it's "odd" ${x}"""
FORM = Form(
    "form",
    (
        Field(0, "one", Kind.SINGLE, choices=Choices(values=("yes", "no", ODD))),
        Field(1, "many", Kind.MULTI, choices=Choices(values=("a", "b", "c d"))),
        Field(2, "n", Kind.NUMBER),
        Field(3, "day", Kind.DATE, calendar=Calendar(date_format="%d.%m.%Y")),
        Field(4, "last", Kind.SINGLE, choices=Choices(values=("x",))),
    ),
)
ANSWERS = {0: None, 1: (0, 2), 2: "1.250", 3: "03.04.2026"}


def asking_if(condition, form=FORM):
    return form.with_field(form.fields[4].with_logic(condition=condition))


@pytest.mark.parametrize(
    ("condition", "applies"),
    [
        ("${one} != 'yes'", True),
        ("${one} = ''", True),
        ("${one} < 1 or ${one} >= 1", False),
        ("selected(${many}, 'c d') and count-selected(${many}) = 2", True),
        ("selected(${many}, 'c')", False),
        ("${n} = 1.25", True),
        ("1 = 1 or 1 = 2 and 1 = 3", True),
        ("7 mod -2 = 1 and -7 div 2 = -3.5 and 2 + 3 * 4 = 14", True),
        ("round(2.5) = 3 and int(-1.9) = -1", True),
        ("${day} > date('2026-04-02') and ${day} - 1 = date('2026-04-02')", True),
        ("regex('123', '[0-9]{2}')", False),
        ("substr('survey', 1, 3) = 'ur' and coalesce(${one}, 'z') = 'z'", True),
    ],
)
def test_an_expression_means_what_it_does_in_odk(condition, applies):
    assert (4 not in Scope.finished(asking_if(condition), ANSWERS).closed) is applies


def test_a_condition_waits_for_an_open_field():
    assert Scope(asking_if("${one} = 'yes' and ${n} > 1"), {2: "2"}).waiting == {4}


def test_one_false_part_decides_without_waiting():
    assert Scope(asking_if("${one} = 'yes' and ${n} > 1"), {2: "0"}).closed == {4}


def test_a_condition_outlasts_the_renaming_of_its_value():
    form = asking_if("${one} = 'yes'", FORM.with_field(edits.renamed(FORM.fields[0], 0, "Certainly")))
    assert Scope(form, {0: (0,)}).applies_for_certain(4)


def test_a_built_condition_keeps_any_value_as_text():
    form = asking_if(building.clause(FORM.fields[0], Relation.IS, [ODD]))
    assert [Scope(form, {0: (value,)}).closed for value in (ODD, "no")] == [set(), {4}]


@pytest.mark.parametrize(
    ("field_id", "test", "good", "bad"),
    [
        (2, building.within(FORM.fields[2], "18", "120"), "120", "460"),
        (3, building.within(FORM.fields[3], "", "01.02.2026"), "02.01.2026", "02.02.2026"),
        (1, building.standing_alone(["a"]), (1, 2), (0, 1)),
        (1, building.never_together(["a", "b"]), (0, 2), (0, 1)),
    ],
)
def test_a_built_check_gives_its_message(field_id, test, good, bad):
    field = FORM.fields[field_id].with_logic(checks=(AnswerCheck(test, "No."),))
    scopes = (Scope(FORM.with_field(field), {field_id: answer}) for answer in (good, bad))
    assert [scope.complaint(field) for scope in scopes] == [None, "No."]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("${last} = 'x'", "circle"),
        ("${nope} = 1", "no field named"),
        ("${one} = yes", "neither a text"),
        ("__import__('os')", "not supported"),
        ("1 +", "cannot be read"),
        ("not(" * 200 + "1" + ")" * 200, "nested"),
        ("1 or " * 3000 + "1", "10,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_a_condition_that_cannot_work_is_refused(condition, message):
    with pytest.raises(InputError, match=message):
        edits.check(asking_if(condition))


def test_a_field_that_history_answers_only_after_one_value_gets_that_proposed():
    rows = [[(at % 2,), (at % 3,), "", "", () if at % 2 else (0,)] for at in range(60)]
    [found] = proposing.proposals(Records.from_rows(FORM, rows))
    assert (found.field, found.gate, found.values, found.answered_with) == (4, 0, ["yes"], 30)
