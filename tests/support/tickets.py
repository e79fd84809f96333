"""A form with an id, fed by exports of a tracker."""

import uuid

from taskorder.changes.change import FILES
from taskorder.tables.options import ReadOptions
from taskorder.workspace import forms, importing, queue, records
from taskorder.workspace.changesets import conflicts, listing, reverting
from taskorder.workspace.filling import drafts, saving
from taskorder.workspace.filling.drafts import Confirmation, Key
from taskorder.workspace.updates import exchange
from tests.support.entering import shown

TICKET, SITE, CREW = range(3)
FIRST = [f"T-{number},{'NS'[number % 2]},{['Red', 'Blue', ''][number % 3]}" for number in range(1, 13)]


def export(*rows, name="export.csv"):
    return importing.File(name, "\n".join(["ticket,site,crew", *rows]).encode())


class Tickets:
    def __init__(self, workspace, name="tickets"):
        self.workspace = workspace
        self.id = importing.into(
            workspace, name, export(*FIRST), ReadOptions(id="ticket", choices=("site", "crew"))
        ).stored.id

    @property
    def form(self):
        return forms.get(self.workspace, self.id).form

    def add(self, *rows, **options):
        return importing.add_file(self.workspace, self.id, export(*rows), ReadOptions(), **options).report

    def put(self, ticket, version=None, **values):
        return exchange.put(self.workspace, self.id, ticket, values, None, version)

    def changesets(self, acts=listing.LISTED_ACTS):
        """Those that can be undone, oldest first."""
        return [own for own in reversed(listing.newest(self.workspace, self.id, acts, most=999)) if own.can_be_undone]

    def undo(self, position=-1, acts=FILES):
        return reverting.revert(self.workspace, self.id, self.changesets(acts)[position].changeset.id, None)

    def conflicts(self):
        found = conflicts.unsettled(self.workspace, self.id)
        return [(own.name, *map(own.field.show, own.conflict)) for own in found]

    def settle(self, takes_imported):
        listed = conflicts.unsettled(self.workspace, self.id)
        return conflicts.settle(self.workspace, self.id, listed, None, takes_imported=takes_imported)

    def listed(self):
        """Each record's ticket, number and answers."""
        ids, found = records.load_with_ids(self.workspace, self.id, records.EVERY)
        return [(row.pop("ticket"), record_id, row) for record_id, row in zip(ids, found.answers(), strict=True)]

    def crews(self):
        return {ticket: row["crew"] for ticket, _, row in self.listed()}

    def number_of(self, ticket):
        return next(record_id for own, record_id, _ in self.listed() if own == ticket)

    def record(self, ticket):
        return records.with_versions(self.workspace, self.id, self.number_of(ticket))[0]

    def open(self, ticket=None):
        return drafts.get(self.workspace, Key(self.id, uuid.uuid4().hex, None, ticket and self.number_of(ticket)))

    def claim(self, person=None):
        key = Key(self.id, uuid.uuid4().hex, person)
        return drafts.get(self.workspace, key) if queue.claim(self.workspace, key) else None

    def key_of(self, draft):
        return Key(self.id, draft.row.id, draft.row.author, draft.row.record_id)

    def answer(self, draft, answers):
        seen = shown(draft)
        given = [Confirmation(uuid.uuid4().hex, at, answer, replaces=seen.get(at)) for at, answer in answers.items()]
        return drafts.confirm(self.workspace, self.key_of(draft), given)

    def save(self, draft, answers):
        return saving.save(self.workspace, self.key_of(draft), self.answer(draft, answers).row.revision)

    def correct(self, ticket, crew):
        return self.save(self.open(ticket), {CREW: crew})
