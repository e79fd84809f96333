import json

from taskorder.runtime.progress import silent
from taskorder.workspace import forms
from taskorder.workspace.analysis import multilabel


def test_a_quick_run_uses_part_of_the_records_and_keeps_a_working_model(workspace, monkeypatch):
    monkeypatch.setattr(multilabel, "QUICK_RECORDS", 200)
    stored = forms.named(workspace, "repairs")
    fields = [stored.form.field(name).id for name in ("system", "symptoms")]
    result = multilabel.run_experiment(workspace, silent, stored.id, fields, quick=True)
    kept = multilabel.MultilabelResult.from_json(json.loads(json.dumps(result, allow_nan=False)))
    assert (kept.records_used, kept.records_then, kept.report.test_records) == (200, 400, 70)
    likely = {kept.labels[label] for label in (kept.probabilities("valve leak found at night") > 0.5).nonzero()[0]}
    assert likely == {"system: Valve", "symptoms: leak"}
    for example in kept.examples:
        assert all(kept.labels[label].split(": ")[1].lower() in example.text for label in example.true_labels)


def test_a_result_is_kept_for_each_choice_of_fields_in_any_order():
    scopes = [(1, (2, 3), True), (1, (3, 2), True), (1, (23,), True), (1, (2, 3), False), (2, (2, 3), True)]
    assert len({multilabel.Scope(*scope).key for scope in scopes}) == 4
