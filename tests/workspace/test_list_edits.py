from dataclasses import replace

import pytest

from taskorder.changes.record import Selection
from taskorder.errors import InputError
from taskorder.forms import edits
from taskorder.forms.code_list import Code, Edition
from taskorder.forms.field import AnswerCheck, Field, Need
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic import building
from taskorder.workspace import field_edits, forms, lists, models, records
from tests.support.entering import CREW, REPAIRS, REPORT, submit
from tests.support.exports import table_of

CREWS = Edition("crews", (Code("Red", "Night shift"), Code("Blue", "Day shift")))


def field_of(workspace, field_id):
    return forms.get(workspace, REPAIRS).form.fields[field_id]


def found(workspace, **wanted):
    return records.count(workspace, REPAIRS, Selection(**wanted))


def rename(workspace, value, name):
    forms.edit_field(workspace, REPAIRS, CREW, lambda field: edits.renamed(field, edits.id_of(field, value), name))


@pytest.fixture
def coded(workspace):
    lists.load_edition(workspace, REPAIRS, [CREW], CREWS)
    return workspace


def test_renaming_a_code_changes_its_label_and_no_export(coded):
    before = list(table_of(coded, REPAIRS, records.EVERY).answers())
    rename(coded, "Red", "Graveyard watch")
    assert field_of(coded, CREW).choices.captions(["Red"]) == ["Red Graveyard watch"]
    assert list(table_of(coded, REPAIRS, records.EVERY).answers()) == before


def test_two_values_that_show_only_their_labels_cannot_get_the_same(coded):
    crew = field_of(coded, CREW)
    hidden = crew.with_choices(code_list=replace(crew.choices.code_list, hides_codes=True))
    with pytest.raises(InputError, match="merge them"):
        edits.renamed(hidden, edits.id_of(crew, "Red"), "day shift")


@pytest.mark.parametrize("words", ["graveyard", "watch GRAVE", "red graveyard"])
def test_the_search_finds_records_by_the_words_of_a_label(coded, words):
    rename(coded, "Red", "Graveyard watch")
    reds = found(coded, values=((CREW, edits.id_of(field_of(coded, CREW), "Red")),))
    assert found(coded, words=words) == reds > 0


@pytest.mark.both_databases
def test_a_word_may_stand_in_many_labels(workspace):
    many = tuple(Code(f"C{number}", f"Squad {number}") for number in range(1500))
    lists.load_edition(workspace, REPAIRS, [CREW], Edition("crews", (*many, Code("Red", "Squad of the night"))))
    assert found(workspace, words="squad pump") == found(workspace, words="red pump") > 0


def test_a_condition_is_worded_with_labels(coded):
    form = forms.get(coded, REPAIRS).form
    form = form.with_field(replace(form.fields[CREW], label="Who came"))
    assert building.in_words(form, "selected(${crew}, 'Red')") == "“Who came” is “Red Night shift”"


def test_an_edition_that_lists_a_merged_code_again_brings_it_back(coded):
    lists.load_edition(coded, REPAIRS, [CREW], Edition("second", CREWS.codes[1:]), [("Red", "Blue")])
    assert field_of(coded, CREW).choices.merged
    lists.load_edition(coded, REPAIRS, [CREW], replace(CREWS, name="third"))
    assert len(field_of(coded, CREW).choices.on_offer) == 2


def test_a_required_closed_list_keeps_a_value(coded):
    forms.edit_field(coded, REPAIRS, CREW, lambda field: replace(field, need=Need.REQUIRED))
    with pytest.raises(InputError, match="no value to pick"):
        forms.edit_field(coded, REPAIRS, CREW, lambda field: edits.retired(field, field.choices.on_offer))


def test_a_range_that_nothing_lies_in_is_refused(workspace):
    hours = replace(field_of(workspace, REPORT), kind=Kind.NUMBER)
    assert building.within(hours, "9", "24") == ". >= 9 and . <= 24"
    with pytest.raises(InputError, match="at least 24 and at most 0"):
        building.within(hours, "24", "0")


def test_only_the_very_same_clause_is_a_repeat():
    condition = "${hours} >= 10 or ${cost} = 1"
    assert [building.has_clause(condition, f"${{hours}} >= {least}") for least in (1, 10)] == [False, True]


def test_prose_does_not_become_a_number(workspace):
    with pytest.raises(InputError, match="would not fit"):
        field_edits.set_kind(workspace, REPAIRS, REPORT, Kind.NUMBER)


@pytest.fixture
def tags(workspace):
    """The id of a field that was typed in two records, and is a list now."""
    forms.edit(workspace, REPAIRS, lambda form: edits.add_field(form, "tags", Kind.TEXT))
    for typed in ("noise|safety", "Safety"):
        submit(workspace, report="hum", tags=typed)
    field_edits.set_kind(workspace, REPAIRS, CREW + 1, Kind.MULTI)
    return CREW + 1


def test_a_text_that_becomes_a_list_is_split(workspace, tags):
    shown = [
        [value.lower() for value in row["tags"]] for row in records.load(workspace, REPAIRS, records.ENTERED).answers()
    ]
    assert shown == [["noise", "safety"], ["safety"]]


def test_its_old_answers_are_found_as_new_ones_are(workspace, tags):
    submit(workspace, report="hum", tags=["safety"])
    assert found(workspace, values=((tags, edits.id_of(field_of(workspace, tags), "safety")),)) == 3


def test_it_cannot_then_take_one_value(workspace, tags):
    with pytest.raises(InputError, match="several values"):
        field_edits.set_kind(workspace, REPAIRS, tags, Kind.SINGLE)


@pytest.mark.parametrize("first_kind", [Kind.TEXT, Kind.SINGLE])
def test_a_list_of_one_that_comes_to_take_several_is_split(workspace, first_kind):
    forms.edit(workspace, REPAIRS, lambda form: edits.add_field(form, "tags", first_kind))
    for given in ("noise|safety", "safety"):
        submit(workspace, report="hum", tags=given)
    for kind in (Kind.SINGLE, Kind.MULTI):
        field_edits.set_kind(workspace, REPAIRS, CREW + 1, kind)
    entered = records.load(workspace, REPAIRS, records.ENTERED).answers()
    assert [sorted(row["tags"]) for row in entered] == [["noise", "safety"], ["safety"]]
    assert found(workspace, values=((CREW + 1, edits.id_of(field_of(workspace, CREW + 1), "safety")),)) == 2


def test_values_that_share_a_label_have_captions_of_their_own(coded):
    choices = field_of(coded, CREW).choices
    twins = replace(choices.code_list, hides_codes=True, labels=dict.fromkeys(choices.code_list.labels, "Shift"))
    assert replace(choices, code_list=twins).captions(["Red", "Blue"]) == ["Shift (Red)", "Shift (Blue)"]


def test_fields_that_share_a_label_have_captions_of_their_own():
    fields = tuple(Field(at, name, Kind.TEXT, label="Other") for at, name in enumerate(("q1", "q2")))
    assert Form("f", fields).captions == ["Other (q1)", "Other (q2)"]


def test_a_code_that_was_merged_by_hand_comes_back_too(coded):
    red, blue = (edits.id_of(field_of(coded, CREW), code) for code in ("Red", "Blue"))
    forms.edit(coded, REPAIRS, lambda form: edits.merge(form, CREW, [red], blue))
    lists.load_edition(coded, REPAIRS, [CREW], CREWS)
    assert red in field_of(coded, CREW).choices.on_offer


@pytest.mark.parametrize(("kind", "low", "high"), [(Kind.NUMBER, "-2", "-5"), (Kind.DATE, "2026-02-01", "2026-01-01")])
def test_a_bound_that_leaves_no_room_beside_another_check_is_refused(kind, low, high):
    field = edits.add_field(Form("f", ()), "when", kind).fields[0]
    bounded = field.with_logic(checks=(AnswerCheck(building.within(field, low, ""), ""),))
    with pytest.raises(InputError, match=f"at least {low} and at most {high}"):
        building.within(bounded, "", high)


def chances(workspace, name):
    step = models.current(workspace, forms.get(workspace, REPAIRS)).start({"report": "pump"}).suggest(name, k=None)
    return [suggestion.probability for suggestion in step.suggestions], step.preselected


def close_and_require(workspace, field_id):
    forms.edit_field(
        workspace, REPAIRS, field_id, lambda field: replace(field, need=Need.REQUIRED).with_choices(closed=True)
    )


def test_a_new_required_question_is_a_toss_and_one_record_does_not_settle_it(workspace):
    forms.edit(workspace, REPAIRS, lambda form: edits.add_field(form, "urgent", Kind.SINGLE, ["Yes", "No"]))
    close_and_require(workspace, CREW + 1)
    assert chances(workspace, "urgent") == ([0.5, 0.5], [])
    submit(workspace, report="valve", urgent="Yes")
    (yes, no), ticked = chances(workspace, "urgent")
    assert (0.5 < yes < 0.8, yes + no, ticked) == (True, pytest.approx(1), ["Yes"])


def test_a_closed_lists_probabilities_add_up_and_leave_a_new_value_a_chance(workspace):
    forms.edit_field(workspace, REPAIRS, CREW, lambda field: edits.with_values(field, ["Green"]))
    close_and_require(workspace, CREW)
    probabilities, _ = chances(workspace, "crew")
    assert (sum(probabilities), min(probabilities) > 0) == (pytest.approx(1), True)
