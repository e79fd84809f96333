"""A form without a list, from its training to its queue."""

import shutil
from contextlib import closing

import pytest

from taskorder.changes.change import Act, Change
from taskorder.changes.changeset import Changeset
from taskorder.changes.content import TestedStep as Stop
from taskorder.changes.task import Standing
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.records import Records
from taskorder.runtime.progress import silent
from taskorder.scoring.metrics import Metric
from taskorder.tables import settings_file
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, forms, importing, learning, models, queue
from taskorder.workspace.analysis import orders, preferences
from taskorder.workspace.backlog import reviewing
from taskorder.workspace.changesets.committing import commit
from tests.support.backlog import code
from tests.support.bills import TYPED, bills, read_bills
from tests.support.samples import write_csv

BILLS = 1
TEXT, ADDRESS, SUPPLIER, TOTAL = range(4)
NEW = bills(3, seed=1)


@pytest.fixture(scope="module")
def queued_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bills")
    with closing(Workspace(folder / "home")) as workspace:
        forms.add(workspace, read_bills(folder, bills(30)), None, ReadOptions())
        forms.edit_settings(workspace, BILLS, precision=0.8)
        learning.train_form(workspace, silent, BILLS)
        waiting = write_csv(folder / "new.csv", [{"text": row["text"], "total": ""} for row in NEW])
        importing.add_file(workspace, BILLS, importing.File.at(waiting), ReadOptions(), queue=True)
    return folder / "home"


@pytest.fixture
def own(queued_home, tmp_path):
    with closing(Workspace(shutil.copytree(queued_home, tmp_path / "own"))) as workspace:
        yield workspace


def confirm_all(workspace, field_id):
    [group] = reviewing.groups(workspace, BILLS, field_id, "ann").values()
    reviewing.store(
        workspace, BILLS, reviewing.Verdict(field_id, {row.task_id: row.answer for row in group}, []), "ann"
    )


def test_the_stored_order_has_the_typed_fields(own):
    stored = forms.get(own, BILLS)
    assert {stored.form.fields[field_id].name for field_id in stored.order} == TYPED


def test_gaining_typed_steps_is_no_reason_to_train_again(own):
    assert learning.train_form(own, silent, BILLS)["verdict"] == learning.NOTHING_NEW


def test_training_leaves_the_preferences_of_typed_fields_ready(own):
    found = preferences.from_json(preferences.ensure(own, forms.get(own, BILLS)).result)
    assert found[Metric.UTILITY].margins.shape == (3, 3)


def test_a_quick_trial_scores_typed_fields(own):
    stored = forms.get(own, BILLS)
    assert orders.saving(preferences.evidence(own, stored), stored.order) > 0.6


def test_a_new_version_is_tested_on_the_typed_fields_of_the_latest_records(own, tmp_path):
    importing.add_file(own, BILLS, importing.File.at(write_csv(tmp_path / "more.csv", bills(4, seed=2))), ReadOptions())
    assert "it saves 100.0% of the effort" in learning.train_form(own, silent, BILLS)["verdict"]


def test_a_form_with_documents_is_trained_before_its_first_record(own, monkeypatch):
    form = Form("scans", (Field(0, "file", Kind.DOCUMENT), Field(1, "total", Kind.NUMBER)))
    form_id, _ = forms.add(own, Records.from_rows(form, []), None, ReadOptions())
    monkeypatch.setattr(learning, "start", lambda workspace, form_id: learning.train_form(workspace, silent, form_id))
    learning.keep_up(own, form_id)
    assert forms.get(own, form_id).order == [1]


def test_a_settings_file_carries_the_typed_order_to_an_untrained_form(own, tmp_path):
    stored = forms.get(own, BILLS)
    settings = settings_file.SettingsFile.parse(settings_file.dump(stored.form, stored.order, stored.reading), "s")
    form = settings.applied_to(read_bills(tmp_path, NEW).form)
    assert (form.typed_steps, settings.order_in(form)) == (stored.form.typed_steps, stored.order)


def test_a_correction_of_what_stood_in_the_box_counts_against_sureness(own):
    stop = Stop(TOTAL, 0.99, ["1.11"], 1)
    change = Change(answers={TEXT: NEW[0]["text"], TOTAL: NEW[0]["total"]}, tested_steps=(stop,), finishes=True)
    commit(own, Changeset(form_id=BILLS, act=Act.SAVE, author="ann"), [change])
    assert models.sureness(own, forms.get(own, BILLS)).checks[-1].tolist() == [TOTAL, 0.99, 0, 1]


def test_coding_the_queue_fills_typed_fields(own):
    code(own, form_id=BILLS)
    coded = [record.content.pending.coded.get(TOTAL) for _, record in queue.listed(own, BILLS, Standing.WAITING, 9)]
    assert {*coded} - {None} and {*coded} <= {None, *(row["total"] for row in NEW)}


def test_a_review_shows_each_answer_in_its_place(own):
    [group] = reviewing.groups(own, BILLS, TOTAL, "ann").values()
    assert {(row.answer, row.text[-6:], row.marked) for row in group} == {
        (row["total"], "Total ", row["total"]) for row in NEW
    }


def test_a_record_waits_until_its_last_typed_step_is_confirmed(own):
    waiting = []
    for field_id in (SUPPLIER, ADDRESS, TOTAL):
        confirm_all(own, field_id)
        waiting.append(queue.count(own, BILLS))
    assert waiting == [3, 3, 0]
