"""A form with an id, fed by exports of a tracker."""

import uuid

from taskorder.tables.options import ReadOptions
from taskorder.workspace import forms, importing, queue, records
from taskorder.workspace.filling import drafts, saving
from taskorder.workspace.filling.drafts import Confirmation, Key
from taskorder.workspace.updates import undoing

TICKET, SITE, CREW = range(3)
FIRST = [f"T-{number},{'NS'[number % 2]},{['Red', 'Blue', ''][number % 3]}" for number in range(1, 13)]


def export(*rows, name="export.csv"):
    return importing.File(name, "\n".join(["ticket,site,crew", *rows]).encode())


class Tickets:
    def __init__(self, workspace, name="tickets"):
        self.workspace = workspace
        self.id = importing.into(workspace, name, export(*FIRST), ReadOptions(choices=("site", "crew"))).stored.id

    def add(self, *rows, **options):
        return importing.add_file(self.workspace, self.id, export(*rows), ReadOptions(), **options)

    def undo(self, position=-1):
        return undoing.undo(self.workspace, self.id, forms.sources(self.workspace, self.id)[position], None)

    def listed(self):
        """Each record's ticket, number and answers."""
        ids, found = records.load_with_ids(self.workspace, self.id, records.EVERY)
        return [(row.pop("ticket"), record_id, row) for record_id, row in zip(ids, found.answers(), strict=True)]

    def crews(self):
        return {ticket: row["crew"] for ticket, _, row in self.listed()}

    def number_of(self, ticket):
        return next(record_id for own, record_id, _ in self.listed() if own == ticket)

    def open(self, ticket=None):
        return drafts.get(self.workspace, Key(self.id, uuid.uuid4().hex, None, ticket and self.number_of(ticket)))

    def claim(self, person=None):
        key = Key(self.id, uuid.uuid4().hex, person)
        return drafts.get(self.workspace, key) if queue.claim(self.workspace, key) else None

    def save(self, draft, answers):
        key = Key(self.id, draft.row.id, draft.row.author, draft.row.record_id)
        given = [Confirmation(uuid.uuid4().hex, *each, replaces=draft.answers.get(each[0])) for each in answers.items()]
        return saving.save(self.workspace, key, drafts.confirm(self.workspace, key, given).row.revision)

    def correct(self, ticket, crew):
        return self.save(self.open(ticket), {CREW: crew})
