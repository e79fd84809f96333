import uuid
from contextlib import ExitStack

import pytest

from taskorder.api import crowding, drafts
from taskorder.api.crowding import Crowd
from tests.support.entering import REPAIRS, REPORT, SYSTEM


def visit_at_once(crowd, draft_ids):
    with ExitStack() as stack:
        for draft_id in draft_ids:
            stack.enter_context(crowd.visit(draft_id))


@pytest.mark.parametrize(("draft_ids", "is_crowded"), [("aaaa", False), ("aab", False), ("abc", True)])
def test_it_takes_three_drafts_to_crowd_a_server(draft_ids, is_crowded):
    crowd = Crowd()
    visit_at_once(crowd, draft_ids)
    assert crowd.is_crowded == is_crowded


def test_a_crowd_passes(monkeypatch):
    monkeypatch.setattr(crowding, "CROWDED_FOR_SECONDS", 0)
    crowd = Crowd()
    visit_at_once(crowd, "abc")
    assert not crowd.is_crowded


@pytest.fixture
def crowd(monkeypatch):
    monkeypatch.setattr(crowding, "CROWDED_FOR_SECONDS", 600)
    monkeypatch.setattr(drafts, "crowd", Crowd())
    return drafts.crowd


def send_text(client, draft):
    answer = {"field": REPORT, "answer": "valve leak", "token": uuid.uuid4().hex}
    return client.post(f"/ui/drafts/{draft}?form={REPAIRS}", json={"answers": [answer], "show": "next"}).json()


def test_a_stuck_request_does_not_stop_the_next(client, crowd):
    with crowd.turn("stuck"):
        assert send_text(client, "a" * 32)["step"]["values"]


def test_a_crowded_server_answers_but_prepares_nothing(client, crowd):
    visit_at_once(crowd, "abc")
    assert send_text(client, "a" * 32)["step"]["values"]
    supposed = {"field": SYSTEM, "answer": ["Valve"]}
    assert client.post(f"/ui/drafts/{'a' * 32}/ahead?form={REPAIRS}", json=supposed).json() is None
