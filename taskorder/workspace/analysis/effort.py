"""The effort report and the comparison of orders for a form's records, each as a job whose result is kept."""

from dataclasses import dataclass
from typing import Any

from taskorder.evaluation import comparison, effort, parallel
from taskorder.evaluation.results import Comparison, EffortReport
from taskorder.forms.records import Records
from taskorder.forms.settings import ModelName
from taskorder.runtime import plain
from taskorder.runtime.progress import Progress
from taskorder.training import with_model
from taskorder.workspace import Workspace, encoders, forms, jobs, records
from taskorder.workspace.analysis import preferences
from taskorder.workspace.forms import StoredForm

MOST_RECORDS = 30_000
MOST_TESTED = 2_000
_FORMAT = 2  # of `EffortResult`; raising it sets earlier results aside


@dataclass(frozen=True)
class EffortResult:
    records_then: int
    """How many the form had at the time."""
    report: EffortReport | None = None
    comparison: Comparison | None = None

    @staticmethod
    def from_json(result: object) -> "EffortResult":
        return plain.load(EffortResult, result)


def kept(job: jobs.Job | None) -> EffortResult | None:
    return EffortResult.from_json(job.result) if job and job.state is jobs.State.DONE else None


def record_count(workspace: Workspace, form: StoredForm) -> int:
    return records.count(workspace, form.id, records.LEARNED_FROM)


def find_report(workspace: Workspace, form: StoredForm) -> jobs.Job | None:
    return jobs.find(workspace, _key("effort", form, form.form.settings.model))


def ensure_report(workspace: Workspace, form: StoredForm, again: bool = False) -> jobs.Job:
    effort.check_enough(record_count(workspace, form))
    key = _key("effort", form, form.form.settings.model)
    return jobs.ensure(workspace, key, run_report, again=again, form_id=form.id)


def find_comparison(workspace: Workspace, form: StoredForm, model: ModelName) -> jobs.Job | None:
    return jobs.find(workspace, _key("compare", form, model))


def ensure_comparison(workspace: Workspace, form: StoredForm, model: ModelName, again: bool = False) -> jobs.Job:
    comparison.check_comparable(form.form, record_count(workspace, form))
    return jobs.ensure(
        workspace, _key("compare", form, model), run_comparison, again=again, form_id=form.id, model=model
    )


def run_report(workspace: Workspace, progress: Progress, form_id: int) -> Any:
    count, history = _history(workspace, form_id)
    with encoders.stored_vectors(workspace, forms.get(workspace, form_id)):
        report = effort.evaluate(history, progress=progress, curve=True, most_held_out=MOST_TESTED)
    return plain.dump(EffortResult(count, report=report))


def run_comparison(workspace: Workspace, progress: Progress, form_id: int, model: str) -> Any:
    count, history = _history(workspace, form_id)
    with parallel.workers():
        return plain.dump(
            EffortResult(count, comparison=comparison.compare(with_model(history, model), progress=progress))
        )


def _history(workspace: Workspace, form_id: int) -> tuple[int, Records]:
    history = records.load(workspace, form_id, records.LEARNED_FROM)
    return len(history), history.split(MOST_RECORDS, seed=0)[1] if len(history) > MOST_RECORDS else history


def _key(what: str, stored: StoredForm, model: ModelName) -> str:
    """New records do not change it: a result stands until someone asks for another."""
    form = stored.form
    asked = [[(each.kind, each.asked_last) for each in form.fields], list(map(plain.dump, form.rules))]
    own = [form.settings.adaptive, form.settings.precision, form.settings.encoder]
    return preferences.job_key(f"{what}{_FORMAT}", form, stored.id, None, model, *own, *asked)
