"""Entering records in the form "repairs" through the workspace."""

import uuid

from taskorder.workspace import records
from taskorder.workspace.filling import drafts, saving
from taskorder.workspace.filling.drafts import Confirmation, Key

REPAIRS = 1
REPORT, SYSTEM, PART, SYMPTOMS, CREW = range(5)


def answer(workspace, draft, answers, author=None):
    """`draft` is an id, or a `Draft` as its tab last saw it."""
    seen = drafts.get(workspace, Key(REPAIRS, draft, author)) if isinstance(draft, str) else draft
    confirmations = [
        Confirmation(uuid.uuid4().hex, field, value, replaces=seen.answers.get(field))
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
    return saving.submit(workspace, REPAIRS, values, author, None)


def entered(workspace):
    return list(records.load(workspace, REPAIRS, records.ENTERED).answers())
