import json
import shutil

import pytest

from taskorder.forms import edits
from taskorder.forms.kinds import Kind
from taskorder.multilabel.datasets.dataset import usual_label_fields
from taskorder.runtime import plain
from taskorder.runtime.progress import silent
from taskorder.workspace import Workspace, forms
from taskorder.workspace.analysis import multilabel
from tests.support import samples
from tests.support.analyses import delete_record


@pytest.fixture(scope="module")
def result(trained_home, tmp_path_factory):
    workspace = Workspace(shutil.copytree(trained_home, tmp_path_factory.mktemp("multilabel") / "home"))
    form = forms.get(workspace, 1).form
    fields = [form.field(name).id for name in ("system", "symptoms")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(multilabel, "QUICK_RECORDS", 200)
        dumped = multilabel.run_experiment(workspace, silent, 1, fields, quick=True)
    workspace.close()
    return plain.load(multilabel.MultilabelResult, json.loads(json.dumps(dumped, allow_nan=False)))


@pytest.fixture
def workspace(home):
    return Workspace(home)


def test_a_quick_run_uses_part_of_the_records(result):
    assert (result.records_used, result.records_then, result.report.test_records) == (200, 400, 70)


def test_the_kept_model_labels_new_text(workspace, result):
    names = result.label_names(forms.get(workspace, 1).form)
    likely = {names[label] for label in result.tag("valve leak found at night")[1]}
    assert likely == {"system: Valve", "symptoms: leak"}


def test_each_example_has_its_own_records_text(workspace, result):
    names = result.label_names(forms.get(workspace, 1).form)
    examples = multilabel.standing_examples(workspace, 1, result)
    assert len(examples) == multilabel.EXAMPLES
    for text, example in examples:
        assert all(names[label].split(": ")[1].lower() in text for label in example.true_labels)


def test_a_deleted_record_is_no_example(workspace, result):
    delete_record(workspace, 1, result.examples[0].record)
    assert [each for _, each in multilabel.standing_examples(workspace, 1, result)] == result.examples[1:]


def test_a_renamed_value_shows_its_new_name(workspace, result):
    form = forms.get(workspace, 1).form
    system = form.field("system")
    renamed = edits.renamed(system, system.choices.value_id("Valve"), "Tap")
    assert "system: Tap" in result.label_names(form.with_field(renamed))


def test_a_new_field_is_not_among_the_usual_labels(workspace):
    forms.edit(workspace, 1, lambda form: edits.add_field(form, "tools", Kind.MULTI))
    stored = forms.get(workspace, 1)
    assert multilabel.usual_labels(workspace, stored) == [stored.form.field("symptoms").id]


def test_a_form_without_text_keeps_fields_to_predict_from(read):
    rows = [{name: row[name] for name in ("system", "part", "crew")} for row in samples.repairs(40)]
    assert [field.name for field in usual_label_fields(read(rows))] == ["part", "crew"]


def test_a_result_is_kept_for_each_choice_of_fields_in_any_order():
    scopes = [(1, (2, 3), True), (1, (3, 2), True), (1, (23,), True), (1, (2, 3), False), (2, (2, 3), True)]
    assert len({multilabel.experiment(*scope).key for scope in scopes}) == 4
