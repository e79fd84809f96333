from dataclasses import replace

import pytest

from taskorder.forms.settings import Place, Rule
from taskorder.workspace import Workspace, forms, jobs, models
from taskorder.workspace.analysis import kept, orders, preferences
from tests.support import tasks
from tests.support.analyses import delete_record, run_here

NAMING = kept.Analysis("naming:1", 1, tasks.name_form)
REFUSED = replace(NAMING, task=tasks.refuse_form)


def adopt_the_order_with_a_rule(workspace):
    order = forms.get(workspace, 1).order
    orders.adopt(workspace, 1, order, [Rule(order[0], Place.FIRST)])


def test_a_result_outlasts_a_cancelled_run(workspace):
    run_here(workspace, NAMING)
    jobs.cancel(workspace, kept.start(workspace, NAMING))
    standing = kept.find(workspace, NAMING)
    assert (standing.result, standing.failure, standing.mark) == ("form 1", "Cancelled.", None)


@pytest.mark.parametrize(
    ("change", "parts"),
    [
        (lambda workspace: delete_record(workspace, 1, 7), ("records",)),
        (lambda workspace: forms.edit_field(workspace, 1, 1, lambda field: replace(field, weight=2)), ("fields",)),
        (lambda workspace: forms.edit_settings(workspace, 1, precision=0.9), ("settings",)),
        (lambda workspace: forms.edit_settings(workspace, 1, unaided_share=0.1), ()),
        (adopt_the_order_with_a_rule, ("rules",)),
        (lambda workspace: forms.set_order(workspace, 1, forms.get(workspace, 1).order[::-1]), ("order",)),
    ],
)
def test_a_result_stays_and_names_what_has_changed(home, change, parts):
    workspace = Workspace(home)
    run_here(workspace, NAMING)
    change(workspace)
    standing = kept.find(workspace, NAMING)
    assert (standing.result, standing.changed) == ("form 1", parts)


def test_a_refusal_lasts_only_until_something_changes(home):
    workspace = Workspace(home)
    run_here(workspace, REFUSED)
    assert kept.find(workspace, REFUSED).failure == "The table is too small."
    delete_record(workspace, 1, 7)
    assert kept.find(workspace, REFUSED).is_untried


def test_a_deleted_record_no_longer_judges_orders(workspace, monkeypatch):
    monkeypatch.setattr(jobs, "ensure", lambda workspace, key, *_, **__: key)
    stored = forms.get(workspace, 1)
    held_out = models.trial_of(workspace, stored.row.model_id).held_out
    trained_key = preferences.ensure(workspace, stored)
    delete_record(workspace, 1, held_out[0])
    assert len(preferences.evidence(workspace, stored).held_out) == len(held_out) - 1
    assert preferences.ensure(workspace, stored) != trained_key
