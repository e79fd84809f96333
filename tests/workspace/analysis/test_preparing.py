from dataclasses import replace
from datetime import timedelta

import pytest

from taskorder.store import jobs as stored_jobs
from taskorder.workspace import Workspace, forms
from taskorder.workspace.analysis import effort, kept, preparing
from tests.support import tasks
from tests.support.analyses import delete_record, run_here


@pytest.fixture
def workspace(home):
    workspace = Workspace(home)
    forms.delete(workspace, 2)
    return workspace


@pytest.fixture
def preparer(workspace, monkeypatch):
    """One that has looked once, and whose jobs end at once."""

    def start(workspace, analysis, awaited):
        assert not awaited
        run_here(workspace, replace(analysis, task=tasks.name_form, arguments={}))

    monkeypatch.setattr(kept, "start", start)
    preparer = preparing.Preparer(workspace)
    preparer.look()
    return preparer


def test_each_result_is_made_once(preparer):
    started = [preparer.look() for _ in range(3)]
    assert [each and each.task.__name__ for each in started] == ["run_report", "run_experiment", None]


def test_nothing_starts_while_records_change(workspace, preparer):
    delete_record(workspace, 1, 7)
    assert preparer.look() is None


@pytest.mark.parametrize("key", ["train:1", effort.saving(1).key])
def test_nothing_starts_beside_other_work(workspace, preparer, key):
    with workspace.writing() as transaction:
        stored_jobs.begin(transaction, key, "run")
    assert preparer.look() is None


@pytest.mark.parametrize(("stands_for", "renewed"), [(timedelta(hours=1), None), (timedelta(0), effort.saving(1))])
def test_an_outdated_result_is_renewed_once_it_is_old(workspace, preparer, monkeypatch, stands_for, renewed):
    monkeypatch.setattr(preparing, "_STANDS_FOR", stands_for)
    preparer.look()
    preparer.look()
    forms.edit_settings(workspace, 1, precision=0.9)
    assert preparer.look() == renewed
