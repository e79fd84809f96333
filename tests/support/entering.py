"""Entering records in the form "repairs" through the workspace."""

import uuid

from taskorder.workspace import drafts, records, saving
from taskorder.workspace.drafts import Confirmation, Key

REPAIRS = 1
REPORT, SYSTEM, PART, SYMPTOMS, CREW = range(5)


def answer(workspace, draft_id, answers, author=None):
    confirmations = [Confirmation(uuid.uuid4().hex, field, value) for field, value in answers.items()]
    return drafts.confirm(workspace, Key(REPAIRS, draft_id, author), confirmations)


def save(workspace, draft):
    return saving.save(workspace, Key(REPAIRS, draft.row.id, draft.row.author), draft.row.revision)


def submit(workspace, author=None, **values):
    return saving.submit(workspace, REPAIRS, values, author, None)


def entered(workspace):
    return list(records.load(workspace, REPAIRS, records.ENTERED).answers())
