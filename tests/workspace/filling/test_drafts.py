from concurrent.futures import ThreadPoolExecutor

import pytest

from taskorder import TaskorderError
from taskorder.changes.content import Origin
from taskorder.entry import Suggestion
from taskorder.forms import edits
from taskorder.store import schema
from taskorder.workspace import forms, records
from taskorder.workspace.filling import drafts, walking
from taskorder.workspace.filling.drafts import Confirmation, Key
from tests.support.entering import (
    CREW,
    PART,
    REPAIRS,
    REPORT,
    SYMPTOMS,
    SYSTEM,
    answer,
    entered,
    key_of,
    latest,
    reopen,
    save,
    shown,
)


def table(workspace, which):
    with workspace.reading() as transaction:
        return transaction.execute(which.select()).all()


def test_a_saved_record_keeps_the_three_states(workspace):
    save(workspace, answer(workspace, "a", {REPORT: "pump", SYSTEM: ["pump"], SYMPTOMS: [], PART: None}))
    assert entered(workspace) == [{"report": "pump", "system": ["Pump"], "part": None, "symptoms": [], "crew": None}]
    assert drafts.unfinished(workspace, REPAIRS) == []


def test_what_was_offered_is_stored_with_what_was_chosen(workspace):
    offer = Confirmation(
        "t", CREW, ["Blue"], offered=[Suggestion("Red", 0.7), Suggestion("Blue", 0.3)], preselected=["Red"], seconds=1.5
    )
    crew = drafts.confirm(workspace, Key(REPAIRS, "a"), [offer]).form.field("crew")
    red, blue = crew.choices.value_id("Red"), crew.choices.value_id("Blue")
    [row] = table(workspace, schema.answers)
    assert (row.offered, row.preselected, row.chosen, row.seconds) == ([[red, 0.7], [blue, 0.3]], [red], [blue], 1.5)
    assert abs((schema.now() - row.answered_at).total_seconds()) < 60


def test_a_resent_answer_does_not_undo_a_later_one(workspace):
    first = Confirmation("first", CREW, ["Red"])
    drafts.confirm(workspace, Key(REPAIRS, "a"), [first, Confirmation("second", CREW, ["Blue"], replaces=["Red"])])
    assert shown(drafts.confirm(workspace, Key(REPAIRS, "a"), [first])) == {CREW: ["Blue"]}


def test_saving_many_times_at_once_makes_one_record(workspace):
    draft = answer(workspace, "a", {REPORT: "pump"})
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: save(workspace, draft), range(8)))) == 1
    assert len(entered(workspace)) == 1


def test_only_what_was_reviewed_is_saved(workspace):
    reviewed = answer(workspace, "a", {CREW: ["Red"]})
    answer(workspace, "a", {CREW: ["Blue"]})
    with pytest.raises(TaskorderError, match="another tab"):
        save(workspace, reviewed)
    assert entered(workspace) == []


def test_a_correction_is_a_new_version_and_the_old_one_is_kept(workspace):
    save(workspace, answer(workspace, "a", {REPORT: "pmup"}))
    correction = answer(workspace, "a", {REPORT: "pump"})
    assert entered(workspace)[0]["report"] == "pmup"
    save(workspace, correction)
    [row] = records.newest(workspace, REPAIRS, records.ENTERED, 9).rows
    assert (row.number, row.content.answers[REPORT]) == (2, "pump")
    assert [(row.version, row.answers[REPORT]) for row in table(workspace, schema.earlier_versions)] == [(1, "pmup")]


def test_discarding_a_correction_keeps_the_saved_answers(workspace):
    save(workspace, answer(workspace, "a", {REPORT: "pump"}))
    correction = answer(workspace, "a", {REPORT: "oops"})
    drafts.discard(workspace, key_of(correction))
    assert drafts.get(workspace, key_of(correction)).answers[REPORT] == "pump"
    assert drafts.unfinished(workspace, REPAIRS) == []


def test_a_new_value_joins_the_list_once_when_it_is_saved(workspace):
    first, second = answer(workspace, "a", {CREW: ["Green"]}), answer(workspace, "b", {CREW: ["GREEN"]})
    assert len(forms.get(workspace, REPAIRS).form.field("crew").choices.values) == 2
    save(workspace, first)
    save(workspace, second)
    assert [row["crew"] for row in entered(workspace)] == [["Green"], ["Green"]]
    offered = walking.as_entry(workspace, drafts.get(workspace, Key(REPAIRS, "c"))).suggest("crew").suggestions
    assert sorted(each.value for each in offered) == ["Blue", "Green", "Red"]


def test_a_draft_keeps_its_order(workspace):
    began = answer(workspace, "a", {REPORT: "pump"}).order
    forms.set_order(workspace, REPAIRS, began[::-1])
    assert drafts.get(workspace, Key(REPAIRS, "a")).order == began
    assert drafts.get(workspace, Key(REPAIRS, "b")).order == began[::-1]


def test_renaming_a_value_rewrites_no_record_and_no_model(workspace):
    save(workspace, answer(workspace, "a", {SYSTEM: ["Pump"]}))
    pump = forms.get(workspace, REPAIRS).form.field("system").choices.value_id("Pump")
    forms.edit_field(workspace, REPAIRS, SYSTEM, lambda field: edits.renamed(field, pump, "Pompe"))
    assert entered(workspace)[0]["system"] == ["Pompe"]
    assert walking.as_entry(workspace, answer(workspace, "b", {REPORT: "pump"})).suggest("system").preselected == [
        "Pompe"
    ]


def test_a_bad_answer_stores_nothing(workspace):
    with pytest.raises(TaskorderError, match="takes one value"):
        answer(workspace, "a", {REPORT: "pump", CREW: ["Red", "Blue"]})
    with pytest.raises(TaskorderError, match="nothing to save"):
        save(workspace, drafts.get(workspace, Key(REPAIRS, "a")))
    assert table(workspace, schema.drafts) == []


def test_a_passed_answer_is_marked_until_a_person_confirms_it(workspace):
    passed = Confirmation("t", CREW, ["Red"], passed=True)
    record_id = save(workspace, drafts.confirm(workspace, Key(REPAIRS, "a"), [passed]))
    save(workspace, answer(workspace, reopen(workspace, record_id), {REPORT: "pump"}))
    save(workspace, answer(workspace, reopen(workspace, record_id), {CREW: ["Red"]}))
    marks = [version.content.origin(CREW) for version in records.with_versions(workspace, REPAIRS, record_id)[1]]
    assert marks == [Origin.PASSED, Origin.PASSED, Origin.GIVEN]


def test_a_record_keeps_the_first_check_of_each_field(workspace):
    first = Confirmation("first", CREW, ["Red"], preselected=["Red"], confidence=0.9, check_weight=20)
    again = Confirmation("again", CREW, ["Blue"], replaces=["Red"], confidence=0.5, check_weight=1)
    draft = drafts.confirm(workspace, Key(REPAIRS, "a"), [first, again])
    [step] = latest(workspace, save(workspace, draft)).content.tested_steps
    assert step == (CREW, 0.9, [draft.form.fields[CREW].choices.value_id("Red")], 20)
