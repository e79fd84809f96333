"""Every save, correction, deletion and import teaches at once."""

import time
from contextlib import closing
from types import SimpleNamespace

from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, forms, importing, models, observing, records
from taskorder.workspace.filling import walking
from tests.support.entering import REPAIRS, REPORT, SYSTEM, answer, reopen, save, submit


def step(workspace):
    assistant = models.current(workspace, forms.get(workspace, REPAIRS))
    return assistant.start({"report": "turbine blade cracked"}).suggest("system")


def enter_turbines(workspace):
    words = ["cracked", "bent", "worn", "loose"]
    return [submit(workspace, report=f"turbine blade {word} again", system="Turbine") for word in words]


def chance_of_turbine(workspace):
    return next((each.probability for each in step(workspace).suggestions if each.value == "Turbine"), 0)


def test_a_new_value_is_ticked_after_a_few_saves(workspace):
    assert "Turbine" not in step(workspace).preselected
    enter_turbines(workspace)
    assert step(workspace).preselected == ["Turbine"]


def ticked_in(workspace, draft):
    return walking.as_entry(workspace, draft).suggest("system").preselected


def test_a_new_draft_has_learned_from_every_save(workspace):
    ticked_in(workspace, answer(workspace, "a" * 32, {REPORT: "turbine blade cracked"}))
    enter_turbines(workspace)
    assert ticked_in(workspace, answer(workspace, "b" * 32, {REPORT: "turbine blade cracked"})) == ["Turbine"]


def test_an_open_draft_learns_of_other_saves_after_a_short_while(workspace, monkeypatch):
    draft = answer(workspace, "a" * 32, {REPORT: "turbine blade cracked"})
    before = ticked_in(workspace, draft)
    for word in ["cracked", "bent", "worn", "loose"] * 2:
        submit(workspace, report=f"turbine blade {word}", system="Gearbox")
    assert ticked_in(workspace, draft) == before != ["Gearbox"]
    later = time.monotonic() + observing.STEADY_SECONDS
    monkeypatch.setattr(observing, "time", SimpleNamespace(monotonic=lambda: later))
    assert ticked_in(workspace, draft) == ["Gearbox"]


def test_an_open_draft_follows_a_change_of_the_form_at_once(workspace):
    ticked_in(workspace, answer(workspace, "a" * 32, {REPORT: "turbine blade cracked"}))
    enter_turbines(workspace)
    assert ticked_in(workspace, answer(workspace, "a" * 32, {})) == ["Turbine"]


def test_an_import_teaches(workspace):
    step(workspace)
    rows = "".join(f"turbine blade {number},Turbine\n" for number in range(6))
    importing.add_file(workspace, REPAIRS, importing.File("more.csv", f"report,system\n{rows}".encode()), ReadOptions())
    assert step(workspace).preselected == ["Turbine"]


def test_corrections_and_deletions_take_back_what_was_taught(workspace):
    record_ids = enter_turbines(workspace)
    assert chance_of_turbine(workspace) > 0.4
    for record_id in record_ids[:2]:
        save(workspace, answer(workspace, reopen(workspace, record_id), {SYSTEM: ["Motor"]}))
    for row in records.with_ids(workspace, REPAIRS, record_ids[2:]).rows:
        records.set_deleted(workspace, REPAIRS, row, True, None)
    assert chance_of_turbine(workspace) < 0.05


def test_another_process_comes_to_the_same_suggestions(workspace):
    for record_id in (enter_turbines(workspace)[0], 1):
        step(workspace)
        save(workspace, answer(workspace, reopen(workspace, record_id), {SYSTEM: ["Gearbox"]}))
    with closing(Workspace(workspace.location)) as other:
        assert {each.value: round(each.probability, 4) for each in step(other).suggestions} == {
            each.value: round(each.probability, 4) for each in step(workspace).suggestions
        }
