import pytest

from taskorder.workspace import forms, models
from taskorder.workspace.filling import drafts, saving, walking
from taskorder.workspace.filling.drafts import Confirmation, Key
from taskorder.workspace.filling.walking import Passing
from tests.support.entering import CREW, PART, REPAIRS, REPORT, SYMPTOMS, SYSTEM, answer, key_of, reopen


@pytest.fixture
def draft(workspace, monkeypatch):
    """The text tells the system and the symptoms. The crew is a toss-up, and tells the part."""
    monkeypatch.setattr(walking, "SPOT_CHECK_SHARE", 0)
    forms.set_order(workspace, REPAIRS, [SYSTEM, CREW, PART, SYMPTOMS])
    return answer(workspace, "a", {REPORT: "pump leak found during night shift"})


def outlook(workspace, draft, passing=Passing.SURE):
    return walking.look_ahead(walking.assistant_of(workspace, draft), draft, passing, {})


def test_every_open_field_is_proposed_and_none_is_passed_by_default(workspace, draft):
    found = outlook(workspace, draft, Passing.NONE)
    assert (list(found.proposed), found.passed) == ([SYSTEM, CREW, PART, SYMPTOMS], {})


def test_sure_answers_are_passed_up_to_the_first_doubt(workspace, draft):
    assert list(outlook(workspace, draft).passed) == [SYSTEM]
    assert list(outlook(workspace, answer(workspace, draft, {CREW: ["Blue"]})).passed) == [SYSTEM, PART, SYMPTOMS]


def test_a_passed_answer_follows_a_change_of_the_text(workspace, draft):
    changed = answer(workspace, draft, {REPORT: "valve leak found during night shift"})
    assert outlook(workspace, changed).passed[SYSTEM].preselected == ["Valve"]


def test_a_spot_check_is_a_stop_that_stands_for_the_passed_ones(workspace, draft, monkeypatch):
    monkeypatch.setattr(walking, "SPOT_CHECK_SHARE", 0.05)
    monkeypatch.setattr(drafts, "lot", lambda *_: 0.01)
    found = outlook(workspace, draft)
    assert (found.passed, walking.check_weight(draft, found, Passing.SURE, SYSTEM)) == ({}, 20)


def test_a_visit_to_a_passed_field_checks_nothing(workspace, draft):
    assert walking.check_weight(draft, outlook(workspace, draft), Passing.SURE, SYSTEM) is None


def test_a_correction_checks_nothing(workspace):
    correction = reopen(workspace, 1)
    assert walking.check_weight(correction, outlook(workspace, correction), Passing.NONE, SYSTEM) is None


def test_failed_spot_checks_stop_a_field_from_being_passed(workspace, draft):
    for number in range(4):
        wrong = Confirmation("t", SYSTEM, ["Valve"], preselected=["Pump"], confidence=0.99, check_weight=20)
        checked = drafts.confirm(workspace, Key(REPAIRS, f"check {number}"), [wrong])
        saving.save(workspace, key_of(checked), checked.row.revision)
    assert models.sureness(workspace, forms.get(workspace, REPAIRS)).measured(0.95, SYSTEM).passed == 0
    assert SYSTEM not in outlook(workspace, draft).passed
