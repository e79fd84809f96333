import uuid
from datetime import date

import pytest

from taskorder.ui.effort import usage_panels
from taskorder.workspace import forms, records
from taskorder.workspace.analysis import usage
from taskorder.workspace.filling import drafts
from taskorder.workspace.filling.drafts import Confirmation, Key
from tests.support import entering
from tests.support.entering import CREW, REPAIRS, REPORT, SYSTEM


def enter(workspace, *answers, record_id=None, save=True):
    """Each answer is (field, chosen, preselected, seconds)."""
    key = Key(REPAIRS, uuid.uuid4().hex, record_id=record_id)
    for at, chosen, ticks, seconds in answers:
        replaces = entering.shown(drafts.get(workspace, key)).get(at)
        draft = drafts.confirm(
            workspace,
            key,
            [
                Confirmation(
                    uuid.uuid4().hex,
                    at,
                    chosen,
                    preselected=ticks,
                    seconds=seconds,
                    replaces=replaces,
                    keys=2 * seconds,
                )
            ],
        )
    return entering.save(workspace, draft) if save else None


def test_only_the_first_entry_of_saved_records_counts(workspace):
    assert usage.of_form(workspace, REPAIRS).aided is None
    system, changed = (SYSTEM, ["Pump"], ["Pump"], 1), [(CREW, ["Red"], ["Red"], 1), (CREW, ["Blue"], ["Blue"], 2)]
    first = enter(workspace, (REPORT, "pump", [], 6), system, *changed)
    enter(workspace, system, (CREW, None, ["Red"], 3))
    enter(workspace, system, save=False)
    enter(workspace, (SYSTEM, ["Valve"], [], 99), record_id=first)
    enter(workspace, (SYSTEM, ["Valve"], [], 99), record_id=1)
    entering.submit(workspace, system="Pump")
    deleted = records.with_ids(workspace, REPAIRS, [enter(workspace, system)]).rows[0]
    records.set_deleted(workspace, REPAIRS, deleted, True, None)

    found = usage.of_form(workspace, REPAIRS)
    assert (found.aided.records, found.aided.accepted, found.aided.seconds) == (2, 2 / 3, (10 + 4) / 2)
    assert found.periods == [found.aided]
    assert usage_panels.findings(found)[0].startswith("Time saved has not been measured")


def test_blind_records_measure_what_suggestions_save_and_whether_people_follow_them(workspace):
    text = (REPORT, "pump leak found today", [], 1)
    for number in range(20):
        enter(workspace, text, (SYSTEM, ["Pump"], ["Pump"], 3 + number % 3))
    forms.edit_settings(workspace, REPAIRS, unaided_share=1)
    for number in range(20):
        assert usage.of_form(workspace, REPAIRS).experiment.seconds is None
        enter(workspace, text, (SYSTEM, ["Valve" if number == 19 else "Pump"], [], 8 + number % 3))
    found = usage.of_form(workspace, REPAIRS)
    trial = found.experiment
    assert (trial.seconds.saved.value, trial.keys.saved.value, trial.agreement.unaided.value) == (5, 10, 0.95)
    time, keys, *_ = usage_panels.findings(found)
    assert ("Suggestions save 5.0 (" in time, "10.0 (" in keys) == (True, True)


def test_following_is_the_share_of_wrong_ticks_that_are_accepted_when_seen():
    day = date(2026, 1, 1)
    entered = [usage._Entered(day, blind, 5, 6 if blind else 9, 10, None) for blind in (True, False) for _ in range(20)]
    trial = usage._experiment(entered)
    assert (trial.followed.value, trial.keys) == (pytest.approx(0.75), None)
    assert usage_panels.findings(usage.Usage(None, [], False, trial))[1].startswith("People follow wrong suggestions.")
