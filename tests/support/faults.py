"""A form of faults that has every kind of rule, and the calls that change its records. Answers go by name."""

import uuid
from contextlib import contextmanager, suppress
from itertools import count
from unittest.mock import patch

from taskorder.changes.task import Priority
from taskorder.forms.choices import Choices
from taskorder.forms.field import AnswerCheck, Field, Logic
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.suggesting.backlog.proposal import Proposal
from taskorder.tables.options import ReadOptions
from taskorder.workspace import forms, identity, importing, records
from taskorder.workspace.changesets import conflicts, listing, reverting
from taskorder.workspace.filling import drafts, saving
from taskorder.workspace.filling.drafts import Confirmation, Key
from taskorder.workspace.updates import exchange
from tests.support import backlog
from tests.support.plain_model import DECLARED, MOST_HOURS, RATE, SITES_OF_CREW

_UNDER = {crew: frozenset(map("NS".index, sites)) for crew, sites in enumerate(SITES_OF_CREW.values())}
FORM = Form(
    "faults",
    (
        Field(0, "ticket", Kind.ID),
        Field(1, "report", Kind.TEXT),
        Field(2, "hours", Kind.NUMBER, logic=Logic(checks=(AnswerCheck(f". <= {MOST_HOURS}"),))),
        Field(3, "cost", Kind.NUMBER, logic=Logic(calculation=f"${{hours}} * {RATE}")),
        Field(4, "site", Kind.SINGLE, choices=Choices(values=DECLARED["site"])),
        Field(5, "crew", Kind.SINGLE, choices=Choices(values=DECLARED["crew"], closed=True, parent=4, under=_UNDER)),
        Field(6, "state", Kind.SINGLE, choices=Choices(values=DECLARED["state"], closed=True)),
        Field(
            7,
            "cause",
            Kind.SINGLE,
            choices=Choices(values=DECLARED["cause"]),
            logic=Logic(condition="${state} = 'fixed'"),
        ),
    ),
)


class Killed(BaseException):
    pass


def as_plain(field, answer):
    shown = field.show(answer)
    return "".join(shown) if isinstance(shown, list) else shown or None


def as_given(answers):
    return {name: [] if answer == "" else answer for name, answer in answers.items()}


class Faults:
    def __init__(self, workspace):
        self.workspace = workspace
        self.id = importing.create_empty(workspace, FORM, ReadOptions(id="ticket")).id

    @property
    def form(self):
        return forms.get(self.workspace, self.id).form

    def add(self, *rows, queue=False):
        columns = list(dict.fromkeys(name for row in rows for name in row))
        lines = [columns, *([row.get(name, "") for name in columns] for row in rows)]
        file = importing.File("export.csv", "\n".join(map(",".join, lines)).encode())
        importing.add_file(self.workspace, self.id, file, ReadOptions(id="ticket"), queue=queue)

    def post(self, **answers):
        exchange.post(self.workspace, self.id, as_given(answers), None)

    def put(self, ticket, version=None, **answers):
        return exchange.put(self.workspace, self.id, ticket, as_given(answers), None, version)

    def enqueue(self, *rows):
        exchange.enqueue(self.workspace, self.id, rows, Priority.NORMAL, None)

    def open(self, record_id=None):
        return drafts.get(self.workspace, Key(self.id, uuid.uuid4().hex, None, record_id))

    def answer(self, draft, answers, passed=()):
        """`draft` is as its tab last saw it."""
        given = [
            Confirmation(
                uuid.uuid4().hex,
                field.id,
                answer,
                replaces=field.show(draft.answers.get(field.id)),
                passed=name in passed,
            )
            for name, answer in as_given(answers).items()
            for field in [draft.form.field(name)]
        ]
        return drafts.confirm(self.workspace, self._key_of(draft), given)

    def save(self, draft):
        saving.save(self.workspace, self._key_of(draft), draft.row.revision)

    def correct(self, ticket, /, **answers):
        self.save(self.answer(self.open(self.record(ticket).id), answers))

    def code(self, propose, saves_unseen=True):
        """Run a coding, in which `propose` gives a record's sure answers."""
        stored = forms.get(self.workspace, self.id)

        def proposals_for(record):
            fields = {stored.form.field(name).id: answer for name, answer in propose(record).items()}
            return {at: Proposal(stored.form.fields[at].parse(answer), 1, True) for at, answer in fields.items()}

        backlog.code(self.workspace, saves_unseen, self.id, proposals_for, author=None)

    def set_deleted(self, record, deleted):
        records.set_deleted(self.workspace, self.id, record, deleted, None)

    def changesets(self):
        """Oldest first."""
        return listing.newest(self.workspace, self.id, most=999)[::-1]

    def undo(self, position=-1):
        return reverting.revert(self.workspace, self.id, self.changesets()[position].changeset.id, None)

    def record(self, ticket):
        return identity.holder_of(self.workspace, self.id, ticket)

    def answers(self, ticket):
        content = self.record(ticket).content
        return {field.name: as_plain(field, content.answer(field.id)) for field in self.form.fields}

    def conflicts(self):
        return conflicts.unsettled(self.workspace, self.id)

    def offered(self, name):
        choices = self.form.field(name).choices
        return {choices.values[value_id] for value_id in choices.on_offer}

    @contextmanager
    def killed_after(self, transactions):
        """No later transaction begins either, so nothing is tidied up, as after a real kill."""
        database = self.workspace.database
        begin = database._transaction
        begun = count()

        def begin_unless_killed(*arguments):
            if next(begun) >= transactions:
                raise Killed
            return begin(*arguments)

        with patch.object(database, "_transaction", begin_unless_killed), suppress(Killed):
            yield

    def _key_of(self, draft):
        return Key(self.id, draft.row.id, draft.row.author, draft.row.record_id)
