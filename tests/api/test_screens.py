import uuid

import pytest

from taskorder.forms import edits
from taskorder.workspace import field_edits, forms
from taskorder.workspace.backlog import reviewing
from tests.support.backlog import WHOLLY_SURE, enqueue
from tests.support.entering import PART, REPAIRS, REPORT, SYSTEM

DRAFT = f"/ui/drafts/{'d' * 32}"


@pytest.fixture
def step(client):
    return client.post(f"/ui/drafts/{'c' * 32}?form=1", json={"answers": [], "show": 1}).json()["step"]


def test_each_value_comes_with_its_search_key(step):
    assert step["searchKeys"][step["values"].index("Motor")] == "motor"


def test_a_list_of_words_has_numbered_rows(step):
    assert step["numbered"] is True


def test_a_long_list_is_sent_once_and_not_with_every_step(client, workspace):
    labels = [f"Part number {number}" for number in range(20_000)]
    forms.edit_field(workspace, REPAIRS, PART, lambda field: edits.with_values(field, labels))
    reply = client.post(f"/ui/drafts/{'c' * 32}?form={REPAIRS}", json={"show": PART})
    assert len(reply.content) < 10_000
    listed = client.post(f"/ui/values?form={REPAIRS}", json={"field": PART, "answer": None}).json()
    assert set(labels) < {label for label, _ in listed["values"]}


@pytest.mark.parametrize("given", [["Stem"], ["Impeller"], [], None])
def test_the_screen_that_is_prepared_is_the_one_that_follows(client, given):
    draft = f"/ui/drafts/{'c' * 32}"
    answer = {"field": PART, "answer": given, "preselected": ["Stem"]}
    ahead = client.post(f"{draft}/ahead?form={REPAIRS}", json=answer).json()
    sent = {"answers": [answer | {"token": "d" * 32}], "show": "next"}
    assert client.post(f"{draft}?form={REPAIRS}", json=sent).json() == ahead


def screen(client, show, **answers):
    fields = {"report": REPORT, "system": SYSTEM}
    sent = [{"token": uuid.uuid4().hex, "field": fields[name], "answer": given} for name, given in answers.items()]
    return client.post(f"{DRAFT}?form={REPAIRS}", json={"answers": sent, "show": show}).json()


def test_nothing_is_proposed_before_there_is_something_to_go_on(client):
    assert screen(client, "resume")["draft"]["proposed"] == {}
    assert screen(client, "next", report="pump leak")["draft"]["proposed"][str(SYSTEM)] == ["Pump"]


@pytest.mark.parametrize("report", ["pump leak", "something", "valve motor"])
def test_a_field_opens_with_what_the_record_so_far_proposes_for_it(client, report):
    for field_id, proposal in screen(client, "next", report=report)["draft"]["proposed"].items():
        assert screen(client, int(field_id))["step"]["preselected"] == proposal


def test_a_dependent_list_with_no_value_is_not_called_skipped(client, workspace):
    field_edits.set_parent(workspace, REPAIRS, PART, SYSTEM)
    forms.edit_field(workspace, REPAIRS, SYSTEM, lambda field: edits.with_values(field, ["Gearbox"]))
    assert screen(client, "review", system=["Gearbox"])["draft"]["nothingToPick"] == [PART]


@pytest.mark.parametrize(("field_id", "value"), [(REPORT, "pump"), (SYSTEM, "Not listed")])
def test_no_words_are_marked_for_a_text_or_a_new_value(client, field_id, value):
    assert client.post(f"{DRAFT}/words?form={REPAIRS}", json={"field": field_id, "value": value}).json() == []


def test_an_answer_that_was_turned_down_in_bulk_is_not_ticked(client, workspace):
    enqueue(workspace, WHOLLY_SURE)
    [[listed]] = reviewing.groups(workspace, REPAIRS, SYSTEM, None).values()
    reviewing.store(workspace, REPAIRS, reviewing.Verdict(SYSTEM, {}, [listed.task_id]), None)
    client.post(f"{DRAFT}/claim?form={REPAIRS}")
    assert screen(client, SYSTEM)["step"]["preselected"] == []
