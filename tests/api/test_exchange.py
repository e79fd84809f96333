import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from json import dumps, loads
from pathlib import Path

import pytest

from taskorder.workspace import Workspace
from tests.support.server import Server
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
    assert [each["outcome"] for each in replies] == ["added", "left", "changed"]
    assert tickets.crews()["A/7"] == ["Blue"]


def test_putting_names_the_answers_that_were_given_here(client, tickets):
    tickets.correct("T-1", ["Red"])
    assert (put(client, "T-1", crew="Blue").json()["clashes"], tickets.crews()["T-1"]) == (["crew"], ["Red"])


def test_another_id_in_the_body_is_refused(client, tickets):
    assert client.put(f"{FORM}/records/T-1", json={"values": {"ticket": "T-2"}}).status_code == 422


def test_a_form_without_an_id_says_so(client):
    assert "no id field" in client.put("/api/v1/forms/repairs/records/1", json={"values": {}}).json()["detail"]


def test_queueing_twice_queues_once(client, tickets):
    sent = {"records": [{"values": {"ticket": each}} for each in ("T-1", "T-2", "T-20", "T-20")]}
    assert [client.post(f"{FORM}/queue", json=sent).json()["queued"] for _ in range(2)] == [2, 0]


@pytest.mark.parametrize("limit", [1, 100])
def test_changes_since_a_cursor_include_deletions(client, tickets, limit):
    tickets.add("T-20,N,Red")
    first, cursor = changes(client, limit=limit)
    tickets.undo()
    tickets.correct("T-1", ["Red"])
    put(client, "T-21")
    later, cursor = changes(client, cursor, limit)
    told = [(each["values"]["ticket"], each["deleted"], each["given_here"]) for each in later]
    assert (len(first), told) == (13, [("T-20", True, []), ("T-1", False, ["crew"]), ("T-21", False, [])])
    assert changes(client, cursor)[0] == []


class Tracker(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(list(self.server.tickets.values()))

    def do_PATCH(self):
        sent = loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.tickets[self.path.rpartition("/")[2]] |= sent
        self.reply({})

    def reply(self, content):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(dumps(content).encode())


def test_the_round_trip_in_the_docs_hands_an_answer_back(home, tmp_path, monkeypatch):
    [script] = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs" / "api.md").read_text(), re.S)
    tickets = Tickets(Workspace(home))
    with HTTPServer(("127.0.0.1", 0), Tracker) as tracker, Server(home) as server:
        tracker.tickets = {"T-20": {"ticket": "T-20", "site": "N", "crew": None}}
        threading.Thread(target=tracker.serve_forever, daemon=True).start()
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("FORM_URL", server.url + FORM)
        monkeypatch.setenv("TRACKER_URL", f"http://127.0.0.1:{tracker.server_port}")
        exec(script, {})
        tickets.save(tickets.claim(), {CREW: ["Red"]})
        for _ in range(2):
            exec(script, {})
        tracker.shutdown()
    assert (tracker.tickets["T-20"]["crew"], len(tickets.listed()), tickets.claim()) == (["Red"], 13, None)
