"""The multi-label F1 experiment on a form's records, and what is kept of it.

A result holds ids, and no record's text. So it shows today's names, and nothing of a deleted record.
"""

import base64
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.multilabel.datasets.dataset import from_records, labels_of, usual_label_fields
from taskorder.multilabel.experiment.report import ExperimentReport
from taskorder.multilabel.method.recipe import Decision
from taskorder.runtime import plain
from taskorder.runtime.arrays import Floats, Ints
from taskorder.runtime.progress import Progress
from taskorder.workspace import Workspace, cached, records
from taskorder.workspace.analysis.kept import Analysis, AnalysisState
from taskorder.workspace.forms import StoredForm

QUICK_RECORDS = 3000
EXAMPLES = 40
_OLDEST_SAMPLED = 300


@dataclass(frozen=True)
class Example:
    """A test record."""

    record: int
    true_labels: list[int]
    picked: list[int]
    """By the chosen method."""
    probabilities: list[float]


@dataclass(frozen=True)
class MultilabelResult:
    report: ExperimentReport
    decision: Decision
    records_used: int
    records_then: int
    """How many the form had at the time."""
    labels: list[tuple[int, int]]
    """The ids of each one's field and value."""
    examples: list[Example]
    tagger: str | None
    """In Base64. A form without text has none."""

    def tag(self, text: str) -> tuple[Floats, list[int]] | None:
        """Return each label's probability and the chosen method's picks, or None if training saw none of the words."""
        from taskorder.multilabel.experiment.tagger import Tagger  # slow to load, and not needed to show a result

        return Tagger.from_bytes(base64.b64decode(self.tagger)).tag(text, self.decision) if self.tagger else None

    def label_names(self, form: Form) -> list[str]:
        has_several_fields = len({field_id for field_id, _ in self.labels}) > 1

        def name(field: Field, value_id: int) -> str:
            return (
                f"{field.title}: {field.choices.caption(value_id)}"
                if has_several_fields
                else field.choices.caption(value_id)
            )

        return [name(form.fields[field_id], value_id) for field_id, value_id in self.labels]


def experiment(form_id: int, label_fields: Sequence[int], quick: bool) -> Analysis:
    """A quick one uses at most QUICK_RECORDS: the latest, or else a sample."""
    fields = sorted(label_fields)
    key = f"multilabel3:{form_id}:{'quick' if quick else 'all'}:{','.join(map(str, fields))}"
    return Analysis(key, form_id, run_experiment, {"label_fields": fields, "quick": quick}, ("records", "fields"))


def result_of(standing: AnalysisState) -> MultilabelResult:
    return plain.load(MultilabelResult, standing.result)


def usual_labels(workspace: Workspace, form: StoredForm) -> list[int]:
    """The ids of the fields to predict where nobody has picked any."""
    return _usual_labels(workspace, form.id, form.row.revision, form.row.model_id)


def standing_examples(workspace: Workspace, form_id: int, result: MultilabelResult) -> list[tuple[str, Example]]:
    """Each with its record's text, unless that record has been deleted."""
    page = records.with_ids(workspace, form_id, [each.record for each in result.examples])
    texts = {row.id: text for row, text in zip(page.rows, page.records.texts(), strict=True) if row.content.is_in_use}
    return [(texts[each.record], each) for each in result.examples if each.record in texts]


def run_experiment(
    workspace: Workspace, progress: Progress, form_id: int, label_fields: Sequence[int], quick: bool
) -> Any:
    """Returns a `MultilabelResult` as JSON."""
    from taskorder.multilabel.experiment import protocol  # slow to load, and not needed to show a result

    # A job ends without a word when cancelled. joblib's helper tidies up after it, and need not list what it found.
    sys.warnoptions.append("ignore:resource_tracker")
    ids, every = records.load_with_ids(workspace, form_id, records.BY_PEOPLE)
    used: Ints = np.arange(len(every))
    if quick and len(every) > QUICK_RECORDS:
        used = every.split_positions(QUICK_RECORDS, seed=0)[1]
    fields = [every.form.fields[field_id] for field_id in label_fields]
    result = protocol.run(from_records(every.take(used), fields), progress=progress)
    examples = [
        Example(
            ids[used[result.test_positions[row]]],
            np.flatnonzero(result.test.truth[row]).tolist(),
            np.flatnonzero(result.chosen[row]).tolist(),
            result.probabilities[row].astype(float).round(6).tolist(),
        )
        for row in np.random.default_rng(0).permutation(len(result.test))[:EXAMPLES]
    ]
    sources = {name: (field.id, value_id) for field, value_id, name in labels_of(fields)}
    labels = [sources[name] for name in result.test.labels]
    tagger = base64.b64encode(result.tagger.to_bytes()).decode() if result.tagger else None
    return plain.dump(MultilabelResult(result.report, result.decision, len(used), len(every), labels, examples, tagger))


@cached
def _usual_labels(workspace: Workspace, form_id: int, revision: int, model_id: int | None) -> list[int]:
    """It goes by the oldest records, which lack any field that was added later."""
    oldest = records.ids(workspace, form_id, records.BY_PEOPLE, _OLDEST_SAMPLED, newest=False)
    return [field.id for field in usual_label_fields(records.with_ids(workspace, form_id, oldest).records)]
