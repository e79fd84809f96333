"""The multi-label F1 experiment on a form's records: running it as a job, and what is kept of it."""

import base64
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from taskorder.multilabel.datasets.dataset import from_records
from taskorder.multilabel.experiment.report import ExperimentReport
from taskorder.runtime.arrays import Floats
from taskorder.runtime.progress import Progress
from taskorder.workspace import Workspace, jobs, records

QUICK_RECORDS = 3000
EXAMPLES = 40
_FORMAT = 1  # of `MultilabelResult`; raising it sets earlier results aside


@dataclass(frozen=True)
class Scope:
    form_id: int
    label_fields: tuple[int, ...]
    quick: bool
    """At most QUICK_RECORDS: the latest, or else a sample."""

    @property
    def key(self) -> str:
        fields = ",".join(map(str, sorted(self.label_fields)))
        return f"multilabel{_FORMAT}:{self.form_id}:{'quick' if self.quick else 'all'}:{fields}"


@dataclass(frozen=True)
class Example:
    """A test record."""

    text: str
    true_labels: list[int]
    probabilities: list[float]


@dataclass(frozen=True)
class MultilabelResult:
    report: ExperimentReport
    records_used: int
    records_then: int
    """How many the form had at the time."""
    labels: list[str]
    examples: list[Example]
    tagger: str | None
    """In Base64. A form without text has none."""

    @staticmethod
    def from_json(result: dict[str, Any]) -> "MultilabelResult":
        return _KEPT.validate_python(result)

    def probabilities(self, text: str) -> Floats | None:
        """(labels,). None if the text has no word that training saw."""
        from taskorder.multilabel.experiment.tagger import Tagger  # slow to load, and not needed to show a result

        return Tagger.from_bytes(base64.b64decode(self.tagger)).probabilities(text) if self.tagger else None


_KEPT = TypeAdapter(MultilabelResult)


def ensure_experiment(workspace: Workspace, scope: Scope, again: bool = False) -> jobs.Job:
    arguments: dict[str, Any] = {
        "form_id": scope.form_id,
        "label_fields": sorted(scope.label_fields),
        "quick": scope.quick,
    }
    return jobs.ensure(workspace, scope.key, run_experiment, again=again, **arguments)


def is_running_or_kept(workspace: Workspace, scope: Scope) -> bool:
    job = jobs.find(workspace, scope.key)
    return job is not None and job.state in (jobs.State.RUNNING, jobs.State.DONE)


def run_experiment(
    workspace: Workspace, progress: Progress, form_id: int, label_fields: Sequence[int], quick: bool
) -> dict[str, Any]:
    """Returns a `MultilabelResult` as JSON."""
    from taskorder.multilabel.experiment import protocol  # slow to load, and not needed to show a result

    # A job ends without a word when cancelled. joblib's helper tidies up after it, and need not list what it found.
    sys.warnoptions.append("ignore:resource_tracker")
    every = records.load(workspace, form_id, records.BY_PEOPLE)
    used = every.split(QUICK_RECORDS, seed=0)[1] if quick and len(every) > QUICK_RECORDS else every
    result = protocol.run(from_records(used, [used.form.fields[at] for at in label_fields]), progress=progress)
    test, tagger = result.test, result.tagger
    examples = [
        Example(
            str(test.inputs[row]) if tagger else "",
            np.flatnonzero(test.truth[row]).tolist(),
            result.probabilities[row].astype(float).round(6).tolist(),
        )
        for row in np.random.default_rng(0).permutation(len(test))[:EXAMPLES]
    ]
    stored = base64.b64encode(tagger.to_bytes()).decode() if tagger else None
    kept = MultilabelResult(result.report, len(used), len(every), list(test.labels), examples, stored)
    return dict(_KEPT.dump_python(kept, mode="json"))
