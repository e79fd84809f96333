import uuid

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
            [Confirmation(uuid.uuid4().hex, at, chosen, preselected=ticks, seconds=seconds, replaces=replaces)],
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


def test_records_without_suggestions_measure_time_and_blind_acceptance(workspace):
    for number in range(20):
        enter(workspace, (CREW, ["Red"], ["Red"], 4 + number % 3))
    forms.edit_settings(workspace, REPAIRS, unaided_share=1)
    for number in range(20):
        assert usage.of_form(workspace, REPAIRS).experiment.seconds_saved is None
        enter(workspace, (CREW, [["Red", "Blue"][number % 2]], ["Red"], 9 + number % 3))
    found = usage.of_form(workspace, REPAIRS)
    assert (found.experiment.seconds_saved.value, found.experiment.blind_acceptance.value) == pytest.approx((5, 0.5))
    time, trust = usage_panels.findings(found)
    assert time.startswith("Suggestions save 5.0 seconds per record.")
    assert "may be accepting some ticks unchecked" in trust
