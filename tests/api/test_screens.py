import pytest

from taskorder.forms import edits
from taskorder.workspace import forms
from tests.support.entering import PART, REPAIRS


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


def test_the_screen_that_is_prepared_is_the_one_that_follows(client):
    draft = f"/ui/drafts/{'c' * 32}"
    answer = {"field": PART, "answer": ["Stem"]}
    ahead = client.post(f"{draft}/ahead?form={REPAIRS}", json=answer).json()
    sent = {"answers": [answer | {"token": "d" * 32}], "show": "next"}
    assert client.post(f"{draft}?form={REPAIRS}", json=sent).json() == ahead
