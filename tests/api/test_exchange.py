from contextlib import closing

import pytest

from taskorder.workspace import Workspace, backups, records
from taskorder.workspace.updates import feed
from tests.support.faults import Faults
from tests.support.tickets import CREW, Tickets

FORM = "/api/v1/forms/tickets"


@pytest.fixture
def tickets(workspace):
    return Tickets(workspace)


def put(client, ticket, **values):
    return client.put(f"{FORM}/records/{ticket}", json={"values": values})


def changes(client, since=None, limit=100):
    """Every page, and the last cursor."""
    found = []
    while True:
        page = client.get(f"{FORM}/changes", params={"since": since, "limit": limit}).json()
        found += page["changes"]
        since = page["cursor"]
        if not page["more"]:
            return found, since


def test_putting_adds_then_leaves_then_changes(client, tickets):
    replies = [put(client, "A/7", crew=crew).json() for crew in ("Red", "Red", "Blue")]
    assert [reply["outcome"] for reply in replies] == ["added", "left", "changed"]
    assert tickets.crews()["A/7"] == ["Blue"]


def test_putting_names_the_answers_that_were_given_here(client, tickets):
    tickets.correct("T-1", ["Red"])
    assert (put(client, "T-1", crew="Gold").json()["clashes"], tickets.crews()["T-1"]) == (["crew"], ["Red"])


def test_another_id_in_the_body_is_refused(client, tickets):
    assert client.put(f"{FORM}/records/T-1", json={"values": {"ticket": "T-2"}}).status_code == 422


def test_a_form_without_an_id_says_so(client):
    assert "no id field" in client.put("/api/v1/forms/repairs/records/1", json={"values": {}}).json()["detail"]


def test_queueing_twice_queues_once(client, tickets):
    sent = {"records": [{"values": {"ticket": ticket}} for ticket in ("T-1", "T-2", "T-20", "T-20")]}
    assert [client.post(f"{FORM}/queue", json=sent).json()["queued"] for _ in range(2)] == [2, 0]


@pytest.mark.parametrize("limit", [1, 100])
def test_changes_since_a_cursor_include_deletions(client, tickets, limit):
    tickets.add("T-20,N,Red")
    first, cursor = changes(client, limit=limit)
    tickets.undo()
    tickets.correct("T-1", ["Red"])
    put(client, "T-21")
    later, cursor = changes(client, cursor, limit)
    told = [(record["values"]["ticket"], record["deleted"], record["given_here"]) for record in later]
    assert (len(first), told) == (13, [("T-20", True, []), ("T-1", False, ["crew"]), ("T-21", False, [])])
    assert changes(client, cursor)[0] == []


def put_if(client, tag, ticket, **values):
    return client.put(f"{FORM}/records/{ticket}", json={"values": values}, headers={"If-Match": tag})


def enqueue(client, key, site):
    return client.post(
        f"{FORM}/queue", json={"records": [{"values": {"site": site}}]}, headers={"Idempotency-Key": key}
    )


def test_posting_an_id_that_is_in_use_is_refused(client, tickets):
    reply = client.post(f"{FORM}/records", json={"values": {"ticket": "T-1", "crew": "Red"}})
    assert (reply.status_code, tickets.crews()["T-1"]) == (409, ["Blue"])


def test_a_repeated_post_gets_its_first_reply_though_the_id_is_now_in_use(client, tickets):
    sent = {"json": {"values": {"ticket": "T-20"}}, "headers": {"Idempotency-Key": "a"}}
    first, second = (client.post(f"{FORM}/records", **sent) for _ in range(2))
    assert (second.status_code, second.json()) == (201, first.json())


def test_a_repeated_key_queues_nothing_and_gets_the_first_reply(client, tickets):
    replies = [enqueue(client, "a", "N").json() for _ in range(2)]
    assert (replies, client.get(FORM).json()["queued"]) == ([{"queued": 1, "left": 0}] * 2, 1)


def test_a_key_cannot_queue_other_records(client, tickets):
    assert [enqueue(client, "a", site).status_code for site in "NS"] == [200, 409]


def test_a_form_counts_the_queued_records_that_are_not_finished(client, tickets):
    for key in "abc":
        enqueue(client, key, "N")
    tickets.save(tickets.claim(), {CREW: ["Red"]})
    tickets.claim()
    assert client.get(FORM).json()["queued"] == 2


def test_an_empty_list_clears_a_field(client, tickets):
    put(client, "T-1", crew=[])
    assert tickets.crews()["T-1"] == []


@pytest.mark.parametrize("blank", [None, ""])
def test_another_blank_changes_nothing(client, tickets, blank):
    assert put(client, "T-1", crew=blank).json()["outcome"] == "left"


def test_the_etag_of_one_put_is_the_if_match_of_the_next(client, tickets):
    tag = put(client, "T-1", crew="Red").headers["ETag"]
    assert (tag, put_if(client, tag, "T-1", crew="Blue").headers["ETag"]) == ('"2"', '"3"')


def test_a_put_to_an_outdated_version_stores_nothing(client, tickets):
    tickets.correct("T-1", ["Red"])
    assert (put_if(client, '"1"', "T-1", crew="Gold").status_code, tickets.crews()["T-1"]) == (412, ["Red"])


def test_a_put_to_the_latest_version_replaces_a_persons_answer(client, tickets):
    tickets.correct("T-1", ["Red"])
    assert (put_if(client, '"2"', "T-1", crew="Gold").json()["clashes"], tickets.crews()["T-1"]) == ([], ["Gold"])


@pytest.mark.parametrize("tag", ['"1"', "*"])
def test_a_put_with_if_match_adds_no_record(client, tickets, tag):
    assert put_if(client, tag, "T-20", crew="Red").status_code == 412


def test_putting_names_the_answers_that_no_longer_apply(client, workspace):
    Faults(workspace).put("T-1", state="fixed", cause="Wear")
    reply = client.put("/api/v1/forms/faults/records/T-1", json={"values": {"state": "open"}})
    assert reply.json()["cleared"] == ["cause"]


def test_a_deleted_record_is_listed_by_its_ids_alone(client, workspace, tickets):
    _, cursor = changes(client)
    record = tickets.record("T-1")
    records.set_deleted(workspace, tickets.id, record, True, None)
    [listed], _ = changes(client, cursor)
    assert (listed["id"], listed["deleted"], listed["values"]) == (record.id, True, {"ticket": "T-1"})


def test_a_cursor_from_the_other_side_of_a_restore_is_gone(client, workspace, tickets, tmp_path):
    backups.back_up(workspace, tmp_path / "backup.db")
    with closing(Workspace(tmp_path / "restored")) as restored:
        backups.restore(restored, tmp_path / "backup.db")
        cursor = feed.changes_since(restored, tickets.id, None, 100).bookmark
    assert client.get(f"{FORM}/changes", params={"since": str(cursor)}).status_code == 410
