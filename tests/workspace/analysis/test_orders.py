import pytest

from taskorder.store import forms as stored_forms
from taskorder.workspace import forms, models
from taskorder.workspace.analysis import orders, preferences
from tests.support.entering import REPAIRS


@pytest.fixture
def worse_and_better(workspace):
    stored = forms.get(workspace, REPAIRS)
    evidence = preferences.evidence(workspace, stored)
    return sorted([stored.order, stored.order[::-1]], key=lambda order: orders.saving(evidence, order))


def propose(workspace, now, proposed):
    with workspace.writing() as transaction:
        stored_forms.change(transaction, REPAIRS, field_order=now, proposed_order=proposed)


def proposal(workspace):
    return orders.proposal(workspace, forms.get(workspace, REPAIRS))


def test_an_order_that_gains_is_proposed(workspace, worse_and_better):
    propose(workspace, *worse_and_better)
    assert proposal(workspace).order == worse_and_better[1]


def test_an_order_that_loses_is_not_proposed(workspace, worse_and_better):
    propose(workspace, *reversed(worse_and_better))
    assert proposal(workspace) is None


def test_a_change_of_version_withdraws_the_proposal(workspace, worse_and_better):
    propose(workspace, *worse_and_better)
    models.use(workspace, REPAIRS, 1)
    assert proposal(workspace) is None
