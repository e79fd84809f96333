"""Every save, correction, deletion and import teaches at once."""

from contextlib import closing

from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, forms, importing, models, records
from tests.support.entering import REPAIRS, SYSTEM, answer, reopen, save, submit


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
