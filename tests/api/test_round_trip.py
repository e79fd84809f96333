"""The script in docs/api.md, run day after day between a mock tracker and the real server while both sides edit."""

import json
import re
import threading
import uuid
from contextlib import closing
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import unquote
from urllib.request import urlopen

import pytest

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset
from taskorder.forms.choices import Choices
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.store import keys
from taskorder.store import records as stored_records
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, backups, forms, importing, queue, records
from taskorder.workspace.changesets import committing
from tests.support.server import Server
from tests.support.tickets import CREW, Tickets

[SCRIPT] = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs" / "api.md").read_text(), re.S)
RELEASED_SCRIPT = Path(__file__).with_name("released_round_trip.txt").read_text()
"""As the docs first had it. Users still run their copies."""

FIELDS = (
    Field(0, "ticket", Kind.ID),
    Field(1, "state", Kind.SINGLE, choices=Choices(values=("open", "fixed"), closed=True)),
    Field(2, "crew", Kind.SINGLE, choices=Choices(values=("Red", "Blue", "Green"))),
    Field(3, "report", Kind.TEXT),
    Field(4, "resolution", Kind.TEXT, asked_last=True),
)


class Killed(BaseException):
    pass


class Tracker(BaseHTTPRequestHandler):
    def do_GET(self):
        tickets = self.server.tickets
        if self.path == "/tickets":
            listed = [dict(ticket) for ticket in tickets.values()]
            self.server.after_listing()
            self.reply(200, listed)
        else:
            self.reply(200, tickets[unquote(self.path.removeprefix("/tickets/"))])

    def do_PATCH(self):
        sent = json.loads(self.rfile.read(int(self.headers["content-length"])))
        name = unquote(self.path.removeprefix("/tickets/"))
        if name in self.server.locked:
            self.reply(409, "It is locked.")
            return
        self.server.tickets[name] |= sent
        self.server.patches.append((name, sent))
        self.reply(200, {})

    def reply(self, status, content):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


class Sync(Tickets):
    """A form of its own on the shared server, and its tracker."""

    def __init__(self, workspace, tracker, monkeypatch):
        self.workspace = workspace
        self.name = uuid.uuid4().hex
        form = Form(self.name, FIELDS)
        self.id = importing.create_empty(workspace, replace(form, settings=replace(form.settings, retrain_after=0))).id
        self.tracker = tracker
        self.monkeypatch = monkeypatch
        tracker.tickets, tracker.patches, tracker.locked = {}, [], set()
        tracker.after_listing = lambda: None
        monkeypatch.setenv("TRACKER_URL", f"http://127.0.0.1:{tracker.server_port}")

    def point_at(self, server):
        self.monkeypatch.setenv("FORM_URL", f"{server.url}/api/v1/forms/{self.name}")

    def edit_in_tracker(self, ticket, **values):
        new = {"ticket": ticket, "state": "open", "crew": None, "report": "It leaks", "resolution": ""}
        self.tracker.tickets.setdefault(ticket, new).update(values)

    def run(self, days=1, script=SCRIPT):
        for _ in range(days):
            exec(script, {})

    def queued(self):
        return queue.count_open(self.workspace, self.id)

    def crew_on_both_sides(self, ticket):
        return self.crews()[ticket], self.tracker.tickets[ticket]["crew"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("synced")) as started:
        yield started


@pytest.fixture(scope="module")
def tracker():
    with HTTPServer(("127.0.0.1", 0), Tracker) as listening:
        threading.Thread(target=listening.serve_forever, daemon=True).start()
        yield listening
        listening.shutdown()


@pytest.fixture
def sync(server, tracker, tmp_path, monkeypatch):
    """After the first day, T-1 waits for a crew, and T-2 has Blue."""
    monkeypatch.chdir(tmp_path)
    with closing(Workspace(server.home)) as workspace:
        made = Sync(workspace, tracker, monkeypatch)
        made.point_at(server)
        made.edit_in_tracker("T-1")
        made.edit_in_tracker("T-2", crew=["Blue"])
        made.run()
        yield made


@pytest.fixture
def answered(sync):
    """A person has given T-1 the crew Red, and the tracker does not know yet."""
    sync.save(sync.claim(), {CREW: ["Red"]})
    return sync


@pytest.fixture
def in_conflict(answered):
    answered.edit_in_tracker("T-1", crew=["Green"])
    answered.run(days=2)
    return answered


def test_an_answer_is_handed_back_once(answered):
    answered.run(days=3)
    assert answered.tracker.patches == [("T-1", {"crew": ["Red"]})]


def test_an_edit_in_the_tracker_during_a_run_is_not_overwritten(answered):
    answered.tracker.after_listing = lambda: answered.edit_in_tracker("T-1", crew=["Green"])
    answered.run(days=2)
    assert answered.crew_on_both_sides("T-1") == (["Red"], ["Green"])


def test_the_tracker_wins_when_it_changes_an_answer_that_it_has_seen(answered):
    answered.run()
    answered.edit_in_tracker("T-1", crew=["Green"])
    answered.run(days=2)
    assert (answered.crew_on_both_sides("T-1"), answered.conflicts()) == ((["Green"], ["Green"]), [])


def test_the_tracker_can_clear_an_answer_that_it_has_seen(answered):
    answered.run()
    answered.edit_in_tracker("T-1", crew=None)
    answered.run(days=2)
    assert (answered.crew_on_both_sides("T-1"), answered.queued()) == (([], None), 0)


def test_a_person_answers_anew_what_an_undone_coding_run_gave_the_tracker(sync):
    with sync.workspace.reading() as transaction:
        [waiting] = stored_records.with_keys(transaction, sync.id, [key := keys.id_key(sync.id, "T-1")])[key]
    red = sync.form.fields[CREW].choices.resolved(["Red"])
    coded = Change(record_id=waiting.id, answers={CREW: red}, finishes=True)
    committing.commit(sync.workspace, Changeset(form_id=sync.id, act=Act.CODING, author=None), [coded])
    sync.run(days=2)
    assert sync.tracker.tickets["T-1"]["crew"] == ["Red"]
    sync.undo(acts=[Act.CODING])
    sync.run(days=2)
    sync.save(sync.claim(), {CREW: ["Green"]})
    sync.run()
    assert (sync.crew_on_both_sides("T-1"), sync.conflicts()) == ((["Green"], ["Green"]), [])


def test_a_person_can_clear_the_trackers_answer(sync):
    sync.correct("T-2", [])
    sync.run(days=2)
    assert sync.tracker.patches == [("T-2", {"crew": []})]


def test_each_side_keeps_its_answer_while_they_conflict(in_conflict):
    assert in_conflict.crew_on_both_sides("T-1") == (["Red"], ["Green"])


def test_a_conflict_is_listed_once(in_conflict):
    assert in_conflict.conflicts() == [("T-1", ["Red"], ["Green"])]


def test_an_answer_that_a_lead_keeps_is_handed_back(in_conflict):
    in_conflict.settle(takes_imported=False)
    in_conflict.run(days=2)
    assert (in_conflict.tracker.patches, in_conflict.conflicts()) == ([("T-1", {"crew": ["Red"]})], [])


def test_an_answer_that_a_lead_takes_is_not_handed_back(in_conflict):
    in_conflict.settle(takes_imported=True)
    in_conflict.run(days=2)
    assert (in_conflict.tracker.patches, in_conflict.crews()["T-1"]) == ([], ["Green"])


def test_a_ticket_that_was_fixed_while_a_person_held_it_is_not_reopened(sync):
    draft = sync.claim()
    sync.edit_in_tracker("T-1", state="fixed")
    sync.run()
    sync.save(draft, {CREW: ["Red"]})
    sync.run(days=2)
    assert sync.tracker.tickets["T-1"]["state"] == "fixed"


def test_what_came_in_a_queue_file_is_not_handed_back(sync):
    file = importing.File("queue.csv", b"ticket,state,report\nT-3,open,It hums")
    importing.into(sync.workspace, sync.name, file, ReadOptions(), queue=True)
    for _ in range(2):
        sync.save(sync.claim(), {CREW: ["Red"]})
    sync.edit_in_tracker("T-3", state="fixed", report="It hums loudly")
    sync.run()
    assert dict(sync.tracker.patches)["T-3"] == {"crew": ["Red"]}


def test_an_empty_closing_text_queues_nothing(answered):
    answered.run()
    assert answered.queued() == 0


def test_a_lead_chooses_the_blanks_that_queue_a_ticket(answered):
    forms.edit_settings(answered.workspace, answered.id, queue_for=["resolution"])
    answered.edit_in_tracker("T-3", resolution="Sealed")
    answered.run()
    assert (answered.queued(), answered.claim().answers[0]) == (1, "T-2")


def test_a_deleted_record_stays_deleted_and_stops_nothing(answered):
    answered.correct("T-2", ["Green"])
    records.set_deleted(answered.workspace, answered.id, answered.record("T-1"), True, None)
    answered.run(days=2)
    assert (answered.crews(), answered.tracker.patches) == ({"T-2": ["Green"]}, [("T-2", {"crew": ["Green"]})])


def test_a_ticket_that_the_form_refuses_is_not_overwritten(answered):
    answered.edit_in_tracker("T-1", state="lost", crew=["Green"])
    answered.run()
    assert answered.tracker.patches == []


def test_an_answer_is_handed_back_once_the_form_takes_its_ticket_again(answered):
    for state in ("lost", "open"):
        answered.edit_in_tracker("T-1", state=state)
        answered.run()
    assert answered.tracker.patches == [("T-1", {"crew": ["Red"]})]


def test_an_answer_that_the_tracker_refused_is_offered_again_and_the_others_are_not(answered):
    answered.correct("T-2", ["Green"])
    answered.tracker.locked = {"T-1"}
    answered.run()
    answered.tracker.locked = set()
    answered.run(days=2)
    assert answered.tracker.patches == [("T-2", {"crew": ["Green"]}), ("T-1", {"crew": ["Red"]})]


def test_an_id_may_have_any_character(sync):
    sync.edit_in_tracker("A/7 #ü?", crew=["Blue"])
    sync.run()
    sync.correct("A/7 #ü?", ["Red"])
    sync.run(days=2)
    assert sync.tracker.patches == [("A/7 #ü?", {"crew": ["Red"]})]


@pytest.mark.parametrize("calls", range(1, 9))
def test_a_run_can_be_killed_after_any_call(answered, calls):
    made = []

    def open_and_die(*arguments, **options):
        made.append(reply := urlopen(*arguments, **options))
        if len(made) == calls:
            reply.close()
            raise Killed
        return reply

    with answered.monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr("urllib.request.urlopen", open_and_die)
        answered.run()
    answered.run(days=2)
    assert (answered.tracker.patches, answered.conflicts()) == ([("T-1", {"crew": ["Red"]})], [])


def test_after_a_restore_both_sides_come_together_again(answered, tmp_path):
    backups.back_up(answered.workspace, tmp_path / "backup.db")
    answered.run()
    answered.edit_in_tracker("T-3", crew=["Blue"])
    answered.run()
    with closing(Workspace(tmp_path / "restored")) as answered.workspace:
        backups.restore(answered.workspace, tmp_path / "backup.db")
        answered.correct("T-2", ["Green"])
        with Server(tmp_path / "restored") as server:
            answered.point_at(server)
            answered.run()
        assert answered.crews() == {name: ticket["crew"] for name, ticket in answered.tracker.tickets.items()}
    assert answered.tracker.patches == [("T-1", {"crew": ["Red"]}), ("T-2", {"crew": ["Green"]})]


def test_the_released_script_still_queues_a_ticket_and_hands_its_answer_back_once(answered):
    answered.run()
    Path("cursor.txt").unlink()
    answered.edit_in_tracker("T-3")
    answered.run(script=RELEASED_SCRIPT)
    answered.save(answered.claim(), {CREW: ["Green"]})
    answered.run(days=3, script=RELEASED_SCRIPT)
    assert (answered.tracker.patches[1:], answered.queued()) == ([("T-3", {"crew": ["Green"]})], 0)
