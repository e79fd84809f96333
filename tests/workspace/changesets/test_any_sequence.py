"""Every source, undos in any order and kills, in seeded random sequences, against a plain model of the records.

To search further: TASKORDER_TEST_SEEDS=100-200 pytest tests/workspace/changesets/test_any_sequence.py
"""

import logging
import os
import random
import uuid
from functools import partial
from typing import NamedTuple

import pytest

from taskorder.changes.changeset import ChangesetState
from taskorder.changes.content import Arrival
from taskorder.changes.record import Selection
from taskorder.changes.task import Standing
from taskorder.errors import ConflictError, InputError, OutdatedError
from taskorder.store import history
from taskorder.workspace import queue, records
from taskorder.workspace.backlog import coding, reviewing
from taskorder.workspace.changesets import conflicts, listing, reverting, staging
from taskorder.workspace.filling import drafts
from taskorder.workspace.filling.drafts import Draft, Key
from taskorder.workspace.updates import feed
from tests.support.faults import Faults, as_plain
from tests.support.plain_model import DECLARED, LISTS, NONE, RATE, SITES_OF_CREW, TEXTS, Change, Model, RefusedError

SEEDS = range(*map(int, os.environ.get("TASKORDER_TEST_SEEDS", "0-2").split("-")))
STEPS = 60
NAMES = TEXTS + LISTS


def tell(*details):
    """Add to the story that pytest shows with a failure."""
    logging.getLogger(__name__).warning(" ".join(map(str, details)))


class Tab(NamedTuple):
    """A draft that has its answers, and is not saved yet."""

    draft: Draft
    key: tuple
    seen: dict
    answers: dict
    passed: tuple = ()


class Team:
    """It does each thing both to the product and to the model."""

    def __init__(self, workspace, seed):
        self.workspace = workspace
        self.faults = Faults(workspace)
        self.model = Model()
        self.random = random.Random(seed)
        self.tickets = [f"T-{number}" for number in range(self.random.choice([3, 6, 12]))]
        self.acts = {}
        """The model's number for each listed changeset."""
        self.stored = {}
        """The product's records, by the model's keys."""
        self.keys = {}
        self.tabs = []
        self.files = set()
        self.mirror = {}
        self.cursor = None

    def step(self):
        weights = {
            self.import_file: 3,
            partial(self.import_file, is_for_queue=True): 2,
            self.put: 4,
            self.post: 1,
            self.post_to_the_queue: 2,
            self.enter: 1,
            self.correct: 4,
            self.claim: 1,
            self.save_a_tab: 2,
            self.code: 2,
            self.review: 2,
            self.settle: 2,
            self.delete_or_undelete: 1,
            self.undo: 5,
        }
        self.random.choices(list(weights), list(weights.values()))[0]()
        self.compare()
        self.follow_the_feed()

    def import_file(self, is_for_queue=False):
        rows = self.rows(6)
        if not is_for_queue:
            rows = [self.as_in_a_file(row, {name for own in rows for name in own}) for row in rows]
        if (content := repr([is_for_queue, rows])) in self.files:
            return
        self.files.add(content)
        number = self.begin("queue file" if is_for_queue else "file", rows)
        add = partial(self.faults.add, *map(self.with_a_wrong_cost, rows), queue=is_for_queue)
        keys = {row["ticket"]: self.model.holder(row["ticket"]) or (number, row["ticket"]) for row in rows}
        self.run_in_pieces(number, add, {keys[row["ticket"]]: Change(row) for row in rows})

    def put(self):
        [row] = self.rows(1, may_clear=True)
        key = self.model.holder(row["ticket"])
        if key and self.chance(0.3):  # as a sync does, once it has handed answers back
            row = {name: answer or NONE for name, answer in self.model.records[key].answers.items()}
        version = self.stored[key].number if key and self.chance(0.2) else None
        number = self.begin("put", row, version)
        if version and self.chance(0.2):
            with pytest.raises(OutdatedError):
                self.faults.put(version=version + 1, **row)
            return
        self.both(
            lambda: self.faults.put(version=version, **self.with_a_wrong_cost(row)),
            lambda: self.model.send(number, [row], has_seen_all=bool(version)),
        )

    def post(self):
        [row] = self.rows(1)
        number = self.begin("post", row)
        self.both(
            lambda: self.faults.post(**self.with_a_wrong_cost(row)),
            lambda: self.model.apply(number, {(number, row["ticket"]): Change(row, finishes=True)}),
        )

    def post_to_the_queue(self):
        rows = self.rows(3)
        number = self.begin("queue post", rows)
        self.both(lambda: self.faults.enqueue(*rows), lambda: self.model.send(number, rows))

    def enter(self):
        answers = {"ticket": self.random.choice(self.tickets)} | self.typed()
        number = self.begin("save", "new", answers)
        self.both(
            lambda: self.faults.save(self.faults.answer(self.faults.open(), answers)),
            lambda: self.model.apply(number, {(number, answers["ticket"]): Change(answers, finishes=True)}),
        )

    def correct(self):
        if key := self.pick(lambda record: record.is_in_use):
            renamed = {"ticket": self.random.choice(self.tickets)} if self.chance(0.1) else {}
            self.open_tab(self.faults.open(self.stored[key].id), key, renamed | self.typed())

    def claim(self):
        key = Key(self.faults.id, uuid.uuid4().hex)
        assert queue.claim(self.workspace, key) == bool(self.unclaimed())
        if self.unclaimed():
            draft = drafts.get(self.workspace, key)
            claimed = self.keys[draft.record.id]
            assert claimed in self.unclaimed()
            self.model.claims[claimed] = draft.row.id
            typed = self.typed()
            coded = {name: answer for name, answer in self.model.records[claimed].coded.items() if name not in typed}
            self.open_tab(draft, claimed, coded | typed, tuple(coded))

    def open_tab(self, draft, key, answers, passed=()):
        answers = {name: answers[name] for name in NAMES if name in answers}
        tell("tab", key, answers, passed)
        draft = self.faults.answer(draft, answers, passed)
        self.tabs.append(Tab(draft, key, dict(self.model.records[key].answers), answers, passed))
        if self.chance(0.6):
            self.save(self.tabs.pop())

    def save_a_tab(self):
        if self.tabs:
            self.save(self.tabs.pop(self.random.randrange(len(self.tabs))))

    def save(self, tab):
        number = self.begin("save", *tab[1:])
        self.both(lambda: self.faults.save(tab.draft), lambda: self.model.apply(number, {tab.key: self.merged(tab)}))

    def merged(self, tab):
        """Return what a tab changes in its record as that is now."""
        record = self.model.records[tab.key]
        is_claim = tab.draft.task is not None
        is_lost = record.waits and self.model.claims.get(tab.key) != tab.draft.row.id
        if is_lost if is_claim else not record.is_finished:
            raise RefusedError("The record went back to the queue.")
        changed = {}
        for name, answer in tab.answers.items():
            standing = record.answers[name]
            if answer != standing and (standing == tab.seen[name] or (is_claim and standing is None)):
                changed[name] = answer
            elif answer not in (standing, tab.seen[name]):
                raise RefusedError("Another answer came meanwhile.")
        unchecked = {name for name in tab.answers if record.origins[name] == "coded"}
        unchecked |= {name for name in tab.answers if record.origins[name] == "passed" and name not in tab.passed}
        unchecked |= {"crew"} & tab.answers.keys() if "site" in changed else set()
        confirmed = {
            name: record.answers[name] for name in unchecked if not is_claim or record.answers[name] is not None
        }
        return Change(confirmed | changed, passed=tab.passed, finishes=is_claim)

    def code(self):
        saves_unseen = self.chance(0.7)
        proposals = {}
        for key in self.unclaimed():
            record = self.model.records[key]
            likely = self.likely(record.answers["site"])
            blanks = [name for name in likely if record.answers[name] is None and name not in record.turned_down]
            proposals[key] = {name: likely[name] for name in blanks if self.chance(0.9)}
        number = self.begin("coding", proposals, saves_unseen)
        run = partial(self.faults.code, lambda record: proposals[self.keys[record.id]], saves_unseen)
        self.run_in_pieces(number, run, {key: Change(proposals[key], finishes=saves_unseen) for key in proposals})

    def review(self):
        field = self.faults.form.field(name := self.random.choice(LISTS))
        value = self.random.choice(DECLARED[name])
        tasks = {self.keys[record.id]: task.id for task, record in self.queued(Standing.WAITING)}
        changes = {
            key: Change({name: value}, passed=(name,)) if self.chance(0.8) else Change(turned_down=(name,))
            for key in self.unclaimed()
            if self.model.records[key].answers[name] is None and name not in self.model.records[key].turned_down
        }
        number = self.begin("review", changes)
        confirmed = [tasks[key] for key in changes if changes[key].answers]
        turned_down = [tasks[key] for key in changes if changes[key].turned_down]
        verdict = reviewing.Verdict(field.id, dict.fromkeys(confirmed, field.parse(value)), turned_down)
        reviewing.store(self.workspace, self.faults.id, verdict, None)
        self.model.apply(number, changes)

    def settle(self):
        chosen = [listed for listed in self.faults.conflicts() if self.chance(0.7)]
        kind = self.random.choice(["keep", "take"])
        changes = {}
        for listed in chosen:
            key, name = self.keys[listed.record_id], listed.field.name
            changes.setdefault(key, Change()).answers[name] = self.model.records[key].unseen[name]
        number = self.begin(kind, changes)
        conflicts.settle(self.workspace, self.faults.id, chosen, None, takes_imported=kind == "take")
        self.model.apply(number, changes)

    def delete_or_undelete(self):
        deletes = self.chance(0.5)
        if key := self.pick(lambda record: record.is_in_use if deletes else record.is_deleted):
            number = self.begin("delete" if deletes else "undelete", key)
            self.both(
                lambda: self.faults.set_deleted(self.stored[key], deletes),
                lambda: self.model.apply(number, {key: Change()}),
            )

    def undo(self):
        standing = [at for at, number in self.acts.items() if not self.model.acts[number].is_undone]
        if standing:
            self.undo_this(self.random.choice(standing[-4:] if self.chance(0.5) else standing))

    def undo_this(self, changeset_id):
        tell("undo", self.acts[changeset_id])
        revert = partial(reverting.revert, self.workspace, self.faults.id, changeset_id, None)
        if self.chance(0.3):
            with self.faults.killed_after(self.random.randrange(1, 10)):
                revert()
            if (listed := self.listed()[changeset_id]).can_be_undone:
                assert listed.remark.startswith("Half undone")
                revert()
        else:
            revert()
        self.model.undo(self.acts[changeset_id])
        assert self.faults.offered("cause") <= self.causes_that_may_be_listed()

    def run_in_pieces(self, number, run, changes):
        """Sometimes it is killed. What got through is then flagged, and it is repeated or undone."""
        if self.chance(0.35):
            with self.faults.killed_after(self.random.randrange(2, 22)):
                run()
            tell("killed")
            if changeset_id := self.note_the_changeset():
                self.read_records()
                with self.workspace.reading() as transaction:
                    through = [self.keys[at] for at in history.touched_by(transaction, changeset_id, 0, 999)]
                self.model.apply(number, {key: changes.pop(key) for key in through})
                self.compare()
                listed = self.listed(1)[changeset_id]
                if listed.changeset.state is ChangesetState.DONE:
                    assert not changes
                    return
                assert listed.remark.startswith("Not complete")
                if self.chance(0.3):
                    self.undo_this(changeset_id)
                    return
        run()
        self.model.apply(number, changes)
        assert not any(listed.remark.startswith("Not complete") for listed in self.listed(2).values())

    def begin(self, kind, *details):
        number = self.model.begin(kind)
        tell(number, kind, *details)
        return number

    def both(self, in_the_product, in_the_model):
        """They must agree on whether it is refused."""
        try:
            in_the_model()
        except RefusedError as refusal:
            tell("refused:", refusal)
            with pytest.raises((InputError, ConflictError)):
                in_the_product()
        else:
            in_the_product()

    def compare(self):
        self.note_the_changeset()
        self.read_records()
        form = self.faults.form
        expected = self.model.records
        assert self.stored.keys() == expected.keys()
        for key, record in self.stored.items():
            assert view_of_stored(form, record.content) == view_of_modelled(expected[key]), key
        tickets = [record.content.answer(0) for record in self.stored.values() if not record.content.deleted]
        assert len(tickets) == len(set(tickets))
        assert {(self.keys[listed.record_id], listed.field.name) for listed in self.faults.conflicts()} == {
            (key, name) for key in expected if not expected[key].is_deleted for name in expected[key].conflicts
        }
        waiting = {key for key in expected if expected[key].waits}
        assert {self.keys[record.id] for _, record in self.queued(Standing.WAITING)} == set(self.unclaimed())
        assert {self.keys[record.id] for _, record in self.queued(Standing.CLAIMED)} == waiting - set(self.unclaimed())
        for name in ("site", "crew", "state"):
            assert self.faults.offered(name) == set(DECLARED[name])
        self.model.causes = self.faults.offered("cause")
        used = {record.answers["cause"] for record in expected.values() if record.is_in_use}
        assert self.model.causes >= {*DECLARED["cause"], *filter(None, used)}

    def follow_the_feed(self):
        """The reader sometimes stops between two pages, and goes on after the next act."""
        has_more = True
        while has_more:
            if self.chance(0.2):
                return
            found = feed.changes_since(self.workspace, self.faults.id, self.cursor, self.random.randint(1, 3))
            self.mirror |= {record.id: record.content for record in found.page.rows}
            self.cursor, has_more = str(found.bookmark), found.has_more
        assert {at: content.answers for at, content in self.mirror.items() if content.is_in_use} == {
            record.id: record.content.answers for record in self.stored.values() if record.content.is_in_use
        }

    def note_the_changeset(self):
        """Tie a new changeset to the latest act, and return its id. No act may have two."""
        new = self.listed(2).keys() - self.acts.keys()
        for changeset_id in new:
            assert len(self.model.acts) - 1 not in self.acts.values()
            self.acts[changeset_id] = len(self.model.acts) - 1
        return min(new, default=None)

    def read_records(self):
        selections = (Selection(arrivals=tuple(Arrival), deleted=deleted) for deleted in (False, True))
        ids = [at for selection in selections for at in records.ids(self.workspace, self.faults.id, selection, 999)]
        found = records.with_ids(self.workspace, self.faults.id, ids).rows
        for record in (record for record in found if record.id not in self.keys):
            with self.workspace.reading() as transaction:
                first = history.versions(transaction, [record])[0][0]
            self.keys[record.id] = (self.acts[record.begun_by], first.content.answer(0))
        self.stored = {self.keys[record.id]: record for record in found}
        self.model.numbers = {key: record.id for key, record in self.stored.items()}

    def causes_that_may_be_listed(self):
        model = self.model
        sent = {act.changes[key].answers.get("cause") for key in model.records for act in model.standing(key)}
        held = (
            own for record in model.records.values() if not record.is_deleted for own in (record.answers, record.unseen)
        )
        return {*DECLARED["cause"], *sent, *(answers.get("cause") for answers in held)}

    def listed(self, most=999):
        return {listed.changeset.id: listed for listed in listing.newest(self.workspace, self.faults.id, most=most)}

    def queued(self, standing):
        return queue.listed(self.workspace, self.faults.id, standing, 999)

    def unclaimed(self):
        return [key for key, record in self.model.records.items() if record.waits and key not in self.model.claims]

    def pick(self, fits):
        keys = [key for key, record in self.model.records.items() if fits(record)]
        return self.random.choice(keys) if keys else None

    def chance(self, share):
        return self.random.random() < share

    def likely(self, site=None):
        """Make up lists' answers that go together."""
        site = site or self.random.choice("NS")
        crew = self.random.choice([crew for crew, sites in SITES_OF_CREW.items() if site in sites])
        cause = {"state": "fixed", "cause": self.random.choice(DECLARED["cause"])}
        return {"site": site, "crew": crew} | (cause if self.chance(0.6) else {"state": "open"})

    def some_answers(self):
        """Most are right. Some are new, and some break a rule."""
        answers = {"report": self.random.choice(["leak", "noise", "smoke"]), "hours": self.random.choice("123")}
        answers |= self.likely()
        if "cause" in answers and self.chance(0.4):
            answers["cause"] = f"Cause {self.random.randrange(5)}"
        if self.chance(0.2):
            answers.update(
                [self.random.choice([("hours", "9"), ("crew", "Red"), ("state", "lost"), ("cause", "Wear")])]
            )
        share = self.random.choice([0.3, 0.6, 0.9])
        return {name: answer for name, answer in answers.items() if self.chance(share)}

    def typed(self):
        answers = self.some_answers()
        if self.chance(0.2):
            name = self.random.choice(NAMES[1:])
            answers[name] = NONE if name in LISTS else None
        if "site" in answers:  # the page asks for the crew again
            answers.setdefault("crew", self.likely(answers["site"])["crew"])
        return answers or {"report": "rattle"}

    def rows(self, most, may_clear=False):
        tickets = self.random.sample(self.tickets, self.random.randint(1, min(most, len(self.tickets))))
        cleared = {name: NONE for name in NAMES[1:] if may_clear and self.chance(0.15)}
        return [{"ticket": ticket} | (self.some_answers() or {"report": "hum"}) | cleared for ticket in tickets]

    def as_in_a_file(self, row, columns):
        """In history, a blank in a list that applies is the answer "none"."""
        applying = [name for name in LISTS if name in columns and (name != "cause" or row.get("state") == "fixed")]
        return dict.fromkeys(applying, NONE) | row

    def with_a_wrong_cost(self, row):
        return row | {"cost": "999"} if row.get("hours") == "3" else row


def view_of_stored(form, content):
    answers = {name: as_plain(form.field(name), content.answer(form.field(name).id)) for name in NAMES}
    return {
        "answers": answers,
        "cost": content.answer(form.field("cost").id) or None if content.is_finished else None,
        "origins": {name: str(content.origin(form.field(name).id)) for name in NAMES if answers[name]},
        "unseen": {form.fields[at].name for at in content.pending.outside} - {"cost"},
        "coded": {form.fields[at].name: as_plain(form.fields[at], own) for at, own in content.pending.coded.items()},
        "standing": (content.is_finished, content.is_waiting, content.deleted),
    }


def view_of_modelled(record):
    hours = record.answers["hours"]
    return {
        "answers": record.answers,
        "cost": str(RATE * int(hours)) if hours and record.is_finished else None,
        "origins": {name: record.origins[name] for name in NAMES if record.answers[name]},
        "unseen": set(record.unseen),
        "coded": record.coded,
        "standing": (record.is_finished, record.waits, record.is_deleted),
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_the_records_are_what_a_plain_model_makes_of_the_same_acts(workspace, seed, monkeypatch):
    monkeypatch.setattr(staging, "PIECE_ROWS", 2)
    monkeypatch.setattr(coding, "_PIECE_RECORDS", 1)
    team = Team(workspace, seed)
    for _ in range(STEPS):
        team.step()
    assert team.model.records
