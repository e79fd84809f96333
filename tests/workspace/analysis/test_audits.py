import pytest

from taskorder.runtime.progress import silent
from taskorder.workspace import Workspace, records
from taskorder.workspace.analysis import audits
from tests.support.entering import REPAIRS, SYSTEM, latest, submit


@pytest.fixture
def audited(home):
    """A workspace, a copy of its first record under a wrong system, and the audit's result."""
    workspace = Workspace(home)
    history = list(records.load(workspace, REPAIRS, records.EVERY).answers())
    wrong = next(each["system"] for each in history if each["system"] != history[0]["system"])
    miscoded = submit(workspace, **history[0] | {"system": wrong})
    return workspace, miscoded, audits.audit_form(workspace, silent, REPAIRS)


def flagged(workspace, result):
    return {(each.record, each.field.id) for each in audits.suspects(workspace, REPAIRS, result)}


def test_a_miscoded_answer_is_listed_until_its_record_is_deleted(audited):
    workspace, miscoded, result = audited
    assert (miscoded, SYSTEM) in flagged(workspace, result)
    records.set_deleted(workspace, REPAIRS, latest(workspace, miscoded), True, None)
    assert (miscoded, SYSTEM) not in flagged(workspace, result)
