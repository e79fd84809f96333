"""The effort report and the comparison of orders for a form's records, each as a kept result."""

from typing import Any

from taskorder.evaluation.results import Comparison, EffortReport
from taskorder.forms.records import Records
from taskorder.forms.settings import ModelName
from taskorder.runtime import plain
from taskorder.runtime.progress import Progress
from taskorder.training import with_model
from taskorder.workspace import Workspace, encoders, forms, records
from taskorder.workspace.analysis import kept
from taskorder.workspace.analysis.kept import Analysis, AnalysisState

MOST_RECORDS = 30_000
MOST_TESTED = 2_000
_SEED = 1  # not training's, or a form without dates would be tested on the very records that chose its order


def saving(form_id: int) -> Analysis:
    return Analysis(f"effort3:{form_id}", form_id, run_report)


def orders_compared(form_id: int, model: ModelName) -> Analysis:
    rests_on = ("records", "fields", "settings", "rules")
    return Analysis(f"compare3:{form_id}:{model}", form_id, run_comparison, {"model": model}, rests_on)


def saving_in_this_order(workspace: Workspace, form_id: int) -> AnalysisState | None:
    """Return the Effort page's result for other pages to quote, unless there is none for the form's present order."""
    standing = kept.find(workspace, saving(form_id))
    return standing if standing.result is not None and "order" not in standing.changed else None


def report_of(standing: AnalysisState) -> EffortReport:
    return plain.load(EffortReport, standing.result)


def comparison_of(standing: AnalysisState) -> Comparison:
    return plain.load(Comparison, standing.result)


def run_report(workspace: Workspace, progress: Progress, form_id: int) -> Any:
    from taskorder.evaluation import effort  # slow to load, and not needed to show a result

    stored = forms.get(workspace, form_id)
    history = _history(workspace, form_id)
    with encoders.stored_vectors(workspace, stored):
        report = effort.evaluate(
            history, seed=_SEED, progress=progress, order=stored.order, curve=True, most_held_out=MOST_TESTED
        )
    return plain.dump(report)


def run_comparison(workspace: Workspace, progress: Progress, form_id: int, model: str) -> Any:
    from taskorder.evaluation import comparison, parallel  # slow to load, and not needed to show a result

    history = with_model(_history(workspace, form_id), model)
    with parallel.workers():
        return plain.dump(comparison.compare(history, progress=progress))


def _history(workspace: Workspace, form_id: int) -> Records:
    history = records.load(workspace, form_id, records.LEARNED_FROM)
    return history.split(MOST_RECORDS, seed=0)[1] if len(history) > MOST_RECORDS else history
