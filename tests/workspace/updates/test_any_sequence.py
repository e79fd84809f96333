"""Overlapping imports, saves, simultaneous claims and undoings, in seeded random sequences."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from taskorder.errors import ConflictError
from taskorder.workspace import forms, queue
from tests.support.tickets import CREW, TICKET

STEPS = 40


class Team:
    def __init__(self, tickets, seed):
        self.tickets = tickets
        self.random = random.Random(seed)
        self.given = {}
        """By ticket, the crew that a person saved last."""
        self.held = []

    def rows(self, crews):
        numbers = self.random.choices(range(1, 25), k=6)
        return [f"T-{number},{self.random.choice('NS')},{self.random.choice(crews)}" for number in numbers]

    def import_two_at_once(self):
        files = [self.rows(["Red", "Blue", "Green", ""]) for _ in range(2)]
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda rows: self.tickets.add(*rows), files))

    def queue_some(self):
        self.tickets.add(*self.rows([""]), queue=True)

    def undo_any(self):
        if count := len(forms.sources(self.tickets.workspace, self.tickets.id)):
            self.tickets.undo(self.random.randrange(count))

    def claim_three_at_once(self):
        with ThreadPoolExecutor(3) as pool:
            self.held += filter(None, pool.map(self.tickets.claim, ["ann", "bob", "cy"]))

    def save_a_held_one(self):
        if self.held:
            self.save(self.held.pop(self.random.randrange(len(self.held))))

    def correct_or_enter(self):
        ticket = f"T-{self.random.randrange(1, 25)}"
        if ticket in self.tickets.crews():
            self.save(self.tickets.open(ticket))
        else:
            self.save(self.tickets.open(), {TICKET: ticket})

    def save(self, draft, typed=None):
        crew = [f"Crew {self.random.randrange(10**6)}"]
        with suppress(ConflictError):  # the person is asked to choose, and their draft keeps the answer
            self.tickets.save(draft, (typed or {}) | {CREW: crew})
            self.given[(typed or draft.answers)[TICKET]] = crew


@pytest.mark.parametrize("seed", range(3))
def test_each_id_stays_once_and_no_persons_answer_is_lost(tickets, seed):
    team = Team(tickets, seed)
    steps = [team.import_two_at_once, team.queue_some, team.undo_any, team.claim_three_at_once]
    steps += [team.save_a_held_one, team.save_a_held_one, team.correct_or_enter]
    for step in team.random.choices(steps, k=STEPS):
        step()
        crews = tickets.crews()
        items = [item for each in queue.Standing for item in queue.listed(tickets.workspace, tickets.id, each, 99)]
        held = [draft.row.queue_id for draft in team.held]
        assert len(crews) == len(tickets.listed())
        assert len({item.given[TICKET] for item in items}) == len(items)
        assert len(set(held)) == len(held)
        assert team.given.items() <= crews.items()
    assert team.given
