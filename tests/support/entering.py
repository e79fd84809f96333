"""Entering records in the form "repairs" through the workspace."""

import uuid

from taskorder.workspace import forms, records
from taskorder.workspace.filling import drafts, saving
from taskorder.workspace.filling.drafts import Confirmation, Key
from taskorder.workspace.updates import exchange

REPAIRS = 1
REPORT, SYSTEM, PART, SYMPTOMS, CREW = range(5)


def shown(draft, answers=None):
    """A draft's answers, or others, as its page has them."""
    given = draft.answers if answers is None else answers
    return {field_id: draft.form.fields[field_id].show(answer) for field_id, answer in given.items()}


def latest(workspace, record_id):
    return records.with_versions(workspace, REPAIRS, record_id)[0]


def answer(workspace, draft, answers, author=None):
    """`draft` is an id, or a `Draft` as its tab last saw it."""
    seen = drafts.get(workspace, Key(REPAIRS, draft, author)) if isinstance(draft, str) else draft
    confirmations = [
        Confirmation(uuid.uuid4().hex, field, value, replaces=shown(seen).get(field))
        for field, value in answers.items()
    ]
    return drafts.confirm(workspace, key_of(seen), confirmations)


def reopen(workspace, record_id, author=None):
    return drafts.get(workspace, Key(REPAIRS, uuid.uuid4().hex, author, record_id))


def key_of(draft):
    return Key(REPAIRS, draft.row.id, draft.row.author, draft.row.record_id)


def save(workspace, draft):
    return saving.save(workspace, key_of(draft), draft.row.revision)


def submit(workspace, author=None, **values):
    return exchange.post(workspace, REPAIRS, values, author)


def entered(workspace):
    return list(records.load(workspace, REPAIRS, records.ENTERED).answers())


def on_offer(workspace):
    """What people see of every form: its fields, each with the values that it offers."""
    return {
        (stored.form.name, field.name): [field.choices.values[value_id] for value_id in field.choices.on_offer]
        for stored in forms.every(workspace)
        for field in stored.form.fields
    }
